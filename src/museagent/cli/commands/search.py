"""`museagent search`."""

import re
from pathlib import Path
from typing import Annotated, Any

import typer

from museagent.cli import console
from museagent.cli.listing import PicturesOption, print_hits
from museagent.errors import MuseAgentError

app = typer.Typer()


def _music(help_text: str, *names: str) -> Any:
    return typer.Option(*names, help=help_text)


def _filter(help_text: str = "Words in this field.", *names: str) -> Any:
    return typer.Option(*names, help=help_text)


@app.command()
def search(
    text: Annotated[list[str] | None, typer.Argument(help="Words of the title, the composer or the lyrics.")] = None,
    pitch: Annotated[str | None, _music('Such as "E5 D#5 E5 D#5 E5 B4".')] = None,
    pitch_class: Annotated[str | None, _music('In any octave: "E D# E D# E B".')] = None,
    interval: Annotated[
        str | None, _music('Semitones or names: "-1 +1 -5", "+M2 -m3".', "--interval", "--intervals")
    ] = None,
    melody: Annotated[str | None, _music('Notes with their values, in kern ("8g 8g 8g 2e-") or ABC.')] = None,
    rhythm: Annotated[str | None, _music('Note values: "4. 8 4 4 2". Can be joined with another pattern.')] = None,
    degree: Annotated[str | None, _music('Of the home key: "1 1 5 5 6 6 5".', "--degree", "--degrees")] = None,
    contour: Annotated[str | None, _music('Up, down or repeated: "RURURD".')] = None,
    chords: Annotated[str | None, _music('"I vi IV V7" or "C Am F G7".')] = None,
    like: Annotated[
        Path | None, _music("Passages like the one in this file, or in the piece with this number.")
    ] = None,
    bars: Annotated[str | None, _music("The bars of the --like file, such as 1-4.")] = None,
    staff: Annotated[int | None, _music("The staff of the --like file. Default: the top one.")] = None,
    spelled: Annotated[bool, _music("Tell D# from Eb.", "--spelled")] = False,
    errors: Annotated[int | None, _music("Notes that may differ. Default: one, in five notes or more.")] = None,
    exact: Annotated[bool, _music("The same as --errors 0.", "--exact")] = False,
    clef: Annotated[str | None, _filter("Such as alto or C3.")] = None,
    meter: Annotated[str | None, _filter("Such as 3/4.")] = None,
    key: Annotated[str | None, _filter('The estimated key, such as "Eb major" or minor.')] = None,
    difficulty: Annotated[str | None, _filter("Estimated, from 1 to 10, such as 1-3 or easy.")] = None,
    title: Annotated[str | None, _filter()] = None,
    composer: Annotated[str | None, _filter()] = None,
    opus: Annotated[str | None, _filter()] = None,
    movement: Annotated[str | None, _filter()] = None,
    arranger: Annotated[str | None, _filter()] = None,
    publisher: Annotated[str | None, _filter()] = None,
    year: Annotated[str | None, _filter("Such as 1827 or 1820-1830.")] = None,
    scoring: Annotated[str | None, _filter()] = None,
    shelfmark: Annotated[str | None, _filter()] = None,
    tags: Annotated[str | None, _filter("Words in this field.", "--tags", "--tag")] = None,
    lyrics: Annotated[str | None, _filter("Words that are sung.")] = None,
    every: Annotated[bool, typer.Option("--all", help="Every place, not only the best in each piece.")] = False,
    limit: Annotated[int, typer.Option(help="The most hits to show.")] = 20,
    pictures: PicturesOption = None,
    json: console.JsonOption = False,
) -> None:
    """Find music in the library by its notes, rhythm, chords or words.

    In a pattern, ? is any note and * any few.
    """
    from museagent.api.library import piece_number, piece_score
    from museagent.api.search import search as find

    patterns = {"pitch": pitch, "pitch_class": pitch_class, "interval": interval, "melody": melody, "rhythm": rhythm}
    patterns |= {"degree": degree, "contour": contour, "chords": chords}
    if text:
        _refuse_unquoted(" ".join(text), patterns, key)
    number = piece_number(like) if like else None
    with console.progress_bar("Reading") as progress:
        hits = find(
            " ".join(text or ()) or None,
            like=like if number is None else piece_score(number),
            bars=console.parse_numbers(bars, option="--bars", lowest=0),
            staff=staff,
            progress=progress,
            **patterns,
            spelled=spelled,
            errors=0 if exact else errors,
            clef=clef,
            meter=meter,
            key=key,
            difficulty=difficulty,
            title=title,
            composer=composer,
            opus=opus,
            movement=movement,
            arranger=arranger,
            publisher=publisher,
            year=year,
            scoring=scoring,
            shelfmark=shelfmark,
            tags=tags,
            lyrics=lyrics,
            every=every,
            limit=limit,
        )
    nothing = "Nothing in the library matches."
    if text and len(words := " ".join(text).split()) > 2 and all(_reads_as("pitch", word) for word in words):
        nothing += f' To look for notes, say --pitch "{" ".join(words)}".'
    print_hits(hits, nothing, pictures=pictures, json=json, notes=bool(like or any(patterns.values())))
    if len(hits) == limit and not json:
        console.note(f"These are the first {limit}; --limit shows more.")


def _refuse_unquoted(words: str, patterns: dict[str, str | None], key: str | None) -> None:
    """Without quotation marks an option gets one word, and the rest would be looked for in titles."""
    cut = {kind: first for kind, first in patterns.items() if first and _reads_as(kind, f"{first} {words}")}
    if key and re.fullmatch(r"(?i)(flat ?|sharp ?)?(major|minor)?", words):
        cut["key"] = key
    for kind, first in cut.items():
        if " " not in first:
            raise MuseAgentError(f'put quotation marks around it: --{kind.replace("_", "-")} "{first} {words}"')


def _reads_as(kind: str, text: str) -> bool:
    from museagent.library.query import Query, QueryError
    from museagent.library.syntax import parse_pattern

    pattern: dict[str, Any] = {kind: text}
    try:
        return parse_pattern(Query(**pattern)) is not None
    except QueryError:
        return False
