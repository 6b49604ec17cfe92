"""Second opinions from the ink itself, on look-alikes that one stroke tells apart."""

import numpy as np

from museagent.sheet.detect import Symbol
from museagent.sheet.sampling import PIXEL, sample, stem_tip
from museagent.vocabulary import ATTRIBUTES, GROUP_OF, VALUES


def weigh_heads(heads: list[Symbol], ink: np.ndarray) -> None:
    _weigh_ledger_lines(heads, ink)
    _weigh_double_sharps(heads, ink)
    _weigh_double_flats(heads, ink)
    _weigh_whole_notes(heads, ink)


def believe_hollow_heads(symbols: list[Symbol], ink: np.ndarray) -> None:
    """One that touches another head raises a weak peak, but little else is a ring of that size."""
    turn = np.linspace(0, 2 * np.pi, 12, endpoint=False)[:, None]
    for head in (s for s in symbols if s.kind == "head" and s.confidence < 0.8):
        if max(head.odds(f"value_{way}")[np.array(VALUES) >= 2].sum() for way in ("up", "down")) > 0.5:
            reach = np.linspace(0, 1, 9)
            rays = sample(ink, head.x + 0.8 * reach * np.cos(turn), head.y + 0.55 * reach * np.sin(turn), PIXEL)
            if rays[:, 3:].max(1).min() > 170 and rays[:, :5].min() < 90:
                head.confidence = 0.8


def weigh_signs(symbols: list[Symbol], ink: np.ndarray) -> None:
    for sign in symbols:
        if sign.kind in ("time_common", "time_cut"):
            sign.kind = "time_cut" if _is_struck_through(sign, ink) else "time_common"
        elif GROUP_OF[sign.kind] == "barline" and sign.confidence < 0.95:
            sign.confidence = max(sign.confidence, _like_a_barline(sign, ink))


def _weigh_ledger_lines(heads: list[Symbol], ink: np.ndarray) -> None:
    """Old plates space ledger lines by eye, but a line through a head always stands out beside it."""
    positions = np.array(ATTRIBUTES["position"])
    xs, ys = np.array([(s.x, s.y) for s in heads]).T[..., None, None]
    sides = sample(ink, xs + np.array([[-0.82], [0.82]]), ys + np.linspace(-0.2, 0.2, 5), PIXEL).max(2)
    for head, inked in zip(heads, sides, strict=True):
        if abs(head.best("position")) > 4 and head.has("size") < 0.5:
            odds = head.odds("position")
            if inked.max() < 80:
                odds[positions % 2 == 0] *= 0.02
            elif inked.min() > 150:
                odds[positions % 2 == 1] *= 0.2
            odds /= odds.sum()


def _weigh_double_sharps(heads: list[Symbol], ink: np.ndarray) -> None:
    """A fingering beside a head looks much like one, but only a double sharp is a cross with four notches."""
    index = ATTRIBUTES["accidental"].index(2)
    for head in (head for head in heads if head.odds("accidental")[index] > 0.005):
        odds = head.odds("accidental")
        odds[index] *= np.interp(_crossness(head, ink), (20, 70, 120), (0.1, 1, 100))
        odds /= odds.sum()


def _crossness(head: Symbol, ink: np.ndarray) -> float:
    """Of the best place before the head: how much darker its arms are than its notches, less its lopsidedness."""
    xs, ys = (axis.reshape(-1, 1, 1) for axis in np.meshgrid(np.linspace(-3.6, -1.1, 51), (-0.1, 0, 0.1)))
    grid = np.array([-0.55, -0.4, -0.33, -0.15, 0, 0.15, 0.33, 0.4, 0.55])
    patches = sample(ink, head.x + xs + grid[1:-1], head.y + ys + grid[:, None], PIXEL)
    arms = patches[:, (2, 2, 4, 6, 6), (1, 5, 3, 1, 5)].min(1)
    notches = np.minimum(patches[:, 4, (0, 6)].max(1), patches[:, (1, 7), 3].max(1))  # staff lines fill one pair
    return float((arms - notches - 2.5 * abs(patches - patches[..., ::-1]).mean((1, 2))).max())


def _weigh_double_flats(heads: list[Symbol], ink: np.ndarray) -> None:
    """A flat in brackets is as wide, but has one tall straight stroke, not two."""
    index = ATTRIBUTES["accidental"].index(-2)
    for head in (head for head in heads if head.odds("accidental")[index] > 0.02):
        xs, ys = head.x - np.arange(1.2, 4.5, PIXEL)[:, None], head.y + np.linspace(-1.4, 0.2, 9)
        tall = np.maximum(sample(ink, xs, ys, PIXEL), sample(ink, xs + PIXEL / 2, ys, PIXEL)).min(1) > 60
        strokes = np.flatnonzero(np.diff(tall.astype(int), prepend=0) > 0) * PIXEL
        odds = head.odds("accidental")
        odds[index] *= 5 if (abs(np.diff(strokes) - 0.75) < 0.27).any() else 0.05
        odds /= odds.sum()


def _weigh_whole_notes(heads: list[Symbol], ink: np.ndarray) -> None:
    """Old plates use one punch for half and whole notes, so only the lack of a stem tells them apart."""
    for head in heads:
        way = max(("up", "down"), key=lambda way: head.has(f"value_{way}"))
        stems = (stem_tip(ink, head.x + dx, head.y, side) for dx in (-0.6, 0.6) for side in (-1, 1))
        if head.best(f"value_{way}") == 2 and all(abs(tip - head.y) < 1.3 for tip in stems):
            odds = head.odds(f"value_{way}")
            odds[:] = 0.4 * odds + 0.6 * (np.array(VALUES) == 4)


def _is_struck_through(sign: Symbol, ink: np.ndarray) -> bool:
    """Old plates give the C of common time a straight back, but only cut time's stroke stands out at both ends."""
    xs, ys = sign.x + np.linspace(-0.6, 0.6, 13), sign.y + np.array([[-1.3], [1.3]])
    return bool(sample(ink, xs, ys, PIXEL).max(1).min() > 70)


def _like_a_barline(line: Symbol, ink: np.ndarray) -> float:
    """How much so a stroke is that stops at both outer lines, or stops at one and runs on to the next staff."""
    xs = line.x + np.linspace(-0.6, 0.6, 13)[:, None]
    spans = sample(ink, xs, line.y + np.linspace(-1.9, 1.9, 20), PIXEL).min(1) > 70
    stops = sample(ink, xs, line.y + np.array([-2.5, 2.5]), PIXEL) < 40
    for side in (-1, 1):
        if (spans & stops[:, int(side < 0)]).any() and abs(stem_tip(ink, xs[spans].mean(), line.y, side) - line.y) > 10:
            return 0.95  # enough for two staves
    return 0.7 * (spans & stops.all(1)).any()
