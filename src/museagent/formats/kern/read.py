"""Reading Humdrum kern."""

import html
import re
from dataclasses import replace
from fractions import Fraction
from itertools import takewhile
from typing import Any

from museagent.formats.chord_symbols import SUFFIXES
from museagent.formats.draft import ODD_KEY, PERCUSSION, ZERO, BarDraft, Draft
from museagent.formats.kern.spines import Spine, open_spines, rearranged
from museagent.formats.kern.tokens import OCTAVES, Token, kern_value, parse_token
from museagent.formats.limits import MAX_PIECES, at_most, check_notes
from museagent.formats.problems import FormatError
from museagent.formats.text import lines_of
from museagent.formats.tuplets import mark_tuplets
from museagent.formats.words import DYNAMIC, words_mark
from museagent.score import Chord, Clef, ClefChange, Key, KeyChange, Lyric, Mark, Meter, Metronome, Moment, Note, Score
from museagent.score.accidentals import with_accidentals
from museagent.score.pitch import ORDER_OF_SHARPS

_MODES = {"dor": "dorian", "phr": "phrygian", "lyd": "lydian", "mix": "mixolydian", "aeo": "aeolian", "loc": "locrian"}
_SLUR = re.compile(r"(&{0,9})([(){}])")
_KNOWN_SPINES = ("**kern", "**dynam", "**dyn", "**text", "**silbe", "**fing", "**mxhm", "**jazz", "**recip")


def read_kern(text: str) -> list[Score]:
    """Each piece in a Humdrum file."""
    scores = []
    lines = [line.strip(" ").rstrip() for line in lines_of(re.sub(r"\*-(?=\*\*|!!)", "*-\n", text))]
    check_notes(sum(1 for _ in re.finditer(r"\d\.{0,4}[A-Ga-gr]", text)))
    starts = [at for at, line in enumerate(lines) if line.startswith("**")]
    if not starts:
        raise FormatError("it has no **kern spine")
    at_most(MAX_PIECES, len(starts), "pieces")
    ends = [next((at for at in range(start, stop) if set(lines[at].split()) == {"*-"}), stop - 1) + 1
            for start, stop in zip(starts, [*starts[1:], len(lines)], strict=True)]  # fmt: skip
    for first, last in zip([0, *ends[:-1]], [*ends[:-1], len(lines)], strict=True):
        scores.append(_Reader(lines[first:last]).read(first))
    return scores


def _row(line: str) -> list[str]:
    return line.split() if line.startswith("**") else [token.strip() or "." for token in re.split("\t+", line)]


