"""Write trained weights as the two ONNX files that the package ships.

python -m lab.transcriber.export WEIGHTS_FOLDER src/museagent/audio
"""

import argparse
from pathlib import Path

import numpy as np
import torch
from torch import nn

from lab.transcriber.networks import Judge, Scout
from museagent.audio import candidates
from museagent.audio.spectrum import BINS, WINDOWS


def export(network: nn.Module, weights: Path, example: dict[str, np.ndarray], free_axis: int, out: Path) -> None:
    network.load_state_dict(torch.load(weights))
    torch.onnx.export(
        network.eval(),
        tuple(map(torch.from_numpy, example.values())),
        str(out),
        input_names=list(example),
        output_names=["outputs"],
        dynamic_axes={name: {free_axis: "count"} for name in example} | {"outputs": {0: "outputs"}},
        opset_version=17,
        dynamo=False,
    )


def main(weights: Path, out: Path) -> None:
    laid, spots = candidates.laid_out(np.zeros((len(WINDOWS), 64, BINS), np.float32)), np.arange(9)
    export(Scout(), weights / "scout.pt", {"spectra": laid}, 1, out / "scout.onnx")
    example = {"patches": candidates.patches(laid, spots, spots), **candidates.relations(spots, spots, spots)}
    export(Judge(), weights / "judge.pt", example, 0, out / "judge.onnx")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("weights", type=Path, help="the folder that train.py wrote")
    parser.add_argument("out", type=Path)
    options = parser.parse_args()
    main(options.weights, options.out)
