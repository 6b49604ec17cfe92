"""Signs, lines and words around the notes. What the vocabulary has no name for is left undrawn."""

import re
from itertools import groupby

from museagent.synth.pages.drawing import Drawing, Glyph, Text, TextStyle
from museagent.synth.pages.engraved import LOOKS_LIKE_A_MARK, add_digits, add_lettered, add_line, add_sign
from museagent.synth.pages.typecase import GLYPHS
from museagent.synth.pages.verovio.ink import Group, Line
from museagent.vocabulary import DYNAMICS

NAMES = {code: name for name, codes in GLYPHS.items() for code in codes}
_KINDS = {
    **{"articStaccato": "staccato", "articStaccatissimo": "staccatissimo", "articAccent": "accent"},
    **{"articMarcato": "strong-accent", "articTenuto": "tenuto", "breathMarkComma": "breath-mark"},
    **{"ornamentTrill": "trill-mark", "ornamentTurn": "turn", "ornamentTurnInverted": "inverted-turn"},
    **{"ornamentMordent": "mordent", "ornamentShortTrill": "inverted-mordent", "fermata": "fermata"},
    **{"segno": "segno", "coda": "coda", "keyboardPedalPed": "pedal", "keyboardPedalUp": "pedal_up"},
}
_DYNAMIC_CODES = {
    **dict(zip(range(0xE520, 0xE526), "pmfrsz", strict=True)),
    **{0xE52A: "ppp", 0xE52B: "pp", 0xE52C: "mp", 0xE52D: "mf", 0xE52F: "ff", 0xE530: "fff", 0xE534: "fp"},
    **{0xE535: "fz", 0xE536: "sf", 0xE537: "sfp", 0xE539: "sfz", 0xE53C: "rf", 0xE53D: "rfz"},
}
_OCTAVE_CODES = {0xE510: "8", 0xE511: "8va", 0xE512: "8va", 0xE51C: "8vb", 0xE514: "15", 0xE515: "15ma"}
_SIGNS = ("artic", "fermata", "trill", "turn", "mordent", "breath", "pedal", "repeatMark")
_LINES = ("slur", "tie", "lv", "tupletBracket", "syl", "gliss")
_WORDS: dict[str, tuple[TextStyle, str]] = {
    **dict.fromkeys(("dir", "dynam", "mNum"), ("italic", "words")),
    **dict.fromkeys(("tempo", "reh"), ("bold", "words")),
    **dict.fromkeys(("label", "labelAbbr", "pgHead"), ("roman", "words")),
    "syl": ("roman", "lyrics"),
    "harm": ("roman", "chord_symbol"),
}
_CAPITAL_EMS, _LETTER_EMS = 0.62, 0.46


def draw_mark(drawing: Drawing, group: Group, attributes: dict[str, str]) -> None:
    if group.name in _LINES:
        drawing.shapes += [*group.strokes, *group.fills]
    if group.name in _WORDS:
        for line in group.lines:
            _words(drawing, line, *_WORDS[group.name])
    if group.name in _SIGNS:
        _signs(drawing, group)
    elif group.name == "dynam" and group.signs:
        word = "".join(_DYNAMIC_CODES.get(sign.code, "?") for sign in group.signs)
        if word in DYNAMICS:
            x = (group.signs[0].centre[0] + group.signs[-1].centre[0]) / 2
            add_lettered(drawing, word, word, x, group.signs[0].centre[1], 1.6 * group.signs[0].size, "dynamic")
    elif group.name == "tupletNum" and all(0 <= sign.code - 0xE880 <= 9 for sign in group.signs):
        for sign in group.signs:
            add_digits(drawing, str(sign.code - 0xE880), *sign.centre, 1.3 * sign.size, "tuplet")
    elif group.name == "fing":
        for line in group.lines:
            if re.fullmatch("[0-5]{1,2}", digits := "".join(run.text for run in line.runs)):
                add_digits(drawing, digits, line.x, line.y - 0.55, 1.1, "finger")
    elif group.name == "hairpin" and group.strokes:
        xs, ys = zip(*(point for stroke in group.strokes for point in stroke.points), strict=True)
        name = "crescendo" if attributes.get("form") == "cres" else "diminuendo"
        drawing.shapes += group.strokes
        drawing.add_band(name, min(xs), max(xs), (min(ys) + max(ys)) / 2, 1.2)
    elif group.name == "octave":
        for sign in (sign for sign in group.signs if sign.code in _OCTAVE_CODES):
            text = _OCTAVE_CODES[sign.code]
            kind = "8vb" if attributes.get("dis.place") == "below" else "15ma" if "15" in text else "8va"
            add_lettered(drawing, kind, text, *sign.centre, 1.5, "italic")
        add_line(drawing, group.strokes, "octave_line")
    elif group.name == "voltaBracket":
        for line in group.lines:
            if line.runs and (digit := line.runs[0].text[0]) in "123":
                add_lettered(drawing, f"volta_{digit}", digit + ".", line.x + 0.7, line.y - 0.7, 1.4, "bold")
        add_line(drawing, group.strokes, "volta_line")
    elif group.name == "arpeg" and group.turned_about and group.signs:
        x, y = group.turned_about
        steps = range(round(group.signs[-1].x + group.signs[-1].width - group.signs[0].x))
        drawing.shapes += [Glyph("wiggleArpeggiatoUp", x - 0.4, y - step, upright=True) for step in steps]


def _signs(drawing: Drawing, group: Group) -> None:
    waves = [sign for sign in group.signs if NAMES.get(sign.code) == "wiggleTrill"]
    for sign in group.signs:
        name = NAMES.get(sign.code, "")
        if kind := _KINDS.get(name.removesuffix("Above").removesuffix("Below")):
            add_sign(drawing, kind, name, *sign.centre, sign.size * (0.85 if kind == "pedal" else 1))
        elif name.startswith("accidental"):
            drawing.shapes.append(Glyph(name, sign.x, sign.y, sign.size))
    if waves:
        drawing.shapes += [Glyph("wiggleTrill", *wave.centre, centred=True, width=1.15) for wave in waves]
        drawing.add_band("trill_line", waves[0].x, waves[-1].x + 1, waves[0].centre[1])
    if group.name == "pedal":
        add_line(drawing, group.strokes, "pedal_line")


def _words(drawing: Drawing, line: Line, style: TextStyle, region: str) -> None:
    """A line of words and dynamics, placed by an estimate of their widths."""
    parts = []
    for in_music_font, together in groupby(line.runs, key=lambda run: 0xE000 <= ord(run.text[0]) < 0xF900):
        runs = list(together)
        text = "".join(run.text for run in runs).translate(_DYNAMIC_CODES)
        parts.append((text, runs[0], in_music_font, len(text) * runs[0].em * (0.33 if in_music_font else _LETTER_EMS)))
    x = line.x - sum(width for *_, width in parts) * {"middle": 0.5, "end": 1}.get(line.anchor, 0)
    for text, run, in_music_font, width in parts:
        if in_music_font and text in DYNAMICS:
            add_lettered(drawing, text, text, x + width / 2, line.y - 0.5, 1.6, "dynamic")
        elif not in_music_font and (region != "words" or not LOOKS_LIKE_A_MARK.fullmatch(text.strip())):
            styles: dict[str, TextStyle] = {"italic": "italic", "bold": "bold"}
            size = _CAPITAL_EMS * run.em
            drawing.shapes.append(Text(text, x, line.y, size, styles.get(run.style, style), "left", region))
        x += width + 0.4
