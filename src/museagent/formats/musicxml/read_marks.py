"""MusicXML's directions, chord symbols and heading."""

import re
from dataclasses import replace
from fractions import Fraction

from museagent.formats.chord_symbols import SUFFIXES, alter_text
from museagent.formats.draft import Draft
from museagent.formats.musicxml.names import DOUBT_PREFIX, VALUES
from museagent.formats.words import words_mark
from museagent.formats.xml import Element
from museagent.score import Mark, Metronome, Moment
from museagent.score.notes import dotted

_NUMBER = re.compile(r"\d{1,6}(\.\d+)?")
_NUMERALS = dict(zip("1234567", ("I", "II", "III", "IV", "V", "VI", "VII"), strict=True))
_PLACEHOLDERS = {"title", "composer", "untitled score", "composer / arranger", "music21", "music21 fragment"}
_SMUFL_NOTES = str.maketrans("\ue1d3\ue1d5\ue1d7\ue1e7\ueca3\ueca5\ueca7\uecb7", "\U0001d15e♩♪." * 2)


def read_heading(root: Element, draft: Draft) -> None:
    typed: dict[str, str] = {}
    sized: list[tuple[float, str]] = []
    for credit in root.iterchildren("credit"):
        words = credit.findall("credit-words")
        text = _clean(" ".join(item.text or "" for item in words))
        kind = credit.findtext("credit-type") or ""
        if text and credit.get("page", "1") == "1" and kind not in ("page number", "rights"):
            typed.setdefault(kind, text)
            size = _NUMBER.match(words[0].get("font-size", ""))
            sized.append((float(size[0]) if size else 0, text))
            if not kind and "right" in (words[0].get("justify"), words[0].get("halign")):
                typed.setdefault("right", text)
    work, movement = _clean(root.findtext("work/work-title")), _clean(root.findtext("movement-title"))
    creators = [(item.get("type"), _clean(item.text)) for item in root.iterfind("identification/creator")]
    composer = next((name for role, name in creators if role == "composer" and name), "")
    draft.composer = composer or typed.get("composer") or typed.get("right", "")
    largest = max((entry for entry in sized if entry[1] != draft.composer), key=lambda e: e[0], default=(0, ""))[1]
    draft.title = movement or work or typed.get("title") or largest
    draft.credits = [work, _clean(root.findtext("work/work-number")), *(text for _, text in sized)]
    draft.credits += [
        _clean(item.text) for item in root.iterfind("identification/*/miscellaneous-field[@name='credit']")
    ]
    draft.credits += [name for _, name in creators if not any(name in line for line in draft.credits)]


def _clean(text: str | None) -> str:
    line = " ".join((text or "").split())
    return "" if line.lower() in _PLACEHOLDERS else line


def read_direction(element: Element, draft: Draft, moment: Moment, staff: int, part: int) -> None:
    """Add what a <direction> says. `part` keeps the spans of different parts apart."""
    bar = draft.bar(moment.bar_index)
    if (footnote := element.findtext("footnote") or "").startswith(DOUBT_PREFIX):
        bar.doubts += footnote.removeprefix(DOUBT_PREFIX).splitlines()
        return
    placement = element.get("placement")
    words, metronome = "", None
    for kind in element.iterchildren("direction-type"):
        for item in kind:
            tag = item.tag
            if tag == "words":
                words += "" if item.get("print-object") == "no" else item.text or ""
            elif tag == "dynamics":
                bar.marks += dynamics(item, moment.onset, staff, above=placement == "above")
            elif tag == "metronome":
                metronome = _metronome(item)
            elif tag == "rehearsal":
                bar.marks.append(Mark("rehearsal", moment.onset, staff, (item.text or "").strip()))
            elif tag in ("segno", "coda"):
                bar.marks.append(Mark("segno" if tag == "segno" else "coda", moment.onset, staff))
            elif tag in ("wedge", "octave-shift", "pedal"):
                _read_span(item, draft, moment, staff, part)
    sound = element.find("sound")
    metronome = metronome or _playback_tempo(sound)
    words = words.translate(_SMUFL_NOTES)
    if words.strip() or metronome:
        bar.marks.append(words_mark(words, moment.onset, staff, above=placement != "below", metronome=metronome))
    if sound is not None:
        _read_jumps(sound, bar.marks, moment.onset, staff)


