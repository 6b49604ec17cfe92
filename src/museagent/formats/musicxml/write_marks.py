"""Marks and spans as MusicXML's directions, harmonies and notations."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from museagent.formats.chord_symbols import parse_symbol
from museagent.formats.musicxml.names import DOUBT_PREFIX, TYPES
from museagent.formats.musicxml.write_notes import Reach
from museagent.formats.spans import end_chords
from museagent.formats.values import plain_value
from museagent.formats.xml import Element, add
from museagent.score import Mark, Score, Span

_DYNAMICS = {"mp", "mf", "sf", "sfp", "sfpp", "fp", "rf", "rfz", "sfz", "sffz", "fz"} | {
    letter * count for letter in "pf" for count in range(1, 7)
}
_JUMP_SOUNDS = {
    "D.C.": {"dacapo": "yes"},
    "D.S.": {"dalsegno": "segno"},
    "To C": {"tocoda": "coda"},
    "Fine": {"fine": "yes"},
}
_TAGS = {"crescendo": "wedge", "diminuendo": "wedge", "octave": "octave-shift", "pedal": "pedal", "trill": "wavy-line"}
_NUMBERS = range(1, 7)


@dataclass(frozen=True, slots=True)
class SpanEnd:
    span: Span
    starts: bool
    number: int

    @property
    def onset(self) -> Fraction:
        return (self.span.start if self.starts else self.span.end).onset


def span_ends(score: Score) -> tuple[dict[tuple[int, int], list[SpanEnd]], dict[str, list[Reach]]]:
    """The ends that are directions, by bar position and staff, and those that hang on chords, by chord id."""
    directions: dict[tuple[int, int], list[SpanEnd]] = defaultdict(list)
    reaches: dict[str, list[Reach]] = defaultdict(list)
    last: dict[tuple[object, str, int], tuple[Span, object]] = {}
    for span in sorted(score.spans, key=lambda span: span.start):
        tag, on_chords = _TAGS.get(span.kind, "slur"), span.kind in ("slur", "trill")
        chords = end_chords(score, span) if on_chords else None
        if (on_chords and not chords) or (not on_chords and span.end <= span.start):
            continue
        stream = {(chord.staff, chord.voice) for chord in chords} if chords else {span.staff}
        keys = [(score.part_of(span.staff), tag, number) for number in _NUMBERS]
        key = next((key for key in keys if key not in last or _follows(span, stream, *last[key])), None)
        if key is None:
            continue
        last[key] = (span, stream if len(stream) == 1 else None)
        if chords:
            reaches[chords[0].id].append((tag, "start", key[2]))
            reaches[chords[1].id].append((tag, "stop", key[2]))
        else:
            directions[span.start.bar_index, span.staff].append(SpanEnd(span, True, key[2]))
            directions[min(span.end.bar_index, len(score.bars) - 1), span.staff].append(SpanEnd(span, False, key[2]))
    return directions, reaches


def _follows(span: Span, stream: object, earlier: Span, earlier_stream: object) -> bool:
    """Whether the earlier span has stopped, in the order of the file, when this one starts."""
    if earlier.end.bar_index < span.start.bar_index:
        return True
    return stream == earlier_stream and (earlier.end < span.start if span.kind == "slur" else earlier.end <= span.start)


def add_span_end(measure: Element, end: SpanEnd, offset: Fraction, staff: int | None) -> None:
    span = end.span
    direction = add(measure, "direction", placement="above" if span.octaves > 0 else "below")
    content = add(direction, "direction-type")
    if span.kind == "octave":
        kind = "stop" if not end.starts else "down" if span.octaves > 0 else "up"
        add(content, "octave-shift", type=kind, size=7 * abs(span.octaves) + 1, number=end.number)
    elif span.kind == "pedal":
        add(content, "pedal", type="start" if end.starts else "stop", line="yes")
    else:
        add(content, "wedge", type=span.kind if end.starts else "stop", number=end.number)
    _locate(direction, offset, staff)


def add_mark(measure: Element, mark: Mark, offset: Fraction, staff: int | None) -> None:
    if mark.kind == "chord" and _add_harmony(measure, mark.text, offset, staff):
        return
    direction = add(measure, "direction", placement="above" if mark.above else "below")
    sound: dict[str, str] = {}
    if mark.kind == "dynamic":
        dynamics = add(add(direction, "direction-type"), "dynamics")
        add(dynamics, mark.text) if mark.text in _DYNAMICS else add(dynamics, "other-dynamics", mark.text)
    elif mark.kind in ("segno", "coda"):
        add(add(direction, "direction-type"), mark.kind)
        sound = {mark.kind: mark.kind}
    elif mark.text:
        tag = "rehearsal" if mark.kind == "rehearsal" else "words"
        style = {"tempo": {"font_weight": "bold"}, "words": {"font_style": "italic"}}.get(mark.kind, {})
        add(add(direction, "direction-type"), tag, mark.text, **style)
        sound = _JUMP_SOUNDS.get(mark.text[:4], {}) if mark.kind == "jump" else {}
    if speed := mark.metronome:
        sound = {"tempo": f"{speed.quarters_per_minute:.2f}".rstrip("0").rstrip(".")}
        if speed.printed and (beat := plain_value(speed.beat)):
            metronome = add(add(direction, "direction-type"), "metronome")
            add(metronome, "beat-unit", TYPES[beat[0]])
            for _ in range(beat[1]):
                add(metronome, "beat-unit-dot")
            add(metronome, "per-minute", f"{speed.per_minute:g}")
    if len(direction):
        _locate(direction, offset, staff)
    else:
        measure.remove(direction)
    if sound:
        add(direction if len(direction) else measure, "sound", **sound)


def add_doubts(measure: Element, doubts: Sequence[str]) -> None:
    """A small question mark over the bar, with the reasons in a footnote that programs keep but do not print."""
    direction = add(measure, "direction", placement="above")
    add(add(direction, "direction-type"), "words", "?", color="#C05000", font_size=9)
    add(direction, "footnote", DOUBT_PREFIX + "\n".join(doubts))


def _add_harmony(measure: Element, text: str, offset: Fraction, staff: int | None) -> bool:
    if not (symbol := parse_symbol(text)):
        return False
    harmony = add(measure, "harmony")
    _add_symbol_note(harmony, "root", *symbol.root)
    add(harmony, "kind", symbol.kind, text=symbol.suffix or None)
    if symbol.bass:
        _add_symbol_note(harmony, "bass", *symbol.bass)
    _locate(harmony, offset, staff)
    return True


def _add_symbol_note(harmony: Element, role: str, step: str, alter: int) -> None:
    element = add(harmony, role)
    add(element, f"{role}-step", step)
    if alter:
        add(element, f"{role}-alter", alter)


def _locate(element: Element, offset: Fraction, staff: int | None) -> None:
    if offset:
        add(element, "offset", offset)
    if staff:
        add(element, "staff", staff)
