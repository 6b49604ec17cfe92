"""Written music (`Score`) and played music (`Performance`). Everything here is immutable."""

from museagent.score.marks import JUMPS, Mark, Metronome, Moment, Span
from museagent.score.model import Bar, Part, Score
from museagent.score.notes import Chord, Lyric, Note, Place, Tuplet
from museagent.score.performance import Pedal, Performance, PlayedNote
from museagent.score.pitch import Pitch
from museagent.score.signs import BASS, TREBLE, Clef, ClefChange, Key, KeyChange, Meter

__all__ = [
    "BASS",
    "JUMPS",
    "TREBLE",
    "Bar",
    "Chord",
    "Clef",
    "ClefChange",
    "Key",
    "KeyChange",
    "Lyric",
    "Mark",
    "Meter",
    "Metronome",
    "Moment",
    "Note",
    "Part",
    "Pedal",
    "Performance",
    "Pitch",
    "Place",
    "PlayedNote",
    "Score",
    "Span",
    "Tuplet",
]
