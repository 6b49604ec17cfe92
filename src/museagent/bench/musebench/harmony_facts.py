"""The four image tasks that need an analysis. A chord is asked about only where the notes bear the analyst out."""

import random
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

from museagent.bench.musebench import fifths as f
from museagent.bench.musebench.analyses import Harmony
from museagent.bench.musebench.facts import Fact, around
from museagent.bench.musebench.passages import is_plain, staff_names
from museagent.score import Score
from museagent.score.lookup import TimedNote, timeline

CHORD_TONE_SHARE = 0.85  # of the time that notes sound under a chord
SETTLED_BARS = 3  # a key that lasts less is no modulation
MODULATION_STEP_BARS = 4  # between options, as analysts differ on the very bar
_NUMERALS = {0: "I", 2: "II", 4: "III", -3: "III", -1: "IV", 1: "V", 3: "VI", -4: "VI", 5: "VII"}
_FUNCTIONS = ("tonic", "predominant", "dominant", "secondary dominant")
_KINDS = ("passing tone", "neighbor tone", "suspension", "appoggiatura", "anticipation")


def chord_names(score: Score, harmonies: Sequence[Harmony], rng: random.Random) -> Iterator[Fact]:
    """Wrong options are the piece's other chords, less those whose notes contain these or lie within them."""
    clear = _clear(score, harmonies)
    for harmony in _one_of_each(clear, _name, rng):
        others = [_name(o) for o in clear if not (o.tones <= harmony.tones or harmony.tones <= o.tones)]
        yield Fact("chord_at", _name(harmony), list(dict.fromkeys(others)), _where(harmony))


def functions(score: Score, harmonies: Sequence[Harmony], rng: random.Random) -> Iterator[Fact]:
    clear = [harmony for harmony in _clear(score, harmonies) if _numeral(harmony) and _is_settled(harmony, harmonies)]
    for harmony in _one_of_each(clear, lambda harmony: (harmony.key, _numeral(harmony)), rng):
        slots = _where(harmony) | {"key": harmony.key}
        others = [
            _numeral(o) for o in clear if o.minor == harmony.minor and o.root - o.tonic != harmony.root - harmony.tonic
        ]
        yield Fact("numeral_at", _numeral(harmony), list(dict.fromkeys(others)), slots)
        if function := _function(harmony):
            yield Fact("function_at", function, _FUNCTIONS, slots, pooled=True)
    key = harmonies[0]
    scale = [key.tonic + step for step in f.SCALES["harmonic minor" if key.minor else "major"]]
    if key.tonic - 3 * key.minor == score.bars[0].keys[-1].key.fifths and _is_settled(key, harmonies):
        for degree, place in zip(f.DEGREES, scale, strict=True):
            yield Fact("degree_of_note", degree, f.DEGREES, {"note": f.tone(place)}, pooled=True)


def non_chord_tones(score: Score, harmonies: Sequence[Harmony], rng: random.Random) -> Iterator[Fact]:
    names = staff_names(score)
    for staff in names:
        line = _single_line(score, staff)
        kinds = [_kind(*three, harmonies) for three in zip([None, *line], line, [*line[1:], None], strict=False)]
        for index, group in groupby(zip(line, kinds, strict=True), lambda pair: pair[0] and pair[0].bar_index):
            notes = [(note.sounding, kind) for note, kind in group if note]
            if index is None or sum(bar.number == score.bars[index].number for bar in score.bars) > 1:
                continue
            slots = {"staff": names[staff], "bar": score.bars[index].number}
            firm = [str(p) for p, _ in notes if all(kind == "chord" for other, kind in notes if other == p)]
            for pitch, kind in notes:
                if kind in _KINDS and kind and sum(other == pitch for other, _ in notes) == 1 and slots["bar"]:
                    yield Fact("which_non_chord_tone", str(pitch), firm, slots | {"kind": kind})
                    yield Fact("kind_of_non_chord_tone", kind, _KINDS, slots | {"note": str(pitch)}, pooled=True)


def modulations(score: Score, harmonies: Sequence[Harmony], rng: random.Random) -> Iterator[Fact]:
    """The first change of key, where both keys last."""
    home = harmonies[0]
    away = next((harmony for harmony in harmonies if harmony.key != home.key), None)
    if away and _is_settled(home, harmonies) and _is_settled(away, harmonies):
        slots = {"key": home.key, "bar": away.bar}
        step = MODULATION_STEP_BARS
        wrong = [f"Measure {n}" for n in around(away.bar, rng, step=step, lowest=2, highest=harmonies[-1].bar)]
        yield Fact("modulation_bar", f"Measure {away.bar}", wrong, slots)
        signature = away.tonic - 3 * away.minor
        later = {harmony.key for harmony in harmonies if harmony.bar <= away.bar + step} - {home.key}
        for shift in (-1, 1):
            keys = [f.key(each, minor) for each in (signature, signature + shift) for minor in (False, True)]
            yield Fact("modulation_goal", away.key, [key for key in keys if key not in later], slots)


TASKS: dict[str, Callable[[Score, Sequence[Harmony], random.Random], Iterator[Fact]]] = {
    "harmony_identification": chord_names,
    "functional_harmony": functions,
    "non_chord_tones": non_chord_tones,
    "key_modulation": modulations,
}


