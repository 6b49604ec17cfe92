"""Draws and labels what stands around the staves: dynamics, lines, words, lyrics, and a reader's pencil marks."""

from random import Random

import numpy as np

from museagent.synth.pages.drawing import Drawing, Glyph, Stroke, Text
from museagent.synth.pages.plate.sketch import Measure
from museagent.synth.pages.plate.system import System
from museagent.vocabulary import DYNAMICS


def _phrases(text: str) -> list[str]:
    return text.split("|")


_WORDS = _phrases(
    "cresc.|dim.|dolce|legato|rit.|a tempo|poco rall.|espressivo|sempre|sotto voce|ten.|"
    "decresc.|cre - - scen - - do|più mosso|ben marcato|m.d.|m.g.|l.h.|simile|con forza|"
    "leggiero|calando|smorz.|una corda|Fine.|D.C. al Fine|D.S.|To Coda|stacc.|poco a poco|"
    "morendo|sostenuto|riten.|rubato|accel.|a)|b)|(13231)|ad lib.|molto"
)
_TEMPOS = _phrases(
    "Allegro.|Andante|Adagio cantabile|Moderato.|Presto|Allegretto|Lento|Tempo I.|TRIO.|"
    "MENUETTO|Var. II.|Langsam|Nicht zu schnell|Vivace|Largo|Coda|Tempo di Marcia|"
    "Allegro ma non troppo|Slowly|Modéré"
)
_TITLES = _phrases(
    "SONATE|Sonata No. 8|Deux Nocturnes.|PRELUDIO|Lieder ohne Worte|Op. 68, No. 10.|"
    "für das Pianoforte|WALTZ|J. Haydn (1732-1809)|ROBERT SCHUMANN|À Madame la Comtesse|"
    "Edition No. 9806|ПРЕЛЮДИЯ|Good Old Songs|12|186|Copyright 1908 by the publisher|Etude|"
    "BOOK ONE|QUATUOR"
)
_QUALITIES = ("", "", "m", "7", "m7", "maj7", "dim", "sus4", "6", "9", "m7b5", "/G", "/E")


