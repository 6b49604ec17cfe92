"""Reading ABC: tune books, single tunes, and fragments typed without a header."""

import re
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache

from museagent.formats.abc import fields
from museagent.formats.abc.assemble import assemble
from museagent.formats.abc.lines import FIELD, Line, split_lines
from museagent.formats.abc.names import SHORTHANDS, SPANS
from museagent.formats.abc.voice import Head, Sign, Voice
from museagent.formats.draft import MICROTONES, ODD_KEY, PERCUSSION, ZERO, Draft
from museagent.formats.limits import MAX_COPIES, MAX_PIECES, MAX_VOICES, at_most, check_notes
from museagent.formats.problems import FormatError
from museagent.formats.words import DYNAMIC, jump_in, passes_in, words_mark
from museagent.score import Key, Mark, Meter, Score

_NOTE = r"(\^{1,3}|_{1,3}|=)?((?<=[\^_])[\d/]+)?([A-Ga-g])([,']*)(\d*/*\d*)"
_HEAD = re.compile(rf"(?:!([^!]*)!)|{_NOTE}(-?)")
_TOKEN = re.compile(
    "|".join(
        f"(?P<{name}>{pattern})"
        for name, pattern in {
            "note": _NOTE,
            "space": r"\s+",
            "field": r"\[[A-Za-z]:[^\]]{0,1000}\]",
            "ending": r"(?:\[|(?<=\|))\d{1,2}(?:[-,]\d{1,2})*\.?",
            "barline": r"\[\|\]|\.?:*\[?\|+\]?\|*:*|:*\]\[?\|?:*|:+",
            "chord": r"\[(?:![^!]*!|[^\]\[|\"!])+\]\d*/*\d*",
            "rest": r"[zx]\d*/*\d*",
            "bars": r"[ZX]\d{0,5}",
            "text": r'"(?:\\.|[^"\\]){0,1000}"',
            "dotted": r"\.(?=[-)]|\((?!\d))",
            "decoration": r"![^!\s|]+!|!(?=[A-Za-z. ]*[i-t])[A-Za-z.]+(?: [A-Za-z.]+){1,3}!|\+[^+\s|]+\+|[.~H-Wh-w]",
            "tuplet": r"\(\d{1,9}(?::\d{0,9}){0,2}",
            "broken": r">{1,3}|<{1,3}",
            "sign": r"\{/?|\(&|&\)|\([,']?|[-)}&]",
            "ignored": r"y\d*/*\d*|[`$!\\*#;?@,'\d/]",
            "unknown": ".",
        }.items()
    )
)
_OLD_CHORD = re.compile(r"\+(?:[\^_=]{0,2}[A-Ga-g][,']{0,4}\d?/?\d?){2,}\+")  # as typed before [CEG]
_TYPED = str.maketrans("’‘“”", "''\"\"")


def read_abc(text: str) -> list[Score]:
    """Each tune. In a book, one that cannot be read is reported in the warnings of the others."""
    lines = split_lines(text)
    starts = [at for at, (_, line) in enumerate(lines) if line.startswith("X:")]
    at_most(MAX_PIECES, len(starts), "tunes")
    _check_amount(lines)
    if not starts:
        return [_Tune().read(lines)]
    shared = [line for line in lines[: starts[0]] if re.match(r"[CLMU]:|I: *propagate", line[1])][:100]
    scores, failures = [], []
    for start, stop in zip(starts, [*starts[1:], len(lines)], strict=True):
        try:
            scores.append(_Tune().read(shared + lines[start:stop]))
        except FormatError as error:
            failures.append((lines[start][1], error))
    if not scores:
        raise failures[0][1]
    notices = tuple(f"the tune {tune} is left out: {error}" for tune, error in failures[:10])
    return [replace(score, warnings=score.warnings + notices) for score in scores]


