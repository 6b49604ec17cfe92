"""Random pages, by the settings in section 3 of the MusiXQA paper."""

import random
import string
from dataclasses import replace
from itertools import pairwise

from museagent.bench.musixqa.sheet import ClefName, Event, Sheet, SheetBar, Triad, in_key, tone_name, triads, written
from museagent.score import Meter, Pitch

BARS = (10, 20)
TEMPO_BPM = (50, 140)
WORD_LETTERS = (3, 8)
RANGES = {"treble": ("A3", "F6"), "bass": ("A1", "E4")}
CLEF_SETTINGS: tuple[tuple[ClefName, ...], ...] = (("treble",), ("bass",), ("treble", "bass"))


def random_sheet(rng: random.Random) -> Sheet:
    """A page in one of the 30 scales. Each bar draws its notes from one triad, the first bar from the tonic's."""
    sheet = with_random_look(
        Sheet(
            title=random_words(rng, rng.randint(1, 10)),
            composer=random_words(rng, rng.randint(1, 3)),
            tempo_bpm=rng.randint(*TEMPO_BPM),
            meter=Meter(rng.choice((2, 3, 4)), 4),
            fifths=rng.randint(-7, 7),
            minor=rng.random() < 0.5,
            clefs=rng.choice(CLEF_SETTINGS),
            bars=(),
            chord_names=rng.random() < 0.5,
        ),
        rng,
    )
    chords = triads(sheet.fifths, minor=bool(sheet.minor))
    progression = [chords[0], *rng.choices(chords, k=rng.randint(*BARS) - 1)]
    bars = (SheetBar(tuple(_line(sheet, clef, chord, rng) for clef in sheet.clefs), chord) for chord in progression)
    return with_random_repeat(replace(sheet, bars=tuple(bars)), rng)


def with_random_look(sheet: Sheet, rng: random.Random) -> Sheet:
    beamed, numbered, large = (rng.random() < 0.5 for _ in range(3))
    return replace(sheet, beamed=beamed, bar_numbers=numbered, large=large, spacing=rng.randrange(4))


def with_random_repeat(sheet: Sheet, rng: random.Random) -> Sheet:
    first, last = sorted(rng.sample(range(1, len(sheet.bars) + 1), 2))
    return replace(sheet, repeat=(first, last))


def random_words(rng: random.Random, count: int) -> str:
    """Made-up words: any letters, or as often letters that can be spoken."""
    alphabets = (string.ascii_lowercase,) * 2 if rng.random() < 0.5 else ("bcdfghjklmnprstvwz", "aeiouy")
    words = []
    for _ in range(count):
        first = rng.randrange(2)
        words.append("".join(rng.choice(alphabets[(first + at) % 2]) for at in range(rng.randint(*WORD_LETTERS))))
    return " ".join(word.capitalize() for word in words)


def _line(sheet: Sheet, clef: ClefName, chord: Triad, rng: random.Random) -> tuple[Event, ...]:
    lowest, highest = (Pitch.parse(name).diatonic for name in RANGES[clef])
    scale = (in_key(diatonic, sheet.fifths) for diatonic in range(lowest, highest + 1))
    pitches = [pitch for pitch in scale if tone_name(pitch) in chord.tones]
    sixteenths = 4 * sheet.meter.beats
    cuts = [0, *sorted(rng.sample(range(1, sixteenths), rng.randint(1, 3 * sheet.meter.beats) - 1)), sixteenths]
    beat = 4 if sheet.beamed else None
    return tuple(event for span in pairwise(cuts) for event in written(*span, rng.choice(pitches), beat=beat))