class _Reader:
    def __init__(self, lines: list[str]) -> None:
        self.lines = lines
        self.draft = Draft()
        self.spines: list[Spine] = []
        self.index, self.now = 0, ZERO
        self.bar: BarDraft = self.draft.bar(0)
        self.endings: tuple[int, ...] = ()
        self.sections = {found[1] for line in lines if (found := re.match(r"\*>([^\[\t]+)(\t|$)", line))}
        self.crossing = any(re.match(r"!!!RDF\*\*kern: *[<>] *= *(above|below)", line) for line in lines)
        self.slurs: dict[tuple[int, int, bool], list[int]] = {}  # the open ones' voices, by staff, elision and kind
        self.meter: Meter | None = None
        self.heading_tempo = ""

    def read(self, lines_before: int) -> Score:
        for at, line in enumerate(self.lines):
            try:
                self._read_line(at, line)
            except (ValueError, ArithmeticError) as error:
                raise FormatError(f"line {lines_before + at + 1} is damaged: {error}") from None
        del self.draft.bars[self.index + bool(self.bar.chords) :]
        self.bar.length = self._bar_length()
        for bar in self.draft.bars:
            bar.chords = mark_tuplets(sorted(bar.chords, key=lambda chord: (chord.staff, chord.voice)))
        if self.heading_tempo and self.draft.bars:
            _add_words(self.draft.bars[0], _tempo(self.heading_tempo, ZERO))
        return with_accidentals(self.draft.finish())

    def _read_line(self, at: int, line: str) -> None:
        if line.startswith("!!"):
            self._read_global(line)
        elif line.startswith("**") and not self.draft.parts:
            rows = (_row(later) for later in self.lines[at:] if later and later[0] != "!")
            self.spines = open_spines(list(takewhile(lambda row: row[0][0] in "*=", rows)), self.draft)
            for kind in dict.fromkeys(spine.kind for spine in self.spines if spine.kind not in _KNOWN_SPINES):
                self.draft.warn(f"the {kind} spine is left out")
        elif line and self.spines:
            row = _row(line)
            if len(row) != len(self.spines) and len(line.split()) == len(self.spines):
                row = line.split()
            if line[0] == "!":
                for spine, token in zip(self.spines, row, strict=False):
                    spine.texts += _layout_text(token)
            elif line[0] == "=":
                self._read_barline(row[0])
            elif len(row) != len(self.spines):
                raise ValueError(f"it has {len(row)} columns where {len(self.spines)} spines are open")
            elif line[0] == "*":
                for spine, token in zip(self.spines, row, strict=True):
                    if token.startswith("**"):
                        spine.kind = token
                    elif spine.kind == "**kern" and token != "*":
                        self._interpret(spine, token)
                self.spines = rearranged(self.spines, row)
            else:
                self._read_data(row)

    def _read_global(self, line: str) -> None:
        draft = self.draft
        if found := re.match(r"!!!([A-Z]{3})\d?(?:@+\w+)?: *(.+)", line):
            code, value = found[1], html.unescape(found[2])
            if code == "OTL" and not draft.title:
                draft.title = value
            elif code == "COM" and not draft.composer:
                draft.composer = " ".join(reversed(value.split(", "))) if value.count(",") == 1 else value
            elif code in ("OTL", "OPR", "OPS", "ONM", "SCT", "ODE", "LYR"):
                draft.credits.append(value)
            elif code == "OMD" and (not self.index or not self.spines):
                self.heading_tempo = (self.index and self.heading_tempo) or value
            elif code == "OMD":
                _add_words(self.bar, _tempo(value, self.now))
        elif found := re.match(r"!!(LO:[LP]B|linebreak|pagebreak)", line):
            if self.index or self.now:
                opening = draft.bar(self.index + bool(self.now))
                opening.starts = "page" if found[1] in ("LO:PB", "pagebreak") else opening.starts or "line"
        elif found := re.match(r"!!LO:REH.*:t=([^:]*)", line):
            self.bar.marks.append(Mark("rehearsal", self.now, 1, html.unescape(found[1])))
        else:
            for text, above in _layout_text(line[1:]):
                _add_words(self.bar, words_mark(text, self.now, 1, above=above))

    def _bar_length(self) -> Fraction:
        return max([self.now, *(spine.end for spine in self.spines)])

    def _read_barline(self, token: str) -> None:
        if self.now:
            bar = self.bar
            bar.length = self.now
            if re.search(r":[|!]", token):
                bar.repeat_times = 2
            elif "||" in token:
                bar.barline = "double"
            elif token.startswith("==") or "|!" in token:
                bar.barline = "final"
            for spine in self.spines:
                spine.end = max(ZERO, spine.end - self.now)
            self.index, self.now = self.index + 1, ZERO
            self.bar = self.draft.bar(self.index)
            self.meter = bar.meter or self.meter
            self.endings = () if bar.repeat_times else self.endings
            self.bar.endings = self.endings
        if found := re.match(r"=+(\d{1,6})", token):
            self.bar.number = int(found[1])
        self.bar.repeat_start |= bool(re.search(r"[|!]:", token))

    def _interpret(self, spine: Spine, token: str) -> None:
        draft, bar, staff, here = self.draft, self.bar, spine.staff, Moment(self.index, self.now)
        found: Any
        if found := re.fullmatch(r"\*clef([GFC])([v^]{0,3})([1-5])", token):
            octave = found[2].count("^") - found[2].count("v")
            bar.clefs.append(ClefChange(staff, self.now, Clef(found[1], int(found[3]), octave)))  # type: ignore[arg-type]
            spine.percussion = False
        elif token.startswith("*clefX"):
            spine.percussion = True
            draft.warn(PERCUSSION)
        elif token.startswith("*k["):
            steps, semitones = draft.parts[spine.part].transposition
            bar.keys.append(KeyChange(staff, self.now, Key(self._fifths(token) + 12 * steps - 7 * semitones)))
        elif found := re.fullmatch(r"\*([a-gA-G])[#-]?:(\w*)", token):
            mode = _MODES.get(found[2], "major" if found[1].isupper() else "minor")
            bar.keys = [replace(c, key=Key(c.key.fifths, mode)) if c.staff == staff else c for c in bar.keys]
        elif found := re.fullmatch(r"\*M(\d{1,3}(?:\+\d{1,3})*)/(\d{1,3})(?:%(\d))?", token):
            beats, unit = sum(map(int, found[1].split("+"))) * int(found[3] or 1), int(found[2])
            draft.set_meter(self.index + bool(self.now), Meter(beats, unit) if unit else Meter(beats * 2, 1))
        elif token in ("*MX", "*M?"):
            draft.bar(self.index + bool(self.now)).unmetered = True
        elif token.lower() in ("*met(c)", "*met(c|)") and bar.meter and bar.meter.beats == bar.meter.unit:
            bar.meter = replace(bar.meter, symbol="cut" if "|" in token else "common")
        elif (found := re.match(r"\*MM(\d{1,3}(\.\d+)?)", token)) and float(found[1]):
            _add_words(bar, Mark("tempo", self.now, 1, metronome=Metronome(Fraction(1), float(found[1]), False)))
        elif token.startswith("*>") and "[" not in token:
            found = re.fullmatch(r"\*>(.*\D)(\d)", token)
            self.endings = (int(found[2]),) if found and found[1] in self.sections else ()
            bar.endings = bar.endings if self.now else self.endings
        elif token[1:] in OCTAVES:
            draft.open_span(("octave", staff), "octave", staff, here, octaves=OCTAVES[token[1:]])
        elif token == "*ped":
            draft.open_span(("pedal", spine.part), "pedal", staff, here)
        elif token == "*Xped" or (token.startswith("*X") and token[2:] in OCTAVES):
            draft.close_span(("pedal", spine.part) if token == "*Xped" else ("octave", staff), here)
        elif token in ("*cue", "*Xcue"):
            spine.cue = token == "*cue"

    def _fifths(self, token: str) -> int:
        letters = set(re.findall("[A-G]", token[2:].upper()))
        fifths = token.count("#") - token.count("-")
        usual = ORDER_OF_SHARPS[:fifths] if fifths >= 0 else ORDER_OF_SHARPS[fifths:]
        if letters == set(usual) or "n" in token:
            return fifths
        self.draft.warn(ODD_KEY)
        return 0

    def _read_data(self, row: list[str]) -> None:
        timed = False
        owner: int | None = None  # the position of the chord that a lyric or fingering belongs to
        track, verse = -1, 0
        for spine, token in zip(self.spines, row, strict=True):
            for text, above in spine.texts:
                _add_words(self.bar, words_mark(text, self.now, spine.staff, above=above))
            spine.texts = []
            if spine.kind == "**kern":
                owner, track, verse = owner if spine.track == track else None, spine.track, 0
                if token != ".":
                    position = len(self.bar.chords)
                    timed |= self._read_chord(spine, token)
                    owner = position if owner is None and position < len(self.bar.chords) else owner
                continue
            verse += spine.kind in ("**text", "**silbe")
            if token == ".":
                continue
            if spine.kind.startswith("**dyn"):
                self._read_dynamics(spine, token)
            elif spine.kind in ("**mxhm", "**jazz"):
                self.bar.marks.append(Mark("chord", self.now, spine.staff, _chord_symbol(token)))
            elif owner is not None and spine.kind in ("**text", "**silbe", "**fing"):
                self.bar.chords[owner] = _annotated(self.bar.chords[owner], spine.kind, token, verse)
        if timed:
            self.now = min(spine.end for spine in self.spines if spine.end > self.now)

    def _read_dynamics(self, spine: Spine, token: str) -> None:
        here, staff = Moment(self.index, self.now), self.draft.parts[spine.part].staves[0]
        for sign in re.findall(r"[a-z]+|[<>\[\]]", token):
            if sign in "<>":
                self.draft.open_span((spine.track, "<>"), "crescendo" if sign == "<" else "diminuendo", staff, here)
            elif sign in "[]":
                end = min((other.end for other in self.spines if other.end > self.now), default=self.now)
                self.draft.close_span((spine.track, "<>"), Moment(self.index, end))
            elif DYNAMIC.fullmatch(sign):
                self.bar.marks.append(Mark("dynamic", self.now, staff, sign, above=False))

    def _read_chord(self, spine: Spine, text: str) -> bool:
        """Add a token's notes, as one chord for each length among them. Returns whether it takes time."""
        members = [(part, parse_token(part)) for part in text.split()]
        grace = "q" in text.lower()
        first = next((token for _, token in members if token.duration), None)
        if not first and not grace:
            if any(token.pitch for _, token in members):
                raise ValueError(f"{text} has no rhythm")
            return False
        groups: dict[tuple[Fraction, int, bool], list[tuple[str, Token]]] = {}
        for part, token in members:
            rhythm = token if token.duration else first or token
            hidden = spine.percussion or "yy" in part or "ry" in part or (not token.pitch and "r" not in part)
            groups.setdefault((rhythm.duration or Fraction(1, 2), rhythm.dots, hidden), []).append((part, token))
        beam = self._beam(spine, text, grace)
        chords = [self._chord(spine, *rhythm, group, grace=grace, beam=beam) for rhythm, group in groups.items()]
        self.bar.chords += chords
        self._read_slurs(spine, text, chords[0])
        if "z" in text:
            self.bar.marks.append(Mark("dynamic", self.now, spine.staff, "sfz" if "zz" in text else "sf", above=False))
        if not grace:
            spine.end = self.now + chords[0].duration
        return not grace

    def _chord(
        self, spine: Spine, duration: Fraction, dots: int, hidden: bool, group: list[tuple[str, Token]], **given: Any
    ) -> Chord:
        text, part = " ".join(text for text, _ in group), self.draft.parts[spine.part]
        steps, semitones = part.transposition
        notes = []
        for own, token in group:
            if token.pitch and not spine.percussion:
                staff = spine.staff + token.shift if self.crossing else spine.staff
                pitch = token.pitch.transposed(-steps, -semitones) if steps or semitones else token.pitch
                tie, tied = "[" in own or "_" in own, "]" in own or "_" in own
                staff = staff if staff in part.staves else spine.staff
                notes.append(Note(self.draft.new_id("n"), pitch, staff, tie, tied, token.accidental))
        value, tuplet = kern_value(duration, dots)
        meter = self.bar.meter or self.meter
        whole_bar = not notes and not self.now and ("rr" in text or bool(meter and duration == meter.length))
        return Chord(
            self.draft.new_id("c" if notes else "r"),
            self.now,
            ZERO if given["grace"] else duration,
            notes[0].staff if notes and all(note.staff == notes[0].staff for note in notes) else spine.staff,
            spine.voice,
            tuple(notes),
            None if whole_bar else value,
            0 if whole_bar else dots,
            None if given["grace"] or whole_bar else tuplet,
            ("acciaccatura" if "q" in text and "qq" not in text else "appoggiatura") if given["grace"] else None,
            spine.cue,
            hidden,
            "up" if "/" in text else "down" if "\\" in text else None,
            given["beam"],
            tuple(dict.fromkeys(name for _, token in group for name in token.articulations)),
            tuple(dict.fromkeys(name for _, token in group for name in token.ornaments)),
            fermata=";" in text,
            arpeggio=":" in text,
        )

    def _beam(self, spine: Spine, text: str, grace: bool) -> str | None:
        if grace:
            return "begin" if "L" in text else "end" if "J" in text else None
        before, spine.beams = spine.beams, max(0, spine.beams + text.count("L") - text.count("J"))
        return {(False, True): "begin", (True, True): "continue", (True, False): "end"}.get(
            (before > 0, spine.beams > 0)
        )

    def _read_slurs(self, spine: Spine, text: str, chord: Chord) -> None:
        """Phrase marks count as slurs."""
        for elision, sign in sorted(_SLUR.findall(text), key=lambda found: found[1] in "({"):
            here, group = Moment(self.index, self.now), (spine.staff, len(elision), sign in "{}")
            voices = self.slurs.setdefault(group, [])
            if sign in "({":
                voices.append(spine.voice)
                key = (group, spine.voice, voices.count(spine.voice))
                self.draft.open_span(key, "slur", chord.staff, here, chord=chord.id)
            elif voices:
                voice = spine.voice if spine.voice in voices else voices[-1]
                self.draft.close_span((group, voice, voices.count(voice)), here, chord=chord.id)
                voices.remove(voice)


