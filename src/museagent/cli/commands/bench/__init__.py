"""`museagent bench`: one module a benchmark."""

import typer

from museagent.cli.discovery import gather

app = typer.Typer()
app.add_typer(gather(__name__, "Measure the product against ground truth."), name="bench")
