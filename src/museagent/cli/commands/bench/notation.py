"""`museagent bench notation`."""

from pathlib import Path
from typing import Annotated

import typer

from museagent.cli import console

app = typer.Typer()


@app.command()
def notation(
    data: Annotated[Path, typer.Option(envvar="MUSEAGENT_DATA", help="The folder of evaluation data.")] = Path(
        "../shared"
    ),
    only: Annotated[str, typer.Option(help="Only performances whose name matches this regular expression.")] = "",
    musescore: Annotated[bool, typer.Option(help="Measure the MIDI import of musescore3 instead.")] = False,
    hints: Annotated[bool, typer.Option(help="Give the meter and a rough tempo, as a player could.")] = False,
    json: console.JsonOption = False,
) -> None:
    """Rhythm, barlines, meter, key, spelling and hands in the notation of human performances."""
    from museagent.bench.notation import measure_notation, musescore_import, told
    from museagent.bench.performances import aligned_performances
    from museagent.notate import notate

    system = musescore_import if musescore else notate
    figures = measure_notation(aligned_performances(data, only), told if hints else lambda a: system(a.performance))
    if json:
        console.print_json(figures)
    else:
        rows = [(name, *(values[name] for values in figures.values())) for name in figures.get("all", ())]
        console.print_table(("Measure", *figures), rows)