def _layout_text(token: str) -> list[tuple[str, bool]]:
    if not token.startswith("!LO:TX") or ":problem" in token or not (found := re.search(r":t=([^:]+)", token)):
        return []
    text = html.unescape(found[1]).replace("\\n", " ").strip()
    return [(text, ":b:" not in token)] if text else []


def _tempo(text: str, onset: Fraction) -> Mark:
    return replace(words_mark(text, onset, 1), kind="tempo")


def _add_words(bar: BarDraft, mark: Mark) -> None:
    """Add a mark, joining a tempo's words and speed where they come on separate lines."""
    for position, other in enumerate(bar.marks if mark.kind == "tempo" else ()):
        if other.kind == "tempo" and mark.onset == other.onset and not (mark.text and other.text):
            speeds = sorted(filter(None, (mark.metronome, other.metronome)), key=lambda speed: not speed.printed)
            bar.marks[position] = replace(other, text=mark.text or other.text, metronome=next(iter(speeds), None))
            return
    signs: dict[str, Any] = {"[segno]": "segno", "[coda]": "coda"}
    bar.marks.append(Mark(signs[mark.text], mark.onset, mark.staff) if mark.text in signs else mark)


def _annotated(chord: Chord, kind: str, token: str, verse: int) -> Chord:
    if kind == "**fing":
        fingers = dict(enumerate(token.split()))
        notes = (replace(n, fingering=f if (f := fingers.get(at)) != "." else None) for at, n in enumerate(chord.notes))
        return replace(chord, notes=tuple(notes))
    text = html.unescape(token)
    syllabic: Any = ("single", "begin", "end", "middle")[2 * text.startswith("-") + text.endswith("-")]
    return (
        replace(chord, lyrics=(*chord.lyrics, Lyric(text.strip("-"), verse, syllabic))) if text.strip("-|") else chord
    )


def _chord_symbol(token: str) -> str:
    """From `B- minor-seventh/F` or `B-m7/F`."""
    text = re.sub(r"(^|/)([A-G])-", r"\1\2b", token)
    return re.sub(r" ([a-z0-9-]+)", lambda found: SUFFIXES.get(found[1], found[1]), text)
