"""`museagent analyze`."""

from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from museagent.cli import console

if TYPE_CHECKING:
    from museagent.score import Moment
    from museagent.theory.analysis import Analysis

app = typer.Typer()


@app.command()
def analyze(
    files: Annotated[list[Path], typer.Argument(help="A score file, or the PDFs or pictures of one score.")],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="Write RomanText (.rntxt), or the annotated score (.musicxml, .pdf...)."),
    ] = None,
    pages: console.PagesOption = None,
    json: console.JsonOption = False,
) -> None:
    """Estimate a piece's keys, chords, cadences and form."""
    from museagent.api import analyze as verbs

    with console.progress_bar(f"Reading {files[0].name}") as progress:
        analysis = verbs.analyze(files, output, pages=console.parse_numbers(pages), progress=progress)
    for warning in analysis.score.warnings:
        console.warn(f"{files[0]}: {warning}")
    if json:
        console.print_json({"files": files, "output": output} | _as_json(analysis))
        return
    _report(analysis, with_chords=output is None)
    if output:
        console.say(f"Wrote {output}")


def _report(analysis: "Analysis", *, with_chords: bool) -> None:
    from museagent.agent.phrasing import bars_label
    from museagent.theory.numerals import printed
    from museagent.theory.summary import bar_span, summarize

    score, form = analysis.score, analysis.form
    for line in summarize(analysis):
        console.say(line)
    if doubtful := [bar.number for bar in score.bars if bar.doubtful]:
        console.say(f"The reading of {bars_label(doubtful)} is doubtful, and so is their analysis.")
    sections = (form.roles or form.sections) if form else ()
    console.say("Sections: " + "; ".join(f"{s.label}, {bar_span(score, s.first, s.last)}" for s in sections))
    if not with_chords:
        return
    cadences = {cadence.arrival: f"{cadence.kind} cadence" for cadence in analysis.cadences}
    rows, last_key = [], None
    for (index, key), run in groupby(analysis.harmonies, lambda harmony: (harmony.start.bar_index, harmony.key)):
        harmonies = list(run)
        numerals = " ".join(printed(harmony.numeral) for harmony in harmonies)
        symbols = " ".join(harmony.chord.symbol for harmony in harmonies)
        closes = ", ".join(cadences[harmony] for harmony in harmonies if harmony in cadences)
        rows.append((score.bars[index].number, key if key != last_key else "", numerals, symbols, closes))
        last_key = key
    console.say()
    console.print_table(("Bar", "Key", "Numerals", "Chords", "Cadence"), rows)


def _as_json(analysis: "Analysis") -> dict[str, Any]:
    from museagent.theory.beats import beat_of
    from museagent.theory.summary import summarize

    score, form, difficulty = analysis.score, analysis.form, analysis.difficulty

    def at(moment: "Moment") -> dict[str, Any]:
        bar = score.bars[moment.bar_index]
        return {"bar": bar.number, "bar_index": moment.bar_index, "beat": beat_of(score, moment), "onset": moment.onset}

    def span(first: int, last: int) -> dict[str, int]:
        return {"first_bar": score.bars[first].number, "last_bar": score.bars[last].number}

    return {
        "title": score.title,
        "composer": score.composer,
        "summary": " ".join(summarize(analysis)),
        "doubtful_bars": sorted({bar.number for bar in score.bars if bar.doubtful}),
        "estimate": True,
        "key": analysis.home and str(analysis.home.key),
        "keys": [
            {"key": str(a.key)} | at(a.start) | span(a.start.bar_index, a.end.bar_index) for a in analysis.key_areas
        ],
        "chords": [
            at(h.start)
            | {"key": str(h.key), "numeral": h.numeral, "symbol": h.chord.symbol, "root": str(h.chord.root)}
            | {"quality": h.chord.quality, "inversion": h.chord.inversion, "function": h.function}
            for h in analysis.harmonies
        ],
        "cadences": [at(c.arrival.start) | {"kind": c.kind, "key": str(c.key)} for c in analysis.cadences],
        "phrases": [span(phrase.first, phrase.last) for phrase in analysis.phrases],
        "form": form
        and {
            "name": form.name,
            "sections": [{"label": s.label} | span(s.first, s.last) for s in form.roles or form.sections],
        },
        "motifs": [
            {
                "notes": [str(t.sounding) for t in m.notes],
                "bars": [score.bars[s[0].bar_index].number for s in m.statements],
            }
            for m in analysis.motifs
        ],
        "nonchord_tones": [
            at(t.moment) | {"id": t.note.note.id, "pitch": str(t.note.sounding), "kind": t.kind}
            for t in analysis.nonchord_tones
        ],
        "texture": next(iter(analysis.textures), None),
        "difficulty": {
            "grade": difficulty.grade,
            "level": difficulty.level,
            "hard_passages": [span(p.first, p.last) | {"reasons": p.reasons} for p in difficulty.hard_passages],
        },
    }
