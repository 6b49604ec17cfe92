"""Stored takes: listing, relabelling and deleting them, a teacher's notes, and progress."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from museagent.errors import MuseAgentError
from museagent.practice import Comparison, Grading, Trouble, compare, recurring_trouble
from museagent.practice.tally import tally
from museagent.store import lasting
from museagent.store import takes as store

MAX_LABEL_CHARACTERS = 200
MAX_COMMENT_CHARACTERS = 2000


@dataclass(frozen=True, slots=True)
class Sources:
    """Where a take's files were when it was last graded."""

    recording: Path
    score: tuple[Path, ...]
    pages: tuple[int, ...] | None = None


@dataclass(frozen=True, slots=True)
class Comment:
    bar: int
    text: str


@dataclass(frozen=True, slots=True)
class Take:
    id: int | None  # None for one that was not kept
    player: str  # empty where none was named
    date: datetime
    piece: str  # takes under one name are takes of one piece
    sources: Sources
    grading: Grading  # with the teacher's dismissals applied
    comments: tuple[Comment, ...] = ()


@dataclass(frozen=True, slots=True)
class History:
    """One player's takes of one piece."""

    takes: tuple[Take, ...]  # oldest first
    trouble: tuple[Trouble, ...]


def get_take(take: int) -> Take:
    stored = store.get(take)
    grading = lasting.unpack(stored.grading, Grading)
    return Take(
        stored.id,
        stored.player,
        datetime.fromisoformat(stored.date),
        stored.piece,
        lasting.from_text(stored.sources, Sources),
        tally(grading, stored.dismissed) if stored.dismissed else grading,
        tuple(Comment(*comment) for comment in stored.comments),
    )


def list_takes(*, player: str | None = None, piece: str | None = None) -> list[Take]:
    """Oldest first. `player` is a whole name and `piece` any part of one, whatever their case and accents."""
    from museagent.library.words import split_words

    def plain(name: str) -> str:
        return " ".join(split_words(name)) or name

    return [
        get_take(take)
        for take, its_player, its_piece in store.labels()
        if (player is None or plain(player) == plain(its_player)) and plain(piece or "") in plain(its_piece)
    ]


def history(take: Take) -> History:
    """The stored takes by this one's player of this one's piece, and the bars that keep going wrong in them."""
    ids = [id_ for id_, player, piece in store.labels() if _same(player, take.player) and piece == take.piece]
    takes = tuple(take if id_ == take.id else get_take(id_) for id_ in ids)
    return History(takes, recurring_trouble([each.grading for each in takes]))


def compare_with_last(take: Take) -> tuple[Take, Comparison] | None:
    """The take before this one, by the same player of the same piece, and what changed. None for a first take."""
    ids = [id_ for id_, player, piece in store.labels() if _same(player, take.player) and piece == take.piece]
    earlier = ids[: ids.index(take.id)] if take.id in ids else ids
    if not earlier:
        return None
    last = get_take(earlier[-1])
    return last, compare(last.grading, take.grading)


def relabel_take(
    take: int, *, player: str | None = None, date: datetime | None = None, piece: str | None = None
) -> Take:
    """Change the labels that are given. Giving a take another piece's name joins it to that piece's history."""
    if piece is not None and not piece.strip():
        raise MuseAgentError("a piece needs a name")
    store.relabel(take, player=tidy_label(player), date=date_text(date) if date else None, piece=tidy_label(piece))
    return get_take(take)


def delete_takes(*takes: int) -> None:
    """Forget takes. Their recordings stay where they are."""
    store.delete(list(takes))


def dismiss_finding(take: int, finding: str, *, dismissed: bool = True) -> Take:
    """Strike a finding from the counts, scores and advice, or put it back."""
    if finding not in {each.id for each in get_take(take).grading.findings}:
        raise MuseAgentError(f"take {take} has no finding {finding!r}; `museagent takes show {take} --all` lists them")
    store.set_dismissed(take, finding, dismissed=dismissed)
    return get_take(take)


def comment_on_bar(take: int, bar: int, text: str) -> Take:
    """Set the comment on a bar. An empty text removes it."""
    if not get_take(take).grading.attempts_at(bar):
        raise MuseAgentError(f"take {take} does not include bar {bar}")
    if len(text) > MAX_COMMENT_CHARACTERS:
        raise MuseAgentError(f"a comment can have at most {MAX_COMMENT_CHARACTERS:,} characters")
    store.set_comment(take, bar, text.strip())
    return get_take(take)


def keep_take(keys: tuple[str, str], version: str, take: Take) -> int:
    """Store a new grading under the keys of its recording and score. Labels already stored stay."""
    return store.save(
        *keys,
        version=version,
        date=date_text(take.date),
        title=take.piece,
        sources=lasting.to_text(take.sources),
        grading=lasting.pack(take.grading),
    )


def take_json(take: Take) -> dict[str, Any]:
    """A take as `grade --json` prints it: its labels and its grading in one object."""
    data = lasting.as_json(take)
    grading, sources = data.pop("grading"), data.pop("sources")
    return {**data, **sources, **grading}


def tidy_label(label: str | None) -> str | None:
    if label is not None and len(label) > MAX_LABEL_CHARACTERS:
        raise MuseAgentError(f"a name can have at most {MAX_LABEL_CHARACTERS} characters")
    return label and " ".join(label.split())


def date_text(date: datetime) -> str:
    return (date.astimezone().replace(tzinfo=None) if date.tzinfo else date).isoformat(timespec="seconds")


def _same(name: str, other: str) -> bool:
    return name.strip().casefold() == other.casefold()
