"""What was played, in seconds."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class PlayedNote:
    onset: float
    offset: float  # when the key comes up
    pitch: int  # MIDI
    velocity: int = 64
    confidence: float = 1.0


@dataclass(frozen=True, slots=True)
class Pedal:
    """A stretch with the sustaining pedal down."""

    onset: float
    offset: float


@dataclass(frozen=True, slots=True)
class Performance:
    notes: tuple[PlayedNote, ...]  # in order of onset
    pedals: tuple[Pedal, ...] = ()
    faint: tuple[PlayedNote, ...] = ()  # traces in a recording too weak to count as notes
    warnings: tuple[str, ...] = ()