def draw_directions(system: System, measures: list[Measure], edges: list[float], parts: list[int]) -> None:
    """`edges` are the barlines' places, from the start of the first bar."""
    style, rng, staves = system.style, system.rng, len(system.middles)
    _lyrics(system, measures)
    for measure, left, right in zip(measures, edges, edges[1:], strict=False):
        xs = sorted({round(event.x) + 0.5 for event in measure.events}) or [left + 2]
        staff = rng.choice([max(staves - 2, 0)] * 3 + list(range(staves)))
        side = 1 if rng.random() < 0.85 else -1
        if rng.random() < 0.6 * style.dynamics:
            word, x = rng.choice((*DYNAMICS, "p", "f", "p", "f", "sf", "pp", "mf")), rng.choice(xs)
            y = system.claim(staff, side, x - len(word), x + len(word), 2.0)
            system.lettered(word, word, x, y, 1.6 * style.mark_size, "dynamic")
        if rng.random() < 0.35 * style.dynamics:
            start = rng.choice(xs)
            _hairpin(system, staff, side, start, min(start + rng.uniform(3, 22), system.right))
        if rng.random() < 0.25 * style.dynamics:
            _words(system, staff, side, rng.choice(xs), rng.choice(_WORDS), "italic")
        if rng.random() < style.pedals:
            _pedal(system, staves - 1, xs[0], max(xs[-1], xs[0] + 4.5))
        if rng.random() < 0.08:
            _octave(system, rng.randrange(staves), rng.choice(xs), min(right + rng.uniform(0, 30), system.right))
        if rng.random() < (0.6 if "repeat" in measure.barline else 0.08):
            _volta(system, left, right)
        if rng.random() < 0.02:
            name, x = rng.choice(("segno", "coda")), rng.choice((left, right))
            system.sign(name, name, x, system.claim(0, -1, x - 1.3, x + 1.3, 3), style.mark_size * 0.9)
        for x in xs[:: max(len(xs) // 2, 3)]:
            if rng.random() < style.chord_symbols:
                name = rng.choice("ABCDEFG") + rng.choice(("", "", "", "b", "#", "♭", "♯")) + rng.choice(_QUALITIES)
                _words(system, 0, -1, x - 0.5, name, style.chord_face, "chord_symbol")
        if style.numbers_bars:
            number = str(rng.randint(1, 40))
            system.add(Text(number, left + 0.3, system.middles[0] - 2.9, 1.4, "italic", region=None))
        if rng.random() < (0.5 if measure.meter else 0.02):
            _tempo(system, left)
    if rng.random() < 0.3:
        system.add(Text(str(rng.randint(2, 199)), system.left, system.middles[0] - 4.3, 1.2, "italic"))
    if system.left > 12:
        for staff in range(len(parts)):
            name = rng.choice(("Piano.", "Voice", "PIANOFORTE.", "Violino", "Singstimme.", "14.", "No. 2"))
            system.add(
                Text(name, system.left - 2.5, system.middles[staff] + rng.choice((0.7, 6)), 1.4, "roman", "right")
            )


def _words(system: System, staff: int, side: int, x: float, text: str, style: str, region: str = "words") -> float:
    size = system.style.text_size
    right = x + 0.72 * size * len(text)
    y = system.claim(staff, side, x, right, size * 1.3) + size / 2
    system.add(Text(text, x, y, size, style, region=region))  # type: ignore[arg-type]
    return y


def _lyrics(system: System, measures: list[Measure]) -> None:
    sung = [event for measure in measures for event in measure.events if event.lyric]
    size = system.style.text_size * 0.85
    for staff in {event.staff for event in sung}:
        for _ in range(system.rng.choice((1, 1, 1, 2))):
            y = system.claim(staff, 1, system.left + 8, system.right, 1.4 * size) + size / 2
            for event in (event for event in sung if event.staff == staff):
                text = event.lyric.removesuffix(" -")
                system.add(Text(text, event.x - 0.6, y, size, region="lyrics"))
                if text != event.lyric:
                    x = event.x + 0.8 * size * len(text) + 0.2
                    system.add(Stroke([(x, y - 0.3), (x + 0.5, y - 0.3)], 0.12))


def _hairpin(system: System, staff: int, side: int, left: float, right: float) -> None:
    opening, name = system.rng.uniform(0.4, 0.85), system.rng.choice(("crescendo", "diminuendo"))
    if right - left < 2.5:
        return
    y = system.claim(staff, side, left, right, 2 * opening)
    tip, mouth = (left, right) if name == "crescendo" else (right, left)
    system.add(*(Stroke([(tip, y), (mouth, y + way * opening)], system.style.stem) for way in (-1, 1)))
    system.drawing.add_band(name, left, right, y, 1.2)


def _pedal(system: System, staff: int, left: float, right: float) -> None:
    y = system.claim(staff, 1, left - 1.5, right + 1, 2)
    if system.style.pedals < 0.25:
        system.add(Stroke([(left, y + 0.5), (right, y + 0.5)], 0.12))
        system.add(*(Stroke([(x, y + 0.5), (x, y - 0.7)], 0.12) for x in (left, right)))
        system.drawing.add_band("pedal_line", left, right, y + 0.5)
        return
    system.sign("pedal", "keyboardPedalPed", left, y, system.style.mark_size * 0.85)
    if system.rng.random() < 0.85:
        system.sign("pedal_up", "keyboardPedalUp", right, y, system.style.mark_size * 0.85)


def _octave(system: System, staff: int, left: float, right: float) -> None:
    rng = system.rng
    kind = rng.choice(("8va",) * 6 + ("8vb", "8vb", "15ma"))
    side = 1 if kind == "8vb" else -1
    text = rng.choice({"8va": ("8", "8", "8va"), "8vb": ("8", "8vb"), "15ma": ("15", "15ma")}[kind])
    y = system.claim(staff, side, left - 1, right, 1.5)
    system.lettered(kind, text, left, y, rng.uniform(1.2, 1.7), "italic")
    start, y = left + 0.6 * len(text) + 0.3, y + side * rng.uniform(0, 0.6)
    dash, gap = rng.choice(((0.2, 0.35), (0.22, 0.6), (0.5, 0.5), (0.9, 0.7)))
    if right > start + 1:
        thickness = 0.22 if dash < 0.3 else 0.12
        system.add(*(Stroke([(x, y), (x + dash, y)], thickness) for x in np.arange(start, right, dash + gap)))
        system.add(Stroke([(right, y), (right, y - side * rng.uniform(0.1, 1.2))], 0.12))
        system.drawing.add_band("octave_line", start, right, y)


def _volta(system: System, left: float, right: float) -> None:
    rng, left, right = system.rng, left + 0.2, right - 0.2
    y = system.claim(0, -1, left + 0.5, right - 0.5, 2.4) - 1.2
    number, drop = rng.choice("1112223"), rng.uniform(1.6, 3)
    system.add(Stroke([(left, y), (right, y)], 0.13))
    system.add(*(Stroke([(x, y), (x, y + drop)], 0.13) for x in (left, right)[: rng.choice((1, 2, 2))]))
    x = left + rng.choice((1.3, 1.3, 2, min((right - left) / 2, 5)))
    system.lettered(f"volta_{number}", number + rng.choice((".", ".", "")), x, y + 1.2, rng.uniform(1.1, 1.6), "bold")
    system.drawing.add_band("volta_line", left, right, y)


def _tempo(system: System, x: float) -> None:
    rng, size = system.rng, system.style.text_size
    text = rng.choice(_TEMPOS) if rng.random() < 0.7 else ""
    y = _words(system, 0, -1, x, text, "bold")
    if not text or rng.random() < 0.6:
        x += 0.95 * size * len(text) + 2
        value, dots = rng.choice((2, 1, 1, 1, 0.5)), int(rng.random() < 0.3)
        system.add(Glyph("noteheadHalf" if value == 2 else "noteheadBlack", x, y - 0.3, 0.75, width=0.95))
        system.add(Stroke([(x + 0.9, y - 0.4), (x + 0.9, y - 2.7)], 0.1))
        if value < 1:
            system.add(Glyph("flag8thUp", x + 0.85, y - 2.7, 0.65))
        if dots:
            system.dot(x + 1.5, y - 0.3, 0.18)
        system.label("metronome", x + 0.47, y - 0.3, value_up=value, dots_up=dots)
        system.add(Text("(" * bool(text), x - 0.3, y, size, anchor="right", region=None))
        system.add(Text(f"= {rng.randint(40, 208)}{')' * bool(text)}", x + 2.1, y, size * 0.85))


def draw_heading(drawing: Drawing, top: float, rng: Random) -> float:
    """Titles, a paragraph or a picture. Returns the height used."""
    y = top
    for _ in range(rng.randint(1, 3)):
        size = rng.choice((rng.uniform(1.3, 2.2), rng.uniform(2, 6)))
        y += size * 1.5
        x, style = drawing.width * rng.uniform(0.2, 0.8), rng.choice(("title", "title", "roman", "italic"))
        text = rng.choice(_TITLES) if size > 1.6 else " ".join(rng.choices(_WORDS + _TEMPOS + _TITLES, k=9))
        drawing.shapes.append(Text(text, x, y, size, style, "middle"))  # type: ignore[arg-type]
    if rng.random() < 0.3:
        x = drawing.width * rng.choice((0.08, 0.92))
        for _ in range(rng.randint(4, 25)):
            drawing.shapes.append(Stroke(_scribble(x, (top + y) / 2, 1.0, rng), rng.uniform(0.1, 0.7)))
    return y - top + 2


def draw_pencil(drawing: Drawing, amount: float, rng: Random) -> None:
    for _ in range(round(30 * amount)):
        x, y = rng.uniform(0, drawing.width), rng.uniform(0, drawing.height)
        if rng.random() < 0.6:
            drawing.shapes.append(Stroke(_scribble(x, y, rng.uniform(0.3, 1.6), rng), rng.uniform(0.06, 0.2), "pencil"))
        else:
            text = rng.choice((*_WORDS[:12], *"12345x"))
            drawing.shapes.append(Text(text, x, y, rng.uniform(1.3, 3), "hand", region=None))


def _scribble(x: float, y: float, step: float, rng: Random) -> list[tuple[float, float]]:
    heading, turn, points = rng.uniform(0, 6.3), rng.gauss(0, 0.3), [(x, y)]
    for _ in range(rng.randint(5, 20)):
        heading += turn + rng.gauss(0, 0.15)
        points.append((points[-1][0] + step * np.cos(heading), points[-1][1] + step * np.sin(heading)))
    return points
