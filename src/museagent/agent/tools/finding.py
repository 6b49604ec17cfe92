"""Listing, locating and counting notes and signs."""

from collections import Counter
from dataclasses import replace
from typing import Annotated, Literal

from museagent.agent.answer import Answer, Evidence, WrongTool
from museagent.agent.matching import Text
from museagent.agent.occurrences import Occurrence, note_occurrences
from museagent.agent.passage import Passage, select
from museagent.agent.phrasing import bars_label, counted, listed, ordinal, sentence
from museagent.agent.question import Question
from museagent.agent.staves import staff_label
from museagent.agent.things import THING_KINDS, Thing, What, read_thing
from museagent.agent.tool import Slot, tool
from museagent.agent.tools.notes import by_staff, strikes
from museagent.agent.tools.slots import Position, flag, pick, word_of
from museagent.agent.tools.tempo import LEVELS, level_in_force
from museagent.score import Note

_MARKINGS = ("dynamic", "articulation", "ornament", "expression", "tempo", "pace", "pedal", "repeat", "jump", "ending")


def _what_or_notes(question: Question) -> str | None:
    in_chords = question.has("chord") and not question.has("note")
    return read_thing(question) or (
        "chords" if in_chords else "notes" if question.has("note", "most", "least", "more") else None
    )


def _what_or_entry(question: Question) -> str | None:
    return read_thing(question) or ("notes" if question.has("enter") else None)


def _edge(question: Question) -> int | None:
    return next(iter(question.values("edge")), None) if not question.values("ordinal") else None


Countable = Annotated[str, Slot('"notes", "chords", or as for `markings`.', _what_or_notes, THING_KINDS)]
Edge = Annotated[int | None, Slot("", _edge)]
OnNote = Annotated[
    bool,
    Slot(
        "`position` counts notes, not signs.",
        lambda q: q.says(r"(?:first|second|third|\w+th|\d\w\w|last|final|opening) (?:note|chord)") or None,
    ),
]
Played = Annotated[
    bool,
    Slot(
        "",
        lambda q: not (q.has("exist", "marking") or q.says("written|printed")) or None,
    ),
]
InChord = Annotated[bool, Slot("Only in chords.", lambda q: q.has("chord", "simultaneous") or None)]
Leave = Annotated[
    str,
    Slot(
        'Words such as "including grace notes" or "not counting tied notes".',
        lambda q: " ".join(q.values("aside")) + " struck" * q.says("struck|attacks?|onsets?"),
    ),
]


