"""`museagent bench musixqa`."""

from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import typer

from museagent.cli import benchmarking as common
from museagent.cli import console

app = typer.Typer()


@app.command()
def musixqa(
    seed: common.SeedOption = 0,
    limit: common.LimitOption = 1000,
    split: common.SplitOption = "all",
    notation: Annotated[Literal["both", "kern", "json"], typer.Option(help="In which notes are asked for.")] = "both",
    midi: Annotated[Path | None, typer.Option(help="Take the music from this MIDI file, or folder of them.")] = None,
    out: common.OutOption = None,
    system: common.SystemOption = "agent",
    model: common.ModelOption = None,
    examples: common.ExamplesOption = None,
    judge: common.JudgeOption = None,
    plot: common.PlotOption = None,
    fresh: common.FreshOption = False,
    json: console.JsonOption = False,
) -> None:
    """Engrave pages with MusiXTeX, and ask about their text, notes, layout and chords."""
    from museagent.bench.musixqa.answers import NOTATIONS
    from museagent.bench.musixqa.generate import generate

    notations = [each for each in NOTATIONS if notation in (each, "both")]
    settings = {"seed": seed, "limit": limit, "split": split, "notation": notation, "midi": midi and str(midi)}
    common.generate_and_run(
        out,
        {"benchmark": "musixqa", **settings},
        partial(generate, seed=seed, limit=limit, split=split, notations=notations, midi=midi),
        common.Trial(system, model, examples, judge, plot, fresh, json),
    )