def _check_amount(lines: list[Line]) -> None:
    music = re.sub(r'"[^"\n]*"|![^!\n]*!', "", "\n".join(line for _, line in lines if not FIELD.match(line)))
    check_notes(sum(map(music.count, "ABCDEFGabcdefgxz")))
    at_most(MAX_COPIES, sum(int(count or 1) for count in re.findall(r"[ZX](\d{0,5})", music)), "bars of rest")


def _is_music(line: str) -> bool:
    """Whether a line is notes rather than prose: it has no strange signs, and few letters that are not notes."""
    tokens = list(_TOKEN.finditer(line.translate(_TYPED)))
    kinds = [token.lastgroup for token in tokens]
    letters = sum(token.lastgroup == "decoration" and token[0].isalpha() for token in tokens)
    notes = sum(kind in ("note", "chord", "rest", "bars", "field") for kind in kinds)
    return "unknown" not in kinds and notes > 0 and letters * (1 if "barline" in kinds else 4) <= notes


@lru_cache(maxsize=256)
def _multiple(text: str) -> Fraction:
    count, slash, rest = text.partition("/")
    divisor = rest.lstrip("/")
    halvings = len(slash + rest) - len(divisor) - bool(divisor)
    if len(text) > 16 or not int(count or 1) or not int(divisor or 1):
        raise ValueError(f"{text} is not a note length")
    multiple = Fraction(int(count or 1), int(divisor or 1) * 2**halvings)
    if multiple > 1024:
        raise ValueError(f"{text} is not a note length")
    return multiple