def read_sound(sound: Element, marks: list[Mark], onset: Fraction, staff: int) -> None:
    """A <sound> that stands alone."""
    if (metronome := _playback_tempo(sound)) and not any(m.metronome and m.onset == onset for m in marks):
        if marks and marks[-1].kind == "tempo" and marks[-1].onset == onset:
            marks[-1] = replace(marks[-1], metronome=metronome)
        else:
            marks.append(Mark("tempo", onset, staff, metronome=metronome))
    _read_jumps(sound, marks, onset, staff)


def dynamics(element: Element, onset: Fraction, staff: int, *, above: bool) -> list[Mark]:
    text = "".join(item.text or "" if item.tag == "other-dynamics" else item.tag for item in element).strip()
    return [Mark("dynamic", onset, staff, text, above)] if text else []


def chord_symbol(harmony: Element) -> str:
    kind = harmony.find("kind")
    if kind is not None and kind.text == "none":
        return kind.get("text") or "N.C."
    if kind is None or not (root := _symbol_note(harmony, "root")):
        return (harmony.findtext("function") or "").strip() or _numeral(harmony)
    text = root + (kind.get("text") or SUFFIXES.get((kind.text or "").strip(), ""))
    for degree in harmony.iterchildren("degree"):
        if degree.get("print-object") != "no":
            sign = alter_text(_alter(degree.findtext("degree-alter")))
            action = {"add": "" if sign else "add", "subtract": "no"}.get(degree.findtext("degree-type") or "", "")
            text += f"{action}{sign}{(degree.findtext('degree-value') or '').strip()}"
    return f"{text}/{bass}" if (bass := _symbol_note(harmony, "bass")) else text


def _numeral(harmony: Element) -> str:
    """The root is a degree of the scale, with an attribute for how it is printed."""
    if (root := harmony.find("numeral/numeral-root")) is None:
        return ""
    kind = harmony.find("kind")
    text = root.get("text") or _NUMERALS.get((root.text or "").strip(), "")
    if not root.get("text") and (harmony.findtext("kind") or "").startswith(("minor", "diminished", "half")):
        text = text.lower()
    sign = alter_text(_alter(harmony.findtext("numeral/numeral-alter")))
    return sign + text + ("" if kind is None else kind.get("text", ""))


def _symbol_note(harmony: Element, role: str) -> str:
    step = (harmony.findtext(f"{role}/{role}-step") or "").strip()
    return step + alter_text(_alter(harmony.findtext(f"{role}/{role}-alter")))


def _alter(text: str | None) -> int:
    return max(-2, min(2, round(float(text or 0))))


def _metronome(element: Element) -> Metronome | None:
    value = VALUES.get(element.findtext("beat-unit") or "")
    number = _NUMBER.search(element.findtext("per-minute") or "")
    if not value or not number or not float(number[0]):
        return None
    printed = element.get("print-object") != "no"
    return Metronome(dotted(value, len(element.findall("beat-unit-dot"))), float(number[0]), printed)


def _playback_tempo(sound: Element | None) -> Metronome | None:
    number = None if sound is None else _NUMBER.match(sound.get("tempo", ""))
    return Metronome(Fraction(1), float(number[0]), printed=False) if number and float(number[0]) else None


def _read_jumps(sound: Element, marks: list[Mark], onset: Fraction, staff: int) -> None:
    """Jumps that only playback attributes name."""
    if sound.get("tocoda"):
        marks[:] = [mark for mark in marks if (mark.kind, mark.onset) != ("coda", onset)]
    for name, text in (("dacapo", "D.C."), ("dalsegno", "D.S."), ("tocoda", "To Coda"), ("fine", "Fine")):
        if sound.get(name, "no") != "no" and not any(m.kind == "jump" and m.text.startswith(text) for m in marks):
            marks.append(Mark("jump", onset, staff, text))


def _read_span(item: Element, draft: Draft, moment: Moment, staff: int, part: int) -> None:
    kind = item.get("type")
    key = (part, item.tag, item.get("number", "1"))
    if kind in ("stop", "discontinue"):
        draft.close_span(key, moment)
    elif kind == "crescendo":
        draft.open_span(key, "crescendo", staff, moment)
    elif kind == "diminuendo":
        draft.open_span(key, "diminuendo", staff, moment)
    elif kind in ("up", "down"):
        octaves = {"15": 2, "22": 3}.get(item.get("size", "8"), 1)
        draft.open_span(key, "octave", staff, moment, octaves=octaves if kind == "down" else -octaves)
    elif kind in ("start", "change", "resume"):
        draft.open_span(key, "pedal", staff, moment)
