"""One bar as a picture."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from museagent.score import Score
from museagent.score.excerpt import excerpt

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_SIDE_PX = 1200
_MARGIN = 0.015, 0.035  # of the page's width and height, for ledger lines and markings


def bar_picture(score: Score, paths: Sequence[Path], bar_index: int) -> "Image":
    """Cut from the page that it was read from, or else engraved."""
    place = score.bars[bar_index].place
    if place:
        from museagent.sheet import page_image

        page = page_image(paths[place.file], place.page)
        (left, top, right, bottom), (across, down) = place.box, _MARGIN
        box = max(0, left - across), max(0, top - down), min(1, right + across), min(1, bottom + down)
        image = page.crop(
            (int(box[0] * page.width), int(box[1] * page.height), int(box[2] * page.width), int(box[3] * page.height))
        )
    else:
        image = _engraved(replace(excerpt(score, range(bar_index, bar_index + 1)), title="", composer="", credits=()))
    image.thumbnail((MAX_SIDE_PX, MAX_SIDE_PX))
    return image


def _engraved(score: Score) -> "Image":
    import pypdfium2
    from PIL import ImageOps

    from museagent.formats import score_bytes

    with pypdfium2.PdfDocument(score_bytes(score, ".pdf")) as document:
        page = document[0].render(scale=2.5).to_pil().convert("L")
    return ImageOps.expand(page.crop(ImageOps.invert(page).getbbox()), 12, 255)
