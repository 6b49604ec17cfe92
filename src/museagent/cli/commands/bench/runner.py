"""`museagent bench run` and `museagent bench score`, for a set that is already made."""

from pathlib import Path
from typing import Annotated

import typer

from museagent.cli import benchmarking as common
from museagent.cli import console

app = typer.Typer()

FolderArgument = Annotated[Path, typer.Argument(help="Holds questions.jsonl.")]


@app.command()
def run(
    folder: FolderArgument,
    system: common.SystemOption = "agent",
    model: common.ModelOption = None,
    examples: common.ExamplesOption = None,
    judge: common.JudgeOption = None,
    plot: common.PlotOption = None,
    fresh: common.FreshOption = False,
    json: console.JsonOption = False,
) -> None:
    """Put a set of questions to a system, going on from where its last run stopped."""
    trial = common.Trial(system, model, examples, judge, plot, fresh, json)
    trial.check()
    common.run_trial(folder, trial)


@app.command()
def score(
    folder: FolderArgument,
    predictions: Annotated[list[Path], typer.Argument(help="JSON Lines with `id` and `reply`; one file a system.")],
    judge: common.JudgeOption = None,
    plot: common.PlotOption = None,
    misses: Annotated[bool, typer.Option("--misses", help="List the wrong answers too.")] = False,
    json: console.JsonOption = False,
) -> None:
    """Score the replies of any system to a set of questions."""
    trial = common.Trial(judge=judge, plot=plot, json=json)
    trial.check()
    common.report(folder, predictions, trial, misses=misses)
