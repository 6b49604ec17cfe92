"""Write trained weights as the ONNX file that the package ships.

python lab/transcriber/export.py WEIGHTS OUT
"""

import argparse
from pathlib import Path

import torch
from spot_network import SpotNetwork

from museagent.audio.spectrum import BINS, WINDOWS


def export(weights: Path, out: Path, strike_bias: float) -> None:
    state = torch.load(weights)
    network = SpotNetwork().eval().requires_grad_(False)
    network.load_state_dict(state)
    network.head.bias[0] += strike_bias
    torch.onnx.export(
        network,
        (torch.zeros(1, len(WINDOWS), 64, BINS),),
        str(out),
        input_names=["spectra"],
        output_names=["keys", "pedal"],
        dynamic_axes={"spectra": {2: "frames"}, "keys": {2: "frames"}, "pedal": {1: "frames"}},
        opset_version=17,
        dynamo=False,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("weights", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--strike-bias", type=float, default=0.0, help="added to the logit of every strike")
    options = parser.parse_args()
    export(options.weights, options.out, options.strike_bias)
