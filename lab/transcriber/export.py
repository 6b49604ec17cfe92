"""Write trained weights as the ONNX files that the package ships. Networks without weights are left alone.

python -m lab.transcriber.export WEIGHTS_FOLDER src/museagent/audio
"""

import argparse
from pathlib import Path

import numpy as np
import torch
from torch import nn

from lab.transcriber.networks import Judge, Scout, Witness
from museagent.audio import candidates
from museagent.audio.spectrum import BINS, WINDOWS
from museagent.audio.witness import others_around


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
    patches = {"patches": candidates.patches(laid, spots, spots)}
    networks = {
        "scout": (Scout(), {"spectra": laid}, 1),
        "judge": (Judge(), patches | candidates.relations(spots, spots, spots), 0),
        "witness": (Witness(), patches | {"others": others_around(spots, spots, np.ones((1, 3))), "keys": spots}, 0),
    }
    for file in weights.glob("*.pt"):
        network, example, free_axis = networks[file.stem]
        export(network, file, example, free_axis, out / f"{file.stem}.onnx")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("weights", type=Path, help="the folder that train.py wrote")
    parser.add_argument("out", type=Path)
    options = parser.parse_args()
    main(options.weights, options.out)
