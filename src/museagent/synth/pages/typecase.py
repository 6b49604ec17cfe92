"""Outlines of music glyphs and letters from many fonts, so that a page can mix and reshape them."""

import string
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from fontTools.pens.basePen import BasePen
from fontTools.t1Lib import T1Font
from fontTools.ttLib import TTFont

Outline = list[np.ndarray]  # closed contours, y down


def _run(first: int, names: str) -> dict[str, tuple[int, ...]]:
    return {name: (first + offset,) for offset, name in enumerate(names.split())}


# SMuFL names, each with its code point and those of its older or rarer shapes.
GLYPHS: dict[str, tuple[int, ...]] = {
    **_run(0xE0A2, "noteheadWhole noteheadHalf noteheadBlack"),
    **_run(0xE260, "accidentalFlat accidentalNatural accidentalSharp accidentalDoubleSharp accidentalDoubleFlat"),
    **_run(0xE4E2, "restDoubleWhole restWhole restHalf restQuarter rest8th rest16th rest32nd rest64th rest128th"),
    **_run(
        0xE240, " ".join(f"flag{n}{way}" for n in ("8th", "16th", "32nd", "64th", "128th") for way in ("Up", "Down"))
    ),
    **_run(0xE080, " ".join(f"timeSig{digit}" for digit in range(10)) + " timeSigCommon timeSigCutCommon"),
    **_run(
        0xE4A0, " ".join(f"artic{n}{side}" for n in ("Accent", "Staccato", "Tenuto") for side in ("Above", "Below"))
    ),
    **_run(0xE4AC, "articMarcatoAbove articMarcatoBelow"),
    **_run(0xE4C0, "fermataAbove fermataBelow"),
    **_run(0xE566, "ornamentTrill ornamentTurn ornamentTurnInverted"),
    **_run(0xE56C, "ornamentShortTrill ornamentMordent"),
    **_run(0xE520, "dynamic_p dynamic_m dynamic_f dynamic_r dynamic_s dynamic_z"),
    **_run(0xE880, " ".join(f"tuplet{digit}" for digit in range(10))),
    **_run(0xE047, "segno coda"),
    **_run(0xE003, "bracketTop bracketBottom"),
    **_run(0xE26A, "accidentalParensLeft accidentalParensRight"),
    "articStaccatissimoAbove": (0xE4A6, 0xE4A8, 0xE4AA),
    "articStaccatissimoBelow": (0xE4A7, 0xE4A9, 0xE4AB),
    "ornamentShortTrill": (0xE56C, 0xE56E),
    "noteheadDoubleWhole": (0xE0A0, 0xE0A1),
    "restQuarter": (0xE4E5, 0xE4F2, 0xE4F6),
    "gClef": (0xE050,),
    "gClef8vb": (0xE052,),
    "gClef8va": (0xE053,),
    "cClef": (0xE05C, 0xE060),
    "fClef": (0xE062,),
    "fClef8vb": (0xE064,),
    "brace": (0xE000,),
    "breathMarkComma": (0xE4CE,),
    "repeat1Bar": (0xE500,),
    "keyboardPedalPed": (0xE650,),
    "keyboardPedalUp": (0xE655,),
    "wiggleTrill": (0xEAA4, 0xE59D),
    "wiggleArpeggiatoUp": (0xEAA9,),
}
# Bravura's stylistic alternates, which other fonts put elsewhere or lack.
_BRAVURA_ALTERNATES = {"fClef": (0xF406, 0xF407), "cClef": (0xF408,)}
_EMMENTALER = {
    **{f"notehead{name}": (f"noteheads.s{log}",) for log, name in enumerate(("Whole", "Half", "Black"))},
    **{f"accidental{name}": (f"accidentals.{name.lower()}",) for name in ("Flat", "Natural", "Sharp", "DoubleSharp")},
    **{f"rest{name}": (f"rests.{log}",) for log, name in enumerate(("8th", "16th", "32nd", "64th", "128th"), 3)},
    **{
        f"flag{name}{way}": (f"flags.{way[0].lower()}{log}",)
        for log, name in enumerate(("8th", "16th", "32nd", "64th", "128th"), 3)
        for way in ("Up", "Down")
    },
    **{f"{sign.lower()}Clef": (f"clefs.{sign}",) for sign in "GFC"},
    **{f"dynamic_{letter}": (letter,) for letter in "pmfrsz"},
    **{
        f"timeSig{digit}": (name,)
        for digit, name in enumerate(("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"))
    },
    "restQuarter": ("rests.2", "rests.2classical", "rests.2z"),
    "timeSigCommon": ("timesig.C44",),
    "timeSigCutCommon": ("timesig.C22",),
    "ornamentTrill": ("scripts.trill",),
    "ornamentTurn": ("scripts.turn",),
    "ornamentShortTrill": ("scripts.prall", "scripts.prallprall"),
    "ornamentMordent": ("scripts.mordent", "scripts.prallmordent"),
    "fermataAbove": ("scripts.ufermata",),
    "fermataBelow": ("scripts.dfermata",),
    "keyboardPedalUp": ("pedal.*",),
}
_MUSIXTEX = {
    **_run(7, "noteheadBlack noteheadHalf noteheadWhole"),
    **_run(40, "flag8thUp flag16thUp flag32ndUp flag64thUp flag128thUp"),
    **_run(45, "flag8thDown flag16thDown flag32ndDown flag64thDown flag128thDown"),
    **_run(50, "accidentalFlat accidentalDoubleFlat accidentalSharp accidentalDoubleSharp accidentalNatural"),
    **_run(62, "restQuarter rest8th rest16th rest32nd rest64th ornamentTurnInverted ornamentTurn"),
    **_run(80, "fermataAbove fermataBelow timeSigCutCommon timeSigCommon"),
    **{"gClef": (71,), "fClef": (73,), "cClef": (75,), "keyboardPedalPed": (35,), "keyboardPedalUp": (33, 104)},
    **{"ornamentShortTrill": (87, 88), "ornamentMordent": (89, 119), "coda": (85,), "segno": (86,)},
}
_LETTERS = string.ascii_letters + string.digits + " .,;:!?'-_()[]=/#*&+äöüßéèàùçÉАБВГДЕЖИКЛМНПРСТЧЫавгдеикнорст"


