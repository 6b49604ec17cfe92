"""Score files: MusicXML, ABC, kern, MEI and MIDI, and engraving to SVG and PDF."""

from museagent.formats.engrave import engrave_svg
from museagent.formats.files import (
    MIDI_SUFFIXES,
    OUTPUT_SUFFIXES,
    SCORE_SUFFIXES,
    parse_score,
    read_performance,
    read_score,
    read_scores,
    score_bytes,
    write_performance,
    write_score,
)

__all__ = [
    "MIDI_SUFFIXES",
    "OUTPUT_SUFFIXES",
    "SCORE_SUFFIXES",
    "engrave_svg",
    "parse_score",
    "read_performance",
    "read_score",
    "read_scores",
    "score_bytes",
    "write_performance",
    "write_score",
]
