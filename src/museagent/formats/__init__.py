"""Score files: MusicXML, ABC, kern, MEI and MIDI, and engraving to SVG and PDF."""

from museagent.formats.files import SCORE_SUFFIXES, parse_score, read_performance, read_score, write_performance

__all__ = ["SCORE_SUFFIXES", "parse_score", "read_performance", "read_score", "write_performance"]
