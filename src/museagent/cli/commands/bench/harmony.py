"""`museagent bench harmony`."""

from pathlib import Path
from typing import Annotated

import typer

from museagent.cli import console

app = typer.Typer()


@app.command()
def harmony(
    data: Annotated[Path, typer.Option(envvar="MUSEAGENT_DATA", help="The folder that holds `harmony/`.")] = Path(
        "../shared"
    ),
    limit: Annotated[int | None, typer.Option(min=1, help="Only so many pieces.")] = None,
    fit: Annotated[
        Path | None, typer.Option(help="Instead of measuring, fit the weights on the other pieces and write them here.")
    ] = None,
    json: console.JsonOption = False,
) -> None:
    """Compare keys and chords with published analyses, on the pieces that were not used for fitting."""
    from museagent.bench.harmony import METRICS, evaluate, find_pieces, is_for_fitting

    pieces = [piece for piece in find_pieces(data / "harmony") if is_for_fitting(piece) == bool(fit)][:limit]
    if fit:
        from museagent.bench.harmony_fitting import fit_to_file

        with console.progress_bar("Fitting") as progress:
            fit_to_file(pieces, fit, progress=progress)
        console.note(f"Wrote {fit}")
        return
    with console.progress_bar("Analysing") as progress:
        results = evaluate(pieces, progress=progress)
    if json:
        console.print_json({"accuracy": {name: results["all"][name] for name in METRICS}, "collections": results})
    else:
        console.print_table(("collection", *results["all"]), ((name, *row.values()) for name, row in results.items()))
