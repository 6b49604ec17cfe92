"""The stretch of a score that a question is about."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

from museagent.agent.answer import CannotAnswer, Evidence
from museagent.agent.context import Sheet
from museagent.agent.phrasing import bars_label
from museagent.agent.scope import BarRange, Scope
from museagent.agent.staves import Selection, select_staves
from museagent.score import Bar, Chord, Score

MAX_EVIDENCE = 64  # bars cited by one answer


@dataclass(frozen=True, slots=True)
class Event:
    """A chord, single note or rest, and the position of its bar."""

    bar_index: int
    chord: Chord


@dataclass(frozen=True, eq=False)
class Passage:
    sheet: Sheet
    bar_indices: tuple[int, ...]
    selection: Selection
    scope: Scope

    @property
    def score(self) -> Score:
        return self.sheet.score

    @property
    def staves(self) -> tuple[int, ...]:
        return self.selection.staves

    @property
    def all_bars(self) -> bool:
        """No bar, line or page was named."""
        return not (self.scope.bars or self.scope.page or self.scope.line)

    @property
    def all_staves(self) -> bool:
        return not self.selection.label

    @property
    def label(self) -> str:
        """For use in a sentence: "the piece", "bars 3–4", "the left hand of bar 6"."""
        place = "" if self.all_bars else bars_label(self.score.bars[index].number for index in self.bar_indices)
        if self.scope.beat is not None:
            beat = "the last beat" if self.scope.beat < 0 else f"beat {self.scope.beat:g}"
            place = f"{place}, {beat}" if place else beat
        return " of ".join(filter(None, (self.selection.label, place))) or "the piece"

    @cached_property
    def events(self) -> list[Event]:
        """The printed chords, notes and rests in order of time, then from the top; on a beat, those that sound."""
        events = []
        for index in self.bar_indices:
            bar = self.score.bars[index]
            chords = self.selection.chords(bar)
            if (onset := self.onset_in(index)) is not None:
                chords = [chord for chord in chords if chord.onset <= onset < chord.end]
            events += [Event(index, c) for c in sorted(chords, key=lambda c: (c.onset, not c.grace, c.staff))]
        return events

    def onset_in(self, bar_index: int) -> Fraction | None:
        """Where in this bar the beat that was asked about falls; None if none was."""
        if self.scope.beat is None:
            return None
        bar = self.score.bars[bar_index]
        if self.scope.beat < 0:
            return max(Fraction(0), bar.length - _beat_length(bar))
        beat = Fraction(self.scope.beat).limit_denominator(48)
        unit = _beat_length(bar)
        if bar.meter and (beat - 1) * unit >= bar.meter.length:  # "beat 5" of 6/8 counts eighths
            unit = Fraction(4, bar.meter.unit)
        return (beat - 1) * unit - _lead_in(self.score, bar_index)

    def beat_of(self, bar_index: int, onset: Fraction) -> Fraction:
        """The beat, from 1, on which `onset` falls."""
        return 1 + (onset + _lead_in(self.score, bar_index)) / _beat_length(self.score.bars[bar_index])

    def evidence(self, bar_indices: Iterable[int] | None = None, staff: int | None = None) -> tuple[Evidence, ...]:
        """Cite these bars, or else the passage's own."""
        staff = staff or (self.staves[0] if len(self.staves) == 1 else None)
        return self.cite((index, staff) for index in (self.bar_indices if bar_indices is None else bar_indices))

    def cite(self, places: Iterable[tuple[int, int | None]]) -> tuple[Evidence, ...]:
        """Cite pairs of bar position and staff. Of too many, the doubtful ones are the last to go."""
        unique = list(dict.fromkeys(places))
        kept = set(sorted(unique, key=lambda place: not self.score.bars[place[0]].doubtful)[:MAX_EVIDENCE])
        return tuple(self.sheet.evidence(*place) for place in unique if place in kept)

    def narrowed(self, bar_indices: Iterable[int]) -> "Passage":
        indices = tuple(bar_indices)
        ranges = tuple(BarRange(self.score.bars[i].number, self.score.bars[i].number) for i in indices)
        return replace(self, bar_indices=indices, scope=replace(self.scope, bars=ranges))


