"""A recording with its true notes laid against its score, by a matching of the benchmark's own."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import accumulate
from pathlib import Path

import numpy as np
from rapidfuzz.distance import LCSseq

from museagent.bench.musebench.facts import grouped
from museagent.bench.wordings import Split, load, piece_in_split
from museagent.errors import FileError
from museagent.formats import MIDI_SUFFIXES, SCORE_SUFFIXES, read_performance, read_score
from museagent.score import Performance, PlayedNote, Score
from museagent.score.lookup import struck_notes
from museagent.score.repeats import unfold

SAMPLE_RATE = 16_000
TOGETHER_S = 0.04  # notes nearer than this are one chord
NEAR_S = 0.12  # how far from its chord's time a written note may be played
AUDIBLE_VELOCITY = 30  # a softer note on a player piano may make no sound, so its bar has no sure label
_NOTE_SUFFIXES = MIDI_SUFFIXES | {".tsv"}


@dataclass(frozen=True, slots=True)
class Recording:
    piece: str
    audio: Path | None  # None if the sound is to be synthesised from the notes
    notes: Path
    score: Path
    real: bool = True


@dataclass(frozen=True, slots=True)
class PlayedBar:
    index: int  # in the score
    start_s: float
    end_s: float
    onsets: tuple[tuple[Fraction, float], ...]  # place in the bar, and time
    faultless: bool  # every written note was played audibly, and no other


@dataclass(frozen=True, slots=True)
class Take:
    recording: Recording
    score: Score
    played: Performance
    bars: tuple[PlayedBar | None, ...]  # in playing order; None where the matching is unsure


def listed_recordings(data: Path, split: Split) -> list[Recording]:
    """Those of the evaluation data that are there."""
    found = [
        Recording(row["piece"], data / row["audio"], data / row["notes"], data / row["score"], row["real"])
        for row in load(__package__, "recordings.toml")["recording"]
        if (split == "all" or row["held_out"] == (split == "test")) and (data / row["audio"]).exists()
    ]
    if not found:
        raise FileError(data, "has none of the evaluation's recordings; name a folder of your own with --recordings")
    return found


def recordings_in(folder: Path, split: Split) -> list[Recording]:
    """Each file of played notes, with the sound of the same name if there is one, and the score beside it."""
    from museagent.audio import AUDIO_SUFFIXES

    found = []
    for notes in sorted(file for file in folder.rglob("*") if file.suffix.lower() in _NOTE_SUFFIXES):
        beside = sorted(notes.parent.iterdir())
        scores = [file for file in beside if file.suffix.lower() in SCORE_SUFFIXES - MIDI_SUFFIXES]
        named = [file for file in scores if file.stem in notes.stem] or scores * (len(scores) == 1)
        audio = next(
            (file for file in beside if file.stem == notes.stem and file.suffix.lower() in AUDIO_SUFFIXES), None
        )
        if named and piece_in_split(piece := named[-1].relative_to(folder).as_posix(), split):
            found.append(Recording(piece, audio, notes, named[-1], real=audio is not None))
    if not found:
        raise FileError(folder, "has no played notes (MIDI or .tsv) with a score beside them")
    return found


def matched_take(recording: Recording) -> Take:
    """The repeats are taken or not, whichever matches more of the notes."""
    score, played = read_score(recording.score), _played(recording.notes)
    matchings = [_bars(score, order, played.notes) for order in (unfold(score), unfold(score, repeats=False))]
    return Take(recording, score, played, max(matchings, key=lambda bars: sum(bar is not None for bar in bars)))


def _played(path: Path) -> Performance:
    """From MIDI, or a table of onset, offset, pitch and velocity under one line of headings."""
    if path.suffix.lower() in MIDI_SUFFIXES:
        return read_performance(path)
    try:
        rows = np.loadtxt(path, skiprows=1, ndmin=2, encoding="utf-8").tolist()
        notes = [PlayedNote(onset, offset, int(pitch), int(velocity)) for onset, offset, pitch, velocity in rows]
    except (OSError, ValueError):
        raise FileError(path, "is not a table of onset, offset, pitch and velocity") from None
    return Performance(tuple(sorted(notes, key=lambda note: note.onset)))


def _bars(score: Score, order: Sequence[int], played: Sequence[PlayedNote]) -> tuple[PlayedBar | None, ...]:
    written = sorted({(note.start, note.sounding.midi) for note in struck_notes(score, order) if note.duration})
    times = _chord_times(written, played)
    starts = [Fraction(0), *accumulate(score.bars[index].length for index in order)]
    known = sorted(times)
    bars: list[PlayedBar | None] = []
    for index, start, end in zip(order, starts, starts[1:], strict=False):
        own = [(at, pitch) for at, pitch in written if start <= at < end]
        places = sorted({at for at, _ in own})
        if not own or not known or not known[0] <= start < end <= known[-1] or not all(at in times for at in places):
            bars.append(None)
            continue
        start_s, end_s = np.interp([float(start), float(end)], [float(at) for at in known], [times[at] for at in known])
        heard = [note for note in played if start_s - TOGETHER_S <= note.onset < end_s - TOGETHER_S]
        found = all(any(n.pitch == pitch and abs(n.onset - times[at]) < NEAR_S for n in heard) for at, pitch in own)
        plain = not any(c.grace or c.ornaments or c.tremolo or c.arpeggio for c in score.bars[index].chords)
        faultless = plain and found and len(heard) == len(own) and all(n.velocity > AUDIBLE_VELOCITY for n in heard)
        onsets = tuple((at - start, times[at]) for at in places)
        bars.append(PlayedBar(index, float(start_s), float(end_s), onsets, faultless))
    return tuple(bars)


def _chord_times(written: Sequence[tuple[Fraction, int]], played: Sequence[PlayedNote]) -> dict[Fraction, float]:
    """When each written moment was played, from the longest common subsequence of pitches, chord by chord."""
    chords: list[PlayedNote] = []
    for note in played:
        together = chords and note.onset - chords[-1].offset < TOGETHER_S
        chords.append(replace(note, offset=chords[-1].offset if together else note.onset))  # offset: the chord's time
    chords.sort(key=lambda note: (note.offset, note.pitch))
    blocks = LCSseq.editops([pitch for _, pitch in written], [note.pitch for note in chords]).as_matching_blocks()
    pairs = [(written[b.a + k][0], chords[b.b + k].onset) for b in blocks for k in range(b.size)]
    return {
        group[0][0]: float(np.median([time for _, time in group])) for group in grouped(pairs, lambda pair: pair[0])
    }