class _Tune:
    def __init__(self) -> None:
        self.draft = Draft()
        self.voices: dict[str, Voice] = {}
        self.current: Voice | None = None
        self.in_body = self.has_key = self.has_music = False
        self.unit: Fraction | None = None
        self.meter: Meter | None = None
        self.key: tuple[Key | None, fields.Settings] = (None, fields.Settings())
        self.tempo = ""
        self.declared: dict[str, list[fields.Settings]] = {}
        self.layout: list[list[list[str]]] = []
        self.shorthands: dict[str, Sign | None] = dict(SHORTHANDS)
        self.propagation = "octave"

    def read(self, lines: list[Line]) -> Score:
        after_gap = False
        for number, line in lines:
            try:
                if not line:
                    after_gap = self.has_music
                elif found := FIELD.fullmatch(line):
                    if not after_gap or found[1] in "VKMLQw":
                        self._read_field(found[1], found[2].strip())
                elif (self.has_key and not after_gap) or (_is_music(line) and (not after_gap or "|" in line)):
                    self._read_music(line.translate(_TYPED))
                    after_gap = False
            except ValueError as error:
                raise FormatError(f"line {number}: {error}") from None
        if not self.has_music:
            raise FormatError("it holds no ABC music")
        return assemble(self.draft, self.voices, self.layout)

    @property
    def default_unit(self) -> Fraction:
        return self.unit or Fraction(1, 4 if self.meter and self.meter.length < 3 else 2)

    @property
    def voice(self) -> Voice:
        self.current = self.current or self._voice(next(iter(self.declared), "1"))
        return self.current

    def _voice(self, name: str) -> Voice:
        self.in_body = True
        if name not in self.voices:
            for known in dict.fromkeys([*self.declared, name]):
                at_most(MAX_VOICES, len(self.voices), "voices")
                self.voices[known] = self.voices.get(known) or self._new_voice(known)
        return self.voices[name]

    def _new_voice(self, name: str) -> Voice:
        voice = Voice(self.default_unit, self.meter)
        voice.propagation = self.propagation
        voice.set_key(self.key[0] or Key(), self.key[1])
        for settings in (self.key[1], *self.declared.get(name, ())):
            voice.apply(settings)
        if self.tempo:
            voice.signs.append(self._tempo_mark(self.tempo, voice.unit))
        return voice

    def _tempo_mark(self, text: str, unit: Fraction) -> Mark:
        words, metronome = fields.parse_tempo(text, unit)
        return Mark("tempo", ZERO, 0, words, metronome=metronome)

    def _read_field(self, letter: str, value: str) -> None:
        if letter == "V":
            self._read_voice(value)
        elif letter == "K":
            self._read_key(value)
        elif letter == "I":
            self._read_instruction(*value.partition(" ")[::2])
        elif letter == "U" and (found := re.fullmatch(r"(\S) *= *([!+\"].*[!+\"])", value)):
            self.shorthands[found[1]] = self._sign(found[2])
        elif letter == "m":
            self.draft.warn("macros are not expanded")
        elif letter in "TC" and not self.has_music:
            name = "title" if letter == "T" else "composer"
            if getattr(self.draft, name):
                self.draft.credits.append(fields.plain_text(value))
            else:
                setattr(self.draft, name, fields.plain_text(value))
        elif self.current:
            self._read_body_field(letter, value, self.current)
        elif letter == "L":
            self.unit = fields.parse_unit(value)
        elif letter == "M":
            self.meter = fields.parse_meter(value)
        elif letter == "Q":
            self.tempo = value
        elif letter == "P" and self.has_key:
            self._read_body_field(letter, value, self.voice)
        elif letter == "P" and re.fullmatch(r"[A-Z\d(). ]{2,}", value):
            self.draft.warn(f"the parts are kept as printed, not in the order {value}")

    def _read_body_field(self, letter: str, value: str, voice: Voice) -> None:
        if letter == "L":
            voice.unit = fields.parse_unit(value)
        elif letter == "M":
            voice.set_meter(fields.parse_meter(value))
        elif letter == "Q":
            voice.signs.append(self._tempo_mark(value, voice.unit))
        elif letter == "P" and value:
            voice.signs.append(Mark("rehearsal", ZERO, 0, fields.plain_text(value)))
        elif letter == "w":
            voice.add_lyrics(value.removesuffix("\\"))
        elif letter == "s":
            symbols = re.findall(r'"[^"]*"|![^!]*!|\S', value)
            voice.add_symbols([(self._sign(symbol), symbol) for symbol in symbols])

    def _sign(self, text: str) -> Sign | None:
        """What a decoration, its shorthand or some quoted text stands for."""
        if len(text) == 1:
            return self.shorthands.get(text)
        return _quoted(text[1:-1]) if text[0] == '"' else text[1:-1].replace(" ", "")

    def _read_voice(self, value: str) -> None:
        name, _, rest = " ".join(value.split()).partition(" ")
        settings = fields.parse_settings(rest)
        if settings.percussion:
            self.draft.warn(PERCUSSION)
        if self.has_key or self.in_body:
            self.current = self._voice(name)
            self.current.apply(settings)
        else:
            self.declared.setdefault(name, []).append(settings)

    def _read_key(self, value: str) -> None:
        key, settings = fields.parse_key(value)
        if settings.percussion:
            self.draft.warn(PERCUSSION)
        if settings.explicit or (key and fields.key_alters(key, settings) != fields.key_alters(key, fields.Settings())):
            self.draft.warn(ODD_KEY)
        if not self.current:
            self.key, self.has_key = (key, settings), True
            self.unit = self.default_unit if self.meter else self.unit  # a later meter leaves it as it is
            return
        if key:
            self.current.set_key(key, settings)
        self.current.apply(settings)

    def _read_instruction(self, name: str, value: str) -> None:
        value = value.strip()
        if name in ("score", "staves"):
            self.layout = self.layout or fields.parse_layout(value)
        elif name == "propagate-accidentals":
            self.propagation = value
            for voice in self.voices.values():
                voice.propagation = value
        elif name == "abc-include":
            self.draft.warn(f"the included file {value} is not read")
        elif name == "staff" and re.fullmatch(r"[-+]\d", value):
            self.voice.staff_shift += int(value)
        elif name in ("setbarnb", "measurefirst") and re.fullmatch(r"\d{1,6}", value) and self.has_key:
            self.voice.bars[-1].frame.number = int(value)
            self.draft.trust_numbers = True

    def _read_music(self, line: str) -> None:
        if not self.has_key and not self.in_body and self.declared:
            self.current = self._voice(list(self.declared)[-1])
        for token in _TOKEN.finditer(line):
            kind, text = token.lastgroup, token[0]
            if kind == "field":
                self.in_body |= text[1] == "V"
                self._read_field(text[1], text[3:-1].strip())
            elif kind == "unknown":
                self.draft.warn(f"the sign {text!r} is not ABC and is passed over")
            elif kind == "decoration" and _OLD_CHORD.fullmatch(text) and not DYNAMIC.fullmatch(text[1:-1]):
                self._read_token("chord", f"[{text[1:-1]}]", self.voice)
            elif kind not in ("ignored", "dotted") and (kind != "space" or self.current):
                self._read_token(kind, text, self.voice)
        if self.current and not line.endswith("\\"):
            self.current.joined = False

    def _read_token(self, kind: str | None, text: str, voice: Voice) -> None:
        if kind in ("note", "chord"):
            self._read_notes(text, voice)
        elif kind == "space":
            voice.joined = False
        elif kind == "barline":
            voice.barline(text.lstrip("."))
        elif kind == "rest":
            voice.add([], voice.unit * _multiple(text[1:]), hidden=text[0] == "x")
        elif kind == "bars":
            voice.add_rest_bars(int(text[1:] or 1), hidden=text[0] == "X")
        elif kind == "ending":
            if voice.bars[-1].events:
                voice.barline("|")
            voice.bars[-1].frame.endings = passes_in(text)
        elif kind in ("text", "decoration") and (sign := self._sign(text)):
            voice.signs.append(sign)
            if isinstance(sign, str) and sign[:-1] in SPANS and SPANS[sign[:-1]][1]:
                voice.line_shift = SPANS[sign[:-1]][1] if sign[-1] == "(" else 0
        elif kind == "tuplet":
            voice.open_tuplet(*(int(number or 0) for number in [*text[1:].split(":"), "", ""][:3]))
        elif kind == "broken":
            voice.break_rhythm(text)
        elif kind == "sign":
            _read_sign(text, voice)
        self.has_music |= kind in ("note", "chord", "rest", "bars")

    def _read_notes(self, text: str, voice: Voice) -> None:
        inside, _, outside = text.rpartition("]") if text[0] == "[" else (text, "", "")
        heads: list[Head] = []
        length = fingering = None
        for decoration, accidental, microtone, letter, marks, multiple, tie in _HEAD.findall(inside):
            if not letter:
                fingering = decoration if decoration.isdigit() else None
                voice.signs += [] if fingering else [decoration]
                continue
            if microtone:
                self.draft.warn(MICROTONES)
            heads.append(voice.head(accidental, letter, marks))
            heads[-1].tie, heads[-1].fingering, fingering = bool(tie), fingering, None
            length = length or _multiple(multiple)
        if length:
            unit = Fraction(1, 2) if voice.grace else voice.unit
            voice.add(heads, unit * length * _multiple(outside) if outside else unit * length)


def _read_sign(text: str, voice: Voice) -> None:
    latest = next((bar.events[-1] for bar in voice.bars[:-3:-1] if bar.events), None)
    if text[0] in "{}":
        voice.grace = {"{": "appoggiatura", "{/": "acciaccatura"}.get(text)
    elif text == "&":
        voice.overlay()
    elif "&" in text:
        raise ValueError("a voice overlay in brackets, (& … &), is not supported: use & in each bar")
    elif text[0] == "(":
        voice.slur_starts += 1
    elif latest and text == ")":
        latest.slur_stops += 1
    elif latest:
        for head in latest.heads:
            head.tie = True


def _quoted(text: str) -> Mark | None:
    if not (words := fields.plain_text(re.sub(r"^(@[-\d.]+,[-\d.]+|[\^_<>@])", "", text))):
        return None
    if re.match(r"\(?[A-G](?![a-z]{4})|N\.?C", text) and not jump_in(words):
        return Mark("chord", ZERO, 0, words)
    return words_mark(words, ZERO, 0, above=text[0] != "_")
