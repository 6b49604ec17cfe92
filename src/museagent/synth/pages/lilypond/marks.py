"""Signs, lines and words around the notes. What the vocabulary has no name for is left undrawn."""

import re
from collections.abc import Sequence
from dataclasses import replace

from museagent.synth.pages.drawing import Drawing, Glyph, Symbol, Text, TextStyle
from museagent.synth.pages.engraved import LOOKS_LIKE_A_MARK, add_digits, add_lettered, add_line, add_sign, dot
from museagent.synth.pages.lilypond.listing import Grob, Sign, Word
from museagent.synth.pages.lilypond.notes import ACCIDENTALS, HEADS, accidental_glyph, flag_glyph
from museagent.vocabulary import DYNAMICS

_SIGNS = {
    "scripts.staccato": ("staccato", "articStaccatoAbove"),
    "scripts.ustaccatissimo": ("staccatissimo", "articStaccatissimoAbove"),
    "scripts.dstaccatissimo": ("staccatissimo", "articStaccatissimoBelow"),
    "scripts.sforzato": ("accent", "articAccentAbove"),
    "scripts.umarcato": ("strong-accent", "articMarcatoAbove"),
    "scripts.dmarcato": ("strong-accent", "articMarcatoBelow"),
    "scripts.tenuto": ("tenuto", "articTenutoAbove"),
    "scripts.rcomma": ("breath-mark", "breathMarkComma"),
    "scripts.trill": ("trill-mark", "ornamentTrill"),
    "scripts.turn": ("turn", "ornamentTurn"),
    "scripts.reverseturn": ("inverted-turn", "ornamentTurnInverted"),
    **{f"scripts.{name}mordent": ("mordent", "ornamentMordent") for name in ("", "prall", "up", "down")},
    **{
        f"scripts.{name}": ("inverted-mordent", "ornamentShortTrill")
        for name in ("prall", "prallprall", "upprall", "downprall", "prallup", "pralldown", "lineprall")
    },
    "scripts.ufermata": ("fermata", "fermataAbove"),
    "scripts.dfermata": ("fermata", "fermataBelow"),
    "scripts.segno": ("segno", "segno"),
    "scripts.coda": ("coda", "coda"),
    "pedal.Ped": ("pedal", "keyboardPedalPed"),
    "pedal.*": ("pedal_up", "keyboardPedalUp"),
}
_CAPITAL_EMS = 0.68
_TITLE_SIZE = 2.0
_FINGERS = re.compile(r"[0-5]{1,3}")


def draw_mark(drawing: Drawing, grob: Grob) -> None:
    if draw := _DRAWERS.get(grob.name):
        draw(drawing, grob)
    elif grob.name.endswith(("Script", "Mark", "Text", "Pedal")) or grob.name in ("Titles", "BreathingSign"):
        _draw_signs(drawing, grob)
        _draw_words(drawing, grob.words)


def _lines(drawing: Drawing, grob: Grob) -> None:
    drawing.shapes += [*grob.strokes, *grob.fills]


def _draw_signs(drawing: Drawing, grob: Grob) -> None:
    if any(sign.name in HEADS for sign in grob.signs):
        _metronome(drawing, grob)
        return
    for sign in grob.signs:
        if sign.name in _SIGNS:
            add_sign(drawing, *_SIGNS[sign.name], *sign.centre, sign.size * (0.8 if "Ped" in sign.name else 1))
        elif sign.name.endswith("portato"):
            way = -0.55 if sign.name == "scripts.dportato" else 0.55
            add_sign(drawing, *_SIGNS["scripts.tenuto"], sign.x, sign.y - way / 4, sign.size)
            add_sign(drawing, *_SIGNS["scripts.staccato"], sign.x, sign.y - way * 1.25, sign.size)
        elif sign.name.removeprefix("accidentals.") in ACCIDENTALS and grob.name == "TextScript" and not grob.words:
            drawing.shapes.append(accidental_glyph(sign))  # an ornament's


def _metronome(drawing: Drawing, grob: Grob) -> None:
    heads = [sign for sign in grob.signs if sign.name in HEADS]
    if len(heads) > 1 or not any("=" in word.text for word in grob.words):
        return
    (head,) = heads
    name, value = HEADS[head.name]
    dots = [dot(*sign.centre, 0.2 * sign.size) for sign in grob.signs if sign.name == "dots.dot"]
    flags = [(sign, flag) for sign in grob.signs if (flag := flag_glyph(sign, 0.1))]
    drawing.shapes += [Glyph(name, head.left, head.y, head.size, width=head.right - head.left), *grob.strokes, *dots]
    drawing.shapes += [flag for _, flag in flags]
    attributes = {"value_up": 2.0 ** (2 - int(flags[0][0].name[-1])) if flags else value, "dots_up": len(dots)}
    drawing.symbols.append(Symbol("metronome", head.centre[0], head.y, dict(attributes)))


def _phrases(words: Sequence[Word]) -> list[Word]:
    """Neighbours joined, so that they do not run into each other in a wider face."""
    phrases: list[Word] = []
    for word in sorted(words, key=lambda word: (round(word.y, 1), word.x)):
        last = phrases[-1] if phrases else None
        if last and last.face == word.face and abs(last.y - word.y) < 0.1 and not word.in_music_font:
            gap = word.x - last.x - last.width
            if gap < 0.45 * word.em and not (last.text.endswith("(") and "=" in word.text):
                text = last.text + (" " if gap > 0.1 * word.em else "") + word.text
                phrases[-1] = replace(last, text=text, width=word.x + word.width - last.x)
                continue
        phrases.append(word)
    return phrases


