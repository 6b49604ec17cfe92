"""`museagent bench transcription`."""

from pathlib import Path
from typing import Annotated

import typer

from museagent.cli import console

app = typer.Typer()


@app.command()
def transcription(
    data: Annotated[Path, typer.Option(envvar="MUSEAGENT_DATA", help="The evaluation data.")] = Path("../shared"),
    which: Annotated[str, typer.Option("--set", help="maps, or other.")] = "maps",
    engine: Annotated[str | None, typer.Option(help="builtin or transkun.")] = None,
    condition: Annotated[str, typer.Option(help="clean; phone (a room, noise and AAC); metronome; flat.")] = "clean",
    first: Annotated[float | None, typer.Option(min=5, help="Only so many seconds of each recording.")] = None,
    json: console.JsonOption = False,
) -> None:
    """Onset F1 and CPU time of transcription, on recordings of real pianos."""
    from museagent.bench.transcription import recordings, run, summarise

    with console.progress_bar("Listening") as progress:
        cases = recordings(data, which)
        results = list(run(cases, engine=engine, condition=condition, first_s=first, progress=progress))
    rows = {result.name: summarise([result]) for result in results} | {"mean": summarise(results)}
    if json:
        console.print_json(rows)
        return
    headings = ("Recording", "F1", "Precision", "Recall", "With faint", "Velocity r", "Seconds", "CPU s a second")
    console.print_table(headings, ([name, *row.values()] for name, row in rows.items()))
