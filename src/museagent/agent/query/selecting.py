"""Finding the notes or signs that a phrase names."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import combinations, groupby, pairwise

from museagent.agent.answer import CannotAnswer, Evidence
from museagent.agent.context import Sheet
from museagent.agent.occurrences import Occurrence, cite, note_occurrences, occurrences
from museagent.agent.passage import Passage, select
from museagent.agent.phrasing import counted, ordinal, rhythm_name
from museagent.agent.query.model import Phrase, Test
from museagent.agent.query.traits import Judge
from museagent.score import Moment, Pitch
from museagent.theory.intervals import Interval

Group = list[Occurrence]  # what starts together, or the two ends of a leap


@dataclass(frozen=True)
class Found:
    phrase: Phrase
    passage: Passage
    judge: Judge
    groups: list[Group]

    @property
    def items(self) -> list[Occurrence]:
        return [item for group in self.groups for item in group]

    @property
    def bars(self) -> list[int]:
        return list(dict.fromkeys(self.passage.score.bars[group[-1].bar_index].number for group in self.groups))

    @property
    def evidence(self) -> tuple[Evidence, ...]:
        return cite(self.passage, self.items) or self.passage.evidence(self.passage.bar_indices[:8])

    @property
    def name(self) -> str:
        return f"{self.phrase} in {self.passage.label}"

    def required(self) -> "Found":
        if not self.groups:
            raise CannotAnswer(f"I do not find {self.name}.")
        return self


def pitches_in(items: Iterable[Occurrence]) -> list[Pitch]:
    """From the bottom."""
    return sorted({note.pitch for item in items for note in item.notes}, key=lambda pitch: pitch.midi)


def moment_of(item: Occurrence) -> Moment:
    return Moment(item.bar_index, item.onset)


def find(
    sheet: Sheet,
    phrase: Phrase,
    *,
    rests: bool = False,
    each_bar: bool = False,
    melodic: bool = False,
    testing: bool = False,
) -> Found:
    """With `rests`, a rest may be the first or next thing. With `each_bar`, every bar has its own start and end.

    A `melodic` phrase is one end of an interval: it keeps to one staff, and passes over notes that are only held.
    In `testing` a claim, the last note is that of any staff.
    """
    passage = select(sheet, phrase.scope)
    judge = Judge(passage)
    rests |= any(test.value == "rest" or getattr(test.value, "rest", False) for test in phrase.tests)
    items = _candidates(
        passage,
        phrase,
        rests=rests and not melodic and not (phrase.anchor and phrase.anchor.values("trait") == ["rest"]),
    )
    if phrase.anchor:
        items = _beside(sheet, phrase, items)
    if _keeps_to_one_staff(phrase, melodic=melodic) and items:
        top = min(item.staff or 1 for item in items)
        items = [item for item in items if item.staff == top] if not passage.selection.voice else items
    if melodic and items:
        items = [i for i in items if not (i.note and i.note.tied) or moment_of(i) == moment_of(items[0])]
    if phrase.edge and phrase.noun != "sign":
        items = _at_edge(
            passage, items, phrase.edge, each_bar=each_bar, each_staff=rests or (testing and phrase.edge < 0)
        )
    groups = _tested(judge, phrase, items)
    if not groups and phrase.definite and any(not name.alter for name in phrase.values("pitch")):
        tests = tuple(replace(t, kind="letter") if t.kind == "pitch" else t for t in phrase.tests)
        groups = _tested(judge, replace(phrase, tests=tests), items)
    if phrase.rank and phrase.rank_first:
        groups = _ranked(phrase, groups)
    groups = _placed(passage, phrase, groups)
    if phrase.rank and not phrase.rank_first:
        groups = _ranked(phrase, groups)
    return Found(phrase, passage, judge, groups)


def _candidates(passage: Passage, phrase: Phrase, *, rests: bool) -> list[Occurrence]:
    if phrase.values("words"):
        printed = [
            sign for sign in occurrences(passage) if not sign.chord and Judge(passage).passes(sign, phrase.tests)
        ]
        if printed:
            return printed
    if phrase.noun == "sign":
        tags = set(phrase.values("sign"))
        return [item for item in occurrences(passage) if item.tags & tags]
    items = note_occurrences(passage)
    if rests:
        items += [
            Occurrence(rhythm_name(c), frozenset({"rest"}), event.bar_index, c.onset, c.staff, c)
            for event in passage.events
            if (c := event.chord).is_rest
        ]
        items.sort(key=moment_of)
    graces = phrase.graces
    if graces is None:
        by_pitch = phrase.rank in ("highest", "lowest") and not (phrase.positions or phrase.edge)
        graces = by_pitch or bool({"grace note", "acciaccatura", "appoggiatura"}.intersection(phrase.values("sign")))
    items = [item for item in items if graces or not (item.chord and item.chord.grace)]
    if phrase.struck:
        items = [i for i in items if not (i.note and i.note.tied) and passage.onset_in(i.bar_index) in (None, i.onset)]
    return items


def _keeps_to_one_staff(phrase: Phrase, *, melodic: bool) -> bool:
    """Where no hand is named, "the third note" is the melody's; "the first note" is whatever sounds first."""
    if phrase.noun == "sign" or phrase.tests or phrase.anchor:
        return False
    if phrase.noun == "chord" or (phrase.rank and not phrase.rank_first):
        return False
    return bool(phrase.positions or phrase.edge) and (melodic or any(abs(n) > 1 for n in phrase.positions))


