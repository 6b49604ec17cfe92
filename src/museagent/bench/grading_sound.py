"""Grading real recordings against their own note lists: how often the player is blamed for our hearing.

Mistakes are planted in the note list, not in the sound: a note added to the list is one that the player missed.
"""

import random
import re
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from math import ceil
from pathlib import Path

from museagent.api.loading import load_performance
from museagent.audio import decode
from museagent.audio.witness import weigh_strikes
from museagent.bench import transcription
from museagent.bench.grading import Figures, found_notes, note_errors, with_recalls
from museagent.bench.performances import Counts
from museagent.bench.planting import NOTE_MISTAKES, PLANTED_SHARE, Planted, other_pitch
from museagent.formats import read_score, write_performance
from museagent.practice import Grading
from museagent.practice.grading import grade_performance
from museagent.score import Performance, PlayedNote

SPAN_SECONDS = 2.0


@dataclass(frozen=True, slots=True)
class Heard:
    """A recording with its true notes, and what was heard in it."""

    path: Path
    notes: list[PlayedNote]
    performance: Performance

    def graded_against(self, notes: Sequence[PlayedNote]) -> Grading:
        """The notes become a score as a user's MIDI file would."""
        with tempfile.TemporaryDirectory() as folder:
            score = Path(folder) / "notes.mid"
            write_performance(Performance(tuple(sorted(notes, key=lambda note: note.onset))), score)
            return grade_performance(read_score(score), self.performance, witness=partial(weigh_strikes, self.path))


def heard_recordings(
    data: Path, only: str = "", *, engine: str | None = None, condition: str = "clean"
) -> Iterator[Heard]:
    """The MAPS recordings whose names match `only`, under a condition. Each file lasts until the next is asked for."""
    for seed, (path, notes) in enumerate(transcription.recordings(data, "maps")):
        if re.search(only, path.stem):
            with tempfile.TemporaryDirectory() as folder:
                if condition != "clean":
                    sound = decode(path, sample_rate=transcription.RATE)
                    path = transcription.spoilt(sound, condition, Path(folder), seed)
                in_order = sorted(notes, key=lambda note: (note.onset, note.pitch))
                yield Heard(path, in_order, load_performance(path, engine=engine))


def plant_in_list(notes: Sequence[PlayedNote], rng: random.Random) -> tuple[list[PlayedNote], list[Planted]]:
    chosen = set(rng.sample(range(len(notes)), round(PLANTED_SHARE * len(notes))))
    written, planted = [], []
    for index, note in enumerate(notes):
        kind = rng.choice(NOTE_MISTAKES) if index in chosen else None
        pitch = other_pitch(kind, note, notes[max(index - 20, 0) : index + 20], rng) if kind else None
        if kind is None or pitch is None:
            written.append(note)
            continue
        written += {"extra": [], "missing": [note, replace(note, pitch=pitch)]}.get(kind, [replace(note, pitch=pitch)])
        planted.append(Planted(kind, note.onset, note.onset, pitch if kind == "missing" else note.pitch))
    return written, planted


def measure_sound(recordings: Iterable[Heard], *, seed: int = 0) -> Figures:
    spans, total, kinds, found_kinds = Counter[str](), Counts(), Counter[str](), Counter[str]()
    for heard in recordings:
        findings = heard.graded_against(heard.notes).findings
        false = {finding.time // SPAN_SECONDS for finding in findings if finding.is_error}
        unsure = {f.time // SPAN_SECONDS for f in findings if f.unsure and replace(f, unsure=None).is_error}
        spans.update(count=ceil(heard.notes[-1].onset / SPAN_SECONDS), false=len(false), unsure=len(unsure), files=1)
        written, planted = plant_in_list(heard.notes, random.Random(f"{seed} {len(heard.notes)}"))
        grading = heard.graded_against(written)
        found = found_notes(planted, note_errors(grading), grading)
        total.add(len(found), len(note_errors(grading)), len(planted))
        kinds.update(mistake.kind for mistake in planted)
        found_kinds.update(mistake.kind for mistake in found)
    false_share, unsure_share = (round(100 * spans[name] / max(spans["count"], 1), 2) for name in ("false", "unsure"))
    return {
        "percent of two-second spans": {
            "false error": false_share,
            "unsure": unsure_share,
            "spans": spans["count"],
            "recordings": spans["files"],
        },
        "planted notes": with_recalls(total, kinds, found_kinds),
    }
