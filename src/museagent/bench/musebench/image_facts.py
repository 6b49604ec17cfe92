"""The twelve image tasks that need only a truth score. Each function yields every fact of one piece."""

import random
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import product

from museagent.bench.musebench import fifths as f
from museagent.bench.musebench.facts import Fact, around
from museagent.bench.musebench.passages import (
    STRETCH_BARS,
    Passage,
    chords_on,
    clear_winner,
    is_plain,
    passages,
    staff_names,
    value_name,
)
from museagent.bench.musebench.pieces import countable_bars
from museagent.bench.wordings import load, signature_text
from museagent.score import Chord, Moment, Pitch, Score
from museagent.score.lookup import clef_at, key_at
from museagent.score.pitch import STEPS, key_alter

_METERS = ("2/4", "3/4", "4/4", "2/2", "3/8", "6/8", "9/8", "12/8")
_HANDS = {
    (True, False): "the right hand only",
    (False, True): "the left hand only",
    (True, True): "both hands",
    (False, False): "neither hand",
}
_STAVES = dict(
    zip(_HANDS, ("the upper staff only", "the lower staff only", "both staves", "neither staff"), strict=True)
)
_FORCES = ("solo piano", "voice and piano", "string quartet", "piano duet", "organ with pedals")
_VALUES = ("half notes", "quarter notes", "eighth notes", "sixteenth notes", "thirty-second notes")
_ORNAMENTS = {"trill-mark": "trill", "turn": "turn", "mordent": "mordent", "inverted-mordent": "mordent"}
_ORNAMENT_NAMES = ("trill", "turn", "mordent", "grace note", "arpeggio")


def title(score: Score, rng: random.Random) -> Iterator[Fact]:
    if score.title:
        yield Fact("title", score.title, _other_headings("title", score.title), pooled=True)


def composer(score: Score, rng: random.Random) -> Iterator[Fact]:
    if score.composer:
        yield Fact("composer", score.composer, _other_headings("composer", score.composer), pooled=True)


def meter(score: Score, rng: random.Random) -> Iterator[Fact]:
    if opening := score.bars[0].meter:
        yield Fact("meter", str(opening), _METERS, pooled=True)


def key_signature(score: Score, rng: random.Random) -> Iterator[Fact]:
    fifths = _signature(score, 0)
    for variant, name in (
        ("signature", signature_text),
        ("signature_of", lambda n: f"{f.key(n, False)} / {f.key(n, True)}"),
    ):
        yield Fact(variant, name(fifths), [name(each) for each in range(-5, 6)], pooled=True)


def voices(score: Score, rng: random.Random) -> Iterator[Fact]:
    """Which hands read the bass clef, play chords, or have eighth notes."""
    for index, number, staves in _piano_bars(score):
        if clefs := _steady_clefs(score, index, staves):
            yield _of_two("hands_in_bass", [clef == "bass" for clef in clefs], _HANDS, number)
        hands = [[chord for chord in chords_on(score, [index], staff) if chord.notes] for staff in staves]
        if all(len({chord.voice for chord in hand}) == 1 for hand in hands):
            chords = [any(len(chord.notes) > 1 for chord in hand) for hand in hands]
            yield _of_two("hands_with_chords", chords, _HANDS, number)
        if not any(chord.grace for hand in hands for chord in hand):
            eighths = [[chord for chord in hand if chord.value == Fraction(1, 2)] for hand in hands]
            if not any(chord.dots or chord.tuplet for hand in eighths for chord in hand):
                yield _of_two("hands_with_eighths", [bool(hand) for hand in eighths], _HANDS, number)


def instrumentation(score: Score, rng: random.Random) -> Iterator[Fact]:
    shape = tuple(len(part.staves) for part in score.parts)
    sung = any(chord.lyrics for bar in score.bars for chord in bar.chords)
    if forces := {((2,), False): _FORCES[0], ((1, 2), True): _FORCES[1]}.get((shape, sung)):
        yield Fact("forces", forces, _FORCES, pooled=True)
    pairs = [" and ".join(pair) for pair in product(("treble", "bass"), repeat=2)]
    for index, number, staves in _piano_bars(score):
        if clefs := _steady_clefs(score, index, staves):
            yield Fact("clefs_in_bar", " and ".join(clefs), pairs, {"bar": number}, pooled=True)
            if shape == (2,):
                yield _of_two("staves_in_bass", [clef == "bass" for clef in clefs], _STAVES, number)


