"""Read Verovio's SVG as groups of ink, in staff spaces."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from museagent.synth.pages.drawing import Fill, Stroke
from museagent.synth.pages.engraved import curve, dot

SPACE = 180  # in the SVG's units
Boxes = Mapping[int, tuple[float, float, float, float]]
_NUMBER = re.compile(r"-?\d+\.?\d*")
_HREF = "{http://www.w3.org/1999/xlink}href"


@dataclass(frozen=True, slots=True)
class Sign:
    """A glyph by its SMuFL code point."""

    code: int
    x: float
    y: float
    size: float
    centre: tuple[float, float]
    width: float


@dataclass(frozen=True, slots=True)
class Run:
    text: str
    em: float
    style: str  # "italic", "bold" or "normal", where the SVG says


@dataclass(frozen=True, slots=True)
class Line:
    """A line of text."""

    x: float
    y: float
    anchor: str
    runs: list[Run]


@dataclass(slots=True)
class Group:
    name: str
    id: str
    turned_about: tuple[float, float] | None = None  # a quarter turn to the left
    groups: list["Group"] = field(default_factory=list)
    signs: list[Sign] = field(default_factory=list)
    lines: list[Line] = field(default_factory=list)
    strokes: list[Stroke] = field(default_factory=list)
    fills: list[Fill] = field(default_factory=list)

    def find(self, *names: str) -> Iterator["Group"]:
        """The groups of these names at any depth, or all of them."""
        for group in self.groups:
            if group.name in names or not names:
                yield group
            yield from group.find(*names)


@cache
def glyph_boxes(font_file: Path) -> dict[int, tuple[float, float, float, float]]:
    """Each glyph's left, bottom, width and height."""
    glyphs = ElementTree.parse(font_file).getroot()
    space = float(glyphs.attrib["units-per-em"]) / 4
    boxes = {int(g.attrib["c"], 16): [float(g.get(key, 0)) / space for key in "xywh"] for g in glyphs.findall("g")}
    return {code: (left, bottom, width, height) for code, (left, bottom, width, height) in boxes.items()}


def _lengths(text: str) -> list[float]:
    return [float(number) / SPACE for number in _NUMBER.findall(text)]


def read_page(svg: Element, boxes: Boxes) -> tuple[float, float, Group]:
    """The page's width, height and ink."""
    (frame,) = svg.findall("{*}svg")
    _, _, width, height = _lengths(frame.attrib["viewBox"])
    (content,) = frame.findall("{*}g")
    return width, height, _group(content, complex(*_lengths(content.attrib["transform"])), boxes)


def _group(element: Element, margin: complex, boxes: Boxes) -> Group:
    def points(text: str) -> list[tuple[float, float]]:
        numbers = _lengths(text)
        return [(x + margin.real, y + margin.imag) for x, y in zip(numbers[::2], numbers[1::2], strict=True)]

    classes = element.get("class", "").split() or [""]
    continued = next((name.removeprefix("id-") for name in classes if name.startswith("id-")), "")
    group = Group(classes[0], element.get("id", continued))
    if element.get("transform", "").startswith("rotate"):
        (group.turned_about,) = points(element.attrib["transform"].partition(" ")[2])
    for child in element:
        tag, get = child.tag.partition("}")[2], child.attrib.get
        pen = float(get("stroke-width", 0)) / SPACE
        if get("visibility") == "hidden":
            continue
        if tag == "g":
            group.groups.append(_group(child, margin, boxes))
        elif tag == "use":
            place, _, scale = child.attrib["transform"].partition("scale")
            ((x, y),), size = points(place), _lengths(scale)[0] * 250
            code = int(child.attrib[_HREF][1:5], 16)
            left, bottom, width, height = (size * length for length in boxes.get(code, (0, 0, 1, 0)))
            group.signs.append(Sign(code, x, y, size, (x + left + width / 2, y - bottom - height / 2), width))
        elif tag == "path" and "C" in get("d", ""):
            group.fills.append(_curved([complex(*point) for point in points(get("d", ""))], pen))
        elif tag in ("path", "polyline"):
            line = points(get("d") or get("points", ""))
            group.strokes += _dashed(line, pen, _lengths(get("stroke-dasharray", "")))
        elif tag == "polygon":
            group.fills.append(Fill(points(get("points", ""))))
        elif tag == "ellipse":
            group.fills.append(dot(*points(f"{get('cx')} {get('cy')}")[0], float(get("rx", 0)) / SPACE))
        elif tag == "rect" and "width" in child.attrib:
            ((x, y),), (width, height) = points(f"{get('x')} {get('y')}"), _lengths(f"{get('width')} {get('height')}")
            level = [(x, y + height / 2), (x + width, y + height / 2)]
            ends = level if width > height else [(x + width / 2, y), (x + width / 2, y + height)]
            group.strokes.append(Stroke(ends, min(width, height)))
        elif tag == "text":
            _read_text(child, group.lines, margin, "start", "")
    return group


def _curved(controls: list[complex], pen: float) -> Fill:
    outline = [(controls[0].real, controls[0].imag)]
    for index in range(0, len(controls) - 3, 3):
        outline += curve(*controls[index : index + 4])
    half = len(outline) // 2
    way = pen / 2 if outline[half // 2][1] > outline[-half // 2][1] else -pen / 2
    return Fill([(x, y + (way if index <= half else -way)) for index, (x, y) in enumerate(outline)])


def _dashed(line: list[tuple[float, float]], pen: float, dashes: list[float]) -> list[Stroke]:
    if len(dashes) != 2 or len(line) != 2:
        return [
            Stroke(line[index : index + 2], pen) for index in range(len(line) - 1) if line[index] != line[index + 1]
        ]
    start, end = (complex(*point) for point in line)
    length, period = abs(end - start), max(sum(dashes), 0.4)
    spans = [(step * period, step * period + dashes[0] + pen) for step in range(int(length / period))]
    ends = [[start + (end - start) * along / length for along in span] for span in spans]
    return [Stroke([(point.real, point.imag) for point in pair], pen) for pair in ends]


def _read_text(element: Element, lines: list[Line], margin: complex, anchor: str, style: str) -> None:
    anchor = element.get("text-anchor", anchor)
    style = element.get("font-style") or element.get("font-weight") or style
    if "y" in element.attrib:
        x, y = _lengths(f"{element.get('x', 0)} {element.get('y')}")
        lines.append(Line(x + margin.real, y + margin.imag, anchor, []))
    if lines and element.text and not len(element) and "font-size" in element.attrib:
        lines[-1].runs.append(Run(element.text, _lengths(element.attrib["font-size"])[0], style))
    for child in element:
        _read_text(child, lines, margin, anchor, style)
