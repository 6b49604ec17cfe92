"""Drawings on disk, so that slow engravers run once and their pages are inked afresh for every training run.

A shard is a zip file with a member for each page. Lengths are rounded and shapes are reordered.
"""

import json
import zipfile
from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any, overload

from museagent.synth.pages.drawing import Drawing, Fill, Glyph, Region, Shape, Stroke, Symbol, Text, Voicing

STEPS_A_SPACE = 32
_WAYS = ("up", "down")

# An item is stored as a pattern, which many items share, and a row of whole numbers that starts with its place.
_Item = tuple[str, list[int]]


def save(drawings: Iterable[Drawing], path: Path) -> None:
    partial = path.with_name(path.name + ".part")
    with zipfile.ZipFile(partial, "w", zipfile.ZIP_LZMA) as shard:
        for number, drawing in enumerate(drawings):
            shard.writestr(f"{number:05}.json", _json(_packed(drawing)))
    partial.replace(path)


def load(path: Path) -> Sequence[Drawing]:
    """The pages of a shard, each unpacked when it is asked for. Worker processes can share the result."""
    return _Shard(path)


class _Shard(Sequence[Drawing]):
    def __init__(self, path: Path) -> None:
        self._path = path
        with zipfile.ZipFile(path) as shard:
            self._names = shard.namelist()

    def __len__(self) -> int:
        return len(self._names)

    @overload
    def __getitem__(self, index: int) -> Drawing: ...
    @overload
    def __getitem__(self, index: slice) -> list[Drawing]: ...
    def __getitem__(self, index: int | slice) -> Drawing | list[Drawing]:
        if isinstance(index, slice):
            return [self[number] for number in range(len(self))[index]]
        with zipfile.ZipFile(self._path) as shard:
            return _unpacked(*json.loads(shard.read(self._names[index])))


def _json(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))


def _steps(*lengths: float) -> list[int]:
    return [round(length * STEPS_A_SPACE) for length in lengths]


def _differences(numbers: Iterable[int]) -> list[int]:
    return [after - before for before, after in pairwise((0, *numbers))]


def _shape_item(shape: Shape | Region) -> _Item:
    fields: list[object]
    match shape:
        case Glyph():
            width = shape.width and round(shape.width, 2)
            fields = ["glyph", shape.name, round(shape.size, 2), shape.centred, width, shape.upright]
        case Text():
            fields = ["text", shape.text, round(shape.size, 2), shape.style, shape.anchor, shape.region]
        case Stroke():
            fields = ["stroke", round(shape.width, 2), shape.role]
        case Fill():
            fields = ["fill"]
        case Region():
            fields = ["region", shape.name]
    if isinstance(shape, Glyph | Text):
        return _json(fields), _steps(shape.x, shape.y)
    x, y = shape.points[0]
    xs, ys = (_steps(*(point[axis] - start for point in shape.points[1:])) for axis, start in enumerate((x, y)))
    return _json([*fields, len(xs)]), [*_steps(x, y), *_differences(xs), *_differences(ys)]


def _shape(pattern: list[Any], row: Sequence[int]) -> Shape | Region:
    kind, *fields = pattern
    if kind in ("glyph", "text"):
        x, y = row[0] / STEPS_A_SPACE, row[1] / STEPS_A_SPACE
        return (Glyph if kind == "glyph" else Text)(fields[0], x, y, *fields[1:])
    split = 2 + fields.pop()
    xs, ys = accumulate(row[2:split], initial=row[0]), accumulate(row[split:], initial=row[1])
    points = [(x / STEPS_A_SPACE, y / STEPS_A_SPACE) for x, y in zip(xs, ys, strict=True)]
    return Region(fields[0], points) if kind == "region" else Stroke(points, *fields) if fields else Fill(points)


def _packed(drawing: Drawing) -> list[object]:
    groups: dict[str, list[list[int]]] = {}
    for pattern, row in map(_shape_item, [*drawing.shapes, *drawing.regions]):
        groups.setdefault(pattern, []).append(row)
    shapes = []
    for pattern, rows in sorted(groups.items()):
        xs, ys, *rest = zip(*sorted(rows, key=lambda row: (row[1], row[0])), strict=True)
        shapes.append([json.loads(pattern), _differences(xs), _differences(ys), list(zip(*rest, strict=True))])

    patterns: dict[str, int] = {}
    labels, voicings = [], []
    for symbol in drawing.symbols:
        ways = [way for way in _WAYS if way in symbol.voicings]
        attributes = dict(symbol.attributes)
        position = attributes.pop("position", None)
        number = patterns.setdefault(_json([symbol.kind, ways, sorted(attributes.items())]), len(patterns))
        labels.append((number, position, *_steps(symbol.x, symbol.y), symbol.moment))
        voicings += [symbol.voicings[way] for way in ways]
    numbers, positions, *places = zip(*labels, strict=True) if labels else [()] * 5
    ids = [
        _differences(voicing.chord for voicing in voicings),
        [voicing.previous - voicing.chord if voicing.previous else None for voicing in voicings],
        _differences(voicing.beam for voicing in voicings),
    ]
    symbols = [list(map(json.loads, patterns)), numbers, positions, *map(_differences, places), *ids]
    return [round(drawing.width, 2), round(drawing.height, 2), shapes, symbols]


def _unpacked(width: float, height: float, shapes: list[Any], symbols: list[Any]) -> Drawing:
    drawing = Drawing(width, height)
    for pattern, xs, ys, rests in shapes:
        for x, y, rest in zip(accumulate(xs), accumulate(ys), rests or [()] * len(xs), strict=True):
            shape = _shape(pattern, (x, y, *rest))
            if isinstance(shape, Region):
                drawing.regions.append(shape)
            else:
                drawing.shapes.append(shape)

    patterns, numbers, positions, *places, chords, backs, beams = symbols
    voicings = (
        Voicing(chord, 0 if back is None else chord + back, beam)
        for chord, back, beam in zip(accumulate(chords), backs, accumulate(beams), strict=True)
    )
    for number, position, x, y, moment in zip(numbers, positions, *map(accumulate, places), strict=True):
        kind, ways, pairs = patterns[number]
        attributes = {name: tuple(value) if isinstance(value, list) else value for name, value in pairs}
        if position is not None:
            attributes["position"] = position
        x, y = x / STEPS_A_SPACE, y / STEPS_A_SPACE
        drawing.symbols.append(Symbol(kind, x, y, attributes, moment, {way: next(voicings) for way in ways}))
    return drawing
