"""Writing an analysis as RomanText (Tymoczko, Gotham, Cuthbert and Ariza, 2019)."""

from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction
from math import ceil

from museagent.score import Bar, Meter, Moment, Score
from museagent.theory.beats import lead_in, meter_of
from museagent.theory.harmony import Harmony, harmony_at
from museagent.theory.keys import Tonality


def romantext(score: Score, harmonies: Sequence[Harmony]) -> str:
    heading = {"Composer": score.composer, "Title": score.title, "Analyst": "museagent (an automatic estimate)"}
    lines = [f"{field}: {' '.join(text.split())}" for field, text in heading.items() if text.strip()]
    starting: dict[int, list[Harmony]] = defaultdict(list)
    for harmony in harmonies:
        starting[harmony.start.bar_index].append(harmony)
    meter, key, number, last_beat = None, None, None, Fraction(0)
    for index, bar in enumerate(score.bars):
        changed, meter = meter != _roomy_meter(bar), _roomy_meter(bar)
        if changed:  # RomanText counts 3/8 in one unless it is called slow
            lines += ["", f"Time Signature: {'slow ' * (meter.beats == 3 and meter.unit > 4)}{meter}"]
        chords = [(1 + (h.start.onset + lead_in(score, index)) / meter.beat, h) for h in starting[index]]
        if not chords and key and (changed or index == len(score.bars) - 1) and bar.number != number:
            chords = [(Fraction(1), harmony_at(harmonies, Moment(index, Fraction(0))))]  # so that the bar is there
        if not chords:
            continue
        if not (bar.number == number and not changed and chords[0][0] > last_beat):
            lines.append(f"m{bar.number}{'b' * (bar.number == number)}")
        for beat, harmony in chords:
            lines[-1] += f" b{round(float(beat), 2):g}" * (beat != 1)
            lines[-1] += f" {key_symbol(harmony.key)}:" * (harmony.key != key) + f" {harmony.numeral}"
            key, number, last_beat = harmony.key, bar.number, beat
    return "\n".join(lines) + "\n"


def key_symbol(key: Tonality) -> str:
    """`Eb` for E♭ major and `f#` for F♯ minor."""
    letter = key.tonic.step.lower() if key.is_minor else key.tonic.step
    return letter + "#" * key.tonic.alter + "b" * -key.tonic.alter


def _roomy_meter(bar: Bar) -> Meter:
    """The bar's meter, or a longer one if its notes would not fit."""
    meter = meter_of(bar)
    return Meter(max(meter.beats, ceil(bar.length * meter.unit / 4)), meter.unit)
