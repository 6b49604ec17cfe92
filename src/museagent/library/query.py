"""A search, as the user typed it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from museagent.errors import MuseAgentError

EXAMPLES = {
    "pitch": "E5 D#5 E5 D#5 E5 B4",
    "pitch_class": "E D# E D# E B",
    "interval": "-1 +1 -1 +1 -5",
    "melody": "8g 8g 8g 2e-",
    "rhythm": "4. 8 4 4 2",
    "degree": "1 1 5 5 6 6 5",
    "contour": "RURURD",
    "chords": "I vi IV V7",
    "clef": "alto",
    "meter": "3/4",
    "key": "Eb major",
    "difficulty": "1-3",
}
PATTERNS = ("pitch", "pitch_class", "interval", "melody", "rhythm", "degree", "contour", "chords")


class QueryError(MuseAgentError):
    """A malformed part of a query. The message ends with an example."""

    def __init__(self, kind: str, cause: str) -> None:
        super().__init__(kind, cause)

    def __str__(self) -> str:
        kind, cause = self.args
        option = "--" + kind.replace("_", "-")
        return f'{option}: {cause}; for example {option} "{EXAMPLES[kind]}"'


@dataclass(frozen=True, slots=True)
class Query:
    """Everything that is given must hold. Of the PATTERNS, only `rhythm` can be joined with another."""

    text: str | None = None  # words of the catalogue or the lyrics
    pitch: str | None = None
    pitch_class: str | None = None
    interval: str | None = None
    melody: str | None = None  # kern or ABC
    rhythm: str | None = None
    degree: str | None = None
    contour: str | None = None
    chords: str | None = None
    clef: str | None = None
    meter: str | None = None
    key: str | None = None
    difficulty: str | None = None
    fields: Mapping[str, str] = field(default_factory=dict)  # words wanted in a catalogue field, or in "lyrics"
    pieces: tuple[int, ...] | None = None  # look only in these
    spelled: bool = False  # tell D♯ from E♭
    # Notes that may be wrong, missing or extra. By default one, in five notes or more; and a quarter of a `pitch` or
    # `melody` that is otherwise not found.
    errors: int | None = None
    every: bool = False  # a hit for every place, not only the best in each piece
    limit: int = 20
