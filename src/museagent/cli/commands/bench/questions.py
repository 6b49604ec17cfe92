"""`museagent bench questions`."""

from pathlib import Path
from typing import Annotated

import typer

from museagent.cli import console

app = typer.Typer()


@app.command()
def questions(
    files: Annotated[list[Path], typer.Argument(help="JSON Lines: question, files, choices, answer.")],
    data: Annotated[Path, typer.Option(envvar="MUSEAGENT_DATA", help="The folder that `files` are in.")] = Path(
        "../shared"
    ),
    model: Annotated[str | None, typer.Option(help="A language model, as for `ask`.")] = None,
    limit: Annotated[int | None, typer.Option(min=1, help="Only so many questions.")] = None,
    seed: Annotated[int, typer.Option(help="For the order of SSMR's options.")] = 0,
    misses: Annotated[bool, typer.Option("--misses", help="Print each question that was not right.")] = False,
    json: console.JsonOption = False,
) -> None:
    """Ask questions with known answers, and report how many are right, declined and confidently wrong."""
    from museagent.bench.questions import OUTCOMES, load_items, run_items, summarise

    items = [item for file in files for item in load_items(file, seed=seed)][:limit]
    with console.progress_bar("Asking") as progress:
        results = run_items(items, data, model=model, progress=progress)
    summary = summarise(results)
    missed = [result for result in results if result.outcome != "right"]
    if json:
        accuracy = {name: row["right"] for name, row in summary.items()}
        console.print_json({"accuracy": accuracy, "outcomes": summary, "misses": missed})
        return
    for result in missed if misses else ():
        item = result.item
        console.say(f"{result.outcome}: {item.question} {list(item.choices) or ''} expected {item.answer!r}")
        console.say(f"    [{', '.join(result.tools)}] {result.reply[:300]}")
    rows = ([name, row["questions"], *(row[outcome] for outcome in OUTCOMES)] for name, row in summary.items())
    console.print_table(("Category", "Questions", "Right %", "Declined %", "Confidently wrong %"), rows)
