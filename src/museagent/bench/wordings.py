"""The wordings of generated questions, and the third of them and of the pieces that development never sees."""

import tomllib
import zlib
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import Any, Literal, TypeVar

Split = Literal["all", "dev", "test"]
Item = TypeVar("Item")


@cache
def load(package: str, name: str) -> dict[str, Any]:
    return tomllib.loads(files(package).joinpath(name).read_text(encoding="utf-8"))


def of_split(items: Sequence[Item], split: Split) -> list[Item]:
    """Every third item is held out for the test."""
    return [item for at, item in enumerate(items) if split == "all" or (at % 3 == 2) == (split == "test")]


def piece_in_split(name: str, split: Split) -> bool:
    """Half the pieces are held out, by a checksum of the name."""
    return split == "all" or (zlib.crc32(name.encode()) % 2 == 1) == (split == "test")


def ordinal(number: int) -> str:
    return f"{number}{'th' if number % 100 in (11, 12, 13) else {1: 'st', 2: 'nd', 3: 'rd'}.get(number % 10, 'th')}"


def signature_text(fifths: int) -> str:
    if not fifths:
        return "no sharps or flats"
    return f"{abs(fifths)} {'sharp' if fifths > 0 else 'flat'}{'s' * (abs(fifths) > 1)}"
