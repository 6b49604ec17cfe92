"""Which part of which score a question is about, before any score is opened."""

from dataclasses import dataclass, replace

from museagent.score.lookup import Hand


@dataclass(frozen=True, slots=True)
class BarRange:
    """Bars from `first` to `last`, both included; -1 is the last bar of the piece."""

    first: int
    last: int
    counted: bool = False  # "the first four bars", counted from the start whatever numbers they bear


@dataclass(frozen=True, slots=True)
class Scope:
    file: str | None = None  # a file's name, or its place among those attached
    bars: tuple[BarRange, ...] = ()
    page: int | None = None  # -1 is the last, here and below
    line: int | None = None
    hand: Hand | None = None
    staff: int | None = None
    part: str | None = None  # an instrument, a singer, "melody" or "bass clef"
    voice: int | None = None  # in the staff if one is named, else through the score as ABC counts them
    beat: float | None = None
    take: int | None = None  # which of two recordings

    @property
    def is_one_bar(self) -> bool:
        return len(self.bars) == 1 and self.bars[0].first == self.bars[0].last

    def on_all_staves(self) -> "Scope":
        return replace(self, hand=None, staff=None, part=None, voice=None)