def select(sheet: Sheet, scope: Scope | None = None) -> Passage:
    """Find a scope in a score. Raises `CannotAnswer` if its bars, staves or voice are not there."""
    scope = scope or Scope()
    indices = list(range(len(sheet.score.bars)))
    if scope.page:
        indices = _nth(pages_of(sheet), scope.page, "page")
    if scope.line:
        if not any(bar.starts or bar.place for bar in sheet.score.bars):
            raise CannotAnswer("This file does not say where its lines break.")
        indices = _nth(lines_of(sheet.score, indices), scope.line, "line")
    if scope.bars:
        indices = sorted({index for bars in scope.bars for index in _bars(sheet.score, indices, bars)})
    return Passage(sheet, tuple(indices), select_staves(sheet.score, scope, indices), scope)


def pages_of(sheet: Sheet) -> list[list[int]]:
    """The positions of the bars on each page; a page with no music has none."""
    pages: list[list[int]] = []
    file, earlier = 0, 0
    for index, bar in enumerate(sheet.score.bars):
        if bar.place and bar.place.file != file:
            file, earlier = bar.place.file, len(pages)
        page = earlier + sheet.pages[index]
        pages += [[] for _ in range(page - len(pages))]
        pages[page - 1].append(index)
    return pages


def lines_of(score: Score, indices: Iterable[int]) -> list[list[int]]:
    """These bars, split where a printed line starts."""
    lines: list[list[int]] = []
    for index in indices:
        if not lines or score.bars[index].starts:
            lines.append([])
        lines[-1].append(index)
    return lines


def _nth(groups: list[list[int]], number: int, noun: str) -> list[int]:
    if abs(number) > len(groups):
        raise CannotAnswer(f"There is no {noun} {number}: I count {len(groups)}.")
    if not (found := groups[number - (number > 0)]):
        raise CannotAnswer(f"I found no music on {noun} {number}.")
    return found


def _bars(score: Score, indices: list[int], bars: BarRange) -> list[int]:
    numbers = list(dict.fromkeys(score.bars[index].number for index in indices))
    counted = [number for number in numbers if number] or numbers  # a pickup is not "the first bar"

    def number_of(given: int) -> int:
        if given < 0 or bars.counted:
            return counted[max(-len(counted), min(len(counted) - 1, given - (given > 0)))]
        return given

    first, last = sorted((number_of(bars.first), number_of(bars.last)))
    found = [index for index in indices if first <= score.bars[index].number <= last]
    if last - first > 1 and len(found) > 2:  # of a bar that a repeat sign splits, a stretch has only its own half
        opens, closes = (score.bars[found[n]].number == score.bars[found[m]].number for n, m in ((0, 1), (-1, -2)))
        found = found[opens : len(found) - closes]
    beyond = (bars.counted and bars.first > len(counted)) or bars.first > max(numbers) or -bars.last > len(counted)
    if not found or beyond:
        if (first, last) == (0, 0):
            raise CannotAnswer("There is no pickup: the music starts with a full bar.")
        raise CannotAnswer(f"There is no such bar: the bars run from {min(numbers)} to {max(numbers)}.")
    return found


def _beat_length(bar: Bar) -> Fraction:
    return bar.meter.beat if bar.meter else Fraction(1)


def _lead_in(score: Score, index: int) -> Fraction:
    """The part of a full bar that lies before this one starts: some, in a pickup or the rest of a split bar."""
    bar = score.bars[index]
    late = bar.number == 0 or (index > 0 and score.bars[index - 1].number == bar.number)
    return max(Fraction(0), bar.meter.length - bar.length) if bar.meter and late else Fraction(0)
