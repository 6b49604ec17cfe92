"""MusicXML's vocabulary."""

from fractions import Fraction

_TYPES = (
    "maxima", "long", "breve", "whole", "half", "quarter", "eighth", "16th", "32nd", "64th", "128th", "256th", "512th",
    "1024th",
)  # fmt: skip
VALUES = {name: Fraction(32, 2**position) for position, name in enumerate(_TYPES)}
TYPES = {value: name for name, value in VALUES.items()}

ARTICULATIONS = (
    "accent", "strong-accent", "staccato", "tenuto", "detached-legato", "staccatissimo", "spiccato", "scoop", "plop",
    "doit", "falloff", "breath-mark", "caesura", "stress", "unstress", "soft-accent",
)  # fmt: skip
BOWINGS = ("up-bow", "down-bow", "open-string", "thumb-position", "snap-pizzicato", "stopped")
ORNAMENTS = (
    "trill-mark", "turn", "delayed-turn", "inverted-turn", "delayed-inverted-turn", "vertical-turn",
    "inverted-vertical-turn", "shake", "mordent", "inverted-mordent", "schleifer", "haydn",
)  # fmt: skip

DOUBT_PREFIX = "Doubtful: "  # starts the footnote that carries a bar's doubts
SOFTWARE = "museagent"
