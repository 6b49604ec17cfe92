"""Levenshtein distance between two pieces of ABC, after one writer has rewritten both."""

import re
from dataclasses import replace

from rapidfuzz.distance import Levenshtein

from museagent.bench.runner.similarity import MAX_REPLY_CHARACTERS
from museagent.errors import FileError
from museagent.formats import parse_score, score_bytes
from museagent.score import Bar, Chord, Key, Part, Score


def canonical_abc(score: Score) -> str:
    """Notes, rests, ties, clefs, keys, meters and repeats: no text, marks, beams or layout."""
    bars = (
        Bar(
            number,
            bar.length,
            bar.meter,
            chords=tuple(_bare(chord, bar) for chord in bar.chords),
            clefs=bar.clefs,
            keys=tuple(replace(change, key=Key(change.key.fifths)) for change in bar.keys),
            repeat_start=bar.repeat_start,
            repeat_times=bar.repeat_times,
            endings=bar.endings,
        )
        for number, bar in enumerate(score.bars, 1)
    )
    return score_bytes(Score((Part(score.staves),), tuple(bars)), ".abc").decode()


def abc_distance(reference: str, reply: str) -> tuple[int, float]:
    """The edits, and their share of the reference's length. A reply that is not ABC is compared as it stands."""
    truth, text = _rewritten(reference), _rewritten(reply[:MAX_REPLY_CHARACTERS])
    edits = Levenshtein.distance(truth, text)
    return edits, edits / max(len(truth), 1)


def _rewritten(text: str) -> str:
    if not (found := re.search(r"(?ms)(?:^|(?<=\s))[XTMLK]:.*?(?=```|\Z)", text)):
        return text
    try:
        return canonical_abc(parse_score(found[0], ".abc"))
    except FileError:
        return text


def _bare(chord: Chord, bar: Bar) -> Chord:
    """Voices are numbered anew, four to a staff, as their numbers are the file's own choice."""
    voices = sorted({other.voice for other in bar.chords if other.staff == chord.staff})
    notes = sorted(chord.notes, key=lambda note: note.pitch.midi)
    return Chord(
        chord.id,
        chord.onset,
        chord.duration,
        chord.staff,
        voice=4 * (chord.staff - 1) + voices.index(chord.voice) + 1,
        notes=tuple(replace(note, accidental=False, fingering=None) for note in notes),
        value=chord.value,
        dots=chord.dots,
        tuplet=chord.tuplet,
        grace=chord.grace,
        hidden=chord.hidden,
    )
