"""OMR-NED, the share of a reading's and its truth's symbols that must be edited, as musicdiff counts them."""

from collections import Counter
from dataclasses import replace
from typing import cast

from museagent.errors import needing
from museagent.formats import score_bytes
from museagent.score import Chord, Score


def edit_counts(truth: Score, reading: Score | None) -> Counter[str]:
    """Both go through our MusicXML writer, so that what one file format has and another lacks is not counted."""
    with needing("OMR-NED", "bench"):
        from music21 import converter, stream
        from musicdiff import AnnScore, Comparison

    def annotated(score: Score) -> AnnScore:
        parsed = converter.parseData(score_bytes(score, ".musicxml"), format="musicxml")
        return AnnScore(cast(stream.Score, parsed))

    wanted = annotated(truth)
    if reading is None:
        return Counter(omr_ned=wanted.notation_size(), omr_ned_of=wanted.notation_size())
    found = annotated(_without_omitted(reading, truth))
    edits = Comparison.annotated_scores_diff(found, wanted)[1]
    return Counter(omr_ned=edits, omr_ned_of=found.notation_size() + wanted.notation_size())


def _without_omitted(reading: Score, truth: Score) -> Score:
    """Less each kind of mark that the truth has none of, and so did not transcribe."""
    chords = [chord for bar in truth.bars for chord in bar.chords]
    kinds = {mark.kind for bar in truth.bars for mark in bar.marks} | {span.kind for span in truth.spans}
    absent = {"articulations": (), "ornaments": (), "lyrics": (), "fermata": False, "arpeggio": False, "beam": None}
    omitted = {name: none for name, none in absent.items() if not any(getattr(chord, name) for chord in chords)}
    fingered = any(note.fingering for chord in chords for note in chord.notes)

    def bare(chord: Chord) -> Chord:
        notes = chord.notes if fingered else tuple(replace(note, fingering=None) for note in chord.notes)
        return replace(chord, notes=notes, **omitted)  # type: ignore[arg-type]

    bars = tuple(
        replace(bar, chords=tuple(map(bare, bar.chords)), marks=tuple(m for m in bar.marks if m.kind in kinds))
        for bar in reading.bars
    )
    return replace(reading, bars=bars, spans=tuple(span for span in reading.spans if span.kind in kinds))
