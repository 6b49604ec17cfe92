"""The score as SVG pages with the mistakes drawn on: the user's own scan, or an engraving."""

import base64
import re
from collections.abc import Sequence
from dataclasses import dataclass

from lxml import etree

from museagent.formats import engrave_svg
from museagent.practice.report.marks import Markup, NoteMark
from museagent.score import Place, Score

SVG = "{http://www.w3.org/2000/svg}"
ENGRAVED_SPACE = 180  # Verovio's units from one staff line to the next

Box = tuple[float, float, float, float]  # left, top, right, bottom


@dataclass(frozen=True, slots=True)
class ScannedPage:
    file: int
    page: int
    jpeg: bytes
    width: int
    height: int


def scanned_sheets(score: Score, markup: Markup, scans: Sequence[ScannedPage]) -> list[str]:
    sheets = []
    for scan in scans:
        root = etree.Element(f"{SVG}svg", nsmap={None: SVG[1:-1]}, viewBox=f"0 0 {scan.width} {scan.height}")  # type: ignore[dict-item]
        labels: list[Box] = []
        picture = "data:image/jpeg;base64," + base64.b64encode(scan.jpeg).decode()
        _add(root, "image", href=picture, width=scan.width, height=scan.height)
        for index, style in markup.bars.items():
            if box := _on_page(score.bars[index].place, scan):
                _shade(root, box, style, score.bars[index].number)
            for note in (note for chord in score.bars[index].chords for note in chord.notes if note.id in markup.notes):
                if box := _on_page(note.place, scan):
                    space = min(max(box[3] - box[1], scan.width / 250), scan.width / 60)
                    _ring(root, (box[0] + box[2]) / 2, (box[1] + box[3]) / 2, space, markup.notes[note.id], labels)
        sheets.append(etree.tostring(root, encoding="unicode"))
    return sheets


def _on_page(place: Place | None, scan: ScannedPage) -> Box | None:
    if place is None or (place.file, place.page) != (scan.file, scan.page):
        return None
    left, top, right, bottom = place.box
    return left * scan.width, top * scan.height, right * scan.width, bottom * scan.height


def engraved_sheets(score: Score, markup: Markup) -> list[str]:
    """Only the pages that were played from."""
    owners = {name: index for index, bar in enumerate(score.bars) for chord in bar.chords for name in chord.ids}
    sheets = []
    for page in engrave_svg(score):
        root, played = etree.fromstring(page.encode()), False
        labels: list[Box] = []
        for measure in _groups(root, "measure"):
            index = next(
                (owners[name] for group in measure.iter(f"{SVG}g") if (name := group.get("id")) in owners), None
            )
            if index is None or index not in markup.bars:
                measure.set("opacity", "0.4")
                continue
            played, overlay = True, _add(measure, "g")
            if box := _staff_box(measure):
                _shade(overlay, box, markup.bars[index], score.bars[index].number)
            for note in _groups(measure, "note"):
                if (marks := markup.notes.get(note.get("id", ""))) and (centre := _head_centre(note)):
                    _ring(overlay, *centre, ENGRAVED_SPACE, marks, labels)
                    if marks[0].ringed:
                        note.set("class", f"note {marks[0].style}")
        if played:
            sheets.append(etree.tostring(root, encoding="unicode"))
    return sheets


def _groups(parent: etree._Element, kind: str) -> list[etree._Element]:
    return [group for group in parent.iter(f"{SVG}g") if kind in group.get("class", "").split()]


def _numbers(text: str) -> list[float]:
    return [float(number) for number in re.findall(r"-?\d+\.?\d*", text)]


def _staff_box(measure: etree._Element) -> Box | None:
    lines = [_numbers(line.get("d", "")) for staff in _groups(measure, "staff") for line in staff.findall(f"{SVG}path")]
    return (lines[0][0], lines[0][1] - ENGRAVED_SPACE, lines[-1][2], lines[-1][3] + ENGRAVED_SPACE) if lines else None


def _head_centre(note: etree._Element) -> tuple[float, float] | None:
    for head in _groups(note, "notehead"):
        for glyph in head.iter(f"{SVG}use"):
            left, middle = _numbers(glyph.get("transform") or f"{glyph.get('x')} {glyph.get('y')}")[:2]
            return left + 0.62 * ENGRAVED_SPACE, middle
    return None


def _shade(parent: etree._Element, box: Box, style: str, number: int) -> None:
    left, top, right, bottom = box
    shade = _add(parent, "rect", x=left, y=top, width=right - left, height=bottom - top, id=f"bar-{number}")
    shade.set("class", f"shade bar-{style}")
    _add(shade, "title").text = f"Bar {number}"


def _ring(parent: etree._Element, x: float, y: float, space: float, marks: list[NoteMark], labels: list[Box]) -> None:
    """`labels` are the boxes of the page's labels so far, and gain the new ones."""
    for mark in marks:
        group = _add(parent, "g")
        group.set("class", f"mark {mark.style}")
        _add(group, "title").text = mark.tip
        if mark.ringed:
            _add(group, "circle", cx=x, cy=y, r=1.1 * space, style=f"stroke-width:{0.22 * space:.1f}px")
        if mark.label:
            size, left, base = 1.7 * space, x + 0.9 * space, y - 1.1 * space
            labels.append(_clear_of(labels, (left, base - size, left + 0.75 * size * len(mark.label), base)))
            style = f"font-size:{size:.1f}px;stroke-width:{0.5 * space:.1f}px"
            _add(group, "text", x=left, y=labels[-1][3], style=style).text = mark.label


def _clear_of(others: list[Box], box: Box) -> Box:
    """The box, raised until it covers none of the others."""
    left, top, right, bottom = box
    for other in sorted(others, key=lambda other: -other[1]):
        if left < other[2] and other[0] < right and top < other[3] and other[1] < bottom:
            top, bottom = other[1] - (bottom - top), other[1]
    return left, top, right, bottom


def _add(parent: etree._Element, tag: str, **attributes: float | str) -> etree._Element:
    values = {name: value if isinstance(value, str) else f"{value:.1f}" for name, value in attributes.items()}
    return etree.SubElement(parent, f"{SVG}{tag}", values)
