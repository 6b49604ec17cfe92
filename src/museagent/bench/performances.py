"""Performances whose every note has been aligned with a score by the makers of their corpora."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from museagent.api.loading import load_score
from museagent.errors import FileError
from museagent.score import Performance, Pitch, PlayedNote, Score

_PLAYED = re.compile(r"-note\([^,]+,(\d+),(\d+),(\d+),(\d+)")
_PLAYED_BY_NAME = re.compile(r"-note\([^,]+,\[(\w),([^\]]*)\],(\d+),(\d+),(\d+),\d+,(\d+)")  # before version 1
_WRITTEN = re.compile(r"snote\(([^,]+),\[[^\]]*\],\d+,(-?\d+):[^,]*,[^,]*,[^,]*,([-\d.]+),")
_CLOCK = re.compile(r"info\(midiClock(Units|Rate),(\d+)\)")


@dataclass(frozen=True, slots=True)
class TrueNote:
    note: PlayedNote
    score_id: str | None = None  # None for an insertion
    measure: int = 0  # counted through the repeats
    beats: float = 0.0  # likewise
    staff: int = 0

    def moved(self, seconds: float) -> "TrueNote":
        return replace(
            self, note=replace(self.note, onset=self.note.onset + seconds, offset=self.note.offset + seconds)
        )


@dataclass(frozen=True, slots=True)
class Aligned:
    name: str  # such as vienna/Chopin_op10_no3_p01
    score: Score
    notes: tuple[TrueNote, ...]  # in the order that a grading has them
    deleted: frozenset[str] = frozenset()  # ids of score notes left out on some pass

    @property
    def performance(self) -> Performance:
        return Performance(tuple(true.note for true in self.notes))

    def with_notes(self, notes: list[TrueNote]) -> "Aligned":
        return replace(self, notes=tuple(sorted(notes, key=lambda true: (true.note.onset, true.note.pitch))))


@dataclass(slots=True)
class Counts:
    hits: int = 0
    predicted: int = 0
    true: int = 0

    def add(self, hits: int, predicted: int, true: int) -> None:
        self.hits, self.predicted, self.true = self.hits + hits, self.predicted + predicted, self.true + true

    @property
    def f1(self) -> float:
        return round(200 * self.hits / max(self.predicted + self.true, 1), 2)

    def as_figures(self) -> dict[str, float]:
        precision, recall = (round(100 * self.hits / max(total, 1), 2) for total in (self.predicted, self.true))
        return {"f1": self.f1, "precision": precision, "recall": recall, "count": self.true}


def aligned_performances(data: Path, only: str = "") -> Iterator[Aligned]:
    """Those under `performances/align` whose name matches the regular expression `only`."""
    folder = data / "performances" / "align"
    if not folder.is_dir():
        raise FileError(folder, "no such folder; name the evaluation data with --data")
    for match in sorted(folder.rglob("*.match")):
        name = match.relative_to(folder).with_suffix("").as_posix()
        if re.search(only, name):
            scores = sorted(match.parent.glob("*.musicxml"))
            score = next((path for path in scores if match.stem.startswith(path.stem)), scores[0])
            yield read_match(match, load_score(score), name)


def read_match(path: Path, score: Score, name: str) -> Aligned:
    text = path.read_text(encoding="utf-8")
    clock = dict(_CLOCK.findall(text))
    tick = int(clock["Rate"]) / 1e6 / int(clock["Units"])
    staves = {note.id: note.staff for bar in score.bars for chord in bar.chords for note in chord.notes}
    notes, deleted = [], set()
    for line in text.splitlines():
        written, note = _WRITTEN.match(line), _played(line, tick)
        score_id = written and (written[1] if written[1] in staves else written[1].rsplit("-", 1)[0])
        if note:
            if written:
                notes.append(
                    TrueNote(note, score_id, int(written[2]), float(written[3]), staves.get(score_id or "", 0))
                )
            else:
                notes.append(TrueNote(note))
        elif score_id:
            deleted.add(score_id)
    return Aligned(name, score, (), frozenset(deleted)).with_notes(notes)


def _played(line: str, tick: float) -> PlayedNote | None:
    if found := _PLAYED.search(line):
        pitch, onset, offset, velocity = map(int, found.groups())
    elif found := _PLAYED_BY_NAME.search(line):
        pitch = Pitch.parse(found[1] + found[2].replace("n", "") + found[3]).midi
        onset, offset, velocity = map(int, found.groups()[3:])
    else:
        return None
    return PlayedNote(onset * tick, offset * tick, pitch, velocity)
