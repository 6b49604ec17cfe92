"""Grading real recordings against their own note lists: how often the player is blamed for our hearing.

Mistakes are planted in the note list, not in the sound: a note added to the list is one that the player missed.
"""

import random
import re
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from math import ceil
from pathlib import Path

from museagent.api.loading import load_performance
from museagent.bench import transcription
from museagent.bench.grading import MISSING_SECONDS, Figures, found_notes, note_errors, pitch_of, with_recalls
from museagent.bench.performances import Counts
from museagent.bench.planting import NOTE_MISTAKES, PLANTED_SHARE, Planted, other_pitch
from museagent.formats import read_score, write_performance
from museagent.practice import Finding, Grading
from museagent.practice.grading import grade_performance
from museagent.score import Performance, PlayedNote

SPAN_SECONDS = 2.0
BARELY_STRUCK_VELOCITY = 33  # many notes listed at this or less leave no trace in the transcription


def maps_recordings(data: Path, only: str = "") -> Iterator[tuple[Path, list[PlayedNote]]]:
    """Each recording whose name matches the regular expression `only`, with its notes."""
    for labels in sorted((data / "performances/audio_midi/maps").glob("*.tsv")):
        if re.search(only, labels.stem):
            rows = [map(float, line.split()) for line in labels.read_text(encoding="utf-8").splitlines()[1:]]
            notes = [PlayedNote(onset, offset, int(pitch), int(velocity)) for onset, offset, pitch, velocity in rows]
            yield labels.with_suffix(".flac"), sorted(notes, key=lambda note: (note.onset, note.pitch))


def heard_recordings(
    data: Path, only: str = "", *, engine: str | None = None, condition: str = "clean"
) -> Iterator[tuple[list[PlayedNote], Performance]]:
    """True notes with what is heard in each recording, under one of the transcription benchmark's conditions."""
    cases = list(maps_recordings(data, only))
    if condition == "clean":
        yield from ((notes, load_performance(path, engine=engine)) for path, notes in cases)
    else:
        for (_, notes), result in zip(cases, transcription.run(cases, engine=engine, condition=condition), strict=True):
            yield notes, result.performance


def grade_against(notes: Sequence[PlayedNote], heard: Performance) -> Grading:
    """The notes become a score as a user's MIDI file would."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "notes.mid"
        write_performance(Performance(tuple(sorted(notes, key=lambda note: note.onset))), path)
        return grade_performance(read_score(path), heard, from_sound=True)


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


def _is_one_of(notes: Sequence[PlayedNote], finding: Finding, grading: Grading) -> bool:
    return finding.kind == "missing" and any(
        abs(note.onset - finding.time) < MISSING_SECONDS and note.pitch == pitch_of(finding, grading) for note in notes
    )


def measure_sound(recordings: Iterable[tuple[Sequence[PlayedNote], Performance]], *, seed: int = 0) -> Figures:
    """`recordings` pairs true notes with what was heard."""
    spans, total, kinds, found_kinds = Counter[str](), Counts(), Counter[str](), Counter[str]()
    audible_total = Counts()
    for notes, heard in recordings:
        grading = grade_against(notes, heard)
        findings = grading.findings
        false = {finding.time // SPAN_SECONDS for finding in findings if finding.is_error}
        silent = [note for note in notes if note.velocity <= BARELY_STRUCK_VELOCITY]
        audible = {f.time // SPAN_SECONDS for f in findings if f.is_error and not _is_one_of(silent, f, grading)}
        spans.update(audible=len(audible))
        unsure = {f.time // SPAN_SECONDS for f in findings if f.unsure and replace(f, unsure=None).is_error}
        spans.update(count=ceil(notes[-1].onset / SPAN_SECONDS), false=len(false), unsure=len(unsure), files=1)
        written, planted = plant_in_list(notes, random.Random(f"{seed} {len(notes)}"))
        grading = grade_against(written, heard)
        found = found_notes(planted, note_errors(grading), grading)
        total.add(len(found), len(note_errors(grading)), len(planted))
        kept = [finding for finding in note_errors(grading) if not _is_one_of(silent, finding, grading)]
        audible_total.add(len(found_notes(planted, kept, grading)), len(kept), len(planted))
        kinds.update(mistake.kind for mistake in planted)
        found_kinds.update(mistake.kind for mistake in found)
    false_share, audible_share, unsure_share = (
        round(100 * spans[name] / max(spans["count"], 1), 2) for name in ("false", "audible", "unsure")
    )
    return {
        "percent of two-second spans": {
            "false error": false_share,
            "false error, barely struck notes aside": audible_share,
            "unsure": unsure_share,
            "spans": spans["count"],
            "recordings": spans["files"],
        },
        "planted notes": with_recalls(total, kinds, found_kinds) | {"f1, barely struck notes aside": audible_total.f1},
    }
