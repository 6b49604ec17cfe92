"""What every command shares: options, printing and progress. Users' text is printed as text, never as markup."""

import dataclasses
import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from datetime import date
from fractions import Fraction
from os import PathLike, fspath
from typing import Annotated, Any, TextIO

import typer

from museagent.errors import MuseAgentError
from museagent.files import as_text

MAX_RANGE = 100_000  # numbers in one --pages or --bars

JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON, and nothing else, on standard output.")]
PagesOption = Annotated[str | None, typer.Option("--pages", help="Only these pages, such as 2-5 or 1,3,7-9.")]

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_ASCII_SIGNS = str.maketrans({"♯": "#", "♭": "b", "♮": " natural", "–": "-", "“": '"', "”": '"', "°": "o"})


def say(text: str = "") -> None:
    """Print a line on standard output."""
    _write(sys.stdout, text)


def note(text: str) -> None:
    """Print a line on standard error, where it does not disturb JSON."""
    _write(sys.stderr, text)


def warn(text: str) -> None:
    note(f"warning: {text}")


def print_json(data: Any) -> None:
    """Print JSON. Dataclasses become objects, fractions numbers, and paths and dates strings."""
    print(json.dumps(data, indent=2, default=_plain))


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False)
    for heading in headings:
        table.add_column(Text(heading), overflow="fold")
    for row in rows:
        table.add_row(*(Text(_printable(sys.stdout, "" if cell is None else str(cell))) for cell in row))
    Console(width=None if sys.stdout.isatty() else 10_000).print(table)


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    """A `progress(done, total)` callback that draws on a terminal's standard error, from its first call on."""
    with ExitStack() as stack:
        bar = None

        def progress(done: int, total: int) -> None:
            nonlocal bar
            if not sys.stderr.isatty():
                return
            if bar is None:
                bar = stack.enter_context(_new_bar())
                bar.add_task(_printable(sys.stderr, label))
            bar.update(bar.task_ids[0], completed=done, total=total)

        yield progress


def parse_numbers(text: str | None, *, option: str = "--pages", lowest: int = 1) -> list[int] | None:
    """The numbers that `2-5` or `1,3,7-9` stands for, in order; None for an option that was left out."""
    if text is None:
        return None
    numbers: set[int] = set()
    for piece in text.split(","):
        found = re.fullmatch(r"\s*(\d{1,9})\s*(?:[-–]\s*(\d{1,9})\s*)?", piece)
        if not found or not lowest <= int(found[1]) <= int(found[2] or found[1]):
            raise MuseAgentError(f"{option} {text!r}: give numbers from {lowest} up, such as 2-5 or 1,3,7-9")
        span = range(int(found[1]), int(found[2] or found[1]) + 1)
        if len(numbers) + len(span) > MAX_RANGE:
            raise MuseAgentError(f"{option} {text!r}: more than {MAX_RANGE:,} numbers")
        numbers.update(span)
    return sorted(numbers)


def _new_bar() -> Any:
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    return Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)


def _write(stream: TextIO, text: str) -> None:
    print(_printable(stream, text), file=stream, flush=True)


def _printable(stream: TextIO, text: str) -> str:
    """Without terminal escapes, and within what the stream can encode."""
    encoding, text = stream.encoding or "utf-8", as_text(text)
    if not encoding.lower().startswith("utf"):
        text = text.translate(_ASCII_SIGNS)
    return _CONTROLS.sub(" ", text).encode(encoding, "replace").decode(encoding)


def _plain(value: Any) -> Any:
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, PathLike):
        return fspath(value)
    if isinstance(value, Fraction):
        return float(value)
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, set | frozenset):
        return sorted(value)
    if hasattr(value, "tolist"):  # from NumPy
        return value.tolist()
    raise TypeError(f"a {type(value).__name__} cannot be printed as JSON")
