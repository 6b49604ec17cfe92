"""The wordings of generated questions, and which of them and of the pieces development never sees."""

import tomllib
import zlib
from functools import cache, reduce
from importlib.resources import files
from typing import Any, Literal

Split = Literal["all", "dev", "test"]


@cache
def load(package: str, name: str) -> dict[str, Any]:
    return tomllib.loads(files(package).joinpath(name).read_text(encoding="utf-8"))


def tables_of(package: str, name: str, split: Split) -> list[dict[str, Any]]:
    """The file that development uses, its namesake in `held_out/` for the test, or both."""
    folders = {"dev": ("",), "test": ("held_out/",), "all": ("", "held_out/")}
    return [load(package, folder + name) for folder in folders[split]]


def wordings_of(package: str, name: str, split: Split) -> dict[str, Any]:
    """The lists of those files, joined."""
    return reduce(_joined, tables_of(package, name, split))


def _joined(one: Any, other: Any) -> Any:
    if isinstance(one, list):
        return one + [item for item in other if item not in one]
    return other | one | {key: _joined(one[key], other[key]) for key in one if key in other}


def piece_in_split(name: str, split: Split) -> bool:
    """Half the pieces are held out, by a checksum of the name."""
    return split == "all" or (zlib.crc32(name.encode()) % 2 == 1) == (split == "test")


def ordinal(number: int) -> str:
    return f"{number}{'th' if number % 100 in (11, 12, 13) else {1: 'st', 2: 'nd', 3: 'rd'}.get(number % 10, 'th')}"


def signature_text(fifths: int) -> str:
    if not fifths:
        return "no sharps or flats"
    return f"{abs(fifths)} {'sharp' if fifths > 0 else 'flat'}{'s' * (abs(fifths) > 1)}"
