"""`museagent read`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from museagent.cli import console
from museagent.errors import FileError, StoreError

if TYPE_CHECKING:
    from museagent.api.read import Reading

app = typer.Typer()


@app.command()
def read(
    files: Annotated[list[Path], typer.Argument(help="PDFs or pictures, in page order; or a score file.")],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="The file to write: .musicxml, .mxl, .abc, .krn, .mei, .mid, .svg, .pdf."),
    ] = None,
    pages: console.PagesOption = None,
    each: Annotated[
        bool, typer.Option("--each", help="Convert the files apart. -o is then a folder, or like 'out/*.mei'.")
    ] = False,
    split: Annotated[bool, typer.Option("--split", help="Write a numbered file for each piece in a book.")] = False,
    overlay: Annotated[bool, typer.Option("--overlay", help="Save each page with the reading drawn over it.")] = False,
    json: console.JsonOption = False,
) -> None:
    """Read sheet music, or convert a score from one format to another."""
    from museagent.api import read as verbs

    numbers = console.parse_numbers(pages)
    groups = [[file] for file in files] if each else [files]
    outputs = verbs.outputs_for_each(files, output) if each and output else [output] * len(groups)
    readings: list[Reading] = []
    failures: list[FileError] = []
    for group, target in zip(groups, outputs, strict=True):
        try:
            with console.progress_bar(f"Reading {group[0].name}") as progress:
                if split:
                    found = verbs.read_book(group, target, pages=numbers, overlay=overlay, progress=progress)
                else:
                    found = [verbs.read(group, target, pages=numbers, overlay=overlay, progress=progress)]
        except FileError as error:
            if not each or isinstance(error, StoreError):
                raise
            console.note(f"museagent: {error}")
            failures.append(error)
            continue
        readings += found
        for reading in found:
            _report(reading, quiet=json)
    if json:
        console.print_json([_as_json(reading) for reading in readings] if each or split else _as_json(readings[0]))
    elif readings and not output:
        console.note("To save it, add -o and a name such as score.musicxml.")
    if failures:
        raise typer.Exit(1)


def _report(reading: "Reading", *, quiet: bool) -> None:
    from museagent.agent.phrasing import bars_label, counted

    score = reading.score
    for warning in score.warnings:
        console.warn(f"{reading.sources[0]}: {warning}")
    if quiet:
        return
    size = f"{counted(reading.bar_count, 'bar')} on {counted(len(score.staves), 'staff', 'staves')}"
    console.say(f"{reading.sources[0]}: " + ", ".join(filter(None, (score.title, score.composer, size))))
    if reading.doubtful_bars:
        console.say(f"Doubtful, so worth checking: {bars_label(reading.doubtful_bars)}")
    for path in filter(None, (reading.output, *reading.overlays)):
        console.say(f"Wrote {path}")


def _as_json(reading: "Reading") -> dict[str, Any]:
    score = reading.score
    return {
        "files": reading.sources,
        "output": reading.output,
        "overlays": reading.overlays,
        "title": score.title,
        "composer": score.composer,
        "staves": len(score.staves),
        "bars": reading.bar_count,
        "doubtful_bars": reading.doubtful_bars,
        "doubts": [
            {"bar": bar.number, "bar_index": index, "page": bar.place and bar.place.page, "reasons": bar.doubts}
            for index, bar in enumerate(score.bars)
            if bar.doubtful
        ],
        "warnings": score.warnings,
    }
