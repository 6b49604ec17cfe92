"""`museagent bench musebench`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from museagent.cli import benchmarking as common
from museagent.cli import console
from museagent.errors import FileError, MuseAgentError

app = typer.Typer()


@app.command()
def musebench(
    seed: common.SeedOption = 0,
    limit: common.LimitOption = 2052,
    split: common.SplitOption = "all",
    only: Annotated[str, typer.Option(help="Which categories to make.")] = "text,image,audio,open",
    data: Annotated[
        Path, typer.Option(envvar="MUSEAGENT_DATA", help="Holds `scans/`, `harmony/` and `performances/`.")
    ] = Path("../shared"),
    scores: Annotated[
        Path | None, typer.Option(help="Instead of `scans/`: folders with a PDF and its truth, or scores to engrave.")
    ] = None,
    photos: Annotated[bool, typer.Option("--photos", help="Also use the scans that are pictures, not PDFs.")] = False,
    analyses: Annotated[
        Path | None, typer.Option(help="Instead of `harmony/`: folders with a score and its analysis.txt.")
    ] = None,
    recordings: Annotated[
        Path | None,
        typer.Option(help="Played notes with their scores, and their sound unless it is to be synthesised."),
    ] = None,
    out: common.OutOption = None,
    system: common.SystemOption = "agent",
    model: common.ModelOption = None,
    examples: common.ExamplesOption = None,
    plot: common.PlotOption = None,
    fresh: common.FreshOption = False,
    json: console.JsonOption = False,
) -> None:
    """Make questions on theory, pages and recordings in MuseBench's 28 tasks, and score a system on them."""
    from museagent.bench.musebench.generate import TASK_COUNTS, Sources, generate

    categories = sorted(set(only.lower().replace(",", " ").split()))
    if not categories or not set(categories) <= set(TASK_COUNTS):
        raise MuseAgentError(f"--only {only!r}: choose from {', '.join(TASK_COUNTS)}")
    needed = {"image": (scores, analyses), "audio": (recordings,), "open": (analyses,)}
    for folder in (own or data for category in categories for own in needed.get(category, ())):
        if not folder.is_dir():
            raise FileError(folder, "no such folder; name the evaluation data with --data, or choose --only text")
    folders = {"scores": scores, "analyses": analyses, "recordings": recordings}
    settings = {"seed": seed, "limit": limit, "split": split, "only": categories, "photos": photos}
    sources = Sources(data, scores, analyses, recordings, photos)
    common.generate_and_run(
        out,
        {"benchmark": "musebench", **settings, **{name: str(path) for name, path in folders.items() if path}},
        partial(generate, sources=sources, seed=seed, limit=limit, split=split, categories=categories),
        common.Trial(system, model, examples, None, plot, fresh, json),
    )
