"""Theory questions whose answers are worked out. Each function yields every fact of its kinds."""

import random
from collections.abc import Iterator
from fractions import Fraction
from itertools import product

from museagent.bench.musebench import fifths as f
from museagent.bench.musebench.facts import Fact, around
from museagent.bench.wordings import ordinal, signature_text
from museagent.score import Pitch

_ROOTS = range(-5, 8)
_INTERVALS = (*range(-6, 0), *range(1, 7), 8, 9, 10, -8, -9)
_VALUES = {
    Fraction(4): ("whole note", "semibreve"),
    Fraction(2): ("half note", "minim"),
    Fraction(1): ("quarter note", "crotchet"),
    Fraction(1, 2): ("eighth note", "quaver"),
    Fraction(1, 4): ("sixteenth note", "semiquaver"),
    Fraction(1, 8): ("thirty-second note", "demisemiquaver"),
}
_METERS = {
    "simple duple": ("2/4", "2/2", "2/8"),
    "simple triple": ("3/4", "3/8", "3/2"),
    "simple quadruple": ("4/4", "4/2", "4/8"),
    "compound duple": ("6/8", "6/4", "6/16"),
    "compound triple": ("9/8", "9/4", "9/16"),
    "compound quadruple": ("12/8", "12/16", "12/4"),
}
_BOTTOM_LINES = {"treble": "E4", "bass": "G2", "alto": "F3", "tenor": "D3", "soprano": "C4"}
_NUMERALS = {False: ("I", "ii", "iii", "IV", "V", "vi", "vii°"), True: ("i", "ii°", "III", "iv", "V", "VI", "vii°")}
_TRIAD_QUALITIES = {
    False: ("major", "minor", "minor", "major", "major", "minor", "diminished"),
    True: ("minor", "diminished", "major", "minor", "major", "major", "diminished"),
}


def pitch_and_intervals(rng: random.Random) -> Iterator[Fact]:
    for size in _INTERVALS:
        name = f.article(f.interval(size))
        yield _count("semitones", f.semitones(size), rng, interval=name)
        yield Fact("inversion", f.interval(-size), _intervals_near(-size, rng), {"interval": name})
        for low in _ROOTS:
            if (high := low + size) in f.SIMPLE_TONES:
                pair = {"low": f.tone(low), "high": f.tone(high), "interval": name}
                yield Fact("interval_between", f.interval(size), _intervals_near(size, rng), pair)
                yield Fact("note_above", f.tone(high), _tones_near(high, rng), pair)
                yield Fact("note_below", f.tone(low), _tones_near(low, rng), pair)
    spelled = [place for place in f.SIMPLE_TONES if abs(place - 2) > 1]
    for one, other in product(spelled, repeat=2):
        if abs(one - other) == 12:
            wrong = [f.tone(place) for place in spelled if (place - one) % 12]
            yield Fact("enharmonic", f.tone(other), wrong, {"note": f.tone(one)})


def rhythm_and_meter(rng: random.Random) -> Iterator[Fact]:
    for kind, meters in _METERS.items():
        for meter in meters:
            others = [rng.choice(each) for name, each in _METERS.items() if name != kind]
            yield Fact("meter_of_kind", meter, others, {"kind": kind})
            yield Fact("kind_of_meter", kind, list(_METERS), {"meter": meter})
            for short, names in _VALUES.items():
                if (count := 4 * Fraction(meter) / short).denominator == 1 and 2 <= count <= 24:
                    yield _count("values_in_bar", int(count), rng, meter=meter, short=rng.choice(names))
    lengths = {value * share: prefix for value in _VALUES for prefix, share in (("", 1), ("dotted ", Fraction(3, 2)))}
    for (long, long_names), (short, short_names), british in product(_VALUES.items(), _VALUES.items(), (0, 1)):
        for prefix, share in (("", 1), ("dotted ", Fraction(3, 2)), ("double-dotted ", Fraction(7, 4))):
            if (count := long * share / short).denominator == 1 and 2 <= count <= 16:
                name = f.article(prefix + long_names[british])
                yield _count("values_in_value", int(count), rng, long=name, short=short_names[british])
        if long >= short and long + short in lengths:
            named = {n: p + _VALUES[n * Fraction(2, 3) if p else n][british] for n, p in lengths.items()}
            wrong = sorted(named, key=lambda length: max(length / (long + short), (long + short) / length))[:6]
            pair = {"long": f.article(long_names[british]), "short": f.article(short_names[british])}
            yield Fact("tied_values", named[long + short], [named[length] for length in wrong], pair)


