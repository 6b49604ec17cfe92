"""`museagent bench reading`."""

from pathlib import Path
from typing import Annotated

import typer

from museagent.cli import console

app = typer.Typer()

_COLUMNS = ("pages", "note_f1", "perfect_bars", "cpu_s_per_page")


@app.command()
def reading(
    folder: Annotated[Path, typer.Argument(help="Holds EDITION/PIECE/ folders, each with pages and a truth.* file.")],
    json: console.JsonOption = False,
) -> None:
    """Read real scans and compare them with their truth, edition by edition."""
    from museagent.bench.reading import ALL, PRINTED, evaluate, find_pieces

    with console.progress_bar("Reading") as progress:
        results = evaluate(find_pieces(folder), progress)
    if json:
        console.print_json({"editions": results})
        return
    console.print_table(("edition", *_COLUMNS), ((name, *map(row.get, _COLUMNS)) for name, row in results.items()))
    console.say()
    name = PRINTED if PRINTED in results else ALL
    console.print_table(("measure", name), (item for item in results[name].items() if item[0] not in _COLUMNS))
