"""Calculations with cadences and chord progressions."""

from museagent.agent.phrasing import listed
from museagent.agent.theory_tools.calculator.given_chords import maybe_key, of_numeral, on_degree
from museagent.agent.theory_tools.calculator.givens import (
    Fact,
    Givens,
    Unfit,
    article,
    calculation,
    fact,
    key_of,
    require,
)
from museagent.agent.theory_tools.calculator.scales import scale_kind
from museagent.theory.cadences import BRITISH_NAMES, cadence_kind
from museagent.theory.chords import QUALITIES, ChordName
from museagent.theory.numerals import diatonic_chord, numeral_of, printed
from museagent.theory.scales import Scale
from museagent.theory.tones import Tone, spell

_CADENCE_CHORDS = {
    **dict.fromkeys(("perfect", "authentic", "perfect authentic", "imperfect authentic"), (5, 1)),
    **dict.fromkeys(("deceptive", "interrupted"), (5, 6)),
    **dict.fromkeys(("imperfect", "half"), (5,)),
    "plagal": (4, 1),
}


@calculation("Which cadence is V to vi?", "In G major, what cadence do the chords C major and G major make?")
def name_cadence(givens: Givens) -> Fact:
    require(givens.has("cadence") or givens.says(r"progression|phrase|clos(?:e|ing)"))
    scale = maybe_key(givens) or Scale(Tone(0), scale_kind(givens, "major"))
    key = key_of(scale)
    givens.has("before", "resolve", "transpose")
    top = givens.take("degree", after=r" in the (?:soprano|top|melody)") or givens.take(
        "degree", before=r"(?:soprano|top voice|melody) (?:\w+ ){1,3}"
    )
    root_position = givens.drop("inversion", 0)
    chords = []
    for mention in givens.mentions("numeral", "degree", "named", "note"):
        if mention.kind in ("named", "note"):
            require(givens.says(r"\bin (?:the key of )?[A-G]"))
            kind = getattr(mention.value, "kind", "major")
            require(kind in QUALITIES)
            chords.append(ChordName(mention.value.tone, kind))
        elif mention.kind == "degree":
            chords.append(on_degree(givens, scale, mention.value, seventh=False))
        else:
            minor = (
                Scale(key.tonic, "natural minor")
                if givens.says(r"(?-i:iv|i)6?\b") and not givens.says("major")
                else scale
            )
            chords.append(of_numeral(givens, mention.value, minor))
            key = key_of(minor)
    givens.drop("number", 2)
    if len(chords) == 1 and givens.says(r"end|finish|stop"):
        chords.insert(0, diatonic_chord(key, 1))
    require(len(chords) > 1)
    if givens.says("preceded by|instead of|rather than"):
        chords = chords[::-1] if givens.says("preceded") else chords[:2]
    kind = cadence_kind(chords[-2], chords[-1], key, top=key.degree(top[0]) if top and top[0] < 8 else None)
    if kind is None:
        raise Unfit
    names = [f"{kind} cadence", f"{BRITISH_NAMES[kind]} cadence"]
    if "authentic" in kind:
        names = names if top or (kind.startswith("im") and not root_position) else ["authentic cadence", *names[::-1]]
    label = "–".join(printed(numeral_of(chord, key)) for chord in chords[-2:])
    other = f" (in British terms, {article(names[1])})" * (names[0] != names[1])
    return fact(f"{label} is {article(names[0])}{other}.", *names, f"{kind.split()[-1]} cadence")


@calculation("Which chords make a plagal cadence in D major?")
def chords_of_cadence(givens: Givens) -> Fact:
    name, key = givens.one("cadence"), givens.key()
    require(name in _CADENCE_CHORDS)
    givens.drop("number", 2)
    chords = [diatonic_chord(key, degree) for degree in _CADENCE_CHORDS[name]]
    numerals = "–".join(numeral_of(chord, key) for chord in chords)
    text = (
        f"In {key}, {article(name)} cadence {'is' if len(chords) > 1 else 'ends on'} {numerals}: "
        f"{' to '.join(map(str, chords))}."
    )
    if len(chords) == 1 or givens.says(r"end|last|final"):
        return fact(text, chords[-1], numeral_of(chords[-1], key))
    return fact(text, ", ".join(map(str, chords)), numerals, spell(chord.root for chord in chords), ordered=True)


@calculation("What are the chords of a ii-V-I in F major?", "What are the primary triads of A major?")
def progression_in_key(givens: Givens) -> Fact:
    scale = maybe_key(givens) or givens.scale()
    key = key_of(scale)
    if len(numerals := givens.every("numeral")) > 1:
        require(not givens.says(r"the (?-i:[IViv]+)(?: chord)? (?:of|in)"))
        chords = [of_numeral(givens, numeral, scale) for numeral in numerals]
    else:
        require(not numerals and givens.says("chords|triads"))
        givens.drop("number", 3, 7)
        seventh, quality = bool(givens.every("seventh")), givens.maybe("kind")
        degrees = (1, 4, 5) if givens.says("primary") else range(1, 8)
        chords = [on_degree(givens, scale, (degree, ""), seventh=seventh) for degree in degrees]
        require(chords := [chord for chord in chords if quality in (None, chord.quality)])
    names = listed(f"{chord} ({printed(numeral_of(chord, key))})" for chord in chords)
    symbols = ", ".join(chord.symbol for chord in chords)
    sevenths = ", ".join(diatonic_chord(key, key.tonic.up_to(c.root).number, seventh=True).symbol for c in chords)
    return fact(
        f"In {key} they are {names}: {symbols}.",
        ", ".join(map(str, chords)),
        symbols,
        sevenths,
        any_of=not numerals,
        ordered=True,
    )