@tool(
    "What dynamics are marked in bar 13?",
    "What is the dynamic marking in bar 5?",
    "What articulation is used in bars 1 to 4?",
    "Which ornaments appear in the piece?",
    "What is the ornament on the note C5 in bar 5?",
    "What accidentals are there in bar 7?",
    "Which notes have accidentals in bar 9?",
    "In bar 18, what accidental is present? Which note does it affect?",
    "Which two notes does the accidental in bar 5 affect?",
    "Is there an accidental in bar 13, and which note is it?",
    "Are there accidentals, and what are they?",
    "What chord symbols are written in bar 2?",
    "What chord symbol is printed above bar 2?",
    "What is the fingering in bar 1?",
    "Which finger plays the first note of bar 3?",
    "What is the first dynamic?",
    "What dynamic does the piece start with?",
    "What is the initial expression term?",
    "What is the tempo change marking in bar 60?",
    "How should I articulate the notes in bar 6?",
    "Which note is tied in bar 4?",
    "Which note is marked with a trill?",
    "What rests are in bar 8?",
    "Which beat is the accent on in bar 2?",
    "Is there a fermata?",
    "Is there a repeat sign in bar 8?",
    "Are there any trills in bars 1 to 10?",
    "Does bar 3 contain an F sharp?",
    "Does the right hand play a G5 in bar 2?",
    "Does the note B flat appear in bar 6?",
    "Does the piece use triplets?",
    "Are the notes in bar 5 staccato?",
    "Is bar 9 marked forte?",
    "Is the dynamic in bar 1 piano?",
    "Is the F in bar 3 played sharp?",
    "Do I need the pedal in bar 4?",
    "Does the left hand rest in bar 1?",
    "Does it end with a fermata?",
    "Is there a tie across the barline into bar 6?",
    "Does the tempo change?",
    "Does the music slow down anywhere?",
    "Should I speed up in bar 12?",
    "Bar 7 has no rests.",
    "Is anything accented?",
    "What note is under the trill?",
    "Which note has the fermata over it?",
    "What is the symbol above the G in bar 3?",
    "Will I have to play an E flat anywhere?",
    "Does it ever get to fortissimo?",
    "Which dynamic comes first?",
    "What is the last dynamic marking?",
    "What kind of rest is in bar 5?",
    "How long is the rest in bar 2?",
    "Is the first note of bar 6 dotted?",
    "Is the last note of bar 4 tied to the next bar?",
    "Is there a note with a sharp sign in bar 8?",
    "Which notes are flattened in bar 10?",
    "List all the dynamics used.",
    "Are there any semiquavers?",
    "Does it begin forte?",
    "Does bar 5 include a chord symbol?",
    "Should bar 2 be played legato?",
    "Is the note G part of bar 9?",
)
def markings(
    passage: Passage,
    what: What,
    position: Position = None,
    edge: Edge = None,
    on_note: OnNote = False,
    played: Played = False,
    polar: Annotated[bool, Slot("", lambda question: question.is_polar)] = False,
    symbol: Annotated[bool, flag("", "marking")] = False,
) -> Answer:
    """Which signs of a kind there are (dynamics, ornaments, accidentals...), or whether a sign or note is there."""
    thing = Thing.parse(what)
    if symbol and not thing.tags:
        thing = replace(thing, categories=_MARKINGS)
    if thing.signs in (("sharp",), ("flat",)) and thing.pitches and not thing.pitches[0].alter:
        thing = Thing(pitches=(thing.pitches[0]._replace(alter=1 if thing.signs == ("sharp",) else -1),))
    if (edge or (position and on_note)) and not thing.tags:
        raise WrongTool("That asks for the first or last note.")
    found = thing.find(passage)
    place = f"{'at the ' + ('start' if edge == 1 else 'end') + ' of' if edge else 'in'} {passage.label}"
    if position and on_note:
        found, place = _on_nth_note(passage, found, position), f"on the {ordinal(position)} note of {passage.label}"
    elif position and found:
        found = _at_position(passage, found, position, at_edge=bool(edge), named=bool(thing.signs))
    if found:
        text = sentence(f"in {passage.label}: {_described(passage, found)}")
        names = frozenset(item.name for item in found)
        pitches = frozenset(str(note.pitch) for item in found for note in _notes_of(item))
        beats = frozenset(float(passage.beat_of(item.bar_index, item.onset)) for item in found)
        value = (
            names if thing.categories and not thing.signs else pitches if not polar and pitches and thing.tags else True
        )
        also = (pitches, *(Text(name) for name in sorted(names)[:6] if len(name) > 3), f"beat {min(beats):g}")
        return Answer(text, value, _cited(passage, found), also)
    text = f"There is no {thing} {place}."
    evidence = passage.evidence(passage.bar_indices[:8])
    if {"dynamic", *LEVELS}.intersection(thing.tags) and not passage.all_bars:
        level = level_in_force(passage, passage.bar_indices[0])
        if level and level.bar_index in passage.bar_indices:
            text += f" It is marked {level.name}."
        elif level:
            text += f" The {level.name} of bar {passage.score.bars[level.bar_index].number} is still in force."
            evidence += passage.evidence([level.bar_index])
            return Answer(text, level.name in thing.signs if played and thing.signs else (), evidence, (level.name,))
    return Answer(text, (), evidence)


