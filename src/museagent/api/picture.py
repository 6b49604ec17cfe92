"""One bar as a picture, and a picture as one page of a PDF."""

import io
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from museagent.files import PDFIUM
from museagent.score import Place, Score
from museagent.score.excerpt import excerpt
from museagent.store.cache import content_hash

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_SIDE_PX = 1200
_MARGIN = 0.012, 0.2  # of the page's width and the bar's height, for ledger lines and markings

Box = tuple[float, float, float, float]


def bar_picture(score: Score, paths: Sequence[Path], bar_index: int) -> "Image":
    """Cut from the page that it was read from, or else engraved."""
    place = score.bars[bar_index].place
    if place:
        path = paths[place.file]
        page, box = _page(path, place.page, content_hash(path)), _framed(place)
        image = page.crop(
            (int(box[0] * page.width), int(box[1] * page.height), int(box[2] * page.width), int(box[3] * page.height))
        )
    else:
        image = _engraved(replace(excerpt(score, range(bar_index, bar_index + 1)), title="", composer="", credits=()))
    image.thumbnail((MAX_SIDE_PX, MAX_SIDE_PX))
    return image


def within_picture(bar: Place, note: Place) -> Box:
    """A note's box in fractions of its bar's picture."""
    (left, top, right, bottom), box = _framed(bar), note.box
    width, height = right - left, bottom - top
    return (box[0] - left) / width, (box[1] - top) / height, (box[2] - left) / width, (box[3] - top) / height


def with_page_replaced(pdf: Path, page: int, new: Path) -> bytes:
    """The PDF with a picture, or the first page of another PDF, in place of a page that it has."""
    import pypdfium2

    from museagent.sheet import page_image

    with PDFIUM, pypdfium2.PdfDocument(pdf) as old:
        width_inches = old.get_page_size(page - 1)[0] / 72
    source, result = io.BytesIO(new.read_bytes()), io.BytesIO()
    if new.suffix.lower() != ".pdf":
        picture, source = page_image(new, 1), io.BytesIO()
        picture.save(source, "PDF", resolution=picture.width / width_inches, quality=95)
    with PDFIUM, pypdfium2.PdfDocument(pdf) as old, pypdfium2.PdfDocument(source.getvalue()) as better:
        old.del_page(page - 1)
        old.import_pages(better, [0], page - 1)
        old.save(result)
    return result.getvalue()


def _framed(bar: Place) -> Box:
    left, top, right, bottom = bar.box
    across, down = _MARGIN[0], _MARGIN[1] * (bottom - top)
    return max(0, left - across), max(0, top - down), min(1, right + across), min(1, bottom + down)


@lru_cache(maxsize=1)
def _page(path: Path, page: int, version: str) -> "Image":
    from museagent.sheet import page_image

    return page_image(path, page)


def _engraved(score: Score) -> "Image":
    import pypdfium2
    from PIL import ImageOps

    from museagent.formats import score_bytes

    data = score_bytes(score, ".pdf")
    with PDFIUM, pypdfium2.PdfDocument(data) as document:
        page = document[0].render(scale=2.5).to_pil().convert("L")
    return ImageOps.expand(page.crop(ImageOps.invert(page).getbbox()), 12, 255)
