"""The values of ABC's information fields."""

import html
import re
import unicodedata
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from museagent.formats.abc.names import ACCIDENTALS, CLEFS, MODES
from museagent.score import Clef, Key, Meter, Metronome
from museagent.score.pitch import STEPS, key_alter

_ACCENTS = {
    "`": "\u0300",
    "'": "\u0301",
    "^": "\u0302",
    "~": "\u0303",
    '"': "\u0308",
    "c": "\u0327",
    "u": "\u0306",
    "v": "\u030c",
    "H": "\u030b",
}
_LIGATURES = {"ss": "ß", "ae": "æ", "AE": "Æ", "oe": "œ", "OE": "Œ", "aa": "å", "AA": "Å", "/o": "ø", "/O": "Ø"}
_ESCAPE = re.compile(r"""\\(?:u([0-9a-fA-F]{4})|(ss|ae|AE|oe|OE|aa|AA|/[oO])|([`'^~"cuvH])([A-Za-z])|([\\%&"]))""")
_KEY = re.compile(
    rf"([A-Ga-g])([#♯b♭]?)(?: *((?i:{'|'.join(mode[:3] for mode in MODES)})[a-zA-Z]*(?!=)\b|m\b|M\b))?(?![\w=])"
)
_CLEF = re.compile(r"(treble|bass|alto|tenor|[GFC])([1-5]?)([-+_^](?:8|15))?")
_SETTING = re.compile(r'([\w-]{1,40}) *= *("[^"]*"|\S+)|(\S+)')


@dataclass(slots=True)
class Settings:
    """What a K: or V: field says beside the key or the voice's id."""

    clef: Clef | None = None
    clef_shift: int = 0  # octaves that the clef moves the notes by
    octave: int | None = None
    transpose: int | None = None
    name: str | None = None
    percussion: bool = False
    alters: dict[str, int] = field(default_factory=dict)
    explicit: bool = False  # `alters` is the whole signature


def plain_text(text: str) -> str:
    def replacement(found: re.Match[str]) -> str:
        if found[3]:
            return unicodedata.normalize("NFC", found[4] + _ACCENTS[found[3]])
        return chr(int(found[1], 16)) if found[1] else _LIGATURES.get(found[2], found[5])

    text = re.sub(r"(?<!\\)&#?\w+;", lambda found: html.unescape(found[0]), text)
    return _ESCAPE.sub(replacement, text).encode(errors="replace").decode().strip()


def parse_meter(text: str) -> Meter | None:
    """Of several meters, such as `2/4 3/4`, the first."""
    text = re.sub(r"(/ *\d+) .*", r"\1", text).replace(" ", "")
    if text.upper() in ("C", "C|"):
        return Meter(2, 2, "cut") if "|" in text else Meter(4, 4, "common")
    if not (found := re.match(r"\(?(\d{1,3}(?:\+\d{1,3})*)\)?/(\d{1,3})", text)):
        return None
    meter = Meter(sum(map(int, found[1].split("+"))), int(found[2]))
    if not (meter.beats and meter.unit):
        raise ValueError(f"{meter} is not a meter")
    return meter


def parse_unit(text: str) -> Fraction:
    """An L: field, in quarter notes."""
    if not (found := re.match(r"([1-9]\d{0,2})(?: */ *([1-9]\d{0,2}))?", text)):
        raise ValueError(f"L:{text} is not a note length such as 1/8")
    return Fraction(4 * int(found[1]), int(found[2] or 1))


def parse_tempo(text: str, unit: Fraction) -> tuple[str, Metronome | None]:
    words = plain_text(" ".join(re.findall(r'"([^"]*)"', text)))
    rest = re.sub(r'"[^"]*"', " ", text).strip()
    if not (found := re.fullmatch(r"(?:(.*)=)? *(\d{1,4}(?:\.\d+)?)", rest)) or not float(found[2]):
        return words or rest, None
    beats = re.findall(r"([1-9]\d{0,2})/([1-9]\d{0,2})", found[1] or "")
    beat = sum((Fraction(4 * int(count), int(of)) for count, of in beats), Fraction(0))
    return words, Metronome(beat or unit, float(found[2]))


