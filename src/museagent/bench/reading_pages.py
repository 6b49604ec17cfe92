"""Makes harder pages to read from pieces with truth: photographs of their scans, and engravings in a strange font."""

from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from random import Random

import cv2
import numpy as np
from PIL import Image

from museagent.formats import read_score, write_score
from museagent.formats.engrave import pdf_bytes
from museagent.score import Bar, Chord, Mark
from museagent.sheet.sources import open_pages

UNSEEN_FONT = "Gootville"  # kept out of the page network's training
_RENDERED_BARS = 24
_PHOTO_PX = 3264  # the long side of an 8-megapixel photo
_QUALITIES = ("", "", "", "m", "m", "7", "7", "m7", "maj7", "dim", "sus4", "6", "9", "/G", "m/E")


def photograph(scans: tuple[Path, ...], folder: Path, rng: Random) -> tuple[Path, ...]:
    """Each page as a phone would see it in an open book: curled, in perspective, shaded and a little blurred."""
    photos: list[Path] = []
    for scan in scans:
        with open_pages(scan) as source:
            for page in range(1, source.page_count + 1):
                photos.append(folder / f"page{len(photos) + 1}.jpg")
                Image.fromarray(_photo(np.asarray(source.render(page)), rng)).save(photos[-1], quality=85)
    return tuple(photos)


def _photo(page: np.ndarray, rng: Random) -> np.ndarray:
    scale = 0.9 * _PHOTO_PX / max(page.shape)
    page = cv2.resize(page, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    height, width = page.shape
    size = round(width / 0.9), round(height / 0.9)
    x, y = np.meshgrid(*(np.linspace(0, 1, 64, dtype=np.float32),) * 2)
    corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], np.float32)
    seen = 0.05 + 0.9 * corners + [[rng.uniform(-0.04, 0.04) for _ in range(2)] for _ in corners]
    to_page = cv2.getPerspectiveTransform(seen.astype(np.float32), corners)
    u, v = np.moveaxis(cv2.perspectiveTransform(np.dstack([x, y]), to_page), 2, 0)
    inward = np.exp(-np.clip(u if rng.random() < 0.5 else 1 - u, 0, 1) / rng.uniform(0.12, 0.3))  # 1 at the spine
    v = v + inward * rng.uniform(0.01, 0.03) * 2 * (v - rng.uniform(0.2, 0.8))
    hand = 1 / (1 + np.exp(40 * (np.hypot(x - rng.random(), y - rng.uniform(0.6, 1.1)) - rng.uniform(0.2, 0.45))))
    light = rng.uniform(0.7, 0.95) * (1 - 0.35 * inward) * (1 - rng.uniform(0.2, 0.5) * hand)
    across, down, light = (cv2.resize(field.astype(np.float32), size) for field in (u * width, v * height, light))
    photo = cv2.remap(page, across, down, cv2.INTER_LINEAR, borderValue=(70,))
    photo = cv2.GaussianBlur((35 + 0.86 * photo.astype(np.float32)) * light, (0, 0), rng.uniform(0.6, 1.3))
    photo += 4 * np.random.default_rng(rng.getrandbits(32)).standard_normal(photo.shape, np.float32)
    return np.clip(photo, 0, 255).astype(np.uint8)


def render(truth: Path, folder: Path, rng: Random) -> tuple[Path, Path]:
    """The opening of a piece with random fingerings and chord symbols, as a PDF and its truth."""
    score = read_score(truth)
    bars = tuple(_marked(bar, rng) for bar in score.bars[:_RENDERED_BARS])
    score = replace(score, bars=bars, spans=tuple(span for span in score.spans if span.end.bar_index < len(bars)))
    pages, marked = folder / "score.pdf", folder / "truth.musicxml"
    pages.write_bytes(pdf_bytes(score, font=UNSEEN_FONT))
    write_score(score, marked)
    return pages, marked


def _marked(bar: Bar, rng: Random) -> Bar:
    def fingered(chord: Chord) -> Chord:
        alone = len(chord.notes) == 1 and not chord.grace
        finger = rng.choice("12345") if alone and rng.random() < 0.25 else None
        return replace(chord, notes=tuple(replace(note, fingering=finger) for note in chord.notes))

    name = rng.choice(("C", "D", "E", "F", "G", "A", "B", "Bb", "Eb", "Ab", "F#", "C#")) + rng.choice(_QUALITIES)
    marks = (*bar.marks, Mark("chord", Fraction(0), 1, name))
    return replace(bar, chords=tuple(map(fingered, bar.chords)), marks=marks, starts=None)