@tool(
    "What markings are there in bar 27?",
    "What is the performance marking in bar 3?",
    "Which signs and symbols appear in bar 8?",
    "What instructions are written in bar 16?",
    "What is written above the staff in bar 5?",
    "What is marked under the first note of bar 2?",
    "Which symbol is on the last note?",
    "How should bar 10 be played?",
    "Are there any markings in bar 2?",
)
def all_markings(passage: Passage, position: Position = None, on_note: OnNote = False) -> Answer:
    """Every dynamic, articulation, ornament and direction."""
    found = Thing(_MARKINGS).find(passage)
    if position and on_note:
        found = _on_nth_note(passage, found, position)
    elif position and found:
        found = _at_position(passage, found, position, at_edge=True, named=True)
    if not found:
        return Answer(f"There are no markings in {passage.label}.", (), passage.evidence(passage.bar_indices[:8]))
    names = frozenset(item.name for item in found)
    also = tuple(Text(name) for name in sorted(names)[:8] if len(name) > 3)
    return Answer(sentence(f"in {passage.label}: {_described(passage, found)}"), names, _cited(passage, found), also)


@tool(
    "Where is the first fermata?",
    "Where are the trills?",
    "In which bar does F sharp first appear?",
    "Which bars contain triplets?",
    "Which measure has the first accidental?",
    "Where does the note C6 occur?",
    "When does the left hand first play a B flat?",
    "In which measure does voice 1 first play a chord containing the note E4?",
    "Where is the last forte marking?",
    "Which bars are marked pp?",
    "Where does the crescendo begin?",
    "Where does the repeat sign come?",
    "Where does the tempo change?",
    "Where does the score say to slow down?",
    "Locate the first dotted quarter note.",
    "Show me where the accents are.",
    "In which bar is ff used for the first time?",
    "In which bar does the earliest rest occur?",
    "Which bars have no rests?",
    "Is the first trill in bar 7?",
    "Does G sharp first appear in bar 3?",
    "When does the left hand come in?",
    "In which bar does the singer enter?",
    "What is the earliest bar with a rest?",
    "What is the first bar that has a B flat?",
    "Where do I first meet a C sharp?",
    "When does the right hand first reach G5?",
    "Where does the first repeat end?",
    "At the end of which bar is the repeat sign?",
    "Which bar is the second ending?",
    "Which is the last measure to contain an accidental?",
    "On which page is the coda?",
    "List the bars with a fermata.",
    "In which bar does the note A4 appear for the last time?",
)
def locate(
    passage: Passage,
    what: Annotated[str, Slot('"notes" for an entry, or as for `markings`.', _what_or_entry, THING_KINDS)],
    position: Position = None,
    in_chord: InChord = False,
    edge: Edge = None,
    confirm: Annotated[bool, Slot("", lambda q: q.is_polar or None)] = False,
    absent: Annotated[
        bool, Slot("The bars without it.", lambda q: (q.is_negated and not q.is_polar and not q.choices) or None)
    ] = False,
) -> Answer:
    """The bars where a note, value or sign occurs."""
    if what == "notes":
        entry = pick(note_occurrences(passage), 1, "note", passage.label)
        number = passage.score.bars[entry.bar_index].number
        return Answer(
            sentence(f"{passage.label} comes in at bar {number}, on {entry.name}"), number, _cited(passage, [entry])
        )
    thing = Thing.parse(what)
    if confirm and edge and not thing.tags:
        raise WrongTool("That asks for the first or last note.")
    claimed = passage.bar_indices if confirm and position and passage.scope.bars else None
    if claimed:
        passage = select(passage.sheet, replace(passage.scope, bars=()))
    found = thing.find(passage)
    if thing.tags == ("repeat",) and (
        position or edge
    ):  # unless it is the start that is asked for, the sign to go back at
        found = [item for item in found if (item.name == "start repeat") == (edge == 1)] or found
        position = None if edge else position
    if in_chord:
        found = [item for item in found if item.chord and len(item.chord.notes) > 1] or found
    if in_chord and len(thing.pitches) > 1:
        together = Counter(
            (item.bar_index, item.onset) for item in {(i.bar_index, i.onset, i.name[:-1]): i for i in found}.values()
        )
        found = [item for item in found if together[item.bar_index, item.onset] >= len(thing.pitches)]
    bars = passage.score.bars
    if absent:
        rest = [index for index in passage.bar_indices if index not in {item.bar_index for item in found}]
        numbers = frozenset(bars[index].number for index in rest)
        return Answer(
            f"There is no {thing} in {bars_label(numbers) if rest else 'no bar'}.", numbers, passage.evidence(rest)
        )
    if not found or (position and abs(position) > len(found)):
        nth = f"{ordinal(position)} " if position and found else ""
        return Answer(f"There is no {nth}{thing} in {passage.label}.", (), passage.evidence(passage.bar_indices[:1]))
    if position:
        item = found[position - (position > 0)]
        number, beat = bars[item.bar_index].number, float(passage.beat_of(item.bar_index, item.onset))
        spot = f", on beat {beat:.3g} in {staff_label(passage.score, item.staff)}" if item.chord and item.staff else ""
        spot = spot if len(passage.staves) > 1 else spot.partition(" in ")[0]
        text = f"The {ordinal(position)} {thing} in {passage.label} is in bar {number}{spot}."
        return Answer(text, item.bar_index in claimed if claimed else number, _cited(passage, [item]))
    numbers = frozenset(bars[item.bar_index].number for item in found)
    text = f"In {passage.label}, {thing} occurs in {bars_label(numbers)}."
    if thing.categories and not thing.signs:
        text = sentence(f"in {passage.label}: {_described(passage, found)}")
    return Answer(text, numbers, _cited(passage, found), (min(numbers),))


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
)
def count(
    passage: Passage,
    what: Countable,
    distinct: Annotated[bool, flag("Count different ones.", "different")] = False,
    by_bar: Annotated[
        bool, Slot("Count bars.", lambda q: q.says(r"(?:many|number of|count the) (?:\w+ )?(?:bars|measures)") or None)
    ] = False,
    leave: Leave = "",
    letters: Annotated[bool, Slot("Ignore octaves.", lambda q: q.says("class(?:es)?|names|letters?") or None)] = False,
    position: Position = None,
) -> Answer:
    """How many notes, chords, rests or signs there are. Each note of a chord counts; grace notes do not."""
    if what in ("sharp", "flat", "sharp, flat", "flat, sharp") and passage.all_bars and not by_bar:
        raise WrongTool("That asks about the key signature.")
    noun, found = _countable(passage, what)
    if position and what == "notes":
        raise WrongTool("That asks about one chord.")
    graces = [item for item in found if item.chord and item.chord.grace and "note" in item.tags]
    held = [item for item in found if item.note and item.note.tied and "note" in item.tags]
    if not ("grace" in leave and leave.startswith(("including", "(including", "counting"))):
        found = [item for item in found if item not in graces] if graces else found
    if "struck" in leave or ("tie" in leave and "includ" not in leave.replace("not includ", "")):
        found, held = [item for item in found if not (item.note and item.note.tied)], []
    evidence = _cited(passage, found) or passage.evidence(passage.bar_indices[:8])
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
    heads = sum(len(_notes_of(item)) for item in found)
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
    noun, found = _countable(passage, what)
    counts = {staff: sum(item.staff == staff for item in found) for staff in passage.staves}
    best = (min if which == "fewest" else max)(counts.values())
    labels = {staff: staff_label(passage.score, staff) for staff in counts}
    winners = [labels[staff] for staff, n in counts.items() if (n == best if which else n)]
    text = f"In {passage.label}, " + listed(
        f"{labels[s]} has {counted(n, noun, _plural(noun))}" for s, n in counts.items()
    )
    value = winners == [f"the {hand} hand"] if hand else frozenset(winners)
    also = ("both hands", "the same") if len(winners) == len(counts) == 2 else ()
    return Answer(f"{text}.", also[0] if also and not hand else value, _cited(passage, found), also)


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
        _cited(passage, best),
        (best[0].name, *(name for name, _ in counts[1:2] if counts[0][0] == "slur")),
    )