def _text(word: Word, region: str) -> Text:
    size = _CAPITAL_EMS * word.em
    style: TextStyle = "italic" if "Ita" in word.face else "bold" if "Bold" in word.face else "roman"
    return Text(word.text, word.x, word.y, size, "title" if size > _TITLE_SIZE else style, "left", region)


def _draw_words(drawing: Drawing, words: Sequence[Word]) -> None:
    for word in _phrases(words):
        text = word.text.strip()
        if text in DYNAMICS and (word.in_music_font or "Ita" in word.face):
            add_lettered(drawing, text, text, *word.centre, 0.4 * word.em if word.in_music_font else 1.5, "dynamic")
        elif word.in_music_font:
            if _FINGERS.fullmatch(text) and word.em < 3:
                add_digits(drawing, text, *word.centre, word.em / 2, "finger")
        elif "=" in text or not LOOKS_LIKE_A_MARK.fullmatch(text):
            drawing.shapes.append(_text(word, "words"))


def _fingering(drawing: Drawing, grob: Grob) -> None:
    for word in grob.words:
        if _FINGERS.fullmatch(digits := re.sub(r"\D", "", word.text)):
            add_digits(drawing, digits, *word.centre, word.bottom - word.top, "finger")


def _tuplet_number(drawing: Drawing, grob: Grob) -> None:
    if len(grob.words) == 1 and (word := grob.words[0]).text.isdecimal():
        add_digits(drawing, word.text, *word.centre, word.bottom - word.top, "tuplet")


def _in_region(drawing: Drawing, grob: Grob, region: str) -> None:
    for word in _phrases(grob.words):
        if not word.in_music_font:
            text = _text(word, region)
            drawing.shapes.append(replace(text, x=word.centre[0], size=0.9 * text.size, anchor="middle"))


def _chord_name(drawing: Drawing, grob: Grob) -> None:
    if not grob.signs:
        _in_region(drawing, grob, "chord_symbol")


def _words_and_line(drawing: Drawing, grob: Grob) -> None:
    if any(len(word.text) > 2 and word.text[0].isalpha() for word in grob.words):
        _draw_words(drawing, grob.words)
        _lines(drawing, grob)


def _hairpin(drawing: Drawing, grob: Grob) -> None:
    if len(grob.strokes) == 2:
        left, top, right, bottom = grob.box()
        _lines(drawing, grob)
        name = "crescendo" if grob.facts["direction"] > 0 else "diminuendo"
        drawing.add_band(name, left, right, (top + bottom) / 2, max(1.2, bottom - top - 0.6))


def _ottava(drawing: Drawing, grob: Grob) -> None:
    for word in grob.words[:1]:
        text = "".join(part.text for part in sorted(grob.words, key=lambda part: part.x)).strip()[:4]
        below = grob.facts["direction"] < 0
        kind = "8vb" if below else "15ma" if text.startswith("15") else "8va"
        if text[:1] == "8" or kind == "15ma":
            add_lettered(drawing, kind, text, *word.centre, _CAPITAL_EMS * word.em, "italic")
    add_line(drawing, grob.strokes, "octave_line")


def _volta(drawing: Drawing, grob: Grob) -> None:
    for word in sorted(grob.words, key=lambda word: word.x)[:1]:
        if word.text[0] in "123":
            add_lettered(drawing, f"volta_{word.text[0]}", word.text[0] + ".", word.x + 0.6, word.y - 0.6, 1.25, "bold")
    add_line(drawing, grob.strokes, "volta_line")


def _run_of(signs: Sequence[Sign], name: str) -> list[Sign]:
    return [sign for sign in signs if sign.name == name]


def _trill(drawing: Drawing, grob: Grob) -> None:
    _draw_signs(drawing, grob)
    if waves := _run_of(grob.signs, "scripts.trill_element"):
        drawing.shapes += [Glyph("wiggleTrill", *wave.centre, centred=True, width=1.15) for wave in waves]
        left, right = min(wave.left for wave in waves), max(wave.right for wave in waves)
        drawing.add_band("trill_line", left, right, waves[0].centre[1])


def _arpeggio(drawing: Drawing, grob: Grob) -> None:
    waves = _run_of(grob.signs, "scripts.arpeggio")
    drawing.shapes += [Glyph("wiggleArpeggiatoUp", wave.right + 0.1, wave.bottom, upright=True) for wave in waves]


_DRAWERS = {
    **dict.fromkeys(("Slur", "PhrasingSlur", "Tie", "LaissezVibrerTie", "RepeatTie", "TupletBracket"), _lines),
    **dict.fromkeys(("LyricHyphen", "LyricExtender", "Glissando", "VoiceFollower"), _lines),
    **dict.fromkeys(("TextSpanner", "DynamicTextSpanner"), _words_and_line),
    **dict.fromkeys(("BarNumber", "InstrumentName"), lambda drawing, grob: _in_region(drawing, grob, "words")),
    **dict.fromkeys(("LyricText", "StanzaNumber"), lambda drawing, grob: _in_region(drawing, grob, "lyrics")),
    "PianoPedalBracket": lambda drawing, grob: add_line(drawing, grob.strokes, "pedal_line"),
    "ChordName": _chord_name,
    "Fingering": _fingering,
    "TupletNumber": _tuplet_number,
    "Hairpin": _hairpin,
    "OttavaBracket": _ottava,
    "VoltaBracket": _volta,
    "TrillSpanner": _trill,
    "Arpeggio": _arpeggio,
}
