"""Accuracy with its confidence interval, and time for a question, as a chart."""

from collections.abc import Mapping
from pathlib import Path

from museagent.bench.runner.dataset import write_file
from museagent.bench.runner.scoring import Report
from museagent.errors import FileError

PLOT_SUFFIXES = (".png", ".svg")


def check_plot_path(path: Path) -> None:
    if path.suffix.lower() not in PLOT_SUFFIXES:
        raise FileError(path, f"a plot is written as {' or '.join(PLOT_SUFFIXES)}")


def write_plot(reports: Mapping[str, Report], path: Path) -> None:
    """One row for each category and task, and one colour for each system."""
    import vl_convert

    check_plot_path(path)
    rows = [
        {"system": system, "row": name, "accuracy": row.accuracy, "seconds": row.seconds, "chance": row.chance}
        | dict(zip(("low", "high"), row.interval, strict=True))
        for system, report in reports.items()
        for name, row in (report.categories | report.tasks).items()
        if row.interval
    ]
    y = {"field": "row", "sort": None, "title": None, "axis": {"labelLimit": 300}}
    by_system = {"yOffset": {"field": "system"}, "color": {"field": "system", "legend": {"orient": "top"}}}
    percent = {
        "type": "quantitative",
        "scale": {"domain": [0, 100]},
        "title": "percent right (95% interval; tick: chance)",
    }
    layers = [
        {"mark": "rule", "encoding": {"x": {"field": "low", **percent}, "x2": {"field": "high"}, **by_system}},
        {"mark": {"type": "circle", "opacity": 1}, "encoding": {"x": {"field": "accuracy", **percent}, **by_system}},
        {"mark": {"type": "tick", "color": "grey"}, "encoding": {"x": {"field": "chance", **percent}}},
    ]
    seconds = {"field": "seconds", "type": "quantitative", "title": "seconds a question"}
    height = {"step": 14 if len(reports) == 1 else 8}
    chart = {
        "data": {"values": rows},
        "hconcat": [
            {"width": 420, "height": height, "encoding": {"y": y}, "layer": layers},
            {
                "width": 160,
                "height": height,
                "mark": "bar",
                "encoding": {"y": y | {"axis": None}, "x": seconds, **by_system},
            },
        ],
    }
    svg = path.suffix.lower() == ".svg"
    write_file(path, vl_convert.vegalite_to_svg(chart).encode() if svg else vl_convert.vegalite_to_png(chart, scale=2))
