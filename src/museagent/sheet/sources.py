"""PDFs and picture files as grey pages."""

import struct
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from math import ceil, sqrt
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pi_heif
import pypdfium2 as pdfium
from PIL import Image, ImageOps, UnidentifiedImageError

from museagent.errors import FileError
from museagent.files import PDFIUM

MAX_PIXELS = 150_000_000  # of one picture: A3 at 800 dpi
MAX_PAGES = 2000  # of one file
_PDF_PIXELS = 7_000_000  # about 270 dpi on A4
_KEPT_PIXELS = 14_000_000

pi_heif.register_heif_opener()


@dataclass(frozen=True, slots=True)
class Source:
    path: Path
    page_count: int
    _render: Callable[[int], Image.Image]

    def render(self, page: int) -> Image.Image:
        if not 1 <= page <= self.page_count:
            raise FileError(self.path, f"there is no page {page}: the last is {self.page_count}")
        try:
            return self._render(page - 1)
        except (OSError, ValueError, EOFError, SyntaxError, pdfium.PdfiumError) as error:  # Pillow raises all four
            raise FileError(self.path, "the picture is damaged or cut short") from error


@contextmanager
def open_pages(path: Path) -> Iterator[Source]:
    try:
        with _open_pdf(path) if path.suffix.lower() == ".pdf" else _open_picture(path) as source:
            if source.page_count > MAX_PAGES:
                raise FileError(path, f"it has {source.page_count:,} pages; the limit is {MAX_PAGES:,}")
            yield source
    except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
        raise FileError(path, (error.strerror or "no such file").lower()) from error


@contextmanager
def _open_pdf(path: Path) -> Iterator[Source]:
    try:
        with PDFIUM:
            document = pdfium.PdfDocument(path)
    except pdfium.PdfiumError as error:
        locked = error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY)
        cause = "the PDF is password-protected; save a copy without the password" if locked else ""
        raise FileError(path, cause or "not a PDF, or damaged or cut short") from error

    def render(index: int) -> Image.Image:
        # A document keeps every picture that it has decoded, so each page gets a document of its own.
        with PDFIUM, pdfium.PdfDocument(path) as fresh:
            page = fresh[index]
            width, height = page.get_size()
            scale = min(sqrt(_PDF_PIXELS / max(width * height, 1)), 20_000 / max(width, height, 1))
            return page.render(scale=scale, grayscale=True).to_pil().convert("L")

    with PDFIUM, document:
        count = len(document)
    yield Source(path, count, render)


@contextmanager
def _open_picture(path: Path) -> Iterator[Source]:
    with path.open("rb") as file:  # given a path, Pillow maps a plain TIFF, and scrambles it if it is to be turned
        yield _picture_source(path, file)


def _picture_source(path: Path, file: BinaryIO) -> Source:
    too_large = FileError(path, f"the picture has more than {MAX_PIXELS // 10**6} megapixels; scan it at 300-600 dpi")
    try:
        with warnings.catch_warnings(action="ignore"):
            picture = Image.open(file)
            count = getattr(picture, "n_frames", 1) if picture.format == "TIFF" else 1
    except Image.DecompressionBombError as error:
        raise too_large from error
    except (UnidentifiedImageError, OSError, ValueError, TypeError, EOFError, SyntaxError) as error:
        raise FileError(path, "not a picture, or damaged or cut short") from error

    def render(index: int) -> Image.Image:
        if count > 1:
            picture.seek(index)
        if picture.width * picture.height > MAX_PIXELS:
            raise too_large
        picture.draft("L", None)
        with suppress(struct.error, TypeError):  # it is turned by then; only rewriting a mistyped EXIF tag fails
            ImageOps.exif_transpose(picture, in_place=True)
        grey = _grey(picture)
        across, down = map(float, picture.info.get("dpi", (1, 1)))
        if down < across / 1.5 < 2 * down:  # a fax has half as many rows to the inch as columns
            grey = grey.resize((grey.width, round(grey.height * across / down)), Image.Resampling.BICUBIC)
        return grey.reduce(ceil(sqrt(grey.width * grey.height / _KEPT_PIXELS)))

    return Source(path, count, render)


def _grey(picture: Image.Image) -> Image.Image:
    if picture.mode.startswith(("I", "F")):  # more than 8 bits, which `convert` would clip
        values = np.asarray(picture)
        return Image.fromarray((values * np.float32(255 / max(values.max(), 1e-9))).astype(np.uint8))
    if picture.mode == "LAB":
        return picture.getchannel("L")
    if picture.has_transparency_data:
        with_alpha = picture.convert("LA")
        paper = Image.new("L", picture.size, 255)
        paper.paste(with_alpha.getchannel("L"), mask=with_alpha.getchannel("A"))
        return paper
    return picture.convert("L")
