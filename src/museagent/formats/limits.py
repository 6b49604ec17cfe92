"""How large a score file may be. What a small file can multiply is counted before it is made."""

from museagent.formats.problems import FormatError

MAX_FILE_BYTES = 100_000_000  # also what an archive may expand to
MAX_COMPACT_BYTES = 10_000_000  # of ABC, kern and MIDI, which spend only a few on a note
MAX_XML_NODES = 6_000_000  # tags and attributes
MAX_LINES = 1_000_000
MAX_LINE_CHARS = 100_000
MAX_PIECES = 10_000
MAX_BARS = 20_000
MAX_STAVES = 200
MAX_VOICES = 1000
MAX_NOTES = 1_000_000  # with rests, in a whole file
MAX_COPIES = 100_000  # notes and rests that the file does not spell out
MAX_BAR_QUARTERS = 10_000  # music with no barlines is one bar


def at_most(limit: int, count: int, things: str) -> None:
    if count > limit:
        raise FormatError(f"more than {limit:,} {things}; divide the music among several files")


def check_size(limit: int, size: int) -> None:
    if size > limit:
        raise FormatError(f"larger than {limit // 10**6} MB; divide the music among several files")


def check_notes(count: int) -> None:
    at_most(MAX_NOTES, count, "notes and rests")
