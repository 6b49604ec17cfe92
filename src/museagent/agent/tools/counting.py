"""Counting notes and signs."""

from collections import Counter
from dataclasses import replace
from typing import Annotated, Literal

from museagent.agent.answer import Answer, WrongTool
from museagent.agent.occurrences import Occurrence, cite, note_occurrences
from museagent.agent.passage import Passage
from museagent.agent.phrasing import bars_label, counted, listed, rhythm_name
from museagent.agent.question import Question
from museagent.agent.staves import sides_of, staff_label
from museagent.agent.things import THING_KINDS, Thing, What, read_thing
from museagent.agent.tool import Slot, tool
from museagent.agent.tools.slots import Position, word_of
from museagent.agent.tools.tempo import LEVELS


def _what_or_notes(question: Question) -> str | None:
    if question.has("rhythm") and question.has("different"):
        return "values"
    in_chords = question.has("chord") and not question.has("note")
    return read_thing(question) or (
        "chords"
        if in_chords
        else "notes"
        if question.says("attacks?|onsets?") or question.has("note", "most", "least", "more")
        else None
    )


def _counted(question: Question) -> str | None:
    return _what_or_notes(question) if question.has("count") or question.is_polar else None


Counted = Annotated[str, Slot('"notes", "chords", "values", or as for `markings`.', _counted, THING_KINDS)]
Countable = Annotated[str, Slot('"notes", "chords", "values", or as for `markings`.', _what_or_notes, THING_KINDS)]
Leave = Annotated[
    str,
    Slot(
        'Words such as "including grace notes" or "not counting tied notes".',
        lambda q: " ".join(q.values("aside")) + " struck" * q.says("struck|attacks?|onsets?"),
    ),
]


