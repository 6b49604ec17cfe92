"""Writing compact ABC. Pitches are those played: octave lines are left out, and every accidental reads one way."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from museagent.formats.abc import names
from museagent.formats.beams import beam_groups
from museagent.formats.lanes import LaidBar, Lane, lay_out
from museagent.formats.spans import end_chords
from museagent.formats.words import DYNAMIC
from museagent.score import Bar, Chord, Clef, Key, Mark, Meter, Note, Score
from museagent.score.numbering import number_bars
from museagent.score.pitch import key_alter

BARS_PER_LINE = 4

_ACCIDENTALS = {alter: sign for sign, alter in names.ACCIDENTALS.items()}
_DECORATIONS = {
    meaning: "." if name == "staccato" else f"!{name}!"
    for table in (names.ARTICULATIONS, names.ORNAMENTS, names.JUMPS)
    for name, meaning in reversed(table.items())
    if name != "turnx"
}
_SPAN_SIGNS = {"crescendo": ("!<(!", "!<)!"), "diminuendo": ("!>(!", "!>)!"), "pedal": ("!ped!", "!ped-up!")}

Timed = tuple[Fraction, str | Key | Clef]


def abc_bytes(score: Score) -> bytes:
    laid = lay_out(score)
    layers = sorted({(lane.staff, lane.layer) for bar in laid for lane in bar.lanes})
    first, unit = score.bars[0], _unit(laid)
    key = next((change.key for change in first.keys if not change.onset), Key())
    tempo = next((mark for mark in first.marks if mark.kind == "tempo" and not mark.onset and _tempo(mark)), None)
    signs = _Signs(score, tempo)
    voices = [_VoiceWriter(score, signs, *layer, unit=unit, key=key) for layer in layers]
    lines = ["X:1", f"T:{_text(score.title)}", *(f"T:{_text(line)}" for line in score.credits if score.title)]
    lines += [f"C:{_text(score.composer)}"] if score.composer else []
    lines += [f"M:{_meter(first.meter)}", f"L:{unit / 4}", *([f"Q:{_tempo(tempo)}"] if tempo else [])]
    alone = len(voices) == 1 and voices[0].settings() == "clef=treble"
    if not alone:
        lines += [f"%%score {_layout(score, layers)}"] if len(voices) > 1 else []
        lines += [f"V:{number} {voice.settings()}" for number, voice in enumerate(voices, 1)]
    lines.append(f"K:{_key(key)}")
    for start in range(0, len(laid), BARS_PER_LINE):
        indices = range(start, min(start + BARS_PER_LINE, len(laid)))
        for number, voice in enumerate(voices, 1):
            music = voice.line(laid, indices)
            lines += [music if alone else f"[V:{number}] {music}", *voice.lyric_lines()]
    return ("\n".join(lines) + "\n").encode(errors="replace")


def _unit(laid: list[LaidBar]) -> Fraction:
    values = [c.value for bar in laid for lane in bar.lanes for c in lane.chords if c.value and not c.grace]
    sixteenths = sum(value < Fraction(1, 2) for value in values)
    return Fraction(1, 4 if 2 * sixteenths > len(values) else 2)


def _layout(score: Score, layers: list[tuple[int, int]]) -> str:
    def staff_text(staff: int) -> str:
        ids = [str(number) for number, layer in enumerate(layers, 1) if layer[0] == staff]
        return ids[0] if len(ids) == 1 else f"({' '.join(ids)})"

    texts = [" | ".join(map(staff_text, part.staves)) for part in score.parts]
    return " ".join(f"{{{text}}}" if "|" in text else text for text in texts)


def _text(text: str) -> str:
    return re.sub(r"[\\%]|&(?=#?\w+;)", r"\\\g<0>", " ".join(text.split()))


def _quotable(text: str) -> str:
    return _text(text).replace('"', "\\u0022").replace("]", "\\u005d")


def _meter(meter: Meter | None) -> str:
    return (
        "none"
        if not meter
        else {("common", 4): "C", ("cut", 2): "C|"}.get((meter.symbol or "", meter.beats), str(meter))
    )


def _key(key: Key) -> str:
    mode = key.mode if key.mode in names.MODES else "major"
    tonic = key.fifths - names.MODES[mode] + 1
    if not -7 <= tonic < 14:
        return "C exp " + " ".join(_ACCIDENTALS[key_alter(key.fifths, step)] + step.lower() for step in "FCGDAEB")
    return "FCGDAEB"[tonic % 7] + ("b", "", "#")[tonic // 7 + 1] + {"major": "", "minor": "m"}.get(mode, mode[:3])


def _clef(clef: Clef) -> str:
    usual = next((name for name, place in names.CLEFS.items() if place == (clef.sign, clef.line)), None)
    name = usual or {"G": "treble", "F": "bass", "C": "alto"}[clef.sign] + str(clef.line)
    return name + {-2: "-15", -1: "-8", 1: "+8", 2: "+15"}.get(clef.octave, "")


def _tempo(mark: Mark) -> str:
    speed = mark.metronome
    pieces = [f'"{_quotable(mark.text)}"'] if mark.text else []
    if speed and speed.printed:
        beat = speed.beat / 4
        pieces.append(f"{beat.numerator}/{beat.denominator}={round(speed.per_minute)}")
    return " ".join(pieces)


def _mark(mark: Mark) -> str:
    if mark.kind == "tempo":
        return f"[Q:{_tempo(mark)}]" if _tempo(mark) else ""
    if mark.kind in ("segno", "coda"):
        return f"!{mark.kind}!"
    if mark.kind == "jump" and mark.text in _DECORATIONS:
        return _DECORATIONS[mark.text]
    if mark.kind == "dynamic" and DYNAMIC.fullmatch(mark.text):
        return f"!{mark.text}!"
    if mark.kind == "rehearsal":
        return f"[P:{_quotable(mark.text)}]"
    return f'"{"" if mark.kind == "chord" else "^" if mark.above else "_"}{_quotable(mark.text)}"'


def _length(multiple: Fraction) -> str:
    count = "" if multiple.numerator == 1 else str(multiple.numerator)
    return count + {1: "", 2: "/2" if count else "/"}.get(multiple.denominator, f"/{multiple.denominator}")


class _Signs:
    """What stands before the notes, by bar position and staff, and around them, by chord id."""

    def __init__(self, score: Score, heading_tempo: Mark | None) -> None:
        self.timed: dict[tuple[int, int], list[Timed]] = defaultdict(list)
        self.before: dict[str, str] = defaultdict(str)
        self.slur_starts: dict[str, int] = defaultdict(int)
        self.slur_stops: dict[str, int] = defaultdict(int)
        for span in score.spans:
            if span.kind in _SPAN_SIGNS:
                for moment, sign in zip((span.start, span.end), _SPAN_SIGNS[span.kind], strict=True):
                    self.timed[moment.bar_index, span.staff].append((moment.onset, sign))
            elif span.kind != "octave" and (chords := end_chords(score, span)) and chords[0].voice == chords[1].voice:
                if span.kind == "slur":
                    self.slur_starts[chords[0].id] += 1
                    self.slur_stops[chords[1].id] += 1
                else:
                    self.before[chords[0].id] += "!trill(!"
                    self.before[chords[1].id] += "!trill)!"
        for index, bar in enumerate(score.bars):
            for mark in bar.marks:
                if index or mark != heading_tempo:
                    self.timed[index, mark.staff].append((mark.onset, _mark(mark)))
        self.numbers = _numbers_to_state(score)


def _numbers_to_state(score: Score) -> dict[int, int]:
    """The bar numbers that counting would not give."""
    counted = number_bars(score.bars)
    offsets = [0, *(bar.number - own.number for bar, own in zip(score.bars, counted, strict=True))]
    return {index: bar.number for index, bar in enumerate(score.bars) if offsets[index + 1] != offsets[index]}


class _VoiceWriter:
    def __init__(self, score: Score, signs: _Signs, staff: int, layer: int, *, unit: Fraction, key: Key) -> None:
        self.score, self.signs, self.staff, self.layer, self.unit, self.key = score, signs, staff, layer, unit, key
        self.clef = next((c.clef for c in score.bars[0].clefs if c.staff == staff and not c.onset), Clef("G", 2))
        self.drawn_on = staff
        self.alters: dict[tuple[str, int], int] = {}
        self.letter_alters: dict[str, int] = {}  # for readers that carry an accidental to every octave
        self.held: tuple[Note, ...] = ()
        self.sung: list[Chord] = []

    def settings(self) -> str:
        part = self.score.part_of(self.staff)
        text = f"clef={_clef(self.clef)}"
        if part.name and (self.staff, self.layer) == (part.staves[0], 1):
            text += f' name="{_quotable(part.name)}"'
        return text + (f" transpose={part.transposition[1]}" if part.transposition[1] else "")

    def line(self, laid: list[LaidBar], indices: range) -> str:
        bars, pieces = self.score.bars, []
        self.sung = []
        for index in indices:
            bar, before = bars[index], bars[index - 1] if index else None
            if bar.repeat_start and index == indices[0]:
                pieces.append("|:")
            if bar.endings and (not before or before.endings != bar.endings or before.repeat_times):
                pieces.append("[" + ",".join(map(str, bar.endings)))
            if index in self.signs.numbers and (self.staff, self.layer) == (1, 1):
                pieces.append(f"[I:setbarnb {bar.number}]")
            if before and bar.meter != before.meter:
                pieces.append(f"[M:{_meter(bar.meter)}]")
            pieces.append("".join(self._bar(index, laid[index])).strip())
            pieces.append(_barline(bar, bars[index + 1] if index + 1 < len(bars) else None, index == indices[-1]))
        return " ".join(pieces)

    def lyric_lines(self) -> Iterator[str]:
        for verse in range(1, 1 + max((lyric.verse for chord in self.sung for lyric in chord.lyrics), default=0)):
            words = []
            for chord in self.sung:
                lyric = next((lyric for lyric in chord.lyrics if lyric.verse == verse and lyric.text.strip()), None)
                text = re.sub(r"[-_*|~]", lambda found: f"\\u{ord(found[0]):04x}", _text(lyric.text)) if lyric else "*"
                words.append(text.replace(" ", "~") + "-" * bool(lyric and lyric.syllabic in ("begin", "middle")))
            yield "w:" + " ".join(words).rstrip("* ")

    def _bar(self, index: int, laid: LaidBar) -> Iterator[str]:
        empty = Lane(self.staff, self.layer, (Chord("", Fraction(0), laid.length, self.staff, hidden=True),))
        chords = next((ln for ln in laid.lanes if (ln.staff, ln.layer) == (self.staff, self.layer)), empty).chords
        timed: list[Timed] = [(c.onset, c.key) for c in laid.bar.keys if c.staff == self.staff]
        timed += [(c.onset, c.clef) for c in laid.bar.clefs if c.staff == self.staff and self.layer == 1]
        timed += self.signs.timed.get((index, self.staff), []) if self.layer == 1 else []
        timed.sort(key=lambda entry: entry[0])
        joined = {at for group in beam_groups(chords) for at in range(group[0] + 1, group[-1] + 1)}
        self.alters, self.letter_alters = {}, {}
        for at, chord in enumerate(chords):
            after_grace = at > 0 and chords[at - 1].grace
            yield "" if after_grace or (at in joined) else " "
            while timed and not after_grace and (timed[0][0] <= chord.onset or _is_within(timed[0], chord)):
                yield self._sign(timed.pop(0)[1])
            if chord.notes and chord.staff != self.drawn_on and not after_grace:
                yield f"[I:staff {chord.staff - self.drawn_on:+d}]"
                self.drawn_on = chord.staff
            if chord.grace and not after_grace:
                yield "{/" if chord.grace == "acciaccatura" else "{"
            yield _tuplet(chords, at) + self._chord(chord)
            if chord.grace and (at + 1 == len(chords) or not chords[at + 1].grace):
                yield "}"
        yield from (self._sign(sign) for _, sign in timed)

    def _sign(self, sign: str | Key | Clef) -> str:
        if isinstance(sign, Key):
            changed, self.key = _key(sign) != _key(self.key), sign
            self.alters, self.letter_alters = ({}, {}) if changed else (self.alters, self.letter_alters)
            return f"[K:{_key(sign)}]" if changed else ""
        if isinstance(sign, Clef):
            changed, self.clef = sign != self.clef, sign
            return f"[K:clef={_clef(sign)}]" if changed else ""
        return sign

    def _chord(self, chord: Chord) -> str:
        written = chord.duration * chord.tuplet.actual / chord.tuplet.normal if chord.tuplet else chord.duration
        length = _length((chord.value or self.unit) * 2 if chord.grace else written / self.unit)
        text = "(" * self.signs.slur_starts.get(chord.id, 0) + self.signs.before.get(chord.id, "")
        text += "".join(_DECORATIONS.get(name, "") for name in (*chord.articulations, *chord.ornaments))
        text += "!fermata!" * chord.fermata + "!arpeggio!" * chord.arpeggio
        text += f"!{'/' * chord.tremolo}!" if chord.tremolo and not chord.tremolo_pair else ""
        if chord.is_rest:
            text += "" if chord.grace else ("x" if chord.hidden else "z") + length
        else:
            tie_all = all(note.tie for note in chord.notes)
            heads = "".join(self._head(note) + "-" * (note.tie and not tie_all) for note in chord.notes)
            text += (
                "!invisible!" * chord.hidden
                + (heads if len(chord.notes) == 1 else f"[{heads}]")
                + length
                + "-" * tie_all
            )
        if not chord.grace:
            self.held = tuple(note for note in chord.notes if note.tie)
            self.sung += [chord] if chord.notes else []
        return text + ")" * self.signs.slur_stops.get(chord.id, 0)

    def _head(self, note: Note) -> str:
        pitch = note.pitch
        usual = key_alter(self.key.fifths, pitch.step)
        implied = {self.alters.get((pitch.step, pitch.octave), usual), self.letter_alters.get(pitch.step, usual)}
        implied |= {held.pitch.alter for held in self.held if replace(held.pitch, alter=pitch.alter) == pitch}
        text = f"!{note.fingering}!" if note.fingering and note.fingering in "12345" else ""
        if note.accidental or implied != {pitch.alter}:
            self.alters[pitch.step, pitch.octave] = self.letter_alters[pitch.step] = pitch.alter
            text += _ACCIDENTALS[max(-3, min(3, pitch.alter))]
        octave = pitch.octave - (self.clef.octave if abs(self.clef.octave) < 3 else 0)
        return text + (pitch.step.lower() + "'" * (octave - 5) if octave > 4 else pitch.step + "," * (4 - octave))


def _is_within(timed: Timed, chord: Chord) -> bool:
    """A sign that falls while a note sounds goes before it; a clef, a key and the end of a line wait."""
    return timed[0] < chord.end and isinstance(timed[1], str) and not timed[1].endswith((")!", "up!"))


def _tuplet(chords: tuple[Chord, ...], at: int) -> str:
    """The sign before the first of a run of chords with one ratio."""
    tuplet = chords[at].tuplet
    before = next((chord.tuplet for chord in reversed(chords[:at]) if not chord.grace), None) if tuplet else None
    if not tuplet or (not tuplet.start and before and (before.actual, before.normal) == (tuplet.actual, tuplet.normal)):
        return ""
    count = 0
    for own in (chord.tuplet for chord in chords[at:] if not chord.grace):
        if not own or (count and own.start) or (own.actual, own.normal) != (tuplet.actual, tuplet.normal):
            break
        count += 1
    bare = count == tuplet.actual and names.TUPLET_TIMES.get(count) == tuplet.normal
    return f"({count}" if bare else f"({tuplet.actual}:{tuplet.normal}:{count}"


def _barline(bar: Bar, after: Bar | None, ends_line: bool) -> str:
    opens = bool(after and after.repeat_start and not ends_line)
    if bar.repeat_times:
        return "::" if opens else ":|"
    leaves_ending = bar.endings and after and not after.endings
    return (
        "|:" if opens else "|]" if bar.barline == "final" else "||" if bar.barline == "double" or leaves_ending else "|"
    )
