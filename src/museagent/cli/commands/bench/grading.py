"""`museagent bench alignment` and `museagent bench grading`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from museagent.cli import console

DataOption = Annotated[Path, typer.Option(envvar="MUSEAGENT_DATA", help="The folder of evaluation data.")]
OnlyOption = Annotated[str, typer.Option(help="Only performances whose name matches this regular expression.")]

app = typer.Typer()


@app.command()
def alignment(
    data: DataOption = Path("../shared"), only: OnlyOption = "", seed: int = 0, json: console.JsonOption = False
) -> None:
    """Note-match F1 on whole, spliced and one-handed takes, and how often another piece is refused."""
    from museagent.bench.alignment import measure_alignment, measure_other_pieces
    from museagent.bench.performances import aligned_performances

    performances = list(aligned_performances(data, only))
    figures = measure_alignment(performances, seed=seed)
    _print(figures | {"other pieces": measure_other_pieces(performances, seed=seed)}, json)


@app.command()
def grading(
    task: Annotated[Literal["notes", "rhythms", "learners", "sound", "scans"], typer.Argument(help="What to measure.")],
    data: DataOption = Path("../shared"),
    only: OnlyOption = "",
    engine: Annotated[str | None, typer.Option(help="The transcriber, for `sound`.")] = None,
    condition: Annotated[
        Literal["clean", "phone"], typer.Option(help="For `sound`: phone adds a room, noise and AAC.")
    ] = "clean",
    seed: int = 0,
    json: console.JsonOption = False,
) -> None:
    """How well planted and real mistakes are found, and how often a player is blamed for our faults."""
    from museagent.bench import grading as measures
    from museagent.bench.grading_sound import heard_recordings, measure_sound
    from museagent.bench.performances import aligned_performances

    if task == "notes":
        figures = measures.measure_planted_notes(aligned_performances(data, only), seed=seed)
    elif task == "rhythms":
        figures = measures.measure_planted_rhythms(aligned_performances(data, only), seed=seed)
    elif task == "learners":
        figures = measures.measure_benetos(data) | measures.measure_regions(data)
    elif task == "sound":
        figures = measure_sound(heard_recordings(data, only, engine=engine, condition=condition), seed=seed)
    else:
        figures = measures.measure_scans(data)
    _print(figures, json)


def _print(figures: dict[str, dict[str, float]], json: bool) -> None:
    if json:
        console.print_json(figures)
    else:
        rows = [(group, name, value) for group, values in figures.items() for name, value in values.items()]
        console.print_table(("Measure", "Figure", "Value"), rows)
