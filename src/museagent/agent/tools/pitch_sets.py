"""Notes picked out by pitch: those outside the key signature, the sharps or flats, and those beyond a range."""

import re
from typing import Annotated, Literal

from museagent.agent.answer import Answer, CannotAnswer
from museagent.agent.language.terms import NoteName
from museagent.agent.matching import terms_of
from museagent.agent.occurrences import Occurrence, cite, note_occurrences
from museagent.agent.passage import Passage
from museagent.agent.phrasing import bars_label, counted, listed
from museagent.agent.question import Question
from museagent.agent.tool import Slot, tool
from museagent.agent.tools.slots import Position, pick, word_of
from museagent.score import Moment, Pitch
from museagent.score.lookup import key_at

_ORDER_OF_SHARPS = "FCGDAEB"
_KEYBOARDS = {"37": ["C3", "C6"], "49": ["C2", "C6"], "61": ["C2", "C7"], "76": ["E1", "G7"], "88": ["A0", "C8"]}

Wanted = Annotated[
    Literal["count", "bars"] | None, Slot("Instead of their names.", word_of(count="count", where="bars"))
]


def asks_for_played_signs(question: Question) -> Literal["sharp", "flat"] | None:
    """ "Which flats does the left hand play?" is about notes, and not about the key signature."""
    if question.has("keysignature", "key") or not (question.has("play") or question.values("hand")):
        return None
    sharp, flat = (question.says(rf"(?:which|what) {sign}s") for sign in ("sharp", "flat"))
    return "sharp" if sharp else "flat" if flat else None


def _limits(question: Question) -> list[str] | None:
    names = [str(name) for name in question.values("pitch") if name.octave is not None]
    keys = re.search(r"\b(\d\d)[- ]?(?:key|note)", question.text)
    return names if len(names) == 2 else _KEYBOARDS.get(keys[1]) if keys else None


@tool(
    "Which notes in bar 4 are outside the key signature?",
    "Are there any chromatic notes in bar 7?",
    "Does bar 2 have a note that is not in the key?",
    "Is any note of bar 9 foreign to the key?",
    "What is the chromatic note in bar 3?",
    "Bar 5 has a non-diatonic note. Which is it?",
    "Which note does the left hand play outside the key in bar 6?",
    "How many notes are outside the key signature?",
    "How many chromatic notes does the right hand play?",
    "Where is the first chromatic note?",
    "Which bars have notes outside the key signature?",
    "Is there a note outside the key in the last bar?",
    about=r"chromatic\w*|outside (?:of )?the key|foreign to",
)
def chromatic_notes(
    passage: Passage,
    wanted: Wanted = None,
    position: Position = None,
) -> Answer:
    """The notes that are not as the key signature has them, whether or not an accidental is printed on each."""
    found = [item for item in note_occurrences(passage) if _is_chromatic(passage, item)]
    if position and found:
        found = [pick(found, position, "chromatic note", passage.label)]
    return _listing(passage, found, "outside the key signature", wanted)


@tool(
    "Which sharps does the right hand play in bar 3?",
    "What flats do I play in bar 8?",
    "Which flats are played in bars 1 to 4?",
    "What sharps does the left hand have?",
)
def sharps_played(
    passage: Passage,
    sign: Annotated[Literal["sharp", "flat"], Slot("Which.", asks_for_played_signs, frozenset({"accidental"}))],
) -> Answer:
    """The notes that are played sharp or flat, by the key signature or by an accidental."""
    side = 1 if sign == "sharp" else -1
    found = [item for item in note_occurrences(passage) if item.note and side * item.note.pitch.alter > 0]
    return _listing(passage, found, f"played {sign}", None)


@tool(
    "Does it fit on a keyboard from C2 to C7?",
    "Would the piece fit between F1 and F6?",
    "Can I play this on a keyboard that goes from C3 to C6?",
    "Will it fit an instrument that runs from G3 to E6?",
    "Will it fit on a 61-key keyboard?",
    "Does the voice stay between C4 and G5?",
    "Does the left hand stay within C2 to C4?",
    "Are all the notes between C2 and C6?",
    "My range is A3 to E5. Can I sing this?",
    "Does the melody fit a range of C4 to A5?",
)
def fits_range(
    passage: Passage,
    limits: Annotated[list[str], Slot('The two ends, as in ["C2", "C7"].', _limits, frozenset({"pitch"}))],
) -> Answer:
    """Whether every note lies between two pitches."""
    names = [t.value for t in terms_of(limits) if isinstance(t.value, NoteName)]
    ends = [Pitch(name.step, name.octave, name.alter) for name in names if name.octave is not None]
    if len(ends) != 2:
        raise CannotAnswer("Give the two ends with their octaves, as in “from C2 to C7”.")
    low, high = sorted(ends, key=lambda pitch: pitch.midi)
    found = [i for i in note_occurrences(passage) if i.note and not low.midi <= i.note.pitch.midi <= high.midi]
    answer = _listing(passage, found, f"outside {low} to {high}", None)
    return Answer(answer.text, not found, answer.evidence)


def _is_chromatic(passage: Passage, item: Occurrence) -> bool:
    assert item.note
    fifths = key_at(passage.score, item.note.staff, Moment(item.bar_index, item.onset)).fifths
    return item.note.pitch.alter != (fifths + 6 - _ORDER_OF_SHARPS.index(item.note.pitch.step)) // 7


def _listing(passage: Passage, found: list[Occurrence], what: str, wanted: str | None) -> Answer:
    if not found:
        evidence = passage.evidence(passage.bar_indices[:8])
        return Answer(f"No note in {passage.label} is {what}.", 0 if wanted == "count" else (), evidence)
    names = dict.fromkeys(item.name for item in found)
    numbers = frozenset(passage.score.bars[item.bar_index].number for item in found)
    text = f"In {passage.label}, {counted(len(found), 'note is', 'notes are')} {what}: {listed(names, limit=12)}"
    text += f", in {bars_label(numbers)}" * (len(passage.bar_indices) > 1)
    value = {"count": len(found), "bars": numbers}.get(wanted or "", frozenset(names))
    return Answer(f"{text}.", value, cite(passage, found))