def harmony_and_tonality(rng: random.Random) -> Iterator[Fact]:
    for root, (quality, shape) in product(_ROOTS, f.CHORDS.items()):
        alike = {name: other for name, other in f.CHORDS.items() if len(other) == len(shape)}
        if all(root + step in f.SIMPLE_TONES for other in alike.values() for step in other):
            slots = {"chord": f"{f.tone(root)} {quality}", "notes": f.tones(root, shape)}
            yield Fact("chord_notes", slots["notes"], [f.tones(root, other) for other in alike.values()], slots)
            yield Fact("chord_name", slots["chord"], [f"{f.tone(root)} {name}" for name in alike], slots)
    for signature, minor in product(range(-5, 6), (False, True)):
        key, chords = f.key(signature, minor), _triads(signature, minor)
        for numeral, chord in zip(_NUMERALS[minor], chords, strict=True):
            yield Fact("chord_of_numeral", chord, chords, {"key": key, "numeral": numeral})
            yield Fact("numeral_of_chord", numeral, _NUMERALS[minor], {"key": key, "chord": chord})
        wrong = [f.key(each, not minor) for each in around(signature, rng, lowest=-7, highest=7)]
        yield Fact(
            "relative_key", f.key(signature, not minor), wrong, {"key": key, "mode": "major" if minor else "minor"}
        )
        wrong = [signature_text(each) for each in around(signature, rng, lowest=-7, highest=7)]
        yield Fact("signature_of_key", signature_text(signature), wrong, {"key": key})
    for signature, move in product(range(-4, 5), (-2, -1, 1, 2)):
        old, new = _triads(signature, False), _triads(signature + move, False)
        wrong = [chord for chord in old + new if (chord in old) != (chord in new) and "dim" not in chord]
        keys = {"key": f.key(signature, False), "goal": f.key(signature + move, False)}
        yield Fact("pivot", rng.choice([chord for chord in old if chord in new]), wrong, keys)


def scales_and_modes(rng: random.Random) -> Iterator[Fact]:
    for signature, (mode, above) in product(range(-4, 5), f.MODES.items()):
        slots = {"mode": mode, "final": f.tone(signature + above), "key": f.key(signature, False)}
        yield Fact("mode_on_note", mode, list(f.MODES), slots)
        if above:
            yield Fact(
                "parent_scale", slots["key"], [f.key(s, False) for s in around(signature, rng, lowest=-7)], slots
            )
    for mode, above in f.MODES.items():
        yield Fact("mode_steps", mode, list(f.MODES), {"steps": _steps(above)})
    for tonic, (name, shape) in product(range(-3, 6), f.SCALES.items()):
        scale = f"{f.tone(tonic)} {name}"
        yield Fact(
            "scale_notes", f.tones(tonic, shape), [f.tones(tonic, s) for s in f.SCALES.values()], {"scale": scale}
        )
        yield Fact("scale_name", scale, [f"{f.tone(tonic)} {n}" for n in f.SCALES], {"notes": f.tones(tonic, shape)})
        for degree, step in enumerate(shape[1:], 1):
            named = f.DEGREES[degree] if step != -2 else "subtonic"
            slots = {"scale": scale, "degree": rng.choice((named, f"{ordinal(degree + 1)} degree"))}
            yield Fact("scale_degree", f.tone(tonic + step), _tones_near(tonic + step, rng), slots)


def clefs_and_notation(rng: random.Random) -> Iterator[Fact]:
    places = {2 * n: f"{name} line" for n, name in enumerate(("first", "second", "third", "fourth", "fifth"))}
    places |= {2 * n + 1: f"{name} space" for n, name in enumerate(("first", "second", "third", "fourth"))}
    places |= {-2: "first ledger line below the staff", 10: "first ledger line above the staff"}
    places |= {-4: "second ledger line below the staff", 12: "second ledger line above the staff"}
    for (clef, bottom), (height, place) in product(_BOTTOM_LINES.items(), places.items()):
        pitch = Pitch.from_diatonic(Pitch.parse(bottom).diatonic + height)
        slots = {"clef": clef, "place": place, "note": str(pitch)}
        yield Fact("note_at_place", pitch.step, list("ABCDEFG"), slots)
        yield Fact("place_of_note", place, list(places.values()), slots)


def _count(variant: str, count: int, rng: random.Random, **slots: object) -> Fact:
    step = 2 if count > 5 and count % 2 == 0 else 1
    return Fact(variant, str(count), [str(each) for each in around(count, rng, step=step, lowest=1)], slots)


def _square(value: int, allowed: range | tuple[int, ...], rng: random.Random) -> list[int]:
    """With `value`, two neighbouring letters or sizes in two inflections each."""
    squares = [[value + step, value + sign, value + step + sign] for step in (2, -2, 5, -5) for sign in (7, -7)]
    return rng.choice([square for square in squares if all(each in allowed for each in square)] or [[]])


def _tones_near(place: int, rng: random.Random) -> list[str]:
    return [f.tone(each) for each in _square(place, f.SIMPLE_TONES, rng)]


def _intervals_near(size: int, rng: random.Random) -> list[str]:
    return [f.interval(each) for each in _square(size, (*_INTERVALS, -10, -1, 11, -11), rng)]


def _triads(signature: int, minor: bool) -> list[str]:
    """In a minor key, V and vii° have the raised seventh."""
    shape = f.SCALES["harmonic minor" if minor else "major"]
    return [f"{f.tone(signature + 3 * minor + s)} {q}" for s, q in zip(shape, _TRIAD_QUALITIES[minor], strict=True)]


def _steps(above: int) -> str:
    degree = 4 * above % 7
    return "-".join(("WWHWWWH" * 2)[degree : degree + 7])
