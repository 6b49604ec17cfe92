"""One page's choice of glyph shapes and text faces."""

from random import Random

import numpy as np

from museagent.synth.pages.drawing import Glyph, Text
from museagent.synth.pages.typecase import Cut, Outline, Typecase, box_of

_HANDWRITTEN = ("petaluma", "musejazz", "finalejazz", "finaleash", "finalebroadway")
_REFERENCE = "bravura"
_FAMILIES = ("notehead", "accidental", "flag", "timeSig", "dynamic", "tuplet", "restQuarter", "rest", "artic")
_INLINE = {"♯": "accidentalSharp", "♭": "accidentalFlat"}
_TURN = np.linspace(0, 2 * np.pi, 20, endpoint=False)


class Lettering:
    """Gives each glyph one shape for the page, as a set of punches would; by hand, a new shape every time."""

    def __init__(self, typecase: Typecase, rng: Random, *, by_hand: bool = False) -> None:
        self._typecase, self._rng, self.by_hand = typecase, rng, by_hand
        self._fonts: dict[str, str] = {}
        self._shapes: dict[str, Outline] = {}
        self._reshaping = rng.choice((0.0, 0.5, 1.0, 1.0, 1.4))
        self._head_size = rng.uniform(0.5, 1.0) if by_hand else rng.uniform(0.97, 1.2)
        self._house = self._any_font()
        self._faces = {style: rng.choice(faces) for style, faces in typecase.faces.items()}
        for style, among in {
            "title": ("bold", "bold", "roman", "hand"),
            "finger": ("bold", "bold", "roman"),
            "tuplet": ("italic",) * 6 + ("bold",),
            "dynamic": ("italic",),
        }.items():
            self._faces[style] = rng.choice(typecase.faces[rng.choice(among)])
        if by_hand:
            self._faces = dict.fromkeys(self._faces, self._faces["hand"])
        self._widths = {style: rng.uniform(0.85, 1.25) for style in self._faces}
        self._tracking = {style: rng.choice((0, 0, 0.05, 0.15)) for style in self._faces}
        self._from_music_font = {
            "dynamic": "dynamic_" if rng.random() < (0.3 if by_hand else 0.85) else "",
            "tuplet": "tuplet" if rng.random() < 0.4 else "",
            "finger": "timeSig" if rng.random() < 0.25 else "",
        }

    def glyph(self, glyph: Glyph) -> Outline:
        outline = self._shape(glyph.name)
        scale = np.array([glyph.size, glyph.size])
        shift = np.array([glyph.x, glyph.y])
        if glyph.centred or glyph.width:
            low, high = box_of(outline)
            if glyph.width:
                scale[0] = glyph.width / (high[0] - low[0])
            shift -= scale * ((low + high) / 2 if glyph.centred else (low[0], 0))
            if glyph.name.startswith("notehead") and self.by_hand:
                small = np.array([max(self._head_size, 0.8), self._head_size]) * self._rng.uniform(0.9, 1.1)
                outline = [(contour - (low + high) / 2) * small + (low + high) / 2 for contour in outline]
        if glyph.upright:
            return [contour[:, ::-1] * scale * (1, -1) + shift for contour in outline]
        return [contour * scale + shift for contour in outline]

    def text(self, text: Text) -> list[Outline]:
        """An outline for each letter."""
        letters, x = [], 0.0
        for character in text.text:
            outline, advance = self._letter(character, text.style)
            if outline:
                letters.append([contour + np.array([x, 0]) for contour in outline])
            x += advance
        if not letters:
            return []
        scale = text.size * np.array([self._widths[text.style], 1])
        low, high = box_of([contour for letter in letters for contour in letter])
        origin = {"left": (0, 0), "middle": (x / 2, 0), "right": (x, 0), "centre": (low + high) / 2}[text.anchor]
        return [[(contour - origin) * scale + (text.x, text.y) for contour in letter] for letter in letters]

    def _letter(self, character: str, style: str) -> tuple[Outline, float]:
        if (name := self._from_music_font.get(style, "") + character) in self._typecase.glyphs:
            outline = self._shape(name)
            low, high = box_of(outline)
            if style == "dynamic":
                lean = {"f": 0.5, "p": 0.2}.get(character, 0.05)
                return [(c - (low[0] + lean, 0)) / 1.6 for c in outline], max(high[0] - low[0] - 1.7 * lean, 0.6) / 1.6
            height = high[1] - low[1]
            return [(c - (low[0], high[1])) / height for c in outline], (high[0] - low[0]) / height + 0.1
        if sign := _INLINE.get(character):
            return [contour * 0.45 + np.array([0.08, -0.45]) for contour in self._shape(sign)], 0.6
        outline, advance = self._faces[style].get(character, ([], 0.4))
        return outline, advance + self._tracking[style]

    def _any_font(self) -> str:
        fonts = [cut.font for cut in self._typecase.glyphs["gClef"]]
        weights = [(5 if self.by_hand else 0.12) if font in _HANDWRITTEN else 1 for font in fonts]
        return self._rng.choices(fonts, weights)[0]

    def _shape(self, name: str) -> Outline:
        if name not in self._shapes:
            cut = self._cut("noteheadHalf" if name == "noteheadWhole" and self._rng.random() < 0.25 else name)
            outline = self._oval() if name == "noteheadBlack" and self._rng.random() < 0.4 else cut.outline
            if name in ("noteheadHalf", "noteheadWhole") and self._rng.random() < (0.3 if "Half" in name else 0.15):
                outline = self._ring()
            if cut.usual and not name.startswith(("wiggle", "brace")):
                outline = self._fitted(name, outline)
            self._shapes[name] = self._reshaped(name, outline, 1.8 if self.by_hand else self._reshaping)
        return self._reshaped(name, self._shapes[name], 1.3) if self.by_hand else self._shapes[name]

    def _cut(self, name: str) -> Cut:
        family = next((prefix for prefix in _FAMILIES if name.startswith(prefix)), name)
        if family not in self._fonts:
            self._fonts[family] = self._house if self._rng.random() < 0.5 else self._any_font()
        cuts = self._typecase.glyphs[name]
        rare = [cut for cut in cuts if not cut.usual]
        if rare and self._rng.random() < (0.5 if name.startswith("artic") else 0.25):
            return self._rng.choice(rare)
        return next((cut for cut in cuts if cut.font == self._fonts[family]), self._rng.choice(cuts))

    def _oval(self) -> Outline:
        angle, height = self._rng.uniform(0.1, 0.9), self._rng.uniform(0.35, 0.5)
        turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
        return [np.stack([0.63 * np.cos(_TURN), height * np.sin(_TURN)], 1) @ turn + (0.59, 0)]

    def _ring(self) -> Outline:
        """A hollow head as old punches had it: thin all round, and slanting."""
        outer = self._oval()[0]
        centre = outer.mean(0)
        return [outer, (outer - centre) * (self._rng.uniform(0.7, 0.88), self._rng.uniform(0.55, 0.78)) + centre]

    def _fitted(self, name: str, outline: Outline) -> Outline:
        """Moved to where the reference font has the glyph, since fonts disagree on origins, and near its size."""
        reference = next((cut for cut in self._typecase.glyphs[name] if cut.font == _REFERENCE), None)
        if reference is None:
            return outline
        (low, high), (wanted_low, wanted_high) = box_of(outline), box_of(reference.outline)
        ratio = (wanted_high - wanted_low) / (high - low)
        if name.startswith("notehead"):
            scale = ratio * (1, 1 if self.by_hand else self._head_size)
            return [(contour - (low + high) / 2) * scale + (wanted_low + wanted_high) / 2 for contour in outline]
        scale = ratio / np.clip(ratio, 0.85, 1.15)
        shift = np.array([wanted_low[0] - low[0] * scale[0], 0])
        if name.startswith(("timeSig", "restWhole", "restHalf")):
            shift[1] = (wanted_low[1] + wanted_high[1] - (low[1] + high[1]) * scale[1]) / 2
        return [contour * scale + shift for contour in outline]

    def _reshaped(self, name: str, outline: Outline, amount: float) -> Outline:
        if not amount or name.startswith("wiggle"):
            return outline
        gauss, uniform = self._rng.gauss, self._rng.uniform
        low, high = box_of(outline)
        gentle = amount * (0.35 if name.startswith(("notehead", "restWhole", "restHalf")) else 1)
        shear = 0 if name.startswith(("flag", "brace")) else gauss(0, 0.035 * gentle)
        linear = np.array(
            [[1 + gauss(0, 0.08 * gentle), gauss(0, 0.07 * amount)], [shear, 1 + gauss(0, 0.05 * gentle)]]
        )
        centre = np.array([low[0] if name.startswith("flag") else (low[0] + high[0]) / 2, 0])
        waves = np.array([[uniform(-2.5, 2.5) for _ in range(2)] for _ in range(2)])
        phase = np.array([uniform(0, 6.3), uniform(0, 6.3)])
        return [(c - centre) @ linear + centre + 0.06 * gentle * np.sin(c @ waves + phase) for c in outline]