def note_localization(score: Score, rng: random.Random) -> Iterator[Fact]:
    """A pitch's first bar, where no grace note, other spelling or shared note could make it an earlier one."""
    bars = list(countable_bars(score))
    for staff, name in staff_names(score).items():
        seen: set[int] = set()
        for index, number in bars:
            if not is_plain(score, index, staff):
                break
            chords = chords_on(score, [index], staff)
            for pitch in dict.fromkeys(note.pitch for chord in chords if not chord.grace for note in chord.notes):
                if pitch.midi not in seen and number > 3 and abs(pitch.alter) < 2:
                    wrong = [f"Measure {n}" for n in around(number, rng, lowest=1, highest=bars[-1][1])]
                    slots = {"staff": name, "note": str(pitch)}
                    yield Fact("first_bar_with", f"Measure {number}", wrong, slots)
            seen.update(note.pitch.midi for chord in chords for note in chord.notes)


def note_frequency(score: Score, rng: random.Random) -> Iterator[Fact]:
    for passage in (*passages(score, STRETCH_BARS), *_whole_staves(score)):
        counts, written = (Counter(note.pitch.name for note in notes) for notes in (passage.struck, passage.notes))
        best = clear_winner(counts, ratio=1.15)
        if best and best == clear_winner(written, ratio=1.15):
            fact = _about("commonest_pitch", score, passage, best, [name for name, _ in counts.most_common(5)])
            yield replace(fact, pooled=True)
        if counts and passage.first and passage.last - passage.first < min(STRETCH_BARS):
            name = rng.choice(sorted(counts))
            if counts[name] == written[name] > 3 and not _has_unisons(passage):
                wrong = [str(each) for each in around(counts[name], rng, lowest=1)]
                yield _about("pitch_count", score, passage, str(counts[name]), wrong, note=name)


def rhythm(score: Score, rng: random.Random) -> Iterator[Fact]:
    for passage in passages(score, STRETCH_BARS):
        values = Counter(f"{value_name(c)} notes" for c in passage.chords if c.notes and not c.grace)
        if (best := clear_winner(values, ratio=2)) in _VALUES and best:
            slots = {"staff": staff_names(score)[passage.staff], "first": passage.first, "last": passage.last}
            yield Fact("commonest_value", best, _VALUES, slots, pooled=True)
    patterns: dict[tuple[Fraction, str], list[Passage]] = {}
    for passage in passages(score):
        if 2 <= len(passage.chords) <= 6 and len(passage.indices) == 1 and _is_one_line(passage.chords):
            pattern = ", ".join(value_name(chord) + " rest" * chord.is_rest for chord in passage.chords)
            patterns.setdefault((sum((c.duration for c in passage.chords), Fraction(0)), pattern), []).append(passage)
    for (length, pattern), bars in patterns.items():
        wrong = [other for other_length, other in patterns if other_length == length]
        yield _about("rhythm_of_bar", score, rng.choice(bars), pattern, wrong)


def mode(score: Score, rng: random.Random) -> Iterator[Fact]:
    """Where the truth states the mode and the last bass note is its tonic."""
    key = key_at(score, score.staves[-1], Moment(0, Fraction(0)))
    minor, last = key.mode == "minor", [note.pitch for chord in score.bars[-1].chords for note in chord.notes]
    if key.mode in ("major", "minor") and last and f.place_of(min(last, key=_height)) == key.fifths + 3 * minor:
        signatures, tonics = (key.fifths, key.fifths + rng.choice((-1, 1))), (key.fifths, key.fifths + 3)
        finals = {"major": 0, "minor": 3, "Dorian": 2, "Mixolydian": 1}
        for variant, options in (
            ("key", [f.key(*each) for each in product(signatures, (False, True))]),
            ("key_or_parallel", [f"{f.tone(tonic)} {name}" for tonic in tonics for name in ("major", "minor")]),
            ("mode", [f"{f.tone(key.fifths + above)} {name}" for name, above in finals.items()]),
        ):
            yield Fact(variant, f.key(key.fifths, minor), options, pooled=True, kind=key.mode)


def melodic_range(score: Score, rng: random.Random) -> Iterator[Fact]:
    for passage in (*passages(score, STRETCH_BARS), *_whole_staves(score)):
        struck, written = ([note.pitch for note in notes] for notes in (passage.struck, passage.notes))
        if len(set(struck)) > 3 and _ends(struck) == _ends(written):
            fifths, (low, high) = _signature(score, passage.indices[0]), _ends(struck)
            lows, highs = ((end, _moved(end, rng.choice((-2, -1, 1, 2)), fifths)) for end in (low, high))
            if low.midi != lows[1].midi and high.midi != highs[1].midi and high.diatonic - low.diatonic > 4:
                yield _about("range", score, passage, f"{low} to {high}", [f"{a} to {b}" for a in lows for b in highs])


