"""Pictures and tokens as tensors."""

import json
import random
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from PIL import Image, ImageFilter
from torch import Tensor

from museagent.bench.runner.dataset import write_file

PAD, UNKNOWN, START, END = range(4)  # PAD is also CTC's blank
MAX_ASPECT = 16


class Vocabulary:
    """Kept beside the weights, so that it stays as it is when more data is made."""

    def __init__(self, folder: Path, sequences: Iterable[Iterable[str]]) -> None:
        path = folder / "vocabulary.json"
        if not (path.exists() and (folder / "checkpoint.pt").exists()):
            write_file(path, json.dumps(sorted({token for tokens in sequences for token in tokens})).encode())
        self.tokens: list[str] = [""] * (END + 1) + json.loads(path.read_text(encoding="utf-8"))
        self._numbers = {token: number for number, token in enumerate(self.tokens)}

    def __len__(self) -> int:
        return len(self.tokens)

    def encode(self, tokens: Iterable[str]) -> list[int]:
        return [self._numbers.get(token, UNKNOWN) for token in tokens]

    def decode(self, numbers: Iterable[int]) -> str:
        return "".join(self.tokens[number] for number in numbers)


def padded(rows: Sequence[Sequence[int]], device: torch.device) -> Tensor:
    width = max(map(len, rows))
    return torch.tensor([[*row, *[PAD] * (width - len(row))] for row in rows], device=device)


@lru_cache(maxsize=4096)
def picture(path: Path) -> Image.Image:
    with Image.open(path) as file:
        return file.convert("L")


def ink(
    pictures: Sequence[Image.Image], height_px: int, device: torch.device, rng: random.Random | None = None
) -> tuple[Tensor, Tensor]:
    """(picture, 1, y, x) with paper at 0 and ink at 1, and the widths. With `rng`, each is varied for training."""
    scaled = [_scaled(each, height_px, rng) for each in pictures]
    widths = [each.shape[1] for each in scaled]
    stacked = torch.stack([F.pad(each, (0, max(widths) - each.shape[1])) for each in scaled])
    return stacked[:, None].to(device), torch.tensor(widths, device=device)


def _scaled(grey: Image.Image, height_px: int, rng: random.Random | None) -> Tensor:
    width = min(max(grey.width / grey.height, 0.25), MAX_ASPECT) * height_px
    top, bottom, gamma = 0.0, 0.0, 1.0
    if rng:
        width *= rng.uniform(0.88, 1.12)
        top, bottom, gamma = rng.uniform(0, 0.025), rng.uniform(0, 0.025), 2 ** rng.uniform(-0.7, 0.7)
        grey = grey.filter(ImageFilter.BoxBlur(rng.uniform(0, 0.8)))
    box = (0, top * grey.height, grey.width, (1 - bottom) * grey.height)
    light = np.asarray(grey.resize((round(width), height_px), Image.Resampling.BILINEAR, box), np.float32)
    paper = float(np.median(light))
    return torch.from_numpy(np.clip((paper - light) / max(paper - float(light.min()), 1.0), 0, 1) ** gamma)
