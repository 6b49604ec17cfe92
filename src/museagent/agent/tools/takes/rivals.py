"""Two attached takes, held against each other by one measure."""

import re
from collections.abc import Callable
from dataclasses import replace
from statistics import mean
from typing import Annotated, Literal, NamedTuple

from museagent.agent.answer import Answer, Evidence, WrongTool
from museagent.agent.phrasing import sentence
from museagent.agent.question import Question
from museagent.agent.recording import Recording
from museagent.agent.tool import Slot, tool
from museagent.agent.tools.takes.faults import KINDS, Fault
from museagent.agent.tools.takes.hearing import notes_heard, seconds_of
from museagent.agent.tools.takes.pacing import tempo_of

Measure = Literal["pedal", "steadiness", "mistakes", "tempo", "loudness", "length", "notes"]

_ALIKE = 0.02  # the share by which two measurements must differ


class _Scale(NamedTuple):
    unit: str
    more: str  # a pattern for the words that ask for the greater; the first of them is used in the reply
    less: str
    other: str  # and for those that only name the measure
    size: Callable[[Recording, str], float]


_SCALES: dict[Measure, _Scale] = {
    "pedal": _Scale(
        "pedallings", "more pedalled", "less pedalled", r"pedal\w*", lambda r, _: len(r.performance.pedals)
    ),
    "steadiness": _Scale(
        "percent steadiness",
        r"steadier|stead\w+|even\w*|regular|consistent|stable|strict\w*",
        r"freer|unstead\w+|uneven\w*|rubato|irregular|wobbl\w+",
        "pulse",
        lambda r, _: 100 * mean(bar.eva_stability for bar in r.attempts()),
    ),
    "mistakes": _Scale(
        "mistakes",
        r"less accurate|messi\w+|sloppi\w+",
        r"more accurate|clean\w*|accura\w+|tidi\w+|correct\w*|secure",
        r"mistakes?|errors?|slips?|wrong|miss\w*|extra|stray|dropp?\w*|fluff\w*|omit\w*|out",
        lambda r, kind: sum(f.counts for f in r.findings(*KINDS["notes" if kind == "any" else kind][1])),
    ),
    "tempo": _Scale(
        "beats a minute",
        r"faster|fast\w*|quick\w*|brisk\w*|liveli\w+|hurri\w+",
        r"slower|slow\w*|leisurely|broad\w*",
        r"temp[oi]s?|speeds?|pace|bpm",
        lambda r, _: tempo_of(r.attempts()),
    ),
    "loudness": _Scale(
        "in mean MIDI velocity",
        r"louder|loud\w*|heavi\w+|strong\w*|forceful\w*",
        r"softer|soft\w*|quiet\w*|gentl\w+|light\w*",
        r"volume|velocit\w+|dynamics?",
        lambda r, _: mean(note.velocity for note in notes_heard(r)),
    ),
    "length": _Scale(
        "seconds",
        r"longer|long\w*",
        r"shorter|short\w*|brief\w*",
        r"lengths?|durations?|time",
        lambda r, _: seconds_of(notes_heard(r)),
    ),
    "notes": _Scale("notes", "fuller", "thinner", "notes", lambda r, _: len(notes_heard(r))),
}


def _measure(question: Question) -> Measure | None:
    named = (name for name, scale in _SCALES.items() if question.says(f"{scale.more}|{scale.less}|{scale.other}"))
    return next(named, None)


def _wanted(question: Question) -> str:
    if question.says(r"how (?:much|many)|difference"):
        return "difference"
    if question.says(r"same|equal\w*|alike|similar"):
        return "same"
    scale = _SCALES[_measure(question) or "notes"]
    lesser = question.says(scale.less) and not question.says(scale.more.partition("|")[0])
    turned = question.says(r"less(?! accurate)|least|fewer|fewest")
    return "less" if lesser != turned else "more"


def _subject(question: Question) -> int | None:
    if not question.is_polar or question.offers_alternatives:
        return None
    found = re.search(r"(?i)\b(?:(first|1st|earlier|old)|second|2nd|later|other|new)\b", question.text)
    return 2 if found and not found[1] else 1


@tool(
    "Which of the two takes is faster?",
    "Is the first recording longer than the second?",
    "Which performance is louder?",
    "Which attempt has fewer mistakes?",
    "Which take is steadier?",
    "How much slower is the second take?",
)
def compare_takes(
    recording: Recording,
    measure: Annotated[Measure, Slot("What to compare.", _measure)],
    wanted: Annotated[str, Slot('"more", "less", "same" or "difference".', _wanted)] = "more",
    kind: Fault = "any",
    subject: Annotated[int | None, Slot("", _subject)] = None,
) -> Answer:
    """Two attached recordings by tempo, length, loudness, mistakes, steadiness or pedalling."""
    paths = recording.context.recordings
    if len(paths) < 2:
        raise WrongTool("Attach both recordings.")
    scale = _SCALES[measure]
    sides = [replace(recording, scope=replace(recording.scope, take=take)) for take in (1, 2)]
    one, other = (scale.size(side, kind) for side in sides)
    text = f"the first, {paths[0].name}, has {round(one, 1):g} {scale.unit}, and the second, {paths[1].name}, "
    text += f"{round(other, 1):g}"
    evidence = tuple(Evidence(str(path), None, None) for path in paths[:2])
    if wanted == "difference":
        gap = round(abs(one - other))
        return Answer(sentence(f"{text}: {gap} apart"), gap, evidence, nearest=True)
    if abs(one - other) <= _ALIKE * max(one, other) * (4 if wanted == "same" else 0):
        return Answer(sentence(f"{text}: about the same"), wanted == "same" if subject else "the same", evidence)
    winner = 1 + ((other > one) != (wanted == "less"))
    name = ("the first", "the second")[winner - 1]
    text = sentence(f"{text}, so {name} is {(scale.less if wanted == 'less' else scale.more).partition('|')[0]}")
    return Answer(text, winner == subject and wanted != "same" if subject else name, evidence, (winner,))
