"""Listing the signs of some bars, and whether a note or sign is there."""

from dataclasses import replace
from typing import Annotated

from museagent.agent.answer import Answer, WrongTool
from museagent.agent.matching import Text
from museagent.agent.occurrences import Occurrence, cite
from museagent.agent.passage import Passage, select
from museagent.agent.phrasing import bars_label, counted, listed, ordinal, sentence
from museagent.agent.question import Question
from museagent.agent.scope import Scope
from museagent.agent.things import MARKINGS, Thing, What
from museagent.agent.tool import Slot, tool
from museagent.agent.tools.notes import by_staff, strikes
from museagent.agent.tools.slots import Position, flag, pick
from museagent.agent.tools.tempo import LEVELS, level_in_force


def _tie_side(question: Question) -> str | None:
    if question.says(r"(?:tied?|held) (?:over |across )?from|ties? (?:end|finish)\w*"):
        return "end"
    onward = r"tied (?:over |across )?(?:to|into) (?:an?|the) (?:next|following|later)|ties? (?:begin|start)\w*"
    return "start" if question.says(onward) and not question.values("relative") else None


def _edge(question: Question) -> int | None:
    return (
        next(iter(question.values("edge")), None)
        if not (question.values("ordinal") or question.says("near|towards?"))
        else None
    )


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
        lambda q: not (q.has("exist", "marking") or q.says(r"written|printed|label\w*")) or None,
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
    "Does a tie start in bar 4?",
    "Is any note of bar 2 tied to the next note?",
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
    "Are all the notes in bar 2 staccato?",
    "Are all the left hand notes in bar 2 crotchets?",
    "Is there a ritardando near the end?",
    "Does bar 10 contain both an E flat and a D?",
    "Does bar 8 end with a double barline?",
    "Is a G sharp played anywhere in the left hand?",
    "Does any note have a trill?",
    "What kind of ornament appears first?",
    "Bar 3 is marked forte.",
    about=r"dynamics?|articulat\w+|ornament\w*|accidentals?|embellish\w+|chord (?:name|symbol|label)s?|label\w*|"
    r"trills?|staccato|fermata|pause|accent\w*|slur\w*|pedal\w*|tuplet|triplets?",
)
def markings(
    passage: Passage,
    what: What,
    position: Position = None,
    edge: Edge = None,
    on_note: OnNote = False,
    played: Played = False,
    throughout: Annotated[
        bool, Slot("", lambda q: q.says(r"(?<!at )(?<!in )all|every|only|entirely") and q.is_polar and not q.has("not"))
    ] = False,
    present: Annotated[bool, Slot("", lambda q: q.has("exist") or q.says("or"))] = True,
    every: Annotated[bool, Slot("", lambda question: not question.says("or"))] = False,
    polar: Annotated[bool, Slot("", lambda question: question.is_polar)] = False,
    symbol: Annotated[bool, flag("", "marking")] = False,
    tie_side: Annotated[str | None, Slot("", _tie_side)] = None,
) -> Answer:
    """Which signs of a kind there are (dynamics, ornaments, accidentals...), or whether a sign or note is there."""
    thing = Thing.parse(what)
    if symbol and not thing.tags:
        thing = replace(thing, categories=MARKINGS)
    if thing.signs in (("sharp",), ("flat",)) and thing.pitches and not thing.pitches[0].alter:
        thing = Thing(pitches=(thing.pitches[0]._replace(alter=1 if thing.signs == ("sharp",) else -1),))
    if (edge or (position and on_note)) and not thing.tags:
        raise WrongTool("That asks for the first or last note.")
    several = len(thing.pitches) > 1 or len(thing.values) > 1
    if several and not thing.tags and not present:
        raise WrongTool("That asks about a sequence.")
    found = thing.find(passage)
    if thing.tags == ("chord symbol",) and not found and played and not polar:
        raise WrongTool("No chord symbol is printed, so the chord must be worked out.")
    if tie_side and thing.signs == ("tie",):
        found = [item for item in found if item.note and (item.note.tie if tie_side == "start" else item.note.tied)]
    if several and every and not all(replace(thing, pitches=(name,)).find(passage) for name in thing.pitches):
        found = []
    if throughout and found and thing.tags[:1] not in (("slur",), ("pedal",)) and found[0].chord:
        marked = {item.chord.id for item in found if item.chord}
        if others := [e for group in strikes(passage) for e in group if e.chord.id not in marked]:
            text = (
                f"In {passage.label}, {counted(len(others), 'note is', 'notes are')} otherwise; "
                f"{described(passage, found)}."
            )
            return Answer(text, False, passage.evidence(event.bar_index for event in others))
    place = f"{'at the ' + ('start' if edge == 1 else 'end') + ' of' if edge else 'in'} {passage.label}"
    if position and on_note:
        found, place = _on_nth_note(passage, found, position), f"on the {ordinal(position)} note of {passage.label}"
    elif position and found:
        found = _at_position(passage, found, position, at_edge=bool(edge), named=bool(thing.signs))
    if found:
        text = sentence(f"in {passage.label}: {described(passage, found)}")
        names = frozenset(item.name for item in found)
        pitches = frozenset(str(note.pitch) for item in found for note in item.notes)
        beats = frozenset(float(passage.beat_of(item.bar_index, item.onset)) for item in found)
        value = (
            names if thing.categories and not thing.signs else pitches if not polar and pitches and thing.tags else True
        )
        also = (pitches, *(Text(name) for name in sorted(names)[:6] if len(name) > 3), f"beat {min(beats):g}")
        graces = ("grace note",) * any("grace note" in item.tags for item in found)
        return Answer(text, value, cite(passage, found), (*graces * (value is names), *also))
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
    elsewhere = thing.find(select(passage.sheet, Scope())) if thing.categories == ("ornament",) else []
    elsewhere.sort(key=lambda item: abs(item.bar_index - passage.bar_indices[0]))
    near = ("grace note" if "grace note" in item.tags else item.name.removeprefix("inverted ") for item in elsewhere)
    return Answer(text, (), evidence, near=tuple(dict.fromkeys(near)))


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
    about=r"markings?|signs?|symbols?|squiggl\w+|wiggl\w+|thing",
)
def all_markings(passage: Passage, position: Position = None, on_note: OnNote = False) -> Answer:
    """Every dynamic, articulation, ornament and direction."""
    found = Thing(MARKINGS).find(passage)
    if position and on_note:
        found = _on_nth_note(passage, found, position)
    elif position and found:
        found = _at_position(passage, found, position, at_edge=True, named=True)
    if not found:
        return Answer(f"There are no markings in {passage.label}.", (), passage.evidence(passage.bar_indices[:8]))
    names = frozenset(item.name for item in found)
    also = tuple(Text(name) for name in sorted(names)[:8] if len(name) > 3)
    return Answer(sentence(f"in {passage.label}: {described(passage, found)}"), names, cite(passage, found), also)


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


def described(passage: Passage, found: list[Occurrence]) -> str:
    """Each sign once: with its notes in a single bar, and otherwise with its bars."""
    bars = passage.score.bars
    one_bar = len({bars[index].number for index in passage.bar_indices}) == 1
    groups: dict[str, list[Occurrence]] = {}
    for item in found:
        groups.setdefault(item.name, []).append(item)
    phrases = []
    for name, items in groups.items():
        pitches = dict.fromkeys(str(note.pitch) for item in items for note in item.notes)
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
