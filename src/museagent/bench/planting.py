"""Planting known mistakes in aligned performances."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import median

from museagent.bench.performances import Aligned, TrueNote
from museagent.score import Chord, PlayedNote

PLANTED_SHARE = 0.05
NOTE_MISTAKES = ("semitone", "octave", "missing", "extra")
RHYTHM_MISTAKES = ("dotted played evenly", "rest skipped", "tie struck again", "long note halved")
BARS_PER_RHYTHM_MISTAKE = 8
CLASH_SECONDS = 0.12  # a key cannot be struck twice within this


@dataclass(frozen=True, slots=True)
class Planted:
    """A mistake: its kind, when it is, and the MIDI pitch that was played or, if missing, that was not."""

    kind: str
    start: float
    end: float
    pitch: int | None = None


def other_pitch(kind: str, note: PlayedNote, notes: Sequence[PlayedNote], rng: random.Random) -> int | None:
    """A key for a wrong or extra note, which is on the piano and is not struck at that moment anyway."""
    steps = {"semitone": (-1, 1), "octave": (-12, 12)}.get(kind, (-7, -5, -4, -3, -2, -1, 1, 2, 3, 4, 5, 7))
    busy = {other.pitch for other in notes if abs(other.onset - note.onset) < CLASH_SECONDS}
    free = [note.pitch + step for step in steps if note.pitch + step not in busy and 21 <= note.pitch + step <= 108]
    return rng.choice(free) if free else None


def plant_notes(whole: Aligned, rng: random.Random) -> tuple[Aligned, list[Planted]]:
    """Wrong, missing and extra notes in a share of the notes. The player's own extra notes are taken out first."""
    notes = [true for true in whole.notes if true.score_id]
    sounding = [true.note for true in notes]
    chosen = set(rng.sample(range(len(notes)), round(PLANTED_SHARE * len(notes))))
    take, planted = [], []
    for index, true in enumerate(notes):
        kind, note = rng.choice(NOTE_MISTAKES) if index in chosen else None, true.note
        pitch = other_pitch(kind, note, sounding[max(index - 20, 0) : index + 20], rng) if kind else None
        if kind is None or pitch is None:
            take.append(true)
            continue
        if kind == "extra":
            take.append(true)
            note = replace(note, onset=note.onset + rng.uniform(-0.03, 0.1), offset=note.offset + 0.1)
        if kind != "missing":
            note = replace(note, pitch=pitch)
            take.append(TrueNote(note))
        planted.append(Planted(kind, note.onset, note.onset, note.pitch))
    return whole.with_notes(take), planted


@dataclass(frozen=True, slots=True)
class _Struck:
    chord: Chord
    position: float  # quarter notes
    time: float
    notes: tuple[int, ...]  # indices


def plant_rhythms(whole: Aligned, rng: random.Random) -> tuple[Aligned, list[Planted]]:
    """About one wrong rhythm in every few bars, no two of them near each other."""
    offers = defaultdict(list)
    for offer in _rhythm_offers(whole):
        offers[offer[0].kind].append(offer)
    chosen: list[tuple[Planted, tuple[int, ...], float]] = []
    for _ in range(len({true.measure for true in whole.notes}) // BARS_PER_RHYTHM_MISTAKE if offers else 0):
        offer = rng.choice(offers[rng.choice(sorted(offers))])
        if all(offer[0].start > other.end + 4 or offer[0].end < other.start - 4 for other, _, _ in chosen):
            chosen.append(offer)
    notes, planted = list(whole.notes), list[Planted]()
    for mistake, indices, seconds in sorted(chosen, key=lambda offer: -offer[0].start):
        if mistake.kind == "dotted played evenly":
            for index in indices:
                notes[index] = notes[index].moved(seconds)
        elif mistake.kind == "tie struck again":
            notes += [TrueNote(notes[index].moved(seconds).note) for index in indices]
        else:
            notes = [true.moved(seconds) if true.note.onset >= mistake.end else true for true in notes]
            planted = [replace(p, start=p.start + seconds, end=p.end + seconds) for p in planted]
            mistake = replace(mistake, end=mistake.end + seconds)
        planted.append(mistake)
    return whole.with_notes(notes), planted


def _rhythm_offers(whole: Aligned) -> Iterator[tuple[Planted, tuple[int, ...], float]]:
    """Each possible mistake, with the notes that it moves or copies (none for all later ones) and by how long."""
    struck = _struck_chords(whole)
    voices, moments = defaultdict(list), defaultdict(list)
    for item in struck:
        voices[item.chord.staff, item.chord.voice].append(item)
        moments[item.position].append(item)
    for voice in voices.values():
        for first, second, third in zip(voice, voice[1:], voice[2:], strict=False):
            long, short = second.position - first.position, third.position - second.position
            plain = not (first.chord.ornaments or second.chord.ornaments)
            if (
                plain
                and first.chord.dots == 1
                and long == first.chord.duration == 3 * short
                and third.time - first.time > 0.3
            ):
                yield (
                    Planted(RHYTHM_MISTAKES[0], first.time, third.time),
                    second.notes,
                    (first.time + third.time) / 2 - second.time,
                )
    times = {position: median(item.time for item in items) for position, items in moments.items()}
    sounding_until = 0.0
    for (position, items), (after, next_items) in pairwise(sorted(moments.items())):
        tied = [item for item in items if any(note.tie for note in item.chord.notes)]
        sounding_until = max(
            sounding_until, *(position + float(i.chord.duration) + (4 if i in tied else 0) for i in items)
        )
        quarters, start = after - position, times[position]
        end = min(whole.notes[index].note.onset for item in next_items for index in item.notes)
        if end - start < 0.3 or any(item.chord.ornaments or item.chord.fermata for item in items):
            continue
        if after - sounding_until >= 0.5:
            yield Planted(RHYTHM_MISTAKES[1], start, end), (), -(end - start) * (after - sounding_until) / quarters
        elif quarters >= 1.5 and after <= sounding_until:
            yield Planted(RHYTHM_MISTAKES[3], start, end), (), -(end - start) / 2
    for item in struck:
        again = times.get(item.position + float(item.chord.duration))
        if again and len(item.chord.notes) == 1 and item.chord.notes[0].tie and not item.chord.ornaments:
            yield Planted(RHYTHM_MISTAKES[2], again, again), item.notes, again - item.time


def _struck_chords(whole: Aligned) -> list[_Struck]:
    owners = {note.id: (chord, bar) for bar in whole.score.bars for chord in bar.chords for note in chord.notes}
    groups = defaultdict(list)
    for index, true in enumerate(whole.notes):
        if true.score_id in owners and not owners[true.score_id][0].grace and not owners[true.score_id][0].hidden:
            chord, bar = owners[true.score_id]
            groups[round(true.beats * 4 / (bar.meter.unit if bar.meter else 4), 3), chord].append(index)
    return sorted(
        (
            _Struck(chord, position, median(whole.notes[i].note.onset for i in notes), tuple(notes))
            for (position, chord), notes in groups.items()
        ),
        key=lambda item: item.position,
    )
