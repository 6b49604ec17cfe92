"""Key signatures and meters, and where they change."""

from dataclasses import replace
from fractions import Fraction
from itertools import pairwise
from typing import Annotated, Any, TypeVar

from museagent.agent.answer import Answer, CannotAnswer, WrongTool
from museagent.agent.passage import Passage
from museagent.agent.phrasing import bars_label, counted, length_name, listed
from museagent.agent.question import Question
from museagent.agent.tool import Slot, tool
from museagent.agent.tools.pitch_sets import asks_for_played_signs
from museagent.agent.tools.slots import Position, flag
from museagent.score import Key, Meter, Moment, Score
from museagent.score.lookup import key_at
from museagent.score.notes import dotted
from museagent.theory.key_finding import estimate_key
from museagent.theory.keys import Tonality, signature_name, signature_tones

T = TypeVar("T")


def _wanted(question: Question) -> str | None:
    if question.has("count") and (question.has("change") or question.has("different")):
        return "number of changes" if question.has("change") else "number of kinds"
    if question.has("where"):
        return "bars"
    if question.has("same") or (
        question.is_polar and question.says("throughout|all the way|whole time|stays?|remains?")
    ):
        return "whether constant"
    return "changes" if question.has("change") or (question.is_polar and question.has("more", "different")) else None


Wanted = Annotated[
    str | None, Slot('Instead: "changes", "bars" (of changes), "number of changes" or "number of kinds".', _wanted)
]
Sign = Annotated[
    str | None,
    Slot(
        '"sharp" or "flat", to count or name only those.',
        lambda question: signs.pop() if len(signs := set(question.values("accidental"))) == 1 else None,
        frozenset({"accidental"}),
    ),
]
Counting = Annotated[bool, flag("Answer with a count.", "count")]


@tool(
    "What is the time signature?",
    "What meter is it in?",
    "What time is this in?",
    "What is the initial time signature?",
    "What is the time signature in bar 9?",
    "How many beats are there in each bar?",
    "How many beats per bar does this piece have?",
    "How many beats are in bar 5?",
    "How many crotchet beats in a bar?",
    "What kind of note gets the beat?",
    "What is the top number of the time signature?",
    "What is the bottom number of the time signature?",
    "How do I count this?",
    "Is it in 3/4?",
    "Is the time signature 6/8?",
    "The piece is in common time.",
    "Is the meter simple or compound?",
    "Is it in duple or triple time?",
    "Is it in compound time?",
    "Is it in triple meter?",
    "Are there 3 beats in a bar?",
    "Does the time signature change?",
    "Does the meter stay the same throughout?",
    "Where does the meter change?",
    "Where does it change to 2/4?",
    "What does the time signature change to in bar 20?",
    "How many time signature changes are there?",
    "How many different time signatures are used?",
    "Is there more than one time signature?",
    "What are the two numbers at the start of the staff?",
    "How many quarter notes fit in a full bar?",
    "How many quavers are there per bar?",
    "Is it three in a bar?",
    "Does every bar have 4 beats?",
    "Is it counted in two?",
    "What is the beat unit?",
    "Which note value gets one beat?",
    "What meter does it start in?",
    "What meter does the piece end in?",
    "Which time signatures does the piece use?",
    "What is the beat structure?",
    about=r"two numbers|(?:bar|measure) (?:indication|signature)|"
    r"time[- ]sig\w*|met(?:er|re)s?|(?:what|which|the|of) time(?! (?:does|did|bar))|"
    r"beats (?:\w+ ){0,3}(?:in|to|per) (?:a|each|every|the|one)? ?(?:bar|measure)|duple|triple|quadruple|"
    r"compound",
)
def meter(
    passage: Passage,
    wanted: Wanted = None,
    position: Position = None,
    named: Annotated[
        bool, Slot("", lambda q: (len(q.values("meter")) == 1 and not (q.is_polar or q.choices)) or None)
    ] = False,
    unit: Annotated[
        float | None,
        Slot("", lambda q: next((float(dotted(*v[:2])) for v in q.values("value") if q.has("count")), None)),
    ] = None,
    count: Counting = False,
) -> Answer:
    """The printed time signature, its beats, and where it changes."""
    bars = passage.score.bars
    states = [(index, found) for index in range(len(bars)) if (found := bars[index].meter)]
    if named and not wanted:
        raise WrongTool("That asks about a meter in general.")
    if not states:
        raise WrongTool("No time signature is printed.")
    if wanted:
        return _changes(passage, "time signature", [(i, str(m)) for i, m in states], wanted, position)
    index = passage.bar_indices[-1 if position == -1 else 0]
    found = bars[index].meter or states[0][1]
    beats = int(found.length / found.beat)
    symbol = {"common": " (common time)", "cut": " (cut time)"}.get(found.symbol or "", "")
    kind = _meter_kind(found, beats)
    where = "" if passage.all_bars else f" in {bars_label([bars[index].number])}"
    text = (
        f"The time signature{where} is {found}{symbol}: {kind}, with "
        f"{counted(beats, f'{length_name(found.beat)}-note beat')} in a bar."
    )
    later = [(i, m) for i, m in _turns([(i, str(m)) for i, m in states]) if i > index and i in passage.bar_indices]
    if later:
        text += f" It changes to {_told(passage.score, later)}."
    if unit:
        fitting = float(found.length) / unit
        text += f" A full bar holds {counted(fitting, f'{length_name(Fraction(unit))} note')}."
        return Answer(text, fitting, passage.evidence([index]))
    if count:
        return Answer(text, beats, passage.evidence([index]), (found.beats, kind))
    letter = {"4/4": "C", "2/2": "C|"}.get(str(found))
    also = (beats, frozenset(kind.split()), kind, f"{length_name(found.beat)} note", letter, found.beats)
    return Answer(text, str(found), passage.evidence([index, *(i for i, _ in later)]), also)


