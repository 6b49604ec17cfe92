"""What a tool returns."""

from collections.abc import Mapping
from dataclasses import dataclass

from museagent.errors import MuseAgentError


class CannotAnswer(MuseAgentError):
    """The tool is the right one, but has no answer: the bar does not exist, say. The user sees the message."""


class WrongTool(CannotAnswer):
    """The question is not of this tool's kind after all, so the next best tool may try."""


class OtherPiece(CannotAnswer):
    """The recording does not follow the score."""


@dataclass(frozen=True, slots=True)
class Evidence:
    """One bar that an answer rests on."""

    path: str | None  # None for music pasted into the question
    page: int | None
    bar: int | None
    staff: int | None = None  # None for all of them
    bar_index: int | None = None
    box: tuple[float, float, float, float] | None = None  # as in `Place`
    doubtful: bool = False


@dataclass(frozen=True, slots=True)
class Answer:
    """A reply in words, and the same thing as a value to hold against choices and claims.

    A value is a bool, a number, or anything whose `str` a musician would write: a `Pitch`, a `Meter`, "E♭ major",
    "minor third", "V7". Several go in a tuple where order matters and a frozenset where it does not; an empty one
    means "none". Spellings need no care: E♭, Eb and E flat are one, as are crotchet and quarter note.

    The text states the fact, with no "Yes" or "No": the controller adds that. A bool answers the question in its
    positive form ("is there a suspension?"), and the controller turns it round for "there is no suspension".
    """

    text: str
    value: object = None
    evidence: tuple[Evidence, ...] = ()
    also: tuple[object, ...] = ()  # other right ways to give the value: a range as an interval, or in semitones
    choice: int | None = None  # from a tool that takes `Choices` and judges them itself; counts from 0
    guessed: bool = False  # that choice is only the least unlikely
    estimate: bool = False  # inferred, not read from the page
    source: str | None = None  # the knowledge-base entry that is quoted
    nearest: bool = False  # the value is a measurement, so the nearest number is the right option
    by_bar: Mapping[int, float] | None = None  # a measure of each bar: of options that are bars, the highest is right
    sides: frozenset[str] | None = None  # for "which hand?": of "right" and "left", those that it is true of
    near: tuple[object, ...] = ()  # second thoughts, the likeliest first, for when no option states the value
    subject: str | None = None  # what "it" means in the next question: "the highest note in bar 6"
