"""Reads a time signature, and what else an unclear one could be."""

from itertools import product

from museagent.score import Meter
from museagent.sheet.detect import Symbol
from museagent.sheet.events import cost_of
from museagent.sheet.staves import Staff
from museagent.vocabulary import KINDS

_UNITS = (1, 2, 4, 8, 16, 32)
_USUAL = {(2, 2), (3, 2), (2, 4), (3, 4), (4, 4), (6, 4), (3, 8), (6, 8), (9, 8)}
_UNUSUAL_COST = 2.0
_DEAREST = 5.0  # beyond the likeliest


def is_digit(symbol: Symbol) -> bool:
    return symbol.kind.startswith("time_") and symbol.kind[-1].isdigit()


def is_in_a_meter(symbol: Symbol, others: list[Symbol]) -> bool:
    """A meter's digits come in pairs, so a clear one vouches for a faint one."""
    return is_digit(symbol) and any(
        is_digit(other) and other.confidence > 0.4 and abs(other.x - symbol.x) < 0.8 and abs(other.y - symbol.y) > 1
        for other in others
    )


def number_of(digits: list[Symbol]) -> int:
    return int("".join(digit.kind[-1] for digit in digits[:3]) or 0)


def read_meter(symbols: list[Symbol], staff: Staff) -> dict[Meter, float]:
    """The cost of each meter that the signs may stand for."""
    digits = [symbol for symbol in symbols if is_digit(symbol) and abs(staff.positions[symbol][0]) <= 4]
    upper, lower = ([d for d in digits if (staff.y(d.x) > d.y) == side] for side in (True, False))
    if len(upper) == len(lower) == 1:
        costs = {
            Meter(beats, unit): _cost(upper[0], beats)
            + _cost(lower[0], unit)
            + _UNUSUAL_COST * ((beats, unit) not in _USUAL)
            for beats, unit in product(range(1, 10), _UNITS[:4])
        }
        least = min(costs.values())
        if least < _DEAREST + _UNUSUAL_COST:
            return {meter: cost - least for meter, cost in costs.items() if cost - least < _DEAREST}
    if 0 < number_of(upper) <= 24 and number_of(lower) in _UNITS:
        return {Meter(number_of(upper), number_of(lower)): 0}
    signs = {"time_cut": Meter(2, 2, "cut"), "time_common": Meter(4, 4, "common")}
    return next(({meter: 0} for kind, meter in signs.items() if any(s.kind == kind for s in symbols)), {})


def _cost(digit: Symbol, number: int) -> float:
    return cost_of(digit.odds("kind")[KINDS.index(f"time_{number}")])