@tool(
    "What is the key signature?",
    "Which pair of keys does the key signature suggest?",
    "What is the key signature at the beginning of the score?",
    "What is the key signature in bar 30?",
    "How many sharps or flats are there in the key signature?",
    "How many sharps does this piece have?",
    "How many flats are there?",
    "How many accidentals are in the key signature?",
    "Which notes are sharp in the key signature?",
    "Which flats are in the key?",
    "What sharps or flats do I need to play?",
    "What key does the key signature suggest?",
    "Which major key has this key signature?",
    "Is the key signature two sharps?",
    "Does it have three flats?",
    "Does the key signature have sharps or flats?",
    "Are there any flats in the key signature?",
    "Is F sharp in the key signature?",
    "Is the key signature that of D major?",
    "Does the key signature change?",
    "Does the key signature stay the same?",
    "Where does the key signature change?",
    "Where does it change to four flats?",
    "What is the new key signature in bar 55?",
    "What does the key signature change to?",
    "How many times does the key signature change?",
    "How many different key signatures are there?",
    "How many sharps are next to the clef?",
    "Which flats come after the clef at the start of each line?",
    "What accidentals are in the key signature?",
    "Does the piece start with sharps in the key signature?",
    "What key signature does it end with?",
    "Does the key signature have more than 3 flats?",
    "Which notes do I always play flat?",
    about=r"armature|(?:\d|one|two|three|four|five|six|seven) (?:sharps|flats)|"
    r"key[- ]?sig\w*|signature|(?:many|which|what|any) (?:sharps|flats)(?!.*\b(?:bar|measure|m\.) ?\d+\W*$)",
)
def key_signature(
    passage: Passage,
    wanted: Wanted = None,
    sign: Sign = None,
    count: Counting = False,
    position: Position = None,
    if_any: Annotated[
        bool,
        Slot(
            "",
            lambda q: (
                q.is_polar
                and q.says(r"(?:any|there)(?: \w+)? (?:sharps or flats|flats or sharps|accidentals|key sig\w*)")
            ),
        ),
    ] = False,
    of_notes: Annotated[bool, Slot("", lambda q: bool(asks_for_played_signs(q) and q.values("bars")))] = False,
) -> Answer:
    """The printed key signature, and where it changes."""
    if of_notes:
        raise WrongTool("That asks about the notes that are played.")
    score = passage.score
    staff = next((s for s in passage.staves if not score.part_of(s).transposition[1] % 12), passage.staves[0])
    if wanted:
        states = [
            (i, signature_name(c.key.fifths)) for i, bar in enumerate(score.bars) for c in bar.keys if c.staff == staff
        ]
        answer = _changes(passage, "key signature", states or [(0, signature_name(0))], wanted, position)
        if wanted == "changes" and answer.value:
            index = answer.evidence[0].bar_index or 0
            return replace(answer, also=_key_names(score, key_at(score, staff, Moment(index, Fraction(99)))))
        return answer
    index = passage.bar_indices[-1 if position == -1 else 0]
    key = key_at(score, staff, Moment(index, Fraction(0) if passage.all_bars and not index else Fraction(99)))
    tones = signature_tones(key.fifths)
    names = _key_names(score, key)
    where = "" if passage.all_bars else f" in {bars_label([score.bars[index].number])}"
    text = f"The key signature{where} has {signature_name(key.fifths)}" + (f" ({listed(tones)})" if tones else "")
    text += f", as in {names[0]} or {names[1]}."
    later = [
        (i, signature_name(c.key.fifths))
        for i in passage.bar_indices
        if i > index
        for c in score.bars[i].keys
        if c.staff == staff
    ]
    if later := _turns([(index, signature_name(key.fifths)), *later]):
        text += f" It changes to {_told(score, later)}."
    evidence = passage.evidence([index, *(i for i, _ in later)])
    if if_any and not sign:
        return Answer(text, bool(key.fifths), evidence)
    if sign and key.fifths * (1 if sign == "sharp" else -1) <= 0:
        return Answer(f"{text} So it has no {sign}s.", 0, evidence, (signature_name(key.fifths),))
    kind = "sharps" if key.fifths > 0 else "flats" if key.fifths else "neither"
    also = (*names, abs(key.fifths), kind, f"{names[0]} / {names[1]}")
    if sign and not count:
        return Answer(
            text,
            frozenset(map(str, tones)),
            evidence,
            (abs(key.fifths), signature_name(key.fifths), frozenset(str(tone)[0] for tone in tones)),
        )
    if count:
        return Answer(text, abs(key.fifths), evidence, (signature_name(key.fifths), *names))
    return Answer(text, signature_name(key.fifths), evidence, also)


