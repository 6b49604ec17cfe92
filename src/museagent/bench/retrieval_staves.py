"""Cutting a staff that was read from its page."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from museagent.score import Moment, Place, Score
from museagent.score.lookup import clef_at

if TYPE_CHECKING:
    from PIL.Image import Image

SPACE_PX = 10
HEIGHT_SPACES = 13  # the staff, and four ledger lines on each side
_HEAD_SPACES = 1.1  # the height of a notehead's box
_SIDE_SPACES = 1.5
_STEEPEST = 0.15
_FEWEST_FOR_A_SLOPE = 6
_ALL = slice(None)


def first_place(staff: Score) -> Place | None:
    return next((bar.place for bar in staff.bars if bar.place), None)


def staff_picture(staff: Score, page: "Image", *, bars: slice = _ALL) -> "Image | None":
    """Level and to scale. The middle line is fitted to the noteheads read in all its bars, so it needs some."""
    from PIL import Image
    from scipy.stats import siegelslopes

    heads = np.array(list(_heads(staff))).reshape(-1, 5)
    if not len(heads):
        return None
    boxes, steps_up = heads[:, :4] * (2 * page.size), heads[:, 4]
    space = float(np.median(boxes[:, 3] - boxes[:, 1])) / _HEAD_SPACES
    xs, middles = boxes[:, ::2].mean(1), boxes[:, 1::2].mean(1) + steps_up * space / 2
    slope = float(siegelslopes(middles, xs)[0]) if len(set(xs)) >= _FEWEST_FOR_A_SLOPE else 0.0
    if abs(slope) > _STEEPEST or not space:
        return None
    edges = [edge * page.width for bar in staff.bars[bars] if bar.place for edge in bar.place.box[::2]]
    left, right = min(edges) - _SIDE_SPACES * space, max(edges) + _SIDE_SPACES * space
    top = float(np.median(middles - slope * xs)) + slope * left - HEIGHT_SPACES * space / 2
    size = round(right - left), round(HEIGHT_SPACES * space)
    level = page.transform(size, Image.Transform.AFFINE, (1, 0, left, slope, 1, top), Image.Resampling.BILINEAR, 0, 255)
    return level.resize((round(size[0] * SPACE_PX / space), HEIGHT_SPACES * SPACE_PX), Image.Resampling.LANCZOS)


def _heads(staff: Score) -> Iterator[tuple[float, ...]]:
    """Each notehead's box, and its steps above the middle line."""
    for index, bar in enumerate(staff.bars):
        for chord in bar.chords:
            moment = Moment(index, chord.onset)
            octaves = sum(span.octaves for span in staff.spans if span.start <= moment < span.end)
            middle = clef_at(staff, 1, moment).middle_line + 7 * octaves
            yield from ((*note.place.box, note.pitch.diatonic - middle) for note in chord.notes if note.place)
