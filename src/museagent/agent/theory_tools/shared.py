"""What the tools that analyse a score have in common."""

from collections.abc import Iterable
from functools import lru_cache

from museagent.agent.answer import CannotAnswer
from museagent.agent.context import Sheet
from museagent.agent.passage import Passage
from museagent.agent.phrasing import bars_label
from museagent.api.analyze import analysis_of
from museagent.score import Moment
from museagent.score.lines import skyline
from museagent.score.lookup import TimedNote, struck_notes
from museagent.theory.analysis import Analysis
from museagent.theory.harmony import Harmony
from museagent.theory.keys import Tonality


def analysed(passage: Passage) -> Analysis:
    """The analysis of the whole score that a passage is in."""
    analysis = _analysis(passage.sheet)
    if analysis.home is None:
        raise CannotAnswer("I found no notes to analyse.")
    return analysis


def home_key(passage: Passage) -> Tonality:
    home = analysed(passage).home
    assert home is not None
    return home.key


def harmonies_of(passage: Passage) -> list[Harmony]:
    """The estimated chords of a passage; if it names a beat, those in force on it."""
    harmonies = analysed(passage).harmonies_in(passage.bar_indices)
    if passage.scope.beat is not None:
        moments = [Moment(i, onset) for i in passage.bar_indices if (onset := passage.onset_in(i)) is not None]
        harmonies = [harmony for harmony in harmonies if any(harmony.start <= m < harmony.end for m in moments)]
    if not harmonies or not any(event.chord.notes for event in passage.events):
        raise CannotAnswer(f"No notes sound in {passage.label}.")
    return harmonies


def line_of(passage: Passage) -> tuple[TimedNote, ...]:
    """The melody of a passage: the top line of the staff that was named, or else of the whole."""
    bars = set(passage.bar_indices)
    if passage.all_staves or passage.scope.part == "melody":
        line = tuple(timed for timed in analysed(passage).melody if timed.bar_index in bars)
    else:
        ids = {note.id for event in passage.events for note in event.chord.notes}
        line = skyline(timed for timed in struck_notes(passage.score) if timed.note.id in ids)
    if not line:
        raise CannotAnswer(f"There are no notes in {passage.label}.")
    return line


def number_at(passage: Passage, bar_index: int) -> int:
    return passage.score.bars[bar_index].number


def bars_at(passage: Passage, bar_indices: Iterable[int]) -> str:
    return bars_label(number_at(passage, index) for index in bar_indices)


def span_label(passage: Passage, first: int, last: int) -> str:
    return bars_at(passage, range(first, last + 1))


@lru_cache(maxsize=4)
def _analysis(sheet: Sheet) -> Analysis:
    return analysis_of(sheet.score)
