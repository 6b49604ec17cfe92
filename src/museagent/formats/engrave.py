"""Engraving a score as SVG or PDF."""

import io
import json
import subprocess
import sys
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from museagent.errors import MuseAgentError
from museagent.files import PDFIUM
from museagent.score import Score

ENGRAVING_TIMEOUT_S = 300
_A4_MM = (210, 297)
_TALLEST_PAGE_MM = 6000
_FONT = "Leipzig"
_SVG = "{http://www.w3.org/2000/svg}"


def engrave_svg(
    score: Score,
    *,
    colours: Mapping[str, str] | None = None,
    width_mm: int = _A4_MM[0],
    paged: bool = True,
    heading: bool = True,
    own_lines: bool = False,
    font: str = _FONT,
) -> list[str]:
    """One SVG for each page; without `paged`, one as tall as the music. Raises `MuseAgentError`.

    Notes, chords and rests have the model's ids, and the bar at position N has the id `bar-N`, with its number in
    `data-n`. `colours` maps any of these ids to a CSS colour. With `own_lines`, lines break where the score's did.
    """
    from museagent.formats.mei.write import mei_bytes

    if len(score.parts) == 1:
        score = replace(score, parts=(replace(score.parts[0], name=""),))
    options = {
        "inputFrom": "mei",
        "pageWidth": 10 * width_mm,
        "pageHeight": 10 * (_A4_MM[1] if paged else _TALLEST_PAGE_MM),
        "adjustPageHeight": not paged,
        "unit": 8.5,
        "breaks": "line" if own_lines else "auto",
        "font": font,
        "header": "encoded" if heading else "none",
        "footer": "none",
        "svgViewBox": True,
        "svgRemoveXlink": True,
        "svgAdditionalAttribute": ["measure@n"],
        "xmlIdChecksum": True,
    } | {f"pageMargin{side}": 120 if paged else 50 for side in ("Left", "Right", "Top", "Bottom")}
    pages = _run_verovio({"mei": mei_bytes(score).decode(), "options": options})
    return [_finished(page, score, colours or {}) for page in pages]


def svg_bytes(score: Score) -> bytes:
    pages = engrave_svg(score, paged=False)
    if len(pages) > 1:
        raise MuseAgentError("the score is too long for one SVG: write a PDF")
    return pages[0].encode()


def pdf_bytes(score: Score, *, font: str = _FONT) -> bytes:
    import pypdfium2
    import vl_convert

    from museagent.formats.svg_text import for_print

    pages = [vl_convert.svg_to_pdf(for_print(page, _A4_MM)) for page in engrave_svg(score, font=font)]
    buffer = io.BytesIO()
    with PDFIUM, pypdfium2.PdfDocument.new() as document:
        for page in pages:
            with pypdfium2.PdfDocument(page) as source:
                document.import_pages(source)
        document.save(buffer)
    return buffer.getvalue()


def _run_verovio(request: Mapping[str, object]) -> list[str]:
    command = [sys.executable, "-P", str(Path(__file__).with_name("verovio_process.py"))]
    try:
        done = subprocess.run(
            command, input=json.dumps(request).encode(), capture_output=True, timeout=ENGRAVING_TIMEOUT_S
        )
    except subprocess.TimeoutExpired:
        raise MuseAgentError(f"engraving took more than {ENGRAVING_TIMEOUT_S} s: try fewer bars") from None
    if done.returncode or done.stdout in (b"", b"[]"):
        raise MuseAgentError(
            "the engraver failed on this score: write it as MusicXML and open it in a notation program"
        )
    return json.loads(done.stdout)


def _finished(page: str, score: Score, colours: Mapping[str, str]) -> str:
    """The page with its colours, and with a chord's element around each lone note."""
    from lxml import etree

    from museagent.formats.xml import xml_id

    root = etree.fromstring(page.encode())
    groups = {group.get("id"): group for group in root.iter(f"{_SVG}g")}
    for chord in (chord for bar in score.bars for chord in bar.chords if len(chord.notes) == 1):
        note = groups.get(xml_id(chord.notes[0].id))
        if note is not None and xml_id(chord.id) not in groups:
            wrapper = groups[xml_id(chord.id)] = etree.Element(f"{_SVG}g", {"id": xml_id(chord.id), "class": "chord"})
            note.addprevious(wrapper)
            wrapper.append(note)
    for name, colour in colours.items():
        if (group := groups.get(xml_id(name))) is not None:
            group.attrib.update({"fill": colour, "color": colour})
    return etree.tostring(root, encoding="unicode")
