"""Estimating sections and form, from repeat signs, double bars, keys and returns of the opening."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from string import ascii_uppercase

from museagent.score import Score
from museagent.score.lookup import TimedNote
from museagent.theory.cadences import Cadence
from museagent.theory.harmony import KeyArea
from museagent.theory.keys import Tonality

_ALIKE = 0.6  # the share of melody notes in common at which two stretches count as the same music
_MIN_EXPOSITION_BARS = 20
_OPENING_BARS = 4
_VARIATION = re.compile(r"var(?:\b|ia)", re.I)

_Tune = list[frozenset]


@dataclass(frozen=True, slots=True)
class Section:
    label: str  # a letter, or a name such as `development`
    first: int  # positions in `Score.bars`, both included
    last: int


@dataclass(frozen=True, slots=True)
class Form:
    name: str
    sections: tuple[Section, ...]
    roles: tuple[Section, ...] = ()  # in a sonata form, its parts by name

    @property
    def scheme(self) -> str:
        return "".join(section.label for section in self.sections if len(section.label) == 1)


def find_form(
    score: Score, melody: Sequence[TimedNote], areas: Sequence[KeyArea], cadences: Sequence[Cadence], home: Tonality
) -> Form:
    notes: dict[int, set] = defaultdict(set)
    for timed in melody:
        notes[timed.bar_index].add((float(timed.chord.onset), timed.sounding.step))
    tune = [frozenset(notes[index]) for index in range(len(score.bars))]
    sung = [index for index, bar in enumerate(score.bars) if any(chord.lyrics for chord in bar.chords)]
    opening = sung[0] if sung else 0
    returns = _returns(score, tune, opening)
    cuts = _cuts(score, returns, opening, cadences, tune)
    sections = _lettered(score, tune, cuts, opening)
    repeats = [index for index, bar in enumerate(score.bars) if bar.repeat_times]
    varied = [i for i, bar in enumerate(score.bars) if any(_VARIATION.match(mark.text) for mark in bar.marks)]
    if len(varied) > 1:
        edges = pairwise(dict.fromkeys([0, *varied, len(score.bars)]))
        parts = (Section(f"variation {n}" if n else "theme", a, b - 1) for n, (a, b) in enumerate(edges))
        return Form("theme and variations", tuple(parts))
    if not sung and (roles := _sonata_roles(score, melody, repeats, areas, cadences, home)):
        return Form("sonata form", sections, roles)
    return Form(_name(score, sections, repeats), sections)


def _likeness(tune: _Tune, first: int, second: int, length: int) -> float:
    pairs = list(zip(tune[first : first + length], tune[second : second + length], strict=False))
    return 2 * sum(len(a & b) for a, b in pairs) / (sum(len(a) + len(b) for a, b in pairs) or 1)


def _full_bar(score: Score, index: int) -> int:
    """This position, or the next if this one is an upbeat."""
    bar = score.bars[index]
    return index + bool(bar.meter and bar.length < bar.meter.length and index + 1 < len(score.bars))


def _returns(score: Score, tune: _Tune, opening: int) -> list[int]:
    """Where the opening bars come back."""
    start = _full_bar(score, opening)
    length = _OPENING_BARS if len(tune) > 20 else 2
    found = [start]
    for index in range(start + _OPENING_BARS, len(tune) - length + 1):
        if index >= found[-1] + _OPENING_BARS and _likeness(tune, start, index, length) >= _ALIKE:
            found.append(index)
    return found[1:]


def _cuts(score: Score, returns: list[int], opening: int, cadences: Sequence[Cadence], tune: _Tune) -> list[int]:
    """Where sections start, and the end. Printed divisions come first, then returns, then strong cadences."""
    count = len(score.bars)
    shortest = max(_OPENING_BARS, count // 14)
    printed = [
        index
        for index, (before, bar) in enumerate(pairwise(score.bars), 1)
        if not bar.endings
        and (bar.repeat_start or before.repeat_times or before.endings or before.barline != "single" or bar.keys)
    ]
    cuts = [0, count] if opening < 2 else [0, opening, count]

    def add(index: int, room: int) -> None:
        if all(abs(index - cut) >= room for cut in cuts):
            cuts.append(index)

    for index in printed:
        add(index, 3)
    statement = _full_bar(score, opening)
    for index in returns:
        if index - statement > 8 or any(statement < cut <= index for cut in cuts):  # not just the answering phrase
            add(index, _OPENING_BARS)
        statement = index
    for first, end in pairwise(sorted(cuts)):
        if end in returns and (first == opening or first in returns) and end - first >= 3 * _OPENING_BARS:
            closes = [c.arrival.start.bar_index + 1 for c in cadences if c.kind == "perfect authentic"]
            closes = [index for index in closes if first + 7 <= index <= end - _OPENING_BARS]
            if closes and _likeness(tune, closes[0], end + closes[0] - first, _OPENING_BARS) < _ALIKE:
                add(closes[0], min(shortest, 8))
    return sorted(cuts)


def _lettered(score: Score, tune: _Tune, cuts: list[int], opening: int) -> tuple[Section, ...]:
    sections: list[Section] = []
    for first, end in pairwise(cuts):
        known = [section for section in sections if len(section.label) == 1]
        alike = (
            section.label
            for section in known
            if max(
                _likeness(tune, _full_bar(score, section.first) + a, _full_bar(score, first) + b, min(end - first, 4))
                for a, b in ((0, 0), (1, 0), (0, 1))
            )
            >= _ALIKE - 0.1
        )
        fresh = ascii_uppercase[len({section.label for section in known}) % len(ascii_uppercase)]
        sections.append(Section("introduction" if end <= opening else next(alike, fresh), first, end - 1))
    return tuple(sections)


def _name(score: Score, sections: Sequence[Section], repeats: Sequence[int]) -> str:
    letters = "".join(section.label for section in sections if len(section.label) == 1)
    shape = "".join(letter for letter, _ in groupby(letters))
    verses = {lyric.verse for bar in score.bars for chord in bar.chords for lyric in chord.lyrics}
    words = [mark.text.lower() for bar in score.bars for mark in bar.marks]
    if any(text.startswith(("d.c.", "d.s.")) for text in words):
        return "ternary form"
    if len(verses) > 1 or (verses and shape == "A" and len(letters) > 1):
        return "strophic form"
    if shape.count("A") > 2 and len(set(shape)) > 2:
        return "rondo form"
    if shape == "ABA" and len(repeats) in (1, 2) and sections[0].last >= repeats[0] and not verses:
        return "rounded binary form"
    if shape.count("A") == 2 and shape.rindex("A") >= len(shape) - 2 and shape != "ABAB":
        return "ternary form"
    if shape == "AB" or (len(letters) == 2 and repeats):
        return "binary form"
    if shape == "A":
        return "through-composed" if verses or len(score.bars) > 24 else "one-part form"
    return "through-composed" if len(set(letters)) == len(letters) and verses else "sectional form"


def _sonata_roles(
    score: Score,
    melody: Sequence[TimedNote],
    repeats: Sequence[int],
    areas: Sequence[KeyArea],
    cadences: Sequence[Cadence],
    home: Tonality,
) -> tuple[Section, ...]:
    """A long repeated first part that leaves the tonic for good, and a later return of its opening."""
    count = len(score.bars)
    if not repeats or len(repeats) > 2 or not max(_MIN_EXPOSITION_BARS, count / 5) <= repeats[0] <= count * 0.6:
        return ()
    end = repeats[0]
    away = [
        area
        for area in areas
        if area.key in (home.shifted(1), home.relative if home.is_minor else home.shifted(1))
        and 4 < area.start.bar_index < end - 3
        and area.end.bar_index - area.start.bar_index > 3
    ]
    moves: dict[int, set] = defaultdict(set)
    for before, timed in pairwise(melody):
        if before.bar_index == timed.bar_index:
            moves[timed.bar_index].add((float(timed.chord.onset), timed.sounding.diatonic - before.sounding.diatonic))
    shapes = [frozenset(moves[index]) for index in range(count)]
    start = _full_bar(score, next((i for i in range(end) if score.bars[i].repeat_start), 0))
    at_home = {i for area in areas if area.key == home for i in range(area.start.bar_index, area.end.bar_index + 1)}
    likeness = {
        index: _likeness(shapes, start, index, _OPENING_BARS) + 0.2 * (index + 1 in at_home)
        for index in range(end + 5, count - (end - start) // 2)
    }
    if not away or not likeness or likeness[reprise := max(likeness, key=likeness.__getitem__)] < _ALIKE:
        return ()
    second = away[0].start.bar_index
    pauses = [c for c in cadences if "half" in c.kind and second - 2 <= c.arrival.start.bar_index < (second + end) / 2]
    if pauses:
        second = max(pauses, key=lambda cadence: cadence.repose).arrival.start.bar_index + 1
    closes = [c.arrival.start.bar_index for c in cadences if c.key == home and "authentic" in c.kind]
    bridge = max((index + 1 for index in closes if start + 2 < index < second - 3), default=second)
    roles = (
        Section("exposition", 0, end),
        Section("first theme", 0, bridge - 1),
        Section("transition", bridge, second - 1),
        Section("second theme", second, end),
        Section("development", end + 1, reprise - 1),
        Section("recapitulation", reprise, count - 1),
    )
    return tuple(role for role in roles if role.first <= role.last)
