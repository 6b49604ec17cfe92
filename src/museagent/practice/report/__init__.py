"""The HTML report: one page, with no scripts and nothing fetched."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from jinja2 import Environment, PackageLoader, StrictUndefined

from museagent.practice import summary
from museagent.practice.progress import Trouble
from museagent.practice.report.marks import mark_up
from museagent.practice.report.sheets import ScannedPage, engraved_sheets, scanned_sheets
from museagent.practice.report.tempo_plot import plot_tempo
from museagent.practice.results import Grading
from museagent.practice.tally import describe
from museagent.score import Score

__all__ = ["Heading", "ScannedPage", "render_report"]

SHOWN_ADVICE = 6


@dataclass(frozen=True, slots=True)
class Heading:
    piece: str
    player: str
    date: datetime
    recording: str


def render_report(
    score: Score,
    grading: Grading,
    heading: Heading,
    *,
    scans: Sequence[ScannedPage] = (),
    comments: Mapping[int, str] | None = None,
    trouble: Sequence[Trouble] = (),
) -> str:
    """Mistakes are drawn on `scans` where there are any, and otherwise on a new engraving."""
    markup = mark_up(score, grading)
    environment = Environment(
        loader=PackageLoader(__name__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    rows = [
        (bar, [f for f in grading.findings_in(bar.bar) if (f.bar_index, f.attempt) == (bar.bar_index, bar.attempt)])
        for bar in grading.bars
    ]
    return environment.get_template("report.html").render(
        heading=heading,
        grading=grading,
        advice=grading.practise[:SHOWN_ADVICE],
        other_bars=[advice.bar for advice in grading.practise[SHOWN_ADVICE:]],
        rows=[(bar, findings) for bar, findings in rows if findings],
        sheets=scanned_sheets(score, markup, scans) if scans else engraved_sheets(score, markup),
        plot=plot_tempo(grading),
        comments=comments or {},
        trouble=[bar for bar in trouble if bar.still],
        summary=summary,
        describe=describe,
    )
