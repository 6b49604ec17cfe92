"""One page, from grey pixels to what is written on it."""

import numpy as np

from museagent.score import Place
from museagent.sheet.barlines import add_overlooked_barlines
from museagent.sheet.curves import attach_curves
from museagent.sheet.detect import Detection
from museagent.sheet.endings import attach_endings
from museagent.sheet.looks import look_at
from museagent.sheet.markings import attach_markings
from museagent.sheet.measures import divide
from museagent.sheet.parts import take_second_opinions
from museagent.sheet.placing import Row
from museagent.sheet.prepare import PreparedPage, UnreadablePageError, prepare
from museagent.sheet.sampling import patches_of
from museagent.sheet.staves import Staff, find_staves
from museagent.sheet.stretches import attach_stretches
from museagent.sheet.systems import find_systems
from museagent.sheet.words import attach_words
from museagent.sheet.written import WrittenSystem


def read_page(grey: np.ndarray, *, page: int, file: int = 0) -> list[WrittenSystem]:
    """Raises `UnreadablePageError` where there is no music."""
    prepared = prepare(grey)
    detection, staves = _see(prepared)
    if _with_clef(staves) < 0.3 * len(staves):
        turned = prepared.upside_down()
        turned_detection, turned_staves = _see(turned)
        if _with_clef(turned_staves) > _with_clef(staves):
            prepared, detection, staves = turned, turned_detection, turned_staves
    rows = find_rows(prepared, staves, page=page, file=file)
    attach_markings(rows, detection)
    patches = patches_of(prepared.ink)
    attach_stretches(rows, detection, prepared.ink, patches)
    attach_curves(rows, detection, patches)
    attach_endings(rows, detection, prepared)
    attach_words(rows, detection, prepared)
    return list(dict.fromkeys(row.written for row in rows))


def _see(prepared: PreparedPage) -> tuple[Detection, list[Staff]]:
    detection = look_at(prepared.ink)
    take_second_opinions(detection, prepared.ink)
    staves = find_staves(detection)
    if detection.engraved:
        add_overlooked_barlines(staves, prepared.ink)
    return detection, staves if any(staff.is_ruled(prepared.ink) for staff in staves) else []


def _with_clef(staves: list[Staff]) -> int:
    """How many staves open with a clef, as they do when the page is the right way up."""
    return sum(
        any(s.kind.startswith("clef") and s.confidence > 0.35 and s.x < staff.left + 8 for s in staff.symbols)
        for staff in staves
    )


def find_rows(prepared: PreparedPage, staves: list[Staff], *, page: int = 1, file: int = 0) -> list[Row]:
    """The staves of each system that has music, with its bars written down."""
    (xx, xy, x0), (yx, yy, y0) = (prepared.to_source / np.array(prepared.source.shape[::-1])[:, None]).tolist()

    def locate(box: tuple[float, float, float, float], confidence: float) -> Place:
        corners = [(xx * x + xy * y + x0, yx * x + yy * y + y0) for x in box[::2] for y in box[1::2]]
        xs, ys = ([round(min(max(value, 0), 1), 4) for value in axis] for axis in zip(*corners, strict=True))
        return Place(page, (min(xs), min(ys), max(xs), max(ys)), round(float(confidence), 3), file)

    rows: list[Row] = []
    systems: list[WrittenSystem] = []
    for system in find_systems(staves):
        written, members = divide(system, locate)
        if any(bar.events or bar.multi_rest or bar.repeats_last for bar in written.bars):
            rows += [Row(staff, index, written, members) for index, staff in enumerate(system.staves)]
            systems.append(written)
    if not systems:
        raise UnreadablePageError("no notes were found" if staves else "no staves were found")
    systems[0].starts_page = True
    for written in systems:
        written.indented = any(2.5 < written.left - other.left < 30 for other in systems)
    return rows
