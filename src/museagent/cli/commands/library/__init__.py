"""`museagent library`."""

import typer

from museagent.cli.discovery import gather

app = typer.Typer()
app.add_typer(gather(__name__, "Keep a collection of scans, score files and recordings."), name="library")
