"""`museagent bench reading`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from museagent.cli import console

app = typer.Typer()

_COLUMNS = ("pages", "note_f1", "perfect_bars", "cpu_s_per_page")


@app.command()
def reading(
    folder: Annotated[Path, typer.Argument(help="Holds EDITION/PIECE/ folders, each with pages and a truth.* file.")],
    pages: Annotated[
        Literal["scans", "photos", "rendered"],
        typer.Option(help="Read simulated photos of the scans, or the truth engraved in an unseen font, instead."),
    ] = "scans",
    every: Annotated[int, typer.Option(min=1, help="Take only every Nth piece.")] = 1,
    omr_ned: Annotated[bool, typer.Option("--omr-ned", help="Also compare by musicdiff, which is slow.")] = False,
    forward: Annotated[bool, typer.Option("--forward", help="Also give the time in passes of the network.")] = False,
    json: console.JsonOption = False,
) -> None:
    """Read real scans and compare them with their truth, edition by edition."""
    from museagent.bench.reading import ALL, PRINTED, evaluate, find_pieces

    with console.progress_bar("Reading") as progress:
        results = evaluate(find_pieces(folder)[::every], progress, pages=pages, omr_ned=omr_ned, forward=forward)
    if json:
        console.print_json({"editions": results})
        return
    console.print_table(("edition", *_COLUMNS), ((name, *map(row.get, _COLUMNS)) for name, row in results.items()))
    console.say()
    name = PRINTED if PRINTED in results else ALL
    console.print_table(("measure", name), (item for item in results[name].items() if item[0] not in _COLUMNS))