@dataclass(frozen=True, slots=True)
class Cut:
    """One font's shape for a glyph."""

    font: str
    outline: Outline
    usual: bool  # not one of the older or rarer shapes


@dataclass(frozen=True, slots=True)
class Typecase:
    glyphs: dict[str, list[Cut]]  # in staff spaces
    faces: dict[str, list[dict[str, tuple[Outline, float]]]]  # by style: letters and advances, a capital 1 high


class _Flattener(BasePen):
    _T = np.linspace(0, 1, 5)[1:, None]

    def __init__(self, glyph_set: Any) -> None:
        super().__init__(glyph_set)
        self.contours: list[list[Any]] = []

    def _moveTo(self, point: Any) -> None:
        self.contours.append([point])

    def _lineTo(self, point: Any) -> None:
        self.contours[-1].append(point)

    def _curveToOne(self, b: Any, c: Any, d: Any) -> None:
        t, a = self._T, self.contours[-1][-1]
        self.contours[-1].extend((1 - t) ** 3 * a + 3 * t * (1 - t) ** 2 * b + 3 * t**2 * (1 - t) * c + t**3 * d)


def _outline(glyph_set: Any, name: str, unit: float) -> Outline:
    pen = _Flattener(glyph_set)
    glyph_set[name].draw(pen)
    return [(np.array(contour) * (1 / unit, -1 / unit)).astype(np.float32) for contour in pen.contours]


def box_of(outline: Outline) -> tuple[np.ndarray, np.ndarray]:
    points = np.concatenate(outline)
    return points.min(0), points.max(0)


def _music_cuts(path: Path) -> Iterable[tuple[str, Cut]]:
    font = TTFont(path)
    glyph_set, codes, space = font.getGlyphSet(), font.getBestCmap(), font["head"].unitsPerEm / 4
    for name, points in GLYPHS.items():
        points += _BRAVURA_ALTERNATES.get(name, ()) if path.stem == "bravura" else ()
        sources = _EMMENTALER.get(name, ()) if path.stem.startswith("emmentaler") else map(codes.get, points)
        for index, source in enumerate(sources):
            if source in glyph_set and (outline := _outline(glyph_set, source, space)):
                yield name, Cut(path.stem, outline, usual=index == 0)


def _musixtex_cuts(path: Path) -> Iterable[tuple[str, Cut]]:
    font = T1Font(path)
    for name, codes in _MUSIXTEX.items():
        for code in codes:
            outline = _outline(font.getGlyphSet(), font["Encoding"][code], 250)
            if name.startswith("flag"):  # SMuFL hangs a flag from the stem's tip
                tip = box_of(outline)[name.endswith("Down")][1]
                outline = [contour - np.array([0, tip]) for contour in outline]
            yield name, Cut(path.stem, outline, usual=code == codes[0])


def _face(path: Path) -> dict[str, tuple[Outline, float]]:
    font = TTFont(path)
    glyph_set, codes = font.getGlyphSet(), font.getBestCmap()
    capital = -float(box_of(_outline(glyph_set, codes[ord("H")], 1))[0][1])
    names = {letter: codes[ord(letter)] for letter in _LETTERS if ord(letter) in codes}
    return {key: (_outline(glyph_set, name, capital), glyph_set[name].width / capital) for key, name in names.items()}


def load_typecase(folder: Path) -> Typecase:
    """Read the fonts in the subfolders `music`, `roman`, `italic`, `bold` and `hand`."""
    glyphs: dict[str, list[Cut]] = {}
    for path in sorted((folder / "music").iterdir()):
        for name, cut in (_musixtex_cuts if path.suffix == ".pfb" else _music_cuts)(path):
            glyphs.setdefault(name, []).append(cut)
    styles = ("roman", "italic", "bold", "hand")
    return Typecase(glyphs, {style: [_face(path) for path in sorted((folder / style).iterdir())] for style in styles})
