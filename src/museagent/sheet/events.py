"""Gathers a bar's heads into chords, each with the values it may have and its likely neighbours."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from math import log, prod
from statistics import fmean

import numpy as np

from museagent.score import Place
from museagent.sheet.detect import Symbol
from museagent.sheet.written import Event, WrittenHead
from museagent.vocabulary import ATTRIBUTES, TUPLETS, VALUES

_VALUES = [Fraction(value) for value in VALUES[1:]]
_DEAREST_VALUE = 7.0
_LOST_DOT = 4.0  # a dot is easily worn away, and a speck easily taken for one


@dataclass(frozen=True, slots=True)
class Located:
    """A head or rest within its bar."""

    symbol: Symbol
    x: float
    staff: int
    position: int
    position_confidence: float


def cost_of(probability: float) -> float:
    return -log(max(probability, 1e-4))


def gather_events(
    found: list[Located], place_of: Callable[[Symbol, float], Place]
) -> list[tuple[Event, list[Located]]]:
    """The events from left to right, each with what it was made from."""
    heads = [item for item in found if item.symbol.kind == "head"]
    groups = [([item], "up") for item in found if item.symbol.kind == "rest"]
    ways = {item: _ways(item, heads) for item in heads}
    for way in ("up", "down"):
        groups += [(chord, way) for chord in _chords([item for item in heads if way in ways[item]])]
    events = [(_event(members, way, len(ways.get(members[0], "x")) > 1, place_of), members) for members, way in groups]
    events.sort(key=lambda pair: pair[0].x)
    for index, (event, members) in enumerate(events):
        for earlier in range(max(index - 14, 0), index):
            _relate(event, members, earlier, *events[earlier])
    return events


def clarity_of(found: list[Located], events: list[tuple[Event, list[Located]]]) -> float:
    """The probability that no head was wrongly left out of a chord, and that none has a stem too many or too few."""
    stems = Counter(item for _, members in events for item in members)
    clarity = 1.0
    for item in (item for item in found if item.symbol.kind == "head"):
        both = min(item.symbol.has("value_up"), item.symbol.has("value_down")) * item.symbol.confidence
        clarity *= (1 - item.symbol.confidence, 1 - both, both)[stems[item]]
    return clarity


def _ways(item: Located, heads: list[Located]) -> list[str]:
    """Which stems a head has. Where it is unsure, the heads of its chord decide."""
    odds = {way: item.symbol.has(f"value_{way}") for way in ("up", "down")}
    if min(odds.values()) > 0.6:
        return ["up", "down"]
    for other in heads:
        if other is not item and abs(other.x - item.x) < 2:
            bond = item.symbol.relation(other.symbol, "chord") or 0
            odds = {way: odds[way] + 0.9 * bond * other.symbol.has(f"value_{way}") for way in odds}
    return [max(odds, key=odds.__getitem__)]


def _chords(heads: list[Located]) -> list[list[Located]]:
    chords: list[list[Located]] = []
    for item in sorted(heads, key=lambda item: item.symbol.y):
        bonds = [max(_bond(other, item) for other in chord) for chord in chords]
        if bonds and max(bonds) > 0.4:
            chords[bonds.index(max(bonds))].append(item)
        else:
            chords.append([item])
    return [_sure_heads(chord) for chord in chords]


def _bond(upper: Located, lower: Located) -> float:
    """How likely two heads are to share a stem. Of a second, one stands to the right, like a later note."""
    bond = upper.symbol.relation(lower.symbol, "chord") or 0
    if upper.staff == lower.staff and upper.position == lower.position + 1 and 0.7 < abs(upper.x - lower.x) < 1.45:
        bond = max(bond, 0.2 + (upper.symbol.relation(lower.symbol, "together") or 0))
    return bond * (abs(upper.x - lower.x) < 2.4)


def _sure_heads(chord: list[Located]) -> list[Located]:
    """At least one, and one on each line or space."""
    ranked = sorted(chord, key=lambda item: item.symbol.confidence)
    return list({(i.staff, i.position): i for i in ranked if i.symbol.confidence > 0.45 or i is ranked[-1]}.values())


def _pooled(members: list[Located], attribute: str, first: int = 0) -> np.ndarray:
    odds = sum((item.symbol.odds(attribute) for item in members[1:]), members[0].symbol.odds(attribute))[first:] + 1e-5
    return odds / odds.sum()


def _event(members: list[Located], way: str, shared: bool, place_of: Callable[[Symbol, float], Place]) -> Event:
    rest = members[0].symbol.kind == "rest"
    costs = -np.log(_pooled(members, f"value_{way}", 1)[:, None] * _pooled(members, f"dots_{way}"))
    costs -= costs.min()
    likeliest = costs[:, 0].argmin()
    costs[likeliest, :2] = np.minimum(costs[likeliest, :2], costs[likeliest].min() + _LOST_DOT)
    values = [(_VALUES[i], int(dots), 0.75 * float(costs[i, dots])) for i, dots in np.argwhere(costs < _DEAREST_VALUE)]
    values = sorted(values, key=lambda option: option[2])[:3]
    sizes = np.array([1.0, 0, 0, 0]) if rest else _pooled(members, "size")
    grace = float(sizes[1:3].sum()) * (0.1 if values[0][0] >= 2 and sizes[0] > 0.5 else 1)  # hollow heads look light
    present = 1 - prod(1 - item.symbol.confidence for item in members)
    if shared:
        present *= max(item.symbol.has(f"value_{way}") for item in members)
    heads = [
        WrittenHead(
            item.staff,
            item.position,
            item.symbol.best("accidental"),
            item.symbol.has("tie"),
            item.symbol.has("tied"),
            place_of(
                item.symbol, item.symbol.confidence * item.position_confidence * item.symbol.odds("accidental").max()
            ),
        )
        for item in sorted(members, key=lambda item: -item.symbol.y)
        if not rest
    ]
    tuplets = zip(TUPLETS, _pooled(members, f"tuplet_{way}").tolist(), strict=True)
    return Event(
        x=(min if way == "up" else max)(item.x for item in members),
        y=fmean(item.symbol.y for item in members),
        staff=Counter(item.staff for item in members).most_common(1)[0][0],
        heads=heads,
        stem=None if rest or values[0][0] >= 4 else way,
        values=values,
        tuplets={ratio: cost_of(odds) for ratio, odds in tuplets if ratio},
        size=str(ATTRIBUTES["size"][sizes.argmax()]),
        absent_cost=cost_of(1 - present),
        grace_cost=cost_of(present * grace),
        counted_cost=cost_of(present * (1 - grace)),
        beam=None if rest else ATTRIBUTES[f"beam_{way}"][_pooled(members, f"beam_{way}").argmax()],  # type: ignore[arg-type]
        arpeggio=not rest and _pooled(members, "arpeggio")[1] > 0.5,
        tremolo=0 if rest else int(_pooled(members, "tremolo").argmax()),
    )


def _relate(event: Event, members: list[Located], index: int, earlier: Event, others: list[Located]) -> None:
    pairs = [(item.symbol, other.symbol) for item in members for other in others]
    if any(ours is theirs for ours, theirs in pairs):
        event.together[index] = 0.999
        return
    for name, table in (("together", event.together), ("successive", event.follows), ("beamed", event.beamed)):
        if views := [view for ours, theirs in pairs if (view := ours.relation(theirs, name)) is not None]:
            table[index] = fmean(views)
    # The network relates heads, and a head with two stems is in two voices: the stems tell them apart.
    if earlier.stem and event.stem and earlier.stem != event.stem and earlier.staff == event.staff:
        two_stems = any(min(s.has("value_up"), s.has("value_down")) > 0.5 for pair in pairs for s in pair)
        for table in (event.follows, event.beamed):
            if two_stems and index in table:
                table[index] *= 0.1
    if not (earlier.beam and event.beam):
        event.beamed.pop(index, None)
    value, dots, _ = earlier.values[0]
    if (
        dots
        and event.values[0][:2] == (value, 0)
        and min(event.beamed.get(index, 0), event.follows.get(index, 0)) > 0.5
    ):
        # After a dotted note comes a shorter one, whose stub of a beam is easily overlooked.
        event.values[1:] = [(value / 2, 0, 0.5), *(other for other in event.values[1:] if other[:2] != (value / 2, 0))]
        event.values.sort(key=lambda option: option[2])
