"""MEI's vocabulary."""

from fractions import Fraction

NAMESPACE = "http://www.music-encoding.org/ns/mei"
XML_ID = "{http://www.w3.org/XML/1998/namespace}id"

VALUES = {"maxima": Fraction(32), "long": Fraction(16), "breve": Fraction(8)} | {
    str(2**power): Fraction(4, 2**power) for power in range(11)
}
ALTERS = {"tf": -3, "ff": -2, "f": -1, "nf": -1, "n": 0, "s": 1, "ns": 1, "ss": 2, "x": 2, "ts": 3, "xs": 3, "sx": 3}
ARTICULATIONS = {
    "acc": "accent",
    "marc": "strong-accent",
    "stacc": "staccato",
    "ten": "tenuto",
    "stacciss": "staccatissimo",
    "spicc": "spiccato",
    "upbow": "up-bow",
    "dnbow": "down-bow",
    "open": "open-string",
    "snap": "snap-pizzicato",
    "stop": "stopped",
}
ORNAMENTS = {  # the element and its form
    "trill-mark": ("trill", None),
    "mordent": ("mordent", "lower"),
    "inverted-mordent": ("mordent", "upper"),
    "turn": ("turn", "upper"),
    "inverted-turn": ("turn", "lower"),
    "delayed-turn": ("turn", "upper"),
    "delayed-inverted-turn": ("turn", "lower"),
}
SYLLABLES = {"i": "begin", "m": "middle", "t": "end"}
BEAT_GLYPHS = {
    Fraction(4): "\ueca2",
    Fraction(2): "\ueca3",
    Fraction(1): "\ueca5",
    Fraction(1, 2): "\ueca7",
    Fraction(1, 4): "\ueca9",
}
DOT_GLYPH = "\uecb7"
