"""Have Verovio engrave some bars of a song, or of its piano part alone, in a random house style."""

import zipfile
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import verovio

from museagent.synth.pages.verovio.facts import Facts, read_facts
from museagent.synth.pages.verovio.ink import glyph_boxes


@dataclass(frozen=True, slots=True)
class EngravedPage:
    svg: Element
    facts: Facts
    boxes: dict[int, tuple[float, float, float, float]]


def _options(rng: Random) -> dict[str, Any]:
    return {
        "font": rng.choice(("Leipzig", "Bravura", "Leland")),
        "pageWidth": rng.randint(1900, 2300),
        "pageHeight": 2800,
        "breaks": "auto",
        "footer": "none",
        "adjustPageHeight": True,
        "xmlIdSeed": rng.randint(1, 2**30),
        "spacingLinear": rng.triangular(0.12, 0.3, 0.18),
        "spacingNonLinear": rng.uniform(0.48, 0.62),
        "spacingStaff": rng.randint(7, 14),
        "spacingSystem": rng.randint(4, 12),
        "staffLineWidth": rng.uniform(0.15, 0.3),
        "stemWidth": rng.uniform(0.18, 0.3),
        "barLineWidth": rng.uniform(0.25, 0.45),
        "beamMaxSlope": rng.randint(5, 20),
        "slurMidpointThickness": rng.uniform(0.35, 0.7),
        "tieMidpointThickness": rng.uniform(0.3, 0.6),
        "lyricSize": rng.uniform(3.8, 4.8),
        "graceFactor": rng.uniform(0.62, 0.75),
        "tupletNumHead": rng.random() < 0.3,
    }


def _musicxml(path: Path) -> Element:
    if path.suffix != ".mxl":
        return ElementTree.parse(path).getroot()
    with zipfile.ZipFile(path) as archive:
        container = ElementTree.fromstring(archive.read("META-INF/container.xml"))
        return ElementTree.fromstring(archive.read(container.findall(".//{*}rootfile")[0].attrib["full-path"]))


def _shorten(score: Element, bars: int, *, piano_alone: bool) -> None:
    parts = score.findall("part")
    pianos = [part for part in parts if part.findtext("measure/attributes/staves") == "2"]
    for part in parts:
        for measure in part.findall("measure")[bars:]:
            part.remove(measure)
        if piano_alone and pianos and part not in pianos:
            score.remove(part)
            for listed in score.findall("part-list"):
                listed[:] = [item for item in listed.findall("score-part") if item.get("id") != part.get("id")]


def run_verovio(path: Path, rng: Random, *, bars: int = 40, piano_alone: bool = False) -> list[EngravedPage]:
    score = _musicxml(path)
    _shorten(score, bars, piano_alone=piano_alone)
    verovio.enableLog(verovio.LOG_OFF)
    toolkit, options = verovio.toolkit(), _options(rng)
    toolkit.setOptions(options)
    if not toolkit.loadData(ElementTree.tostring(score, encoding="unicode")):
        return []
    facts = read_facts(ElementTree.fromstring(toolkit.getMEI()))
    boxes = glyph_boxes(Path(toolkit.getResourcePath()) / f"{options['font']}.xml")
    pages = range(1, toolkit.getPageCount() + 1)
    return [EngravedPage(ElementTree.fromstring(toolkit.renderToSVG(page)), facts, boxes) for page in pages]