def _clear(score: Score, harmonies: Sequence[Harmony]) -> list[Harmony]:
    """Triads and sevenths that start on a beat, last for one, and have all their notes sounding."""
    notes = [note for note in timeline(score) if note.duration]
    clear = []
    for harmony in harmonies:
        meter = next(bar.meter for bar in score.bars if bar.number == harmony.bar)
        on_beat = harmony.bar and harmony.beat.denominator == 1 and meter and harmony.end - harmony.start >= meter.beat
        if on_beat and harmony.quality and "Cad" not in harmony.figure:
            times = [
                (f.place_of(n.sounding), min(n.start + n.duration, harmony.end) - max(n.start, harmony.start))
                for n in notes
            ]
            times = [(place, time) for place, time in times if time > 0]
            share = sum(time for place, time in times if place in harmony.tones) / (sum(t for _, t in times) or 1)
            if harmony.tones <= {place for place, _ in times} and share >= CHORD_TONE_SHARE:
                clear.append(harmony)
    return clear


def _one_of_each(harmonies: Sequence[Harmony], key: Callable[[Harmony], object], rng: random.Random) -> list[Harmony]:
    """So that a piece's commonest chord is no likelier to be the answer than to be a wrong option."""
    return list({key(harmony): harmony for harmony in rng.sample(harmonies, len(harmonies))}.values())


def _is_settled(harmony: Harmony, harmonies: Sequence[Harmony]) -> bool:
    runs = (list(run) for _, run in groupby(harmonies, lambda each: each.key))
    run = next(run for run in runs if harmony in run)
    return run[-1].bar - run[0].bar >= SETTLED_BARS


def _where(harmony: Harmony) -> dict[str, object]:
    return {"bar": harmony.bar, "beat": int(harmony.beat)}


def _name(harmony: Harmony) -> str:
    return f"{f.tone(harmony.root)} {harmony.quality}"


def _numeral(harmony: Harmony) -> str:
    """Without the inversion. Empty for chords whose label depends on the textbook."""
    degree, quality = harmony.root - harmony.tonic, harmony.quality or ""
    if "/" in harmony.figure.replace("/o", "").replace("6/", "").replace("4/", ""):
        applied = harmony.figure.startswith("V") and harmony.figure.endswith("/V") and degree == 2
        return ("V7/V" if "seventh" in quality else "V/V") if applied else ""
    if degree not in f.SCALES["harmonic minor" if harmony.minor else "major"] or harmony.figure[0] not in "IViv":
        return ""
    numeral = _NUMERALS[degree]
    small = {"minor": "", "diminished": "°", "minor seventh": "7", "half-diminished seventh": "ø7"}
    if quality in small or quality == "diminished seventh":
        return numeral.lower() + small.get(quality, "°7")
    return numeral if quality == "major" else "V7" if (quality, degree) == ("dominant seventh", 1) else ""


def _function(harmony: Harmony) -> str | None:
    numeral = _numeral(harmony)
    if "/" in numeral:
        return "secondary dominant"
    if numeral in ("I", "i") and "64" not in harmony.figure.replace("/", ""):
        return "tonic"
    dominant = numeral in ("V", "V7", "vii°", "vii°7", "viiø7")
    return "dominant" if dominant else "predominant" if numeral.rstrip("°ø7") in ("ii", "IV", "iv") else None


def _single_line(score: Score, staff: int) -> list[TimedNote | None]:
    """The staff's notes, with None for each bar in which it has chords, several voices or grace notes."""
    line: list[TimedNote | None] = []
    for index, group in groupby((n for n in timeline(score) if n.chord.staff == staff), lambda note: note.bar_index):
        notes = list(group)
        single = len({note.start for note in notes}) == len(notes) and len({note.chord.voice for note in notes}) == 1
        line += notes if single and is_plain(score, index, staff) else [None]
    return line


def _kind(
    before: TimedNote | None, note: TimedNote | None, after: TimedNote | None, harmonies: Sequence[Harmony]
) -> str | None:
    """`chord`, a kind of non-chord tone between two chord tones, or None if it is not clear."""
    belongs = [_belongs(each, harmonies) for each in (before, note, after)]
    if belongs[1]:
        return "chord"
    if not (before and note and after) or belongs != [True, False, True]:
        return None
    if before.start + before.duration != note.start or note.start + note.duration != after.start:
        return None
    into, out = note.sounding.diatonic - before.sounding.diatonic, after.sounding.diatonic - note.sounding.diatonic
    accented = any(harmony.start == note.start for harmony in harmonies)
    if abs(into) == abs(out) == 1 and not accented:
        return "passing tone" if into == out else "neighbor tone"
    if accented and abs(out) == 1:
        return "suspension" if note.note.tied and out < 0 else "appoggiatura" if abs(into) > 1 else None
    early = after.sounding == note.sounding and not after.note.tied and abs(into) == 1
    return "anticipation" if early and any(harmony.start == after.start for harmony in harmonies) else None


def _belongs(note: TimedNote | None, harmonies: Sequence[Harmony]) -> bool | None:
    """Whether a note is in the chord under its start. None without a plain triad or seventh there."""
    harmony = next((h for h in harmonies if note and h.start <= note.start < h.end and h.quality), None)
    return f.place_of(note.sounding) in harmony.tones if note and harmony else None
