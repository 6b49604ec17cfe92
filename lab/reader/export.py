"""Moves weights between a training checkpoint and the two ONNX files that ship: python -m lab.reader.export --help."""

import argparse
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import numpy_helper
from torch import Tensor, nn

from lab.reader.network import CLASS_COUNTS, PageNetwork
from museagent.sheet.detect import WEIGHTS
from museagent.vocabulary import GROUPS


class _Finder(nn.Module):
    def __init__(self, network: PageNetwork) -> None:
        super().__init__()
        self.finder = network.finder

    def forward(self, ink: Tensor) -> tuple[Tensor, ...]:
        heat, regions, *features = self.finder(ink)
        return heat.sigmoid(), regions.sigmoid(), *features


class _Interpreter(nn.Module):
    def __init__(self, network: PageNetwork) -> None:
        super().__init__()
        self.interpreter = network.interpreter

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        classes, neighbours, relations = self.interpreter(*inputs)
        odds = torch.cat([scores.softmax(-1) for scores in classes.split(CLASS_COUNTS, -1)], -1)
        return odds, neighbours, relations.sigmoid()


def export(network: PageNetwork, folder: Path) -> None:
    network.eval()
    ink = torch.rand(1, 1, 64, 96)
    maps = dict.fromkeys(("fine", "middle", "coarse"))
    inputs = dict(zip(maps, network.finder(ink)[2:], strict=True))
    inputs |= {
        "size": torch.tensor([96.0, 64]),
        "points": 64 * torch.rand(1, 40, 2),
        "groups": torch.ones(1, 40, len(GROUPS)),
    }
    axes = {name: {2: f"{name}_height", 3: f"{name}_width"} for name in ("ink", *maps)}
    axes |= {name: {1: "count"} for name in ("points", "groups")}
    for name, model, feed in (("finder", _Finder, {"ink": ink}), ("interpreter", _Interpreter, inputs)):
        path = folder / f"{name}.onnx"
        torch.onnx.export(
            model(network).eval(),
            tuple(feed.values()),
            path,
            input_names=list(feed),
            dynamic_axes={key: axes[key] for key in feed if key in axes},
            do_constant_folding=False,  # keeps the weights under their names, for `shipped_weights`
            opset_version=18,
            dynamo=False,
        )
        onnx.save(_halved(onnx.load(path)), path)


def shipped_weights() -> dict[str, Tensor]:
    """The weights in the package, as a checkpoint."""
    weights = PageNetwork().state_dict()
    for path in WEIGHTS.glob("*.onnx"):
        for tensor in onnx.load(path).graph.initializer:
            if (name := tensor.name.removesuffix(".half")) in weights:
                weights[name] = torch.tensor(numpy_helper.to_array(tensor))
    return weights


def _halved(model: onnx.ModelProto) -> onnx.ModelProto:
    """With large weights stored as 16-bit floats, and without the paths of this machine's source files."""
    graph = model.graph
    for tensor in graph.initializer:
        values, name = numpy_helper.to_array(tensor), tensor.name
        if values.dtype == np.float32 and values.size > 1000:
            tensor.CopyFrom(numpy_helper.from_array(values.astype(np.float16), f"{name}.half"))
            graph.node.insert(0, onnx.helper.make_node("Cast", [tensor.name], [name], to=onnx.TensorProto.FLOAT))
    for node in graph.node:
        node.doc_string = ""
    return model


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkpoint", type=Path)
    parser.add_argument("--to", type=Path, default=WEIGHTS)
    parser.add_argument("--share", type=float, default=1.0, help="the checkpoint's, beside the shipped weights")
    options = parser.parse_args()
    trained, weights = PageNetwork(), torch.load(options.checkpoint)
    if options.share < 1:
        floats = {name: t.float() for name, t in shipped_weights().items() if t.is_floating_point()}
        weights |= {name: t.lerp(weights[name].float(), options.share) for name, t in floats.items()}
    trained.load_state_dict(weights)
    export(trained, options.to)
