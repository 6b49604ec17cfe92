"""`museagent bench retrieval`."""

import tempfile
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from museagent.cli import benchmarking as common
from museagent.cli import console
from museagent.errors import FileError, MuseAgentError

if TYPE_CHECKING:
    from museagent.bench.retrieval_scoring import Row

app = typer.Typer()


@app.command()
def retrieval(
    predictions: Annotated[
        list[Path] | None,
        typer.Argument(help="Other systems' replies, named SYSTEM@EDITION.jsonl or SYSTEM@all.jsonl."),
    ] = None,
    data: Annotated[Path, typer.Option(envvar="MUSEAGENT_DATA", help="The folder of evaluation data.")] = Path(
        "../shared"
    ),
    seed: common.SeedOption = 0,
    limit: Annotated[int | None, typer.Option(min=1, metavar="QUESTIONS", help="Score only the first ones.")] = None,
    out: Annotated[Path | None, typer.Option("--out", "-o", help="Keep the set and the replies here.")] = None,
    system: Annotated[
        Literal["product", "product-staff", "none"],
        typer.Option(help="The product reading whole pages, or only each staff's picture; or nobody."),
    ] = "product",
    editions: Annotated[bool, typer.Option("--editions", help="Print every pair of editions too.")] = False,
    json: console.JsonOption = False,
) -> None:
    """Ask whether a clef, meter or sequence of notes is on a staff of a real scan: F1 by protocol and edition."""
    from museagent.bench import retrieval as sets
    from museagent.bench.retrieval_scoring import always_yes, score
    from museagent.bench.retrieval_systems import from_pages, from_pictures, replies
    from museagent.bench.runner.dataset import read_questions, read_settings, write_questions
    from museagent.bench.runner.predictions import read_predictions, write_predictions

    files = predictions or []
    if not out and (files or system == "none"):
        raise MuseAgentError("name the set's folder with --out")
    if len({file.stem for file in files} - {system}) < len(files):
        raise MuseAgentError("two systems have the same name; rename a file of predictions")
    runs = {file.stem: read_predictions(file) for file in files}
    settings = {"benchmark": "retrieval", "seed": seed}
    scans = cache(lambda: sets.retrieval_scans(data))
    with tempfile.TemporaryDirectory() as temporary:
        folder = out or Path(temporary)
        if (stored := read_settings(folder)) != settings:
            if stored or (folder / "README.md").exists():
                raise FileError(folder, "holds another set, or a README.md; name a new folder")
            with console.progress_bar("Cutting staves") as progress:
                write_questions(folder, sets.generate(folder, scans=scans(), seed=seed, progress=progress), settings)
        questions, staves = read_questions(folder)[:limit], sets.read_staves(folder)
        for file in files:
            if not any(question.id in runs[file.stem] for question in questions):
                raise FileError(file, f"has no id of a question in {folder}")
        if system != "none":
            transcribe = from_pages(scans()) if system == "product" else from_pictures(folder)
            with console.progress_bar("Asking") as progress:
                runs[system] = {each.id: each for each in replies(transcribe, staves, questions, progress=progress)}
            write_predictions(folder / "predictions" / f"{system}.jsonl", runs[system].values())
    pooled, pairs = score(questions, staves, {"always yes": always_yes(questions), **runs})
    counts = {
        "training": sum(bool(staff.file) and not staff.test for staff in staves),
        "test": sum(bool(staff.file) and staff.test for staff in staves),
        "not_found": sum(not staff.file for staff in staves),
    }
    for row in pooled:
        if row.unanswered:
            console.warn(f"{row.system}, {row.protocol}: {row.unanswered} queries have no reply, and count as wrong")
    if json:
        console.print_json({"protocols": pooled, "editions": pairs, "staves": counts, "settings": settings})
        return
    _print([*pooled, *(pairs if editions else ())])
    console.say("\nStaves: {training} for training, {test} for testing, {not_found} not found.".format(**counts))
    console.say(common.REGENERATED)


def _print(rows: Sequence["Row"]) -> None:
    kinds = list(dict.fromkeys(kind for row in rows for kind in row.f1))
    fields = ("system", "protocol", "trained_on", "tested_on", "queries", "ser", "macro_f1", "micro_f1")
    console.print_table(
        ("system", "protocol", "trained on", "tested on", "queries", "SER", "macro F1", "micro F1", *kinds),
        ((*(getattr(row, name) for name in fields), *map(row.f1.get, kinds)) for row in rows),
    )
