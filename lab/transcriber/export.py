"""Write trained weights as the ONNX file that the package ships: python lab/transcriber/export.py WEIGHTS OUT"""

import sys

import torch
from network import Network

from museagent.audio.spectrum import BINS, WINDOWS

if __name__ == "__main__":
    network = Network().eval().requires_grad_(False)
    network.load_state_dict(torch.load(sys.argv[1]))
    torch.onnx.export(
        network,
        (torch.zeros(1, len(WINDOWS), 64, BINS),),
        sys.argv[2],
        input_names=["spectra"],
        output_names=["keys", "pedal"],
        dynamic_axes={"spectra": {2: "frames"}, "keys": {2: "frames"}, "pedal": {1: "frames"}},
        opset_version=17,
        dynamo=False,
    )