@tool(
    "How many notes are in bar 4?",
    "How many notes does the left hand play in bar 2?",
    "What is the total number of notes in the piece?",
    "How many noteheads are there?",
    "How many notes are struck in bar 7?",
    "How many rests are there in bar 3?",
    "How many times does C sharp appear?",
    "How often is the note G4 played?",
    "How many quavers are in bar 5?",
    "Count the staccato marks.",
    "How many staccato notes are there?",
    "How many notes have an accidental?",
    "How many fermatas does the piece have?",
    "How many times is forte marked?",
    "How many chords are in bar 8?",
    "How many different pitches are used in bar 1?",
    "How many different dynamics are there?",
    "How many bars contain a triplet?",
    "In how many measures does B flat occur?",
    "Are there 6 notes in bar 2?",
    "Does the right hand play more than 8 notes in bar 3?",
    "Does the note D appear 3 times in bar 5?",
    "Bar 4 has two rests.",
    "How many separate notes are written in bar 8?",
    "What is the note count for bar 9?",
    "How many notes do I play with my left hand in bar 6?",
    "How many sharps are written in bar 3?",
    "Does the left hand play just one note in bar 5?",
    "How many times is the pedal marked?",
    "How many Gs are in bar 2?",
    "How many notes are sung in bar 4?",
    "How many notes are in the first two bars altogether?",
    "How many keys do I press in bar 1?",
    "How many notes does the melody have in bar 3, not counting grace notes?",
    "Is the number of notes in bar 5 greater than 10?",
    "Are there any chords in the right hand in bar 2?",
    "Does the left hand play chords?",
    "How many different note values are used in bar 3?",
    "How many notes are marked staccato in bar 2?",
    "How many ornaments are there in total?",
    "How many times does the right hand play a G?",
    "How many notes make up the melody in bar 5?",
    "How many notes are played in the first bar by both hands?",
    "How many separate attacks are there in bar 3?",
    "How many notes does bar 7 contain?",
    "How many pitches are there on the lower staff in bar 9?",
    "The left hand has three notes in bar 2.",
)
def count(
    passage: Passage,
    what: Counted,
    distinct: Annotated[
        bool, Slot("Count different ones.", lambda q: (q.has("different") and not q.says(r"separate\w*")) or None)
    ] = False,
    by_bar: Annotated[
        bool, Slot("Count bars.", lambda q: q.says(r"(?:many|number of|count the) (?:\w+ )?(?:bars|measures)") or None)
    ] = False,
    leave: Leave = "",
    letters: Annotated[bool, Slot("Ignore octaves.", lambda q: q.says("class(?:es)?|names|letters?") or None)] = False,
    position: Position = None,
) -> Answer:
    """How many notes, chords, rests or signs there are. Each note of a chord counts; grace notes do not."""
    if (
        what in ("sharp", "flat", "sharp, flat", "flat, sharp")
        and len(passage.bar_indices) > min(8, len(passage.score.bars) - 1)
        and not by_bar
    ):
        raise WrongTool("That asks about the key signature.")
    if by_bar and (what == "repeat" or position):
        raise WrongTool("That asks how long a stretch is.")
    noun, found = _countable(passage, what)
    if position and what == "notes":
        raise WrongTool("That asks about one chord.")
    graces = [item for item in found if item.chord and item.chord.grace and "note" in item.tags]
    held = [item for item in found if item.note and item.note.tied and "note" in item.tags]
    if not ("grace" in leave and leave.startswith(("including", "(including", "counting"))):
        found = [item for item in found if item not in graces] if graces else found
    if "struck" in leave or ("tie" in leave and "includ" not in leave.replace("not includ", "")):
        found, held = [item for item in found if not (item.note and item.note.tied)], []
    evidence = cite(passage, found) or passage.evidence(passage.bar_indices[:8])
    if by_bar:
        numbers = {passage.score.bars[item.bar_index].number for item in found}
        where = f": {bars_label(numbers)}" if numbers else ""
        return Answer(
            f"In {passage.label}, {noun} occurs in {counted(len(numbers), 'bar')}{where}.", len(numbers), evidence
        )
    if distinct:
        names = dict.fromkeys(item.note.pitch.name if letters and item.note else item.name for item in found)
        return Answer(
            f"I count {len(names)} different ones in {passage.label}: {listed(names) or 'none'}.", len(names), evidence
        )
    total = sum("continued" not in item.tags for item in found)
    text = f"I count {counted(total, noun, _plural(noun))} in {passage.label}"
    stems = len({item.chord.id for item in found if item.chord})
    heads = sum(len(item.notes) for item in found)
    text += f", of which {len(held)} tied over and not struck" * bool(held)
    text += f", besides {counted(len(graces), 'grace note')}" * bool(graces and graces[0] not in found)
    text += f", on {counted(stems, 'stem')}" * (what == "notes" and stems != total)
    text += f", with {counted(heads, 'notehead')}" * (heads > total and what != "notes")
    also = (total - len(held), total + len(graces), stems or total, heads or total)
    return Answer(f"{text}.", total, evidence, () if leave.strip() else tuple(dict.fromkeys(also)))


@tool(
    "Which bar has the most notes?",
    "Which measure is the busiest?",
    "Which bar has the fewest notes in the left hand?",
    "In which bar are there the most accidentals?",
    "Which bar contains the largest number of rests?",
    "Where does the right hand play the most notes?",
)
def fullest_bar(
    passage: Passage,
    what: Countable,
    which: Annotated[
        Literal["most", "fewest"], Slot("Which end.", word_of(least="fewest", smallest="fewest"))
    ] = "most",
) -> Answer:
    """The bar with the most or the fewest notes or signs."""
    noun, found = _countable(passage, what)
    bars = passage.score.bars
    counts = Counter(dict.fromkeys((bars[index].number for index in passage.bar_indices), 0))
    counts.update(
        bars[item.bar_index].number for item in found if not (item.chord and item.chord.grace and what == "notes")
    )
    best = (max if which == "most" else min)(counts.values())
    numbers = frozenset(number for number, n in counts.items() if n == best)
    evidence = passage.evidence(index for index in passage.bar_indices if bars[index].number in numbers)
    return Answer(
        f"The {which} in {passage.label} is {counted(best, noun, _plural(noun))}, in {bars_label(numbers)}.",
        numbers,
        evidence,
    )


