"""The tempo curve, laid out in the units of its SVG."""

from dataclasses import dataclass
from itertools import groupby
from statistics import quantiles

from museagent.practice.results import Grading

LEFT, RIGHT, TOP, BOTTOM = 44, 950, 10, 200
BAR_LABEL_WIDTH = 26


@dataclass(frozen=True, slots=True)
class Plot:
    beats: list[str]  # the points of one line for each unbroken run
    bars: list[str]  # likewise, with a point for each bar
    targets: list[tuple[float, float, float]]  # left, right, height
    shades: list[tuple[float, float, str]]  # left, right, style
    levels: list[tuple[float, int]]  # height, tempo
    labels: list[tuple[float, int]]  # left, bar number


def plot_tempo(grading: Grading) -> Plot | None:
    """Time runs from left to right. None where too little was played to have a tempo."""
    spans = [(bar, bar.start, bar.end) for bar in grading.bars if bar.start is not None and bar.end is not None]
    if len(grading.tempo_curve) < 2:
        return None
    first, last = spans[0][1], max(end for _, _, end in spans)
    exact = (grading.target_source or "").startswith("the ")
    targets = [(start, end, bar.target_tempo) for bar, start, end in spans if bar.target_tempo and exact]
    cuts = quantiles([point.tempo for point in grading.tempo_curve], n=50, method="inclusive")
    highest = 1.15 * max([cuts[-1], *(tempo for _, _, tempo in targets)])
    lowest = 0.8 * min([cuts[0], *(tempo for _, _, tempo in targets)])

    def x(time: float) -> float:
        return round(LEFT + (RIGHT - LEFT) * (time - first) / max(last - first, 0.1), 1)

    def y(tempo: float) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * min(max((tempo - lowest) / max(highest - lowest, 1), 0), 1), 1)

    beats, bars, by_attempt = [], [], {(bar.bar_index, bar.attempt): (bar, start, end) for bar, start, end in spans}
    for _, group in groupby(grading.tempo_curve, lambda point: point.run):
        run = list(group)
        beats.append(" ".join(f"{x(point.time + 30 / max(point.tempo, 10))},{y(point.tempo)}" for point in run))
        passed = [by_attempt[key] for key in dict.fromkeys((point.bar_index, point.attempt) for point in run)]
        bars.append(" ".join(f"{x((start + end) / 2)},{y(bar.tempo)}" for bar, start, end in passed if bar.tempo))
    labels: list[tuple[float, int]] = []
    for bar, start, _ in spans:
        if not labels or x(start) - labels[-1][0] >= BAR_LABEL_WIDTH:
            labels.append((x(start), bar.bar))
    step = next((step for step in (5, 10, 20, 40) if (highest - lowest) / step <= 6), 100)
    return Plot(
        beats,
        bars,
        [(x(start), x(end), y(tempo)) for start, end, tempo in targets],
        [
            (x(start), x(end), "wrong" if bar.status == "wrong" else "free")
            for bar, start, end in spans
            if bar.status == "wrong" or bar.free_tempo
        ],
        [(y(tempo), tempo) for tempo in range(step, int(highest) + 1, step) if tempo >= lowest],
        labels,
    )
