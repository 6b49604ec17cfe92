"""What a score's words ask of the tempo."""

import re
from dataclasses import dataclass

from museagent.score import Bar, Score

FREE_BARS = 4  # how long a ritardando lasts when nothing cancels it
LONGEST_FREE_BARS = 16  # and when something does

_FREE = re.compile(
    r"\b(rit\b|rit[ae]|rall|allarg|accel|string|strett|affrett|calando|smorz|morendo|perdend|slent|sosten|ten\b|tenuto"
    r"|rubato|ad lib|a piacere|cadenza|colla (voce|parte)|senza tempo|(meno|pi[uù]) (mosso|lento|moto)|animando"
    r"|c[ée]dez|retenu|pressez|serrez|langsamer|schneller|z[öo]gernd|zur[üu]ckhalt|slow(er|ing)|faster|freely)",
    re.IGNORECASE,
)
_STRICT = re.compile(r"\b(a|in|im|au) (tempo|takt|mouv)|\btempo (i\b|1|primo)", re.IGNORECASE)
_RANGES = {  # counted beats a minute: wide, since a word is no metronome mark
    "prestissimo": (120, 300),
    "presto": (100, 280),
    "vivace": (80, 240),
    "allegretto": (60, 150),
    "allegro": (76, 200),
    "moderato": (60, 132),
    "andantino": (40, 112),
    "andante": (36, 108),
    "adagio": (20, 80),
    "larghetto": (24, 76),
    "largo": (18, 66),
    "lento": (20, 72),
    "grave": (16, 56),
}


@dataclass(frozen=True, slots=True)
class Target:
    """A wanted range of tempo, in quarter notes a minute."""

    slowest: float
    fastest: float
    source: str

    def nearest(self, tempo: float) -> float:
        return min(max(tempo, self.slowest), self.fastest)


def free_bars(score: Score) -> set[int]:
    """The positions of the bars in which the tempo may bend: under such a word, at a fermata, and at the very end."""
    free = {len(score.bars) - 1}
    for index, bar in enumerate(score.bars):
        if any(chord.fermata for chord in bar.chords):
            free.add(index)
        if any(_FREE.search(text) for text in _words(bar)):
            ahead = range(index + 1, min(index + LONGEST_FREE_BARS, len(score.bars)))
            stop = next((later for later in ahead if _sets_tempo(score.bars[later])), None)
            if stop is not None and any(mark.onset for mark in score.bars[stop].marks if _STRICT.search(mark.text)):
                stop += 1
            free.update(range(index, index + FREE_BARS if stop is None else stop))
    return free


def marked_targets(score: Score) -> list[Target | None]:
    """For each bar, the tempo that the marks ask for."""
    targets: list[Target | None] = []
    target = first = None
    for bar in score.bars:
        marks = [mark for mark in bar.marks if mark.kind == "tempo"]
        words = " ".join(_words(bar)).lower()
        if metronome := next((mark.metronome for mark in marks if mark.metronome), None):
            target = Target(metronome.quarters_per_minute, metronome.quarters_per_minute, "the marking")
        elif re.search(r"\btempo (i\b|1|primo)", words):
            target = first
        elif marks:
            word = min((word for word in _RANGES if word in words), key=words.index, default=None)
            beat = float(bar.meter.beat) if bar.meter else 1.0
            if word:
                target = Target(_RANGES[word][0] * min(beat, 1.0), _RANGES[word][1] * max(beat, 1.0), word.capitalize())
            elif not _STRICT.search(words):
                target = None
        first = first or target
        targets.append(target)
    return targets


def _words(bar: Bar) -> list[str]:
    return [mark.text for mark in bar.marks if mark.kind in ("words", "tempo")]


def _sets_tempo(bar: Bar) -> bool:
    return any(mark.kind == "tempo" for mark in bar.marks) or any(_STRICT.search(text) for text in _words(bar))