def _countable(passage: Passage, what: str) -> tuple[str, list[Occurrence]]:
    if what == "notes":
        return "note", note_occurrences(passage)
    if what == "chords":
        stacked = {
            item.chord.id: item for item in note_occurrences(passage) if item.chord and len(item.chord.notes) > 1
        }
        return "chord", [replace(item, note=None, tags=frozenset()) for item in stacked.values()]
    thing = Thing.parse(what)
    return str(thing), thing.find(passage)


def _plural(noun: str) -> str:
    return f"{noun} marks" if noun in LEVELS else f"{noun}s"


def _notes_of(item: Occurrence) -> tuple[Note, ...]:
    return (item.note,) if item.note else item.chord.notes if item.chord else ()


def _cited(passage: Passage, found: list[Occurrence]) -> tuple[Evidence, ...]:
    return passage.cite((item.bar_index, item.staff) for item in found)


def _on_nth_note(passage: Passage, found: list[Occurrence], position: int) -> list[Occurrence]:
    event = pick(strikes(by_staff(passage)[0]), position, "note", passage.label)[0]
    return [item for item in found if (item.bar_index, item.onset) == (event.bar_index, event.chord.onset)]


def _at_position(
    passage: Passage, found: list[Occurrence], position: int, *, at_edge: bool, named: bool
) -> list[Occurrence]:
    """What is at the nth moment that has any. A sign by name must also lie in the opening or closing bar."""
    if at_edge and named:
        near = (
            passage.bar_indices[: 2 if passage.score.bars[passage.bar_indices[0]].number == 0 else 1]
            if position > 0
            else passage.bar_indices[-1:]
        )
        return [item for item in found if item.bar_index in near or item.last_bar_index in near]
    levels = [item for item in found if "hairpin" not in item.tags] or found
    moments = list(dict.fromkeys((item.bar_index, item.onset) for item in levels))
    moment = moments[position - (position > 0)] if abs(position) <= len(moments) else None
    return [item for item in levels if (item.bar_index, item.onset) == moment]


