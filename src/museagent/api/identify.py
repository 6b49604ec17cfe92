"""Naming the piece, and the place in it, from a page, a score, playing or singing."""

from collections.abc import Collection
from pathlib import Path

from museagent.api.library import find_pieces, get_piece
from museagent.api.loading import AnyPath, Paths, Progress, as_paths, kind_of, load_performance, load_pieces
from museagent.errors import FileError
from museagent.library.records import Hit
from museagent.score import Performance, Score
from museagent.store import library as store
from museagent.store import library_index
from museagent.store.cache import content_key
from museagent.store.database import reading

MAX_PIECES = 12  # of a book, only the first are looked for


def identify(
    paths: Paths,
    *,
    pages: Collection[int] | None = None,
    sung: bool | None = None,
    engine: str | None = None,
    limit: int = 5,
    progress: Progress | None = None,
) -> list[Hit]:
    """The library's pieces that this is from, the likeliest first; none if it is not in the library.

    Whether a recording is `sung` or played is heard from it, unless that is given. A sung tune gets several guesses,
    with their confidence; anything else gets only pieces that surely match. Where a page holds several pieces, each is
    looked for in turn.
    """
    files = as_paths(paths)
    kinds = [kind_of(file) for file in files]
    if sung and kinds != ["audio"]:
        raise FileError(files[0], "only a recording can be sung")
    if pages or kinds not in (["audio"], ["midi"]):
        named: dict[int, Hit] = {}
        for piece in load_pieces(files, pages=pages, progress=progress)[:MAX_PIECES]:
            for hit in identify_music(piece, limit=limit):
                named.setdefault(hit.piece, hit)
        return list(named.values())[:limit]
    guesses: list[Hit] = []
    if kinds == ["audio"] and sung is not False:
        from museagent.audio.humming import hear_singing
        from museagent.library import tunes

        singing = hear_singing(files[0])
        if sung or singing.is_voice:
            with reading() as database:
                onsets, pitches = [note.onset for note in singing.notes], [note.pitch for note in singing.notes]
                guesses = tunes.identify(database, onsets, pitches, limit=limit)
        if sung or (guesses and not singing.may_be_piano):
            return guesses
    return identify_music(load_performance(files[0], engine=engine, progress=progress), limit=limit) or guesses


def identify_music(music: Score | Performance, *, limit: int = 5, without: Collection[int] = ()) -> list[Hit]:
    """Like `identify`, for music in memory. The pieces in `without` are never named."""
    from museagent.library import playing, tracks
    from museagent.score.lookup import struck_notes

    if isinstance(music, Score):
        strokes = tracks.strokes_of(music, struck_notes(music), repeats=False)
    else:
        strokes = playing.strokes_played(music)
    with reading() as database:
        return playing.identify(database, strokes, limit=limit, without=without)


def score_played(
    take: AnyPath, *, engine: str | None = None, progress: Progress | None = None
) -> tuple[tuple[Path, ...], tuple[int, ...] | None]:
    """The files of the score to grade a take against and, if they are a book, its pages. Raises `FileError`."""
    with reading() as database:
        if not library_index.track_count(database):
            raise FileError(take, "no score was given, and the library is empty; name one with --score")
        item = store.item_with(database, content_key([Path(take)]))
        itself = [row["id"] for row in store.pieces(database, item["id"])] if item else []
    hits = identify_music(load_performance(take, engine=engine, progress=progress), without=itself)
    if not hits:
        raise FileError(take, "no score was given, and I found none in the library that it plays; use --score")
    pieces = [get_piece(hit.piece) for hit in hits if not hit.offline]
    if not pieces:
        raise FileError(take, f"its score, {hits[0].path}, is offline; plug in the drive, or use --score")
    piece = min(pieces, key=lambda piece: piece.kind == "midi")
    book = find_pieces(piece.path)
    if piece.kind != "pages" and piece != book[0]:
        raise FileError(
            take, f"it plays “{piece.name}”, one of several in {piece.path}; save it apart, and use --score"
        )
    return piece.files, tuple(map(sum, piece.pages)) if piece.kind == "pages" and len(book) > 1 else None
