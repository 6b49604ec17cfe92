"""Notes as text: kern+ and JSON."""

import json
from collections.abc import Mapping, Sequence
from typing import Literal

from museagent.bench.musixqa.sheet import VALUES, ClefName, Event, tone_name

Notation = Literal["kern", "json"]
NOTATIONS: tuple[Notation, ...] = ("kern", "json")
_LETTERS = {1: "w", 2: "h", 4: "q", 8: "e", 16: "s"}
_NAMES = {1: "whole", 2: "half", 4: "quarter", 8: "eighth", 16: "sixteenth"}


def pitch_text(event: Event) -> str:
    return f"{tone_name(event.pitch)}{event.pitch.octave}" if event.pitch else "r"


def duration_text(event: Event) -> str:
    value, dots = VALUES[event.length]
    return ("", "dotted ", "double-dotted ")[dots] + _NAMES[value] + " (tied)" * event.tie


def kern_plus(events: Sequence[Event]) -> str:
    """`e.Bb4 sEb5~`: value, dots, pitch, and a tie to the next note."""
    return " ".join(
        _LETTERS[VALUES[e.length][0]] + "." * VALUES[e.length][1] + pitch_text(e) + "~" * e.tie for e in events
    )


def notes_text(staves: Mapping[ClefName, Sequence[Event]], notation: Notation) -> str:
    """The notes of one bar. Staves are named by their clefs if there are several."""
    if notation == "kern":
        return "\n".join(f"{clef}: " * (len(staves) > 1) + kern_plus(events) for clef, events in staves.items())
    lists = {clef: [_json_note(event) for event in events] for clef, events in staves.items()}
    return json.dumps(lists if len(lists) > 1 else next(iter(lists.values())))


def _json_note(event: Event) -> dict[str, str]:
    value, dots = VALUES[event.length]
    return {"pitch": pitch_text(event), "duration": f"{value}{'.' * dots}{'_' * event.tie}"}