def _described(passage: Passage, found: list[Occurrence]) -> str:
    """Each sign once: with its notes in a single bar, and otherwise with its bars."""
    bars = passage.score.bars
    one_bar = len({bars[index].number for index in passage.bar_indices}) == 1
    groups: dict[str, list[Occurrence]] = {}
    for item in found:
        groups.setdefault(item.name, []).append(item)
    phrases = []
    for name, items in groups.items():
        pitches = dict.fromkeys(str(note.pitch) for item in items for note in _notes_of(item))
        if not one_bar and len(found) <= 3 and pitches and name not in pitches:
            phrases.append(
                f"{name} on {listed(pitches)} in {bars_label(bars[item.bar_index].number for item in items)}"
            )
        elif not one_bar:
            phrases.append(f"{name} in {bars_label(bars[item.bar_index].number for item in items)}")
        elif pitches and name not in pitches:
            phrases.append(f"{name} {'from' if name == 'slur' else 'on'} {listed(pitches)}")
        else:
            beats = dict.fromkeys(f"{float(passage.beat_of(i.bar_index, i.onset)):.3g}" for i in items if i.staff)
            phrases.append(name + f" on beat{'s' * (len(beats) > 1)} {listed(beats)}" * bool(beats))
    return "; ".join(phrases[:16]) + f"; and {len(phrases) - 16} more" * (len(phrases) > 16)
