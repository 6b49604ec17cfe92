"""`museagent bench search`, `bench identify` and `bench scale`."""

import random
from pathlib import Path
from typing import Annotated, Literal

import typer

from museagent.cli import console
from museagent.errors import FileError

DataOption = Annotated[Path, typer.Option(envvar="MUSEAGENT_DATA", help="The folder of evaluation data.")]
HomeOption = Annotated[Path | None, typer.Option(help="Keep the benchmark's library here, for the next run.")]

app = typer.Typer()


@app.command()
def search(
    task: Annotated[Literal["tunes", "staves"], typer.Argument(help="What to measure.")],
    data: DataOption = Path("../shared"),
    home: HomeOption = None,
    unlabelled: Annotated[bool, typer.Option(help="Seek tunes among the unlabelled scans too.")] = True,
    seed: int = 0,
    json: console.JsonOption = False,
) -> None:
    """Search on real scans: the rank of eight-note tunes, or the F1 of seven types of query on single staves."""
    from museagent.api.library import list_pieces
    from museagent.api.loading import load_score
    from museagent.bench.library_setup import data_folder, scratch_home
    from museagent.bench.search import labelled_scans, measure_tunes
    from museagent.bench.search_queries import measure_staves
    from museagent.score import Score

    def read(files: tuple[Path, ...]) -> Score | None:
        try:
            return load_score(files)
        except FileError:
            return None

    with scratch_home(home):
        scans = list(labelled_scans(data))
        if task == "staves":
            figures = measure_staves(((scan, read(scan.files)) for scan in scans if scan.keeps_breaks), seed=seed)
        else:
            others = [data_folder(data, "scans-unlabelled")] if unlabelled else []
            _add([*(file for scan in scans for file in scan.files), *others])
            folders = [(piece.files[0].parent, piece.id) for piece in list_pieces()]
            right = [{piece for folder, piece in folders if folder == scan.files[0].parent.resolve()} for scan in scans]
            figures = measure_tunes(list(zip(scans, right, strict=True)), seed=seed)
    _print(figures, json)


@app.command()
def identify(
    task: Annotated[Literal["midi", "audio", "humming"], typer.Argument(help="What to identify.")],
    data: DataOption = Path("../shared"),
    home: HomeOption = None,
    clips: Annotated[int, typer.Option(min=1, help="From each performance; for humming, fifty times as many.")] = 3,
    engine: Annotated[str | None, typer.Option(help="The transcriber, for `audio`.")] = None,
    seed: int = 0,
    json: console.JsonOption = False,
) -> None:
    """How often the right piece is named among the corpus, and a wrong one when it is taken out."""
    from museagent.api.library import list_pieces, piece_score
    from museagent.bench.identifying import audio_clips, measure_humming, measure_playing, midi_clips
    from museagent.bench.library_setup import corpus_files, data_folder, score_files, scratch_home

    with scratch_home(home):
        _add([*corpus_files(data), *score_files(data_folder(data, "performances"))])
        pieces = list_pieces()
        if task == "humming":
            songs = [piece.id for piece in pieces if "lieder" in piece.path.parts]
            chosen = random.Random(seed).sample(songs, min(50 * clips, len(songs)))
            figures = measure_humming(((song, piece_score(song)) for song in chosen), seed=seed)
        elif task == "midi":
            figures = {task: measure_playing(midi_clips(data, clips=clips, seed=seed), pieces)}
        else:
            heard = audio_clips(data, clips=clips, seed=seed, engine=engine)
            figures = {task: measure_playing(heard, pieces, engine=engine)}
    _print(figures, json)


@app.command()
def scale(
    scores: Annotated[int, typer.Option(help="The size of the library.")] = 100_000,
    data: DataOption = Path("../shared"),
    home: HomeOption = None,
    seed: int = 0,
    json: console.JsonOption = False,
) -> None:
    """The speed of search among the corpus and its variations. For the memory of search alone, run it twice."""
    from museagent.bench.library_setup import corpus_files, scratch_home
    from museagent.bench.search_speed import fill, measure_speed

    with scratch_home(home):
        _add(corpus_files(data))
        fill(scores, seed=seed)
        _print(measure_speed(seed=seed), json)


def _add(paths: list[Path]) -> None:
    from museagent.api.library import add_to_library

    with console.progress_bar("Adding") as progress:
        for failure in add_to_library(paths, progress=progress).failures:
            console.warn(f"{failure.path}: {failure.cause}")


def _print(figures: dict[str, dict[str, float]], json: bool) -> None:
    if json:
        console.print_json(figures)
    else:
        rows = [(group, name, value) for group, values in figures.items() for name, value in values.items()]
        console.print_table(("Measure", "Figure", "Value"), rows)
