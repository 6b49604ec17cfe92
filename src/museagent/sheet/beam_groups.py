"""What a bar's beams say of its tuplets, whose numbers are often left out."""

from fractions import Fraction

from museagent.score.notes import dotted
from museagent.sheet.written import Event

_ODD_GROUPS = {5: (5, 4), 7: (7, 4), 9: (9, 8), 10: (5, 4), 14: (7, 4)}


def beam_groups(events: list[Event]) -> list[list[int]]:
    """The positions of the events under each beam, grace notes apart."""
    groups: list[list[int]] = []
    for index, event in enumerate(events):
        if event.beam and event.grace_cost > 0.7:
            going = [group for group in groups if events[group[-1]].beam != "end" and event.beam != "begin"]
            own = max(going, key=lambda group: event.beamed.get(group[-1], 0), default=None)
            if own and event.beamed.get(own[-1], 0) > 0.3:
                own.append(index)
            else:
                groups.append([index])
    return groups


def in_threes(events: list[Event], groups: list[list[int]], dotted_beat: Fraction | None) -> set[int]:
    """The events under beams that hold three, or six, or twelve of some value, other than a compound meter's beat."""
    lengths = [sum(dotted(*events[index].values[0][:2]) for index in group) for group in groups]
    return {
        index
        for group, length in zip(groups, lengths, strict=True)
        if length != dotted_beat and (len(group) % 3 == 0 or (len(group) > 2 and length.numerator == 3))
        for index in group
    }


def odd_tuplets(events: list[Event], groups: list[list[int]]) -> dict[int, tuple[int, int]]:
    """The ratio that five, seven or nine equal notes under one beam suggest."""
    return {
        index: _ODD_GROUPS[len(group)]
        for group in groups
        if len(group) in _ODD_GROUPS and len({events[index].values[0][:2] for index in group}) == 1
        for index in group
    }


def duplets(events: list[Event], groups: list[list[int]], beat: Fraction) -> dict[int, tuple[int, int]]:
    """In a compound meter, two or four of its thirds of a beat under one beam may be meant to fill the beat."""
    return {
        index: (len(group), 3)
        for group in groups
        if len(group) in (2, 4) and {events[index].values[0][:2] for index in group} == {(beat / 3, 0)}
        for index in group
    }
