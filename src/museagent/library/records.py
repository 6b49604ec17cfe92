"""What the library takes and returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

FIELDS = ("title", "composer", "opus", "movement", "arranger", "publisher", "year", "scoring", "shelfmark", "tags")

Box = tuple[float, float, float, float]  # as in `Place`


@dataclass(frozen=True, slots=True)
class Piece:
    """A piece of written music or a recording. Its id survives moves, edits and new readings."""

    id: int
    kind: str  # pages, score, midi or audio
    path: Path  # the file, or the folder of page images
    files: tuple[Path, ...]
    pages: tuple[tuple[int, int], ...]  # each page that it is on: a position in `files`, and a page of that file
    fields: Mapping[str, str]  # every one of FIELDS
    edited: tuple[str, ...] = ()  # the fields that the user set
    key: str = ""  # estimated
    meter: str = ""  # the first
    difficulty: int | None = None  # estimated, from 1 to 10
    bars: int = 0
    doubtful_bars: int = 0
    offline: bool = False
    copies: tuple[Path, ...] = ()  # other files with the same content
    recording_of: int | None = None
    recordings: tuple[int, ...] = ()

    @property
    def title(self) -> str:
        return self.fields["title"]

    @property
    def name(self) -> str:
        """The title, or failing that the file's name."""
        return self.title or self.path.stem


@dataclass(frozen=True, slots=True)
class Hit:
    """A place in a piece. Where it runs over a line break, `box` is its part on the first line."""

    piece: int
    title: str
    composer: str
    path: Path  # the file that has the page
    page: int | None = None  # this and the bars are None only for a recording
    bar: int | None = None
    last_bar: int | None = None
    bar_index: int | None = None
    last_bar_index: int | None = None
    staff: int | None = None  # None for all of them
    box: Box | None = None  # None unless it was read from a page
    errors: int = 0  # notes that are wrong, missing or extra
    misread: bool = False  # the errors are all at notes that the reader doubted
    occurrences: int = 1  # places in the piece that match as well
    transposition: int | None = None  # semitones from the piece up to what was identified
    confidence: float | None = None  # of an identification, from 0 to 1
    offline: bool = False


@dataclass(frozen=True, slots=True)
class Failure:
    path: Path
    cause: str


@dataclass(slots=True)
class Report:
    """What a run of `add` or `refresh` did with each file or folder of pages."""

    added: list[Path] = field(default_factory=list)
    updated: list[Path] = field(default_factory=list)
    moved: list[Path] = field(default_factory=list)
    duplicates: list[Path] = field(default_factory=list)
    offline: list[Path] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    warnings: list[Failure] = field(default_factory=list)  # such as pages that were skipped
    unchanged: int = 0
    pieces: int = 0  # in what was added or updated


@dataclass(frozen=True, slots=True)
class Imported:
    changed: int  # pieces
    ignored: tuple[str, ...]  # columns with values, but not of the catalogue


@dataclass(frozen=True, slots=True)
class Duplicates:
    """Editions, rescans or copies of one work."""

    pieces: tuple[Piece, ...]
    similarity: float  # of the least alike pair that joined the group, from 0 to 1
