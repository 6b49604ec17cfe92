"""Reading files into the library."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from museagent.cli import console
from museagent.cli.listing import counted, print_done

if TYPE_CHECKING:
    from museagent.library.records import Report

JobsOption = Annotated[int | None, typer.Option(min=1, help="Processes that read. Default: one for each core.")]
ClusterOption = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Read on the Ray cluster at this address.")]

app = typer.Typer()


@app.command()
def add(
    paths: Annotated[list[Path], typer.Argument(help="Files and folders. They are never changed.", readable=False)],
    images: Annotated[
        Literal["auto", "folder", "each"],
        typer.Option(help="Whether a folder's pictures are pages of one item. Default: if they are numbered as pages."),
    ] = "auto",
    jobs: JobsOption = None,
    cluster: ClusterOption = None,
    json: console.JsonOption = False,
) -> None:
    """Add scans, score files, MIDI and recordings. Run it again to pick up changes, or to resume."""
    from museagent.api.library import add_to_library

    with console.progress_bar("Adding") as progress:
        report = add_to_library(paths, images=images, jobs=jobs, cluster=cluster, progress=progress)
    _print_report(report, json)


@app.command()
def refresh(
    pieces: Annotated[list[int] | None, typer.Argument(help="Only these pieces.")] = None,
    jobs: JobsOption = None,
    cluster: ClusterOption = None,
    json: console.JsonOption = False,
) -> None:
    """Read again what has changed or was read by an older reader. Your edits, splits and merges stay."""
    from museagent.api.library import refresh_library

    with console.progress_bar("Reading") as progress:
        report = refresh_library(pieces or None, jobs=jobs, cluster=cluster, progress=progress)
    _print_report(report, json)


def _print_report(report: "Report", json: bool) -> None:
    """The status is 1 only if there were failures and nothing else."""
    counts = {name: len(getattr(report, name)) for name in ("added", "updated", "moved")}
    counts |= {"already there under another name": len(report.duplicates), "unchanged": report.unchanged}
    succeeded = any(counts.values())
    counts |= {"offline": len(report.offline), "failed": len(report.failures)}
    for warning in report.warnings:
        console.warn(f"{warning.path}: {warning.cause}")
    for failure in report.failures:
        console.note(f"failed: {failure.path}: {failure.cause}")
    summary = ", ".join(f"{count} {name}" for name, count in counts.items() if count) or "No music was found"
    print_done(f"{summary}; {counted(report.pieces, 'piece')} read.", report, json)
    if report.failures and not succeeded:
        raise typer.Exit(1)
