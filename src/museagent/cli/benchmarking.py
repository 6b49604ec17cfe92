"""What the question benchmarks share on the command line: options, the run, and the printed report."""

import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from museagent.cli import console
from museagent.errors import FileError, MuseAgentError

if TYPE_CHECKING:
    from museagent.bench.runner.dataset import Question
    from museagent.bench.runner.scoring import Figures, Report

SeedOption = Annotated[int, typer.Option(help="The same seed gives the same questions.")]
LimitOption = Annotated[int, typer.Option(min=1, metavar="QUESTIONS", help="How many questions to make, at most.")]
SplitOption = Annotated[
    Literal["all", "dev", "test"], typer.Option(help="`dev` and `test` share no wording and no piece.")
]
OutOption = Annotated[
    Path | None, typer.Option("--out", "-o", help="Keep the set and the replies here. A stopped run then resumes.")
]
SystemOption = Annotated[
    Literal["agent", "blind", "zero-shot", "examples", "examples-reader", "none"],
    typer.Option(help="Who answers: the agent, a guesser that gets no files, a bare --model, or nobody."),
]
ModelOption = Annotated[
    str | None, typer.Option(help="A language model: NAME@URL, or for the agent any that ask takes.")
]
ExamplesOption = Annotated[
    Path | None, typer.Option(help="A set to draw examples from. Default: this one's other pieces.")
]
JudgeOption = Annotated[
    str | None, typer.Option(metavar="NAME@URL", help="A model that marks free answers, for G-Acc.")
]
PlotOption = Annotated[Path | None, typer.Option(help="Draw the results into this .png or .svg file.")]
FreshOption = Annotated[bool, typer.Option("--fresh", help="Ask everything again, instead of resuming.")]

REGENERATED = "The questions are generated, not the published ones: the figures do not compare directly with a paper's."


@dataclass(frozen=True, slots=True)
class Trial:
    """Who answers, and how the result is shown."""

    system: str = "agent"
    model: str | None = None
    examples: Path | None = None
    judge: str | None = None
    plot: Path | None = None
    fresh: bool = False
    json: bool = False

    def check(self) -> None:
        from museagent.bench.runner.endpoint import connect
        from museagent.bench.runner.plots import check_plot_path
        from museagent.bench.runner.systems import check_system

        check_system(self.system, self.model)
        if self.judge:
            connect(self.judge)
        if self.plot:
            check_plot_path(self.plot)


def generate_and_run(
    out: Path | None, settings: dict[str, Any], generate: "Callable[..., list[Question]]", trial: Trial
) -> None:
    """Make the set with `generate(folder, progress=...)`, unless `out` already holds it, and put it to the system."""
    from museagent.bench.runner.dataset import read_settings, write_questions

    trial.check()
    if trial.system == "none" and not out:
        raise MuseAgentError("--system none only writes the set, and so needs --out")
    with _folder(out) as folder:
        if (stored := read_settings(folder)) != settings:
            if stored or (folder / "README.md").exists():
                raise FileError(folder, "holds another set, or a README.md; name a new folder")
            with console.progress_bar("Generating") as progress:
                write_questions(folder, generate(folder, progress=progress), settings)
        run_trial(folder, trial)


def run_trial(folder: Path, trial: Trial) -> None:
    from museagent.bench.runner.dataset import read_questions
    from museagent.bench.runner.predictions import run
    from museagent.bench.runner.systems import leaving_no_takes, make_system, run_name

    questions = read_questions(folder)
    if trial.system == "none":
        console.note(f"{len(questions)} questions are in {folder}")
        if trial.json:
            console.print_json({"folder": folder, "questions": len(questions), "accuracy": {}})
        return
    path = folder / "predictions" / f"{run_name(trial.system, trial.model)}.jsonl"
    if trial.fresh:
        path.unlink(missing_ok=True)
    system = make_system(trial.system, folder, questions, model=trial.model, examples=trial.examples)
    with console.progress_bar("Asking") as progress, leaving_no_takes(folder):
        run(system, questions, path, progress=progress)
    report(folder, [path], trial)


def report(folder: Path, files: list[Path], trial: Trial, *, misses: bool = False) -> None:
    """Score files of predictions. In JSON, several files come under `systems`."""
    from museagent.bench.runner.dataset import read_questions, read_settings
    from museagent.bench.runner.judge import model_judge
    from museagent.bench.runner.plots import write_plot
    from museagent.bench.runner.predictions import read_predictions
    from museagent.bench.runner.scoring import mark, miss, summarise

    questions = read_questions(folder)
    judge = model_judge(trial.judge, folder / "verdicts.jsonl") if trial.judge else None
    reports, results = {}, {}
    for file in files:
        name = file.stem if sum(other.stem == file.stem for other in files) == 1 else str(file)
        predictions = read_predictions(file)
        if not any(question.id in predictions for question in questions):
            raise FileError(file, f"has no id of a question in {folder}")
        outcomes = mark(questions, predictions, judge=judge)
        made = reports[name] = summarise(outcomes)
        results[name] = {field: getattr(made, field) for field in made.__annotations__}
        if misses:
            results[name]["misses"] = [miss(outcome) for outcome in outcomes if outcome.right is False]
        if made.unanswered:
            console.warn(f"{name}: {made.unanswered} questions failed or have no reply, and count as wrong")
    if trial.plot:
        write_plot(reports, trial.plot)
    if trial.json:
        body = next(iter(results.values())) if len(results) == 1 else {"systems": results}
        console.print_json(body | {"settings": read_settings(folder)})
        return
    for name, made in reports.items():
        for missed in results[name].get("misses", ()):
            console.say("".join(f"{key}: {value}\n" for key, value in missed.items() if value))
        _print(name, made)
    console.say(REGENERATED)


@contextmanager
def _folder(out: Path | None) -> Iterator[Path]:
    if out:
        yield out
    else:
        with tempfile.TemporaryDirectory() as name:
            yield Path(name)


def _print(name: str, made: "Report") -> None:
    for heading, rows in (("task", made.tasks), (name, made.categories)):
        headings = (heading, "questions", "right %", "95% interval", "chance", "s a question", "other measures")
        console.print_table(headings, _rows(rows))
        console.say()


def _rows(rows: Mapping[str, "Figures"]) -> Iterator[tuple[object, ...]]:
    for name, row in rows.items():
        interval = "{}-{}".format(*row.interval) if row.interval else None
        measures = ", ".join(f"{measure} {value}" for measure, value in row.measures.items())
        yield name, row.questions, row.accuracy, interval, row.chance, row.seconds, measures
