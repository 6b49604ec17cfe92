"""`museagent grade`."""

from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from museagent.cli import console
from museagent.errors import MuseAgentError

if TYPE_CHECKING:
    from museagent.api.takes import Take

SHOWN_BARS = 6
SHOWN_PATTERNS = 5

OutputsOption = Annotated[
    list[Path] | None,
    typer.Option("--output", "-o", help="A report to write: .html, .json or .match. May be repeated."),
]
AllOption = Annotated[bool, typer.Option("--all", help="List every finding, with its id.")]
DateOption = Annotated[
    datetime | None,
    typer.Option(
        formats=["%Y-%m-%d", "%Y-%m-%d %H:%M", "%Y-%m-%dT%H:%M:%S"], metavar="YYYY-MM-DD", help="When it was played."
    ),
]

app = typer.Typer()


@app.command()
def grade(
    take: Annotated[Path, typer.Argument(help="A recording, a video or a MIDI file.")],
    more_pages: Annotated[list[Path] | None, typer.Argument(help="Pages that follow the one after --score.")] = None,
    score: Annotated[
        list[Path] | None,
        typer.Option("--score", "-s", help="The score in any form, or its pages in order. Default: from the library."),
    ] = None,
    outputs: OutputsOption = None,
    pages: console.PagesOption = None,
    bars: Annotated[str | None, typer.Option(help="The bars that were assigned, such as 9-16.")] = None,
    hand: Annotated[
        Literal["right", "left", "both"] | None, typer.Option(case_sensitive=False, help="The hand that was assigned.")
    ] = None,
    part: Annotated[
        str | None, typer.Option(help="The part that was played, by name or number. Default: the keyboard.")
    ] = None,
    tempo: Annotated[float | None, typer.Option(help="The tempo wanted, in beats a minute.")] = None,
    reference: Annotated[
        Path | None, typer.Option(help="A recording or MIDI file whose tempo is the one wanted.")
    ] = None,
    player: Annotated[str | None, typer.Option(help="Who played.")] = None,
    date: DateOption = None,
    engine: Annotated[str | None, typer.Option(help="The transcriber: transkun or builtin.")] = None,
    keep: Annotated[bool, typer.Option(help="Store the take.")] = True,
    everything: AllOption = False,
    json: console.JsonOption = False,
) -> None:
    """Grade a take against its score, bar by bar."""
    from museagent.api.grade import grade as grade_take
    from museagent.api.take_reports import check_report_paths

    if more_pages and len(score or ()) != 1:
        raise MuseAgentError(f"{more_pages[0]}: give one take, and then --score once with the score or all its pages")
    check_report_paths(outputs or ())
    with console.progress_bar(f"Grading {take.name}") as progress:
        graded = grade_take(
            take,
            [*score, *(more_pages or ())] if score else None,
            pages=console.parse_numbers(pages),
            bars=console.parse_numbers(bars, option="--bars", lowest=0),
            hand=hand,
            part=part,
            tempo=tempo,
            reference=reference,
            player=player,
            date=date,
            engine=engine,
            keep=keep,
            progress=progress,
        )
    present(graded, outputs or [], everything=everything, json=json)


def present(take: "Take", outputs: list[Path], *, everything: bool, json: bool) -> None:
    """Write the reports, and print the take."""
    from museagent.api.take_reports import write_report
    from museagent.api.takes import take_json

    for output in outputs:
        write_report(take, output)
    for warning in take.grading.warnings:
        console.warn(warning)
    if json:
        console.print_json(take_json(take))
        return
    _print_advice(take)
    _print_overview(take)
    if everything:
        _print_findings(take)
    for output in outputs:
        console.say(f"Wrote {output}")


def _print_advice(take: "Take") -> None:
    from museagent.practice.summary import advice_text, bar_ranges

    grading = take.grading
    console.say("Practise these first" if grading.practise else "No mistakes found.")
    for advice in grading.practise[:SHOWN_BARS]:
        console.say(f"  Bar {advice.bar:<4}{advice_text(advice)}")
    if others := grading.practise[SHOWN_BARS:]:
        console.say(f"  Then {bar_ranges(advice.bar for advice in others)}")
    if grading.patterns:
        console.say("\nErrors with one cause")
        for pattern in grading.patterns[:SHOWN_PATTERNS]:
            console.say(f"  {pattern.text} ({bar_ranges(pattern.bars)})")
    if take.comments:
        console.say("\nComments")
        for comment in take.comments:
            console.say(f"  Bar {comment.bar:<4}{comment.text}")


def _print_overview(take: "Take") -> None:
    from museagent.api.takes import compare_with_last, history
    from museagent.practice.summary import bar_ranges, overview, scores

    labels = (take.piece, take.player, f"{take.date:%Y-%m-%d}", f"take {take.id}" if take.id else "")
    console.say("\n" + ", ".join(filter(None, labels)))
    lines = [*overview(take.grading), ("Scores", ", ".join(f"{name} {value}" for name, value in scores(take.grading)))]
    if (last := compare_with_last(take)) and last[1].bars:
        (before, now), verdict = last[1].errors, last[1].verdict
        by_timing = (verdict == "better" and now >= before) or (verdict == "worse" and now <= before)
        text = f"{verdict}{' in timing' * by_timing}; errors in the same bars went from {before} to {now}"
        lines.append((f"Since take {last[0].id}", text))
    if recurring := [trouble.bar for trouble in history(take).trouble if trouble.still]:
        lines.append(("Again and again", bar_ranges(recurring)))
    for heading, text in lines:
        console.say(f"  {heading:<17}{text}")


def _print_findings(take: "Take") -> None:
    from museagent.practice import describe

    console.say()
    rows = (
        (
            f.id,
            f.bar,
            f.attempt,
            f"{int(f.time // 60)}:{f.time % 60:04.1f}",
            describe(f),
            "dismissed" if f.dismissed else f.unsure and "unsure",
        )
        for f in take.grading.findings
    )
    console.print_table(("Id", "Bar", "Attempt", "Time", "Finding", ""), rows)
