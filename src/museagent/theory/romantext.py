"""Writing an analysis as RomanText (Tymoczko, Gotham, Cuthbert and Ariza, 2019)."""

from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction

from museagent.score import Score
from museagent.theory.beats import beat_of, meter_of
from museagent.theory.harmony import Harmony
from museagent.theory.keys import Tonality


def romantext(score: Score, harmonies: Sequence[Harmony]) -> str:
    heading = {"Composer": score.composer, "Title": score.title, "Analyst": "museagent (an automatic estimate)"}
    lines = [f"{field}: {' '.join(text.split())}" for field, text in heading.items() if text.strip()]
    starting: dict[int, list[Harmony]] = defaultdict(list)
    for harmony in harmonies:
        starting[harmony.start.bar_index].append(harmony)
    meter, key, number, last_beat = None, None, None, Fraction(0)
    for index, bar in enumerate(score.bars):
        words = []
        if (new_meter := str(meter_of(bar))) != meter:
            lines += ["", f"Time Signature: {new_meter}"]
        if (
            not starting[index]
            and key
            and (new_meter != meter or index == len(score.bars) - 1)
            and bar.number != number
        ):
            held = next(harmony for harmony in reversed(harmonies) if harmony.start.bar_index < index)
            words, last_beat = [held.numeral], Fraction(1)  # so that a reader sees this bar
        meter = new_meter
        continues = bool(starting[index]) and bar.number == number and lines[-1].startswith("m")
        continues = continues and beat_of(score, starting[index][0].start) > last_beat
        for harmony in starting[index]:
            last_beat = beat_of(score, harmony.start)
            words += [f"b{round(float(last_beat), 2):g}"] * (last_beat != 1)
            words += [f"{key_symbol(harmony.key)}:"] * (harmony.key != key) + [harmony.numeral]
            key = harmony.key
        if continues:
            lines[-1] += " " + " ".join(words)
        elif words:
            lines.append(f"m{bar.number}{'b' * (bar.number == number)} {' '.join(words)}")
            number = bar.number
    return "\n".join(lines) + "\n"


def key_symbol(key: Tonality) -> str:
    """`Eb` for E♭ major and `f#` for F♯ minor."""
    letter = key.tonic.step.lower() if key.is_minor else key.tonic.step
    return letter + "#" * key.tonic.alter + "b" * -key.tonic.alter
