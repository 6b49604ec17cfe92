"""Frozen dataclasses as compact bytes for the cache, led by their type annotations. What must last is in `lasting`.

A value is stored as compressed JSON, a dataclass as the list of its fields less the trailing defaults. Loading runs
no code from the data.
"""

import dataclasses
import json
import types
import typing
import zlib
from collections.abc import Callable
from fractions import Fraction
from functools import cache, lru_cache
from typing import Any, NamedTuple, TypeVar

T = TypeVar("T")


class _Codec(NamedTuple):
    layout: str
    encode: Callable[[Any], Any] | None = None  # None where JSON holds the value as it is
    decode: Callable[[Any], Any] | None = None


def dumps(value: Any, kind: Any = None) -> bytes:
    """`kind` is the value's annotation, needed only for a tuple: `tuple[Score, ...]`."""
    plain = _apply(_codec(typing.cast(Any, kind or type(value))).encode, value)
    return zlib.compress(json.dumps(plain, separators=(",", ":"), default=_number).encode("ascii"), 3)


def loads(data: bytes, kind: type[T]) -> T:
    """The inverse of `dumps`. Raises `ValueError` on damaged data."""
    try:
        return _apply(_codec(typing.cast(Any, kind)).decode, json.loads(zlib.decompress(data)))
    except (zlib.error, TypeError, IndexError) as error:
        raise ValueError(f"damaged data: {error}") from error


def layout(kind: Any) -> str:
    """A short name that changes whenever the fields of `kind` do. Data is readable only under its own layout."""
    return f"{zlib.crc32(_codec(kind).layout.encode()):08x}"


def _apply(function: Callable[[Any], Any] | None, value: Any) -> Any:
    return value if function is None or value is None else function(value)


def _number(value: Any) -> Any:
    return value.item()  # a NumPy scalar


@cache
def _codec(kind: Any) -> _Codec:
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if kind is Fraction:
        return _Codec("Fraction", str, lru_cache(maxsize=4096)(Fraction))
    if kind in (bool, int, float, str) or origin is typing.Literal:
        return _Codec(str(kind))
    if origin in (types.UnionType, typing.Union):
        codecs = [_codec(argument) for argument in arguments if argument is not types.NoneType]
        if len(codecs) == 1 or not any(codec.decode for codec in codecs):
            return codecs[0]
    if origin is tuple and arguments[-1] is Ellipsis:
        return _sequence(_codec(arguments[0]))
    if origin is tuple:
        return _record(
            lambda *items: items, [(str(n), _codec(a), dataclasses.MISSING) for n, a in enumerate(arguments)]
        )
    if isinstance(kind, type) and dataclasses.is_dataclass(kind):
        hints = typing.get_type_hints(kind)
        return _record(kind, [(f.name, _codec(hints[f.name]), f.default) for f in dataclasses.fields(kind)])
    raise NotImplementedError(f"cannot store a {kind}")


def _sequence(item: _Codec) -> _Codec:
    _, encode, decode = item
    if encode is None or decode is None:
        return _Codec(f"[{item.layout}]", list, tuple)
    return _Codec(
        f"[{item.layout}]",
        lambda values: [None if value is None else encode(value) for value in values],
        lambda values: tuple([None if value is None else decode(value) for value in values]),
    )


def _record(build: Callable[..., Any], fields: list[tuple[str, _Codec, Any]]) -> _Codec:
    nested = [
        (n, codec.encode, codec.decode) for n, (_, codec, _) in enumerate(fields) if codec.encode and codec.decode
    ]

    def encode(value: Any) -> list[Any]:
        items = list(value) if isinstance(value, tuple | list) else [getattr(value, name) for name, _, _ in fields]
        while items and items[-1] == fields[len(items) - 1][2]:
            items.pop()
        for position, encode_item, _ in nested:
            if position < len(items) and items[position] is not None:
                items[position] = encode_item(items[position])
        return items

    def decode(items: list[Any]) -> Any:
        count = len(items)
        for position, _, decode_item in nested:
            if position < count and items[position] is not None:
                items[position] = decode_item(items[position])
        return build(*items)

    shown = (f"{name}:{c.layout}" + ("" if d is dataclasses.MISSING else f"={d}") for name, c, d in fields)
    return _Codec(f"({','.join(shown)})", encode, decode)
