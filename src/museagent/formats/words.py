"""What the words on a score mean: a jump, a tempo, a dynamic or a plain direction."""

import re
from fractions import Fraction

from museagent.score import Mark, Metronome

DYNAMIC = re.compile(r"p{1,6}|f{1,6}|m[pf]|sf{1,2}z?|sfz?p|sfpp|fp|pf|rfz?|fz")
_TEMPO = re.compile(
    r"\b(grave|larg(o|hetto|hissimo)|lent(o|ement)?|adagi(o|etto)|andant(e|ino)|moderato|allegr(o|etto|amente)"
    r"|vivace|vivo|prest(o|issimo)|maestoso|tempo (di|giusto)|langsam|m[äa](ss|ß)ig|lebhaft|schnell|rasch|geschwind"
    r"|bewegt|munter|mod[ée]r[ée]|vif|anim[ée]|slow(ly)?|fast|moderately|lively)\b",
    re.IGNORECASE,
)
_RETURN = re.compile(r"\b(d\. ?c\b|dc\b|da ?capo)|\b(d\. ?s\b|ds\b|dal ?segno)", re.IGNORECASE)
_BEATS = {"whole": 4, "half": 2, "quarter": 1, "eighth": 0.5, "\U0001d15e": 2, "\U0001d15f": 1, "♩": 1, "♪": 0.5}
_METRONOME = re.compile(
    rf"\(?(?:M\. ?M\. *)?\[?({'|'.join(_BEATS)})(-dot|\.)?\]? *= *(?:ca?\.? *)?(\d{{1,3}}(?:\.\d+)?)(?:-\d+)?\)?"
)


def jump_in(text: str) -> str | None:
    """The member of `JUMPS` that some words stand for."""
    lower = text.lower().strip(" .()")
    if found := _RETURN.search(lower):
        until = " al Coda" if "coda" in lower else " al Fine" if "fine" in lower else ""
        return ("D.C." if found[1] else "D.S.") + until
    if lower == "fine":
        return "Fine"
    return "To Coda" if lower.startswith(("to coda", "al coda", "da coda")) else None


def passes_in(label: str) -> tuple[int, ...]:
    """The passes that an ending's label such as `1, 3-5` names."""
    ranges = re.findall(r"(\d{1,2})(?:\.? ?[-–] ?(\d{1,2}))?", label)
    return tuple(dict.fromkeys(turn for first, last in ranges for turn in range(int(first), int(last or first) + 1)))


def words_mark(
    text: str, onset: Fraction, staff: int, *, above: bool = True, metronome: Metronome | None = None
) -> Mark:
    text = " ".join(text.split())
    if "=" in text and (found := _METRONOME.search(text)) and float(found[3]):
        beat = Fraction(_BEATS[found[1]]) * (Fraction(3, 2) if found[2] else 1)
        metronome, text = Metronome(beat, float(found[3])), text.replace(found[0], "").strip()
    if jump := jump_in(text):
        return Mark("jump", onset, staff, jump)
    if metronome or (_TEMPO.search(text) and text[0].isupper()):
        return Mark("tempo", onset, staff, text, above, metronome)
    return Mark("dynamic" if DYNAMIC.fullmatch(text) else "words", onset, staff, text, above)
