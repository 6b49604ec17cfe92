"""Clefs, and where they change."""

from fractions import Fraction
from typing import Annotated

from museagent.agent.answer import Answer
from museagent.agent.passage import Passage
from museagent.agent.phrasing import counted, listed, sentence
from museagent.agent.staves import sides_of, staff_label, voices_of
from museagent.agent.tool import Slot, tool
from museagent.agent.tools.signatures import Counting, Wanted, change_value
from museagent.agent.tools.slots import Position
from museagent.score import Moment, Score
from museagent.score.lookup import clef_at, hand_staves

ClefName = Annotated[
    str | None,
    Slot(
        "A clef to look for: treble, bass, alto or tenor.",
        lambda question: clefs[0] if len(clefs := question.values("clef")) == 1 else None,
        frozenset({"clef"}),
    ),
]


@tool(
    "What clefs are used?",
    "What is the initial clef?",
    "What clef is the left hand in?",
    "Which clef does the viola use in bar 12?",
    "What clef is on each staff?",
    "How many clefs are there, and of what types?",
    "How many different clefs does the sheet use?",
    "Which staves are written in the bass clef?",
    "Which voices are assigned to the bass clef?",
    "Which instrument reads alto clef?",
    "Which part uses the treble clef?",
    "Which hand is in treble clef?",
    "How many staves are in treble clef?",
    "Is the left hand in bass clef?",
    "Is there a tenor clef?",
    "Are both hands in treble clef in bar 3?",
    "Does the piece use treble and bass clefs?",
    "Does the left hand play in the treble clef?",
    "Are there any clef changes?",
    "Does the clef stay the same?",
    "Where does the clef change?",
    "Where does the left hand switch to treble clef?",
    "What does the clef change to in bar 62?",
    "What is the new clef?",
    "How many clef changes are there?",
    "What clef does the piece start in?",
    "What clef is the bottom staff in at the end?",
    "Does the right hand stay in treble clef the whole way through?",
    "In which bar does the left hand first change clef?",
    "Does the cello ever go into tenor clef?",
    "How many times does the clef change?",
    "The upper staff uses the bass clef.",
    "Which clef sign begins the top staff?",
    "Do both staves use the same clef at the start?",
    about=r"(?:hands?|staves|staff|staffs|voices?|parts?) (?:\w+ ){1,4}(?:treble|bass|alto|tenor)[- ]clef|"
    r"(?<!treble )(?<!bass )(?<!treble-)(?<!bass-)clefs?|(?:treble|bass|alto|tenor)[- ]clef\W*$",
)
def clefs(
    passage: Passage,
    clef: ClefName = None,
    wanted: Wanted = None,
    count: Counting = False,
    position: Position = None,
    every: Annotated[bool, Slot("", lambda q: q.says("both|all|every") or None)] = False,
    polar: Annotated[bool, Slot("", lambda q: (q.is_polar and not q.values("number")) or None)] = False,
    ever: Annotated[bool, Slot("", lambda q: q.has("exist", "play") or q.says("ever") or None)] = False,
) -> Answer:
    """The clef of each staff, which staves have a clef, and where clefs change."""
    score = passage.score
    index = passage.bar_indices[-1 if position == -1 and not wanted else 0]
    opening = {staff: clef_at(score, staff, Moment(index, Fraction(0))).name for staff in passage.staves}
    changes = [c for c in _clef_changes(passage) if clef in (None, c[2]) and (wanted or opening[c[1]] != c[2])]
    told = listed(
        (f"{staff_label(score, s)} to {name} in bar {score.bars[i].number}" for i, s, name in changes),
        limit=12 if wanted else 3,
    )
    if wanted == "whether constant" and every:
        text = sentence(listed(f"{staff_label(score, staff)} is in {name} clef" for staff, name in opening.items()))
        return Answer(text, len(set(opening.values())) == 1, passage.evidence([index]))
    if wanted and wanted != "number of kinds":
        text = (
            f"The clef changes: {told}."
            if changes
            else f"There is no change {f'to {clef}' if clef else 'of'} clef in {passage.label}."
        )
        value = change_value(score, [(i, f"{name} clef") for i, _, name in changes], wanted, position)
        return Answer(
            text, value[0], passage.cite((i, s) for i, s, _ in changes) or passage.evidence([index]), value[1:]
        )
    text = sentence(listed(f"{staff_label(score, staff)} is in {name} clef" for staff, name in opening.items()))
    text += f" Later it changes: {told}." if changes else ""
    evidence = passage.cite([*((index, staff) for staff in opening), *((i, s) for i, s, _ in changes)])
    if clef:
        staves = [
            staff for staff, name in opening.items() if name == clef or (clef == "C" and name in ("alto", "tenor"))
        ]
        if every:
            return Answer(text, len(staves) == len(opening), evidence)
        if ever and not staves and changes and not position:
            staves = sorted({staff for _, staff, _ in changes})
        if polar:
            return Answer(text, bool(staves), evidence)
        also = _staff_names(score, staves)
        return Answer(
            text,
            len(staves) if count else frozenset(f"staff {s}" for s in staves),
            evidence,
            also,
            sides=sides_of(score, staves),
        )
    names = [f"{name} clef" for name in opening.values()]
    kinds = frozenset([*names, *(() if position else (f"{name} clef" for _, _, name in changes))])
    if count or wanted:
        return Answer(
            f"There {'is' if len(kinds) == 1 else 'are'} {counted(len(kinds), 'kind')} of clef. {text}",
            len(kinds),
            evidence,
            (kinds,),
        )
    hands = tuple(f"{opening[staff]} clef" for staff in hand_staves(score).values() if staff in opening)
    return Answer(
        text,
        tuple(names),
        evidence,
        (hands or None, tuple(dict.fromkeys(names)), frozenset(names), *([kinds] if ever else [])),
    )


def _clef_changes(passage: Passage) -> list[tuple[int, int, str]]:
    """The position, staff and name of each change. One that takes effect at a barline belongs to the bar after it."""
    changes = []
    current: dict[int, str] = {}
    for index, bar in enumerate(passage.score.bars):
        for change in sorted(bar.clefs, key=lambda change: change.onset):
            if current.setdefault(change.staff, change.clef.name) != change.clef.name:
                changes.append((index, change.staff, change.clef.name))
            current[change.staff] = change.clef.name
    return [change for change in changes if change[0] in passage.bar_indices and change[1] in passage.staves]


def _staff_names(score: Score, staves: list[int]) -> tuple[object, ...]:
    """The other ways to name some staves: by voice, by hand and by instrument."""
    voices = [f"V:{n}" for n, (staff, _) in enumerate(voices_of(score), 1) if staff in staves]
    hands = [f"{hand} hand" for hand, staff in hand_staves(score).items() if staff in staves]
    sides = [name for name, staff in (("top staff", 1), ("bottom staff", len(score.staves))) if staff in staves]
    parts = [score.part_of(staff).name for staff in staves]
    return tuple(frozenset(names) for names in (voices, hands, sides, parts) if any(names))
