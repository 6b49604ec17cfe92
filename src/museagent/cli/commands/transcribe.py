"""`museagent transcribe`."""

from pathlib import Path
from typing import Annotated

import typer

from museagent.cli import console

app = typer.Typer()


@app.command()
def transcribe(
    recording: Annotated[Path, typer.Argument(help="A recording or video of a piano; or performed MIDI, to notate.")],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="The file to write: .mid as played; .musicxml, .abc or .pdf as notation."),
    ] = None,
    engine: Annotated[
        str | None, typer.Option(help="builtin, or transkun: slower, surer, and the default where it is installed.")
    ] = None,
    meter: Annotated[str | None, typer.Option(help="For notation: the time signature, such as 6/8.")] = None,
    tempo: Annotated[float | None, typer.Option(help="For notation: roughly how many beats a minute.")] = None,
    json: console.JsonOption = False,
) -> None:
    """Turn piano playing into MIDI or notation."""
    from museagent.agent.phrasing import counted
    from museagent.api import transcribe as verbs
    from museagent.score.counting import count_bars

    with console.progress_bar(f"Listening to {recording.name}") as progress:
        result = verbs.transcribe(recording, output, engine=engine, meter=meter, tempo=tempo, progress=progress)
    performance, score = result.performance, result.score
    warnings = list(dict.fromkeys((*performance.warnings, *(score.warnings if score else ()))))
    for warning in warnings:
        console.warn(f"{recording}: {warning}")
    bars = count_bars(score.bars) if score else None
    if json:
        heard = {"notes": performance.notes, "pedals": performance.pedals, "faint": performance.faint}
        about = {"file": recording, "output": result.output, "engine": result.engine, "bars": bars}
        console.print_json({**about, "warnings": warnings, **heard})
        return
    summary = counted(len(performance.notes), "note") + (f" in {counted(bars, 'bar')}" if bars else "")
    console.say(f"{recording}: {summary}" + (f", heard by the {result.engine} engine" if result.engine else ""))
    if result.output:
        console.say(f"Wrote {result.output}")
        if score and meter is None:
            console.note(f"The meter {score.bars[0].meter} is a guess. If it is wrong, give --meter and --tempo.")
    else:
        console.note("To save it, add -o and a name such as take.mid or take.musicxml.")
