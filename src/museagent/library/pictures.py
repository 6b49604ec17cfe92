"""A picture of some bars."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path

import numpy as np
from PIL import Image, ImageChops, ImageDraw, ImageOps

from museagent.files import PDFIUM
from museagent.library.hits import enclosing
from museagent.library.records import Box
from museagent.library.tracks import bar_places
from museagent.score import Score
from museagent.score.excerpt import excerpt

MAX_BARS = 16  # of a longer hit, only the start is shown

_MARGIN = 0.02  # of the page
_HIGHLIGHT = (255, 232, 140)


def cut_out(score: Score, bars: range, files: Sequence[Path], marked: Box | None) -> Image.Image:
    """A strip of the page for each line that the bars are on, one below the other. `marked` is on the first."""
    from museagent.sheet import page_image

    strips: list[Image.Image] = []
    for _, group in groupby(bar_places(score)[bars.start : bars.stop][:MAX_BARS], key=lambda bar: bar["line"]):
        line = np.array(list(group))
        if not (box := enclosing(line["box"][line["box"].any(axis=1)])):
            continue
        page = page_image(files[line["file"][0]], int(line["page"][0])).convert("RGB")
        if marked and not strips:
            marker = Image.new("RGB", page.size, "white")
            ImageDraw.Draw(marker).rectangle(_pixels(marked, _MARGIN / 4, page.size), _HIGHLIGHT)
            page = ImageChops.multiply(page, marker)
        strips.append(page.crop(_pixels(box, _MARGIN, page.size)))
    if not strips:
        return engraved(score, bars)
    picture = Image.new("RGB", (max(strip.width for strip in strips), sum(strip.height for strip in strips)), "white")
    for index, strip in enumerate(strips):
        picture.paste(strip, (0, sum(above.height for above in strips[:index])))
    return picture


def engraved(score: Score, bars: range) -> Image.Image:
    import pypdfium2

    from museagent.formats import score_bytes

    passage = replace(excerpt(score, bars[:MAX_BARS]), title="", composer="", credits=())
    data = score_bytes(passage, ".pdf")
    with PDFIUM, pypdfium2.PdfDocument(data) as document:
        page = document[0].render(scale=2).to_pil().convert("RGB")
    return ImageOps.expand(page.crop(ImageOps.invert(page).getbbox()), 20, "white")


def _pixels(box: Box, margin: float, size: tuple[int, int]) -> tuple[int, int, int, int]:
    edges = np.clip(np.add(box, (-margin, -margin, margin, margin)), 0, 1) * (*size, *size)
    left, top, right, bottom = map(round, edges)
    return left, top, right, bottom
