"""Tools for texture, accompaniment, and who has the tune."""

from dataclasses import replace
from functools import partial
from typing import Annotated

from museagent.agent.answer import Answer, CannotAnswer
from museagent.agent.matching import Text
from museagent.agent.passage import Passage, select
from museagent.agent.phrasing import counted, listed
from museagent.agent.staves import staff_label
from museagent.agent.theory_tools.shared import bars_at, number_at
from museagent.agent.tool import Slot, tool
from museagent.theory.texture import (
    ACCOMPANIED,
    CHORDAL,
    accompaniment_of,
    accompanying_staves,
    tally,
    texture_of,
    tuneful_staff,
)

_ACCOMPANIMENT_NAMES = {
    "broken chords": ("arpeggios", "arpeggiated"),
    "Alberti bass": ("broken chords", "arpeggios"),
    "bass note and chords": ("oom-pah", "waltz", "stride", "bass and chords"),
    "block chords": ("chords", "chordal"),
    "repeated chords": ("chords", "pulsing"),
    "a drone of open fifths": ("drone", "open fifths", "pedal"),
    "a moving bass line": ("scales", "walking bass", "bass line"),
}
_TEXTURE_NAMES = {
    CHORDAL: ("homophonic", "homorhythmic"),
    ACCOMPANIED: ("homophonic",),
    "polyphonic": ("contrapuntal",),
}


@tool(
    "What is the texture of the piece?",
    "What is the most frequently used texture type in the piece?",
    "What texture types are used?",
    "Describe the texture in bars 1-8.",
    "Is it homophonic or polyphonic?",
    "Is the opening monophonic?",
    "Is the writing contrapuntal or chordal?",
    about=r"textur\w+|\w+phon(?:ic|y)|contrapuntal",
)
def texture(passage: Passage) -> Answer:
    """The estimated texture: monophonic, chordal, melody and accompaniment, or polyphonic."""
    if not (found := tally(passage.score, passage.bar_indices, texture_of)):
        raise CannotAnswer(f"There are no notes in {passage.label}.")
    main, total = next(iter(found)), sum(map(len, found.values()))
    names = _TEXTURE_NAMES.get(main, ())
    text = f"The texture of {passage.label} seems mainly {f'{names[0]}: ' if 'homophonic' in names else ''}{main}"
    others = [f"{name} in {counted(len(bars), 'bar')}" for name, bars in found.items() if name != main]
    text += f" ({len(found[main])} of {total} bars; {listed(others)})" * bool(others)
    return Answer(f"{text}.", main, passage.evidence(found[main]), also=names, estimate=True)


@tool(
    "What kind of accompaniment does it have?",
    "What is the most frequently used type of accompaniment in the piece?",
    "What is the most frequently used accompaniment texture?",
    "What accompaniment pattern does the left hand play in bars 1-4?",
    "Is there an Alberti bass?",
    "Does the left hand play broken chords or block chords?",
    "In which voice does the accompaniment first appear?",
    "How is the melody accompanied?",
    "What is the accompaniment style or figuration?",
    about=r"(?:ground|stride|walking|murky) \w+|(?:figure|pattern) (?:of|in) the (?:left hand|bass)|"
    r"accompani\w+|alberti|figuration|drone|(?:broken|block|repeated) chords|oom-?pah|(?:left hand|lh|"
    r"bass) (?:doing|pattern)",
)
def accompaniment(
    passage: Passage,
    alberti: Annotated[
        bool, Slot("Ask only for an Alberti bass.", lambda q: (q.says("alberti") and not q.says("or")) or None)
    ] = False,
) -> Answer:
    """The estimated kind of accompaniment: block chords, broken chords, Alberti bass and so on."""
    named = passage.scope.hand or passage.scope.staff
    staves = passage.staves if named else accompanying_staves(passage.score)
    found = tally(passage.score, passage.bar_indices, partial(accompaniment_of, staves=staves))
    if alberti:
        bars = found.get("Alberti bass", [])
        text = f"There seems to be an Alberti bass in {bars_at(passage, bars)}." if bars else "I find no Alberti bass."
        return Answer(
            text, frozenset(number_at(passage, n) for n in bars), passage.evidence(bars or None), estimate=True
        )
    if not found:
        return Answer(f"There is no accompaniment in {passage.label}.", frozenset(), passage.evidence())
    main = next(iter(found))
    where = listed(staff_label(passage.score, staff) for staff in staves)
    kinds = listed(f"{name} ({counted(len(bars), 'bar')})" for name, bars in list(found.items())[:3])
    start = bars_at(passage, [min(map(min, found.values()))])
    text = f"The accompaniment, in {where} from {start}, seems to be mostly {kinds}."
    common = [name for name, bars in found.items() if 3 * len(bars) >= len(found[main])]
    also = [Text(name) for kind in common for name in (kind, *_ACCOMPANIMENT_NAMES.get(kind, ()))][1:]
    return Answer(text, Text(main), passage.evidence(found[main]), also=(*also, where), estimate=True)


@tool(
    "Which hand has the melody in bars 5-8?",
    "Where is the tune in bar 9, in the right hand or the left?",
    "Does the left hand have the melody in bar 3?",
    about=r"(?:hand|staff|stave|part) (?:\w+ ){0,2}(?:has|have|carries|carry|plays?|takes?|"
    r"gets?) the (?:\w+ )?(?:melody|tune|theme)",
)
def melody_holder(passage: Passage, polar: Annotated[bool, Slot("", lambda q: q.is_polar)] = False) -> Answer:
    """Which hand or part seems to have the tune."""
    whole = select(passage.sheet, replace(passage.scope, hand=None, staff=None, part=None, voice=None))
    staff = tuneful_staff(whole.score, whole.bar_indices)
    name = staff_label(whole.score, staff)
    value = staff in passage.staves if polar and len(passage.staves) == 1 else name
    return Answer(
        f"In {whole.label}, {name} seems to have the tune.", value, whole.evidence(staff=staff), estimate=True
    )
