"""Convert Transkun's weights. Run as a process of its own, so that torch's memory is given back afterwards."""

import io
import json
import sys
import tempfile
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from transkun.LayersTransformer import Backbone
from transkun.Util import GaussianWindows

from museagent.audio.transkun.model import FFT_SIZE, FRAMES, NETWORK_FILE, SYMBOLS, TABLES_FILE
from museagent.files import write_atomically

_SPECTRUM = "framewiseFeatureExtractor."
_SHARED_SETTINGS = (
    *("baseSize", "posEmbedInitGamma", "nHead", "fourierSize", "hiddenFactor", "hiddenFactorAttn"),
    *("nLayers", "enabledAttn", "downsampleF"),
)


class _Encoder(torch.nn.Module):
    """Mel spectra to a vector for each symbol and frame."""

    def __init__(self, settings: dict[str, Any], weights: dict[str, torch.Tensor]) -> None:
        super().__init__()
        self.backbone = Backbone(
            inputSize=settings["nExtraWins"] + 1,
            expansionFactor=settings["scoringExpansionFactor"],
            useGradientCheckpoint=False,
            **{name: settings[name] for name in _SHARED_SETTINGS},
        )
        self.backbone.load_state_dict(_under("backbone.", weights))

    def forward(self, spectra: torch.Tensor) -> torch.Tensor:
        return self.backbone(spectra, torch.tensor(SYMBOLS))[0]


def export(folder: Path) -> None:
    package = files("transkun") / "pretrained"
    settings = json.loads((package / "2.0.conf").read_bytes())["Model"]["config"]
    checkpoint = torch.load(io.BytesIO((package / "2.0.pt").read_bytes()), map_location="cpu")
    weights = checkpoint.get("best_state_dict") or checkpoint["state_dict"]

    tables = io.BytesIO()
    np.savez(tables, **_tables(settings, weights))
    write_atomically(folder / TABLES_FILE, tables.getvalue())

    example = torch.zeros(1, FRAMES, settings["n_mels"], settings["nExtraWins"] + 1)
    with tempfile.TemporaryDirectory() as scratch:
        full, small = Path(scratch, "full.onnx"), Path(scratch, "small.onnx")
        encoder = _Encoder(settings, weights).eval()
        torch.onnx.export(encoder, (example,), str(full), input_names=["spectra"], opset_version=17, dynamo=False)
        # Seven-bit weights, since eight overflow in the instructions of x86 processors without VNNI.
        quantize_dynamic(full, small, ["MatMul"], per_channel=True, reduce_range=True, weight_type=QuantType.QInt8)
        write_atomically(folder / NETWORK_FILE, small.read_bytes())


def _tables(settings: dict[str, Any], weights: dict[str, torch.Tensor]) -> dict[str, Any]:
    """The small parts on either side of the network, which NumPy runs."""
    gaussians = GaussianWindows(settings["nExtraWins"], FFT_SIZE)
    gaussians.load_state_dict(_under(_SPECTRUM + "spectrogramExtractor.winGen.", weights))
    tables = {
        "windows": torch.cat([weights[_SPECTRUM + "spectrogramExtractor.win"][None], gaussians.get().T]),
        "mels": weights[_SPECTRUM + "freq2mels"],
    }
    layers = {
        "scorer": "scorer.map.0",
        "velocity_hidden": "velocityPredictor.0",
        "velocity": "velocityPredictor.3",
        "timing_hidden": "refinedOFPredictor.0",
        "timing": "refinedOFPredictor.3",
    }
    for name, layer in layers.items():  # each a matrix with the bias as its last row
        tables[name] = torch.cat([weights[f"{layer}.weight"].T, weights[f"{layer}.bias"][None]])
    return {name: table.numpy() for name, table in tables.items()}


def _under(prefix: str, weights: dict[str, torch.Tensor]) -> dict[str, torch.Tensor]:
    return {name.removeprefix(prefix): weight for name, weight in weights.items() if name.startswith(prefix)}


if __name__ == "__main__":
    with torch.no_grad():
        export(Path(sys.argv[1]))