def _beside(sheet: Sheet, phrase: Phrase, items: list[Occurrence]) -> list[Occurrence]:
    """What comes after, before or with the anchor. The next note may lie beyond the bars that were named."""
    assert phrase.anchor
    anchor = find(sheet, phrase.anchor).required().groups[0]
    now = moment_of(anchor[0])
    if phrase.relation == "with":
        return [
            item
            for item in [item for item in items if item.staff != anchor[0].staff] or items
            if item.chord and item.bar_index == now.bar_index and item.onset <= now.onset < item.chord.end
        ]
    if phrase.scope.bars == phrase.anchor.scope.bars and phrase.positions:
        wider = select(sheet, replace(phrase.scope, bars=(), page=None, line=None))
        items = _candidates(wider, phrase, rests=any("rest" in item.tags for item in items))
    if anchor[0].chord and phrase.noun != "sign":
        items = [item for item in items if item.staff == anchor[0].staff] or items
    if phrase.relation == "after":
        return [item for item in items if moment_of(item) > now]
    return [item for item in items if moment_of(item) < now]


def _at_edge(passage: Passage, items: list[Occurrence], edge: int, *, each_bar: bool, each_staff: bool) -> Group:
    def stretch(item: Occurrence) -> tuple[int, int]:
        return passage.score.bars[item.bar_index].number * each_bar, (item.staff or 0) * each_staff

    ends: dict[tuple[int, int], Moment] = {}
    for item in items[::-edge]:
        ends[stretch(item)] = moment_of(item)
    return [item for item in items if ends[stretch(item)] == moment_of(item)]


def _tested(judge: Judge, phrase: Phrase, items: list[Occurrence]) -> list[Group]:
    passage = judge.passage
    if phrase.noun == "move":
        return [pair for pair in _moves(items) if _move_fits(pair, phrase.values("interval"))]
    if phrase.noun != "chord":
        return _by_moment(passage, [item for item in items if judge.passes(item, phrase.tests)])
    together = phrase.positions or phrase.edge or phrase.scope.beat is not None or len(phrase.values("pitch")) > 1
    stacks = [
        stack
        for group in _by_moment(passage, items)
        for stack in ([group] if together and not phrase.values("interval") else _by_staff(group))
    ]
    chords = [stack for stack in stacks if len(pitches_in(stack)) > 1]
    if not chords and phrase.is_singled_out and not phrase.tests:
        return stacks
    return [chord for chord in chords if all(chord_fits(judge, chord, test) for test in phrase.tests)]


def chord_fits(judge: Judge, chord: Group, test: Test) -> bool:
    pitches = pitches_in(chord)
    if test.kind == "size":
        return (len(pitches) == test.value) != test.negated
    if test.kind == "interval":
        pairs = combinations(pitches, 2) if test.value.number == 8 else [(pitches[0], pitches[-1])]
        return any(is_interval(Interval.between(*pair), test.value) for pair in pairs) != test.negated
    return any(judge.fits(item, test) for item in chord) != test.negated


def is_interval(interval: Interval, named: tuple[int, str | None]) -> bool:
    return interval.number == named[0] and named[1] in (None, interval.quality)


def _by_moment(passage: Passage, items: list[Occurrence]) -> list[Group]:
    def when(item: Occurrence) -> tuple[int, Fraction]:
        return item.bar_index, item.onset if passage.scope.beat is None else Fraction(0)

    return [list(group) for _, group in groupby(items, when)]


def _by_staff(items: list[Occurrence]) -> list[Group]:
    staves: dict[int | None, Group] = {}
    for item in items:
        staves.setdefault(item.staff, []).append(item)
    return list(staves.values())


def _moves(items: list[Occurrence]) -> list[Group]:
    """From each note to the next, along the top of each staff."""
    moves = []
    for staff in _by_staff(items):
        tops = [max(group, key=_height) for _, group in groupby(staff, moment_of)]
        moves += [[first, second] for first, second in pairwise(tops)]
    return sorted(moves, key=lambda move: moment_of(move[1]))


def _move_fits(move: Group, named: list[tuple[int, str | None]]) -> bool:
    interval = Interval.between(*(item.notes[0].pitch for item in move))
    return any(is_interval(interval, each) for each in named) if named else interval.steps > 1


def _height(item: Occurrence) -> int:
    return max((note.pitch.midi for note in item.notes), default=0)


def _placed(passage: Passage, phrase: Phrase, groups: list[Group]) -> list[Group]:
    positions = phrase.positions or ((phrase.edge,) if phrase.edge and phrase.noun == "sign" else ())
    if phrase.noun == "sign" and positions:
        groups = [group for group in groups if any("continued" not in item.tags for item in group)] or groups
    if not (positions and groups):
        return groups
    if phrase.relation == "before":
        positions = tuple(-abs(position) for position in positions)
    if max(map(abs, positions)) > len(groups):
        missing, kind = ordinal(max(positions, key=abs)), phrase.kind()
        raise CannotAnswer(f"There is no {missing} {kind}: I count {counted(len(groups), kind)} in {passage.label}.")
    return [groups[position - (position > 0)] for position in positions]


def _ranked(phrase: Phrase, groups: list[Group]) -> list[Group]:
    if phrase.rank == "largest":
        sizes = [
            len(pitches_in(group)) if phrase.noun == "chord" else abs(_height(group[0]) - _height(group[-1]))
            for group in groups
        ]
        return [group for group, size in zip(groups, sizes, strict=True) if size == max(sizes)]
    measure: Callable[[Occurrence], Fraction | int] = _height
    if phrase.rank in ("longest", "shortest"):
        measure = lambda item: item.chord.duration if item.chord else 0  # noqa: E731
    levels = sorted(
        {measure(item) for group in groups for item in group}, reverse=phrase.rank in ("highest", "longest")
    )
    best = levels[phrase.nth_rank - 1 : phrase.nth_rank - 1 + phrase.ranked]
    return [kept for group in groups if (kept := [item for item in group if measure(item) in best])]