def parse_key(text: str) -> tuple[Key | None, Settings]:
    """A K: field. There is no key where it only sets a clef."""
    if text[:2] in ("HP", "Hp"):
        return Key(2), parse_settings(text[2:])
    if not (found := _KEY.match(text)):
        settings = parse_settings(text)
        if text and not text.lower().startswith("none") and settings == Settings() and "=" not in text:
            raise ValueError(f"K:{text} is not a key such as G, Bb or F#m")
        return Key() if text.lower().startswith("none") else None, settings
    given = "minor" if found[3] == "m" else "major" if found[3] in (None, "M") else found[3].lower()
    mode = next(mode for mode in MODES if mode[:3] == given[:3])
    fifths = "FCGDAEB".index(found[1].upper()) - 1 + 7 * {"": 0, "#": 1, "♯": 1}.get(found[2], -1) + MODES[mode]
    return Key(fifths, mode), parse_settings(text[found.end() :])


def key_alters(key: Key, settings: Settings) -> dict[str, int]:
    return {step: 0 if settings.explicit else key_alter(key.fifths, step) for step in STEPS} | settings.alters


def parse_settings(text: str) -> Settings:
    settings = Settings()
    given = _SETTING.findall(re.sub(r" (=[a-gA-G]\b)", r" ♮\1", text))
    for name, value, word in sorted(given, key=lambda setting: setting[0] in ("middle", "m")):  # it needs the clef
        value = value.strip('"')
        if (name == "clef" or len(word) > 1) and (found := _CLEF.fullmatch(word or value)):
            sign: Any = CLEFS[found[1]][0]
            octave = {"8": 1, "15": 2}[found[3][1:]] * (1 if found[3][0] in "+^" else -1) if found[3] else 0
            settings.clef = Clef(sign, int(found[2] or CLEFS[found[1]][1]), octave)
            settings.clef_shift = octave if found[3] and found[3][0] in "+-" else 0
        elif (word or value) == "perc":
            settings.percussion = True
        elif name in ("name", "nm"):
            settings.name = plain_text(value.replace("\\n", " "))
        elif name == "octave" and re.fullmatch(r"[-+]?[0-4]", value):
            settings.octave = int(value)
        elif name in ("transpose", "t") and re.fullmatch(r"[-+]?[0-4]?\d", value):
            settings.transpose = int(value)
        elif name in ("middle", "m") and (found := re.fullmatch(r"([A-Ga-g])([,']{0,3})", value)):
            middle = STEPS.index(found[1].upper()) + 7 * written_octave(found[1], found[2])
            settings.octave = round(((settings.clef or Clef("G", 2)).middle_line - middle) / 7) - settings.clef_shift
        elif word == "exp":
            settings.explicit = True
        elif name == "♮":
            settings.alters[value.upper()] = 0
        elif re.fullmatch(r"((\^\^?|__?)[a-gA-G])+", word):
            settings.alters |= {step.upper(): ACCIDENTALS[sign] for sign, step in re.findall(r"([\^_]+)(.)", word)}
    if settings.transpose and settings.octave and re.search(r"\bm(iddle)?=", text):
        settings.transpose -= 12 * settings.octave
    return settings


def written_octave(letter: str, marks: str) -> int:
    return 4 + letter.islower() + marks.count("'") - marks.count(",")


def parse_layout(text: str) -> list[list[list[str]]]:
    """A %%score line as parts, each of staves, each of voice ids."""
    parts: list[list[list[str]]] = []
    in_brace = in_staff = False
    for token in re.findall(r"[{}()]|[\w.-]+", text):
        if token in "{}":
            in_brace = token == "{"
            parts += [[]] if in_brace else []
        elif token == ")":
            in_staff = False
        elif in_staff and parts[-1]:
            parts[-1][-1].append(token)
        else:
            parts += [] if in_brace else [[]]
            in_staff = token == "("
            parts[-1].append([] if in_staff else [token])
    return parts