@tool(
    "What is the unit note length?",
    "Identify the default note length of the ABC score.",
    "What does the L: field say?",
    "Is the unit note length 1/8?",
)
def unit_note_length(passage: Passage, abc: Annotated[str, Slot("", lambda question: question.abc)] = "") -> Answer:
    """The unit note length (L:) of a tune in ABC."""
    paths = [path for path in passage.sheet.paths if path.suffix.lower() == ".abc"]
    text = abc or (paths[0].read_text(encoding="utf-8", errors="replace") if paths else "")
    if not text:
        raise CannotAnswer("Only ABC has a unit note length, and this score is not in ABC.")
    fields = [line.strip()[2:].split("%")[0].strip() for line in text.splitlines() if line.strip().startswith("L:")]
    first = passage.score.bars[0].meter
    unit = fields[0] if fields else "1/16" if first and first.length < 3 else "1/8"
    why = "" if fields else ", which the meter implies where there is no L: field"
    return Answer(f"The unit note length is {unit}{why}.", unit, passage.evidence([0]))


def _meter_kind(found: Meter, beats: int) -> str:
    grouping = {2: "duple", 3: "triple", 4: "quadruple"}.get(beats)
    return f"{'compound' if found.is_compound else 'simple'} {grouping}" if grouping else "irregular"


def _key_names(score: Score, key: Key) -> tuple[Any, ...]:
    """The two keys of a signature, the likelier first, and its sharps or flats."""
    keys = [Tonality.of_signature(key.fifths, mode) for mode in ("major", "minor")]
    if key.mode and key.mode.capitalize() in ("Dorian", "Phrygian", "Lydian", "Mixolydian", "Locrian"):
        keys = [Tonality.of_signature(key.fifths, key.mode.capitalize()), keys[0]]
    elif key.mode in ("minor", "aeolian") or (not key.mode and (guess := estimate_key(score)) and guess.key == keys[1]):
        keys.reverse()
    return *map(str, keys), frozenset(map(str, signature_tones(key.fifths))) or None


def _turns(states: list[tuple[int, T]]) -> list[tuple[int, T]]:
    """The states that differ from the one before."""
    return [state for before, state in pairwise(states) if before[1] != state[1]]


def _told(score: Score, turns: list[tuple[int, str]]) -> str:
    return listed((f"{name} in bar {score.bars[index].number}" for index, name in turns), limit=12)


def change_value(score: Score, turns: list[tuple[int, str]], wanted: str, position: int | None) -> tuple[object, ...]:
    """The value that was asked for, and its alternatives."""
    if wanted == "number of changes":
        return (len(turns),)
    if wanted == "whether constant":
        return (not turns,)
    if position and abs(position) <= len(turns):
        turns = [turns[position - (position > 0)]]
    numbers = [score.bars[index].number for index, _ in turns]
    return (frozenset(numbers), *numbers[:1]) if wanted == "bars" else (frozenset(name for _, name in turns),)


def _changes(passage: Passage, noun: str, states: list[tuple[int, str]], wanted: str, position: int | None) -> Answer:
    turns = [turn for turn in _turns(states) if turn[0] in passage.bar_indices]
    opening = next((name for index, name in reversed(states) if index <= passage.bar_indices[0]), states[0][1])
    if turns:
        text = (
            f"The {noun} changes {'once' if len(turns) == 1 else f'{len(turns)} times'}: to "
            f"{_told(passage.score, turns)}."
        )
    else:
        text = f"The {noun} does not change in {passage.label}: it stays {opening}."
    evidence = passage.evidence([index for index, _ in turns] or passage.bar_indices[:1])
    if wanted == "number of kinds":
        return Answer(text, len({opening, *(name for _, name in turns)}), evidence)
    value, *also = change_value(passage.score, turns, wanted, position)
    return Answer(text, value, evidence, tuple(also))