@tool(
    "Which hand has the trill in bar 6?",
    "Which hand plays more notes in bar 3?",
    "Which staff has the most notes?",
    "Which instrument plays the C6?",
    "Which part rests in bar 1?",
    "Which hand has fewer notes?",
    "In which staff is the fermata?",
    "Which voice has the triplets?",
    "Does the right hand play more notes than the left hand?",
    "Does the left hand have fewer notes than the right hand in bar 2?",
)
def compare_staves(
    passage: Passage,
    what: Countable,
    which: Annotated[
        Literal["most", "fewest"] | None,
        Slot("Which end.", word_of(most="most", more="most", least="fewest", fewer="fewest")),
    ] = None,
    hand: Annotated[
        str | None,
        Slot("", lambda q: next(iter(q.values("hand")), None) if q.is_polar else None),
    ] = None,
) -> Answer:
    """Which hand, staff or part has a note or sign, or has more of them."""
    if len(passage.scope.bars) == 2 and which:
        raise WrongTool("That compares bars.")
    noun, found = _countable(passage, what)
    counts = {staff: sum(item.staff == staff for item in found) for staff in passage.staves}
    best = (min if which == "fewest" else max)(counts.values())
    labels = {staff: staff_label(passage.score, staff) for staff in counts}
    winners = [labels[staff] for staff, n in counts.items() if (n == best if which else n)]
    text = f"In {passage.label}, " + listed(
        f"{labels[s]} has {counted(n, noun, _plural(noun))}" for s, n in counts.items()
    )
    value = winners == [f"the {hand} hand"] if hand else frozenset(winners)
    sides = sides_of(passage.score, (staff for staff in counts if labels[staff] in winners))
    also = ("both hands", "the same") if len(winners) == len(counts) == 2 else ()
    return Answer(f"{text}.", also[0] if also and not hand else value, cite(passage, found), also, sides=sides)


@tool(
    "Which ornament is used most often?",
    "Which ornamentation is most consistently applied?",
    "What is the most common articulation?",
    "Which dynamic marking appears most frequently?",
    "What is the predominant accidental?",
    "Which rest occurs the most?",
)
def commonest_sign(passage: Passage, what: What) -> Answer:
    """The commonest sign of a kind."""
    thing = Thing.parse(what)
    if not thing.categories:
        raise WrongTool("Name a kind of sign.")
    found = Thing(thing.categories).find(passage)
    names = ["grace note" if "grace note" in item.tags else item.name for item in found]
    if thing.categories == ("dynamic",):
        found = [item for item in found if "hairpin" not in item.tags] or found
        names = [item.name for item in found]
    if not (counts := Counter(names).most_common()):
        return Answer(f"There is no {Thing(thing.categories)} in {passage.label}.", (), passage.evidence([0]))
    best = [item for item, name in zip(found, names, strict=True) if name == counts[0][0]]
    text = f"The commonest in {passage.label} is {listed(f'{name} ({n})' for name, n in counts[:1])}"
    text += f", then {listed(f'{name} ({n})' for name, n in counts[1:4])}" * (len(counts) > 1)
    winners = frozenset(name for name, n in counts if n == counts[0][1])
    return Answer(
        f"{text}.",
        winners,
        cite(passage, best),
        (best[0].name, *(name for name, _ in counts[1:2] if counts[0][0] == "slur")),
        near=tuple(name.removeprefix("inverted ") for name, _ in counts),
    )


def _countable(passage: Passage, what: str) -> tuple[str, list[Occurrence]]:
    if what == "notes":
        return "note", note_occurrences(passage)
    if what == "values":
        notes = [item for item in note_occurrences(passage) if item.chord and not item.chord.grace]
        return "value", [replace(item, name=rhythm_name(item.chord)) for item in notes if item.chord]
    if what == "chords":
        stacked = {
            item.chord.id: item for item in note_occurrences(passage) if item.chord and len(item.chord.notes) > 1
        }
        return "chord", [replace(item, note=None, tags=frozenset()) for item in stacked.values()]
    thing = Thing.parse(what)
    return str(thing), thing.find(passage)


def _plural(noun: str) -> str:
    return f"{noun} marks" if noun in LEVELS else f"{noun}s"