def ornamentation(score: Score, rng: random.Random) -> Iterator[Fact]:
    """A bar is asked about only if all its ornaments are of one kind."""
    signs = [Counter(name for chord in bar.chords for name in _ornaments(chord)) for bar in score.bars]
    if (best := clear_winner(sum(signs, Counter[str]()), ratio=2)) in _ORNAMENT_NAMES and best:
        yield Fact("commonest_ornament", best, _ORNAMENT_NAMES, pooled=True)
    bars = list(countable_bars(score))
    for index, number in bars:
        if (
            len(signs[index]) == 1
            and set(signs[index]) < set(_ORNAMENT_NAMES)
            and number
            and sum(number == other for _, other in bars) == 1
        ):
            yield Fact("ornament_in_bar", next(iter(signs[index])), _ORNAMENT_NAMES, {"bar": number}, pooled=True)


TASKS: dict[str, Callable[[Score, random.Random], Iterator[Fact]]] = {
    "title_recognition": title,
    "composer_recognition": composer,
    "meter_recognition": meter,
    "key_signature_recognition": key_signature,
    "voice_identification": voices,
    "note_localization": note_localization,
    "note_frequency": note_frequency,
    "rhythmic_pattern": rhythm,
    "instrumentation": instrumentation,
    "mode_identification": mode,
    "melodic_range": melodic_range,
    "ornamentation": ornamentation,
}


def _other_headings(field: str, own: str) -> list[str]:
    """Those of other pieces, less any that could pass for this one."""
    headings = dict.fromkeys(each[field] for each in load(__package__, "headings.toml").values() if field in each)
    if field == "composer":
        return [other for other in headings if other.split()[-1].casefold() not in own.casefold()]
    return [other for other in headings if other.casefold()[:5] not in own.casefold() and own[:5] not in other]


def _signature(score: Score, index: int) -> int:
    return key_at(score, score.staves[-1], Moment(index, Fraction(0))).fifths


def _about(variant: str, score: Score, passage: Passage, answer: str, wrong: Sequence[str], **slots: object) -> Fact:
    """A passage with no first bar is the whole staff, which has wordings of its own."""
    slots |= {"staff": staff_names(score)[passage.staff], "first": passage.first, "last": passage.last}
    return Fact(variant + "_overall" * (not passage.first), answer, wrong, slots)


def _whole_staves(score: Score) -> Iterator[Passage]:
    indices = tuple(range(len(score.bars)))
    for staff in staff_names(score):
        if all(is_plain(score, index, staff) for index in indices):
            yield Passage(staff, 0, 0, indices, chords_on(score, indices, staff))


def _piano_bars(score: Score) -> Iterator[tuple[int, int, tuple[int, ...]]]:
    staves, bars = score.parts[-1].staves, list(countable_bars(score))
    numbers = Counter(number for _, number in bars)
    for index, number in bars if len(staves) == 2 else ():
        if number and numbers[number] == 1 and all(is_plain(score, index, staff) for staff in staves):
            yield index, number, staves


def _steady_clefs(score: Score, index: int, staves: Sequence[int]) -> list[str]:
    """Empty if a clef changes in the bar or at either of its barlines, or is not treble or bass."""
    if any(bar.clefs for bar in score.bars[max(index, 1) : index + 2]) or any(c.onset for c in score.bars[index].clefs):
        return []
    clefs = [clef_at(score, staff, Moment(index, Fraction(0))).name for staff in staves]
    return clefs if set(clefs) <= {"treble", "bass"} else []


def _of_two(variant: str, holds: Sequence[bool], names: dict[tuple[bool, bool], str], number: int) -> Fact:
    return Fact(variant, names[holds[0], holds[1]], list(names.values()), {"bar": number}, pooled=True)


def _is_one_line(chords: Sequence[Chord]) -> bool:
    plain = all(not (c.grace or c.tuplet or c.tremolo or any(note.tie for note in c.notes)) and c.value for c in chords)
    return plain and len({chord.voice for chord in chords}) == 1


def _has_unisons(passage: Passage) -> bool:
    """Two voices may share one notehead, which can be counted once or twice."""
    heard = Counter((chord.onset, note.pitch, chord.voice) for chord in passage.chords for note in chord.notes)
    return len({(onset, pitch) for onset, pitch, _ in heard}) < len(heard)


def _ornaments(chord: Chord) -> Iterator[str]:
    yield from (_ORNAMENTS.get(name, name) for name in chord.ornaments)
    yield from ("grace note",) * bool(chord.grace)
    yield from ("arpeggio",) * chord.arpeggio


def _height(pitch: Pitch) -> int:
    return pitch.midi


def _ends(pitches: Sequence[Pitch]) -> tuple[Pitch, Pitch]:
    return min(pitches, key=_height), max(pitches, key=_height)


def _moved(pitch: Pitch, steps: int, fifths: int) -> Pitch:
    return Pitch.from_diatonic(pitch.diatonic + steps, key_alter(fifths, STEPS[(pitch.diatonic + steps) % 7]))
