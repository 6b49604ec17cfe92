"""What must outlive a release: the library's scores, corrections and takes.

They are stored as JSON by field name, less the defaults. So a type may gain a field with a default, lose a field or
reorder its fields. Renaming a field or changing its default needs a migration.
"""

import json
import zlib
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar, cast

if TYPE_CHECKING:
    from pydantic import TypeAdapter

T = TypeVar("T")


def to_text(value: Any) -> str:
    return json.dumps(as_json(value, defaults=False), separators=(",", ":"))  # ASCII, as not every path is Unicode


def from_text(text: str | bytes, kind: type[T]) -> T:
    """Raises `ValueError` on damaged data."""
    return _adapter(cast(Any, kind)).validate_python(json.loads(text))


def pack(value: Any) -> bytes:
    return zlib.compress(to_text(value).encode("ascii"), 3)


def unpack(data: bytes, kind: type[T]) -> T:
    """Raises `ValueError` on damaged data."""
    try:
        return from_text(zlib.decompress(data), kind)
    except zlib.error as error:
        raise ValueError(f"damaged data: {error}") from error


def as_json(value: Any, *, defaults: bool = True) -> dict[str, Any]:
    """A dataclass as JSON's own types."""
    return _adapter(cast(Any, type(value))).dump_python(
        value, mode="json", exclude_defaults=not defaults, warnings=False, fallback=lambda scalar: scalar.item()
    )


@cache
def _adapter(kind: Any) -> "TypeAdapter[Any]":
    from pydantic import TypeAdapter

    return TypeAdapter(kind)
