"""Tools that reckon from a score's key: the degrees of its notes, related keys, and transposition."""

import re
from fractions import Fraction
from typing import Annotated

from museagent.agent.answer import Answer, CannotAnswer, WrongTool
from museagent.agent.passage import Passage
from museagent.agent.phrasing import listed, ordinal, sentence
from museagent.agent.theory_tools.calculator.givens import Givens, Unfit
from museagent.agent.theory_tools.calculator.intervals import given_interval, goes_down
from museagent.agent.theory_tools.calculator.mentions import read
from museagent.agent.theory_tools.calculator.solving import solve
from museagent.agent.theory_tools.shared import analysed, bars_at, harmonies_of, home_key, line_of
from museagent.agent.theory_tools.tonality import KeyName, NoteName, parse_key
from museagent.agent.tool import Slot, Wording, tool
from museagent.agent.tools.slots import Position, pick
from museagent.score import Moment
from museagent.score.lookup import key_at
from museagent.theory.harmony import harmony_at
from museagent.theory.keys import MAX_SIGNATURE, Tonality
from museagent.theory.scales import SOLFEGE, degree_name
from museagent.theory.tones import Tone

_ITS_KEY = re.compile(
    r"(?:the (?:home |main )?key of )?th(?:is|e) (?:piece|song|tune|music|score)"
    r"(?:['’]s key)?|(?:the|this|its) (?:home |main )?key",
    re.I,
)


@tool(
    "What is the harmonic function of the raised A note in E-flat major?",
    "What is the function of the F sharp in bar 4?",
    "What role does the B natural play?",
    "What scale degree is the first note?",
    "On which scale degree does the melody end?",
    "Which degree of the scale is the E in bar 2?",
    "What are the scale degrees of the melody in bar 3?",
    "Does the melody start on the tonic note?",
    "Why is there a C sharp in bar 7?",
    "What is the technical name of the last note?",
    about=r"(?:scale )?degree|technical name|role|sol-?f\w+|leading (?:note|tone)",
)
def note_function(
    passage: Passage,
    note: NoteName = None,
    in_key: KeyName = None,
    position: Position = None,
    altered: Annotated[
        int, Slot("1 if raised, -1 if lowered.", lambda q: q.says("raised") - q.says("lowered") or None)
    ] = 0,
) -> Answer:
    """The scale degree and likely role of a note, or the degrees of the melody."""
    harmonies = analysed(passage).harmonies
    if in_key and not note and not position and not passage.all_bars:
        raise WrongTool("Name a note.")
    if note is None:
        line = line_of(passage)
        line = (pick(line, position, "note", passage.label),) if position else line
        key = parse_key(in_key or "") or harmony_at(harmonies, Moment(line[0].bar_index, line[0].chord.onset)).key
        tones = [Tone.of(timed.sounding) for timed in line]
        numbers = tuple(key.tonic.up_to(tone).number for tone in tones)
        cited = passage.evidence(timed.bar_index for timed in line)
        if len(tones) > 1:
            return Answer(
                f"Taking the key as {key}, the degrees are {listed(numbers, last=', ')}.", numbers, cited, estimate=True
            )
        name = degree_name(key.tonic, tones[0])
        text = f"Taking the key as {key}, {line[0].sounding} is the {ordinal(numbers[0])} degree, the {name}"
        text += "." if key.is_minor else f" ({SOLFEGE[numbers[0] - 1]})."
        return Answer(text, name, cited, also=numbers, estimate=True)
    try:
        tone = Tone.parse(note)
    except ValueError as error:
        raise WrongTool(str(error)) from None
    first, signature = harmonies_of(passage)[0].key, key_at(passage.score, passage.staves[-1], Moment(0, Fraction(0)))
    local = not passage.all_bars or (position == 1 and first.fifths == signature.fifths)
    key = parse_key(in_key or "") or (first if local else home_key(passage))
    plain = key.degree(key.tonic.up_to(tone).number)
    tone = Tone(plain.fifths + 7 * altered) if altered and tone in key.scale.tones else tone
    places = [e for e in passage.events if any(Tone.of(each.pitch) == tone for each in e.chord.notes)]
    if not places:
        raise CannotAnswer(f"There is no {tone} in {passage.label}.")
    number, change = key.tonic.up_to(tone).number, (tone.fifths - plain.fifths) // 7
    roles = [degree_name(key.tonic, tone)]
    if change > 0 and number != 7:
        goal = Tone(tone.fifths - 5)
        roles = [
            f"leading tone to the {degree_name(key.tonic, goal)}, {goal}",
            f"raised {ordinal(number)} degree",
            "secondary dominant",
        ]
    elif change < 0:
        roles = [f"lowered {ordinal(number)} degree", "borrowed from the minor" if number != 2 else "Neapolitan"]
    chord = harmony_at(harmonies, Moment(places[0].bar_index, places[0].chord.onset))
    member = chord.chord.member(tone)
    text = f"in {key}, {tone} is the {roles[0]}" + (f" (the {roles[1]})" if change > 0 and number != 7 else "")
    text += f". In {bars_at(passage, [places[0].bar_index])} it seems to be "
    text += f"the {member} of {chord.chord} ({chord.numeral})" if member else f"outside the chord, {chord.chord}"
    cited = passage.evidence(event.bar_index for event in places)
    return Answer(sentence(text), roles[0].split(",")[0], cited, also=(*roles[1:], number), estimate=True)


@tool(
    "What is the relative minor of this piece's key?",
    "What is the relative major of the key of the piece?",
    "What is the dominant of the key of this piece?",
    "What is the leading note of the home key?",
    "What is the subdominant key of this piece?",
    "Which keys are closely related to the key of this piece?",
    "What is the parallel minor of the key?",
    "What are the notes of the scale of this piece's key?",
    "What is the tonic triad of the key of this piece?",
    about=r"(?:relative|parallel) (?:major|minor|key)",
)
def about_the_key(passage: Passage, question: Wording) -> Answer:
    """A theory question about the piece's own key, such as its relative minor or its dominant."""
    home = home_key(passage)
    named = _ITS_KEY.sub(str(home), question, count=1)
    solution = solve(named if named != question else f"{question.rstrip('?. ')} of {home}?")
    if solution is None:
        raise WrongTool("Ask for one thing, as in: What is the relative minor of the key of this piece?")
    fact = solution.fact
    text = f"I take the piece to be in {home}. {fact.text}"
    return Answer(text, fact.values[0], passage.evidence([0]), also=fact.values[1:], estimate=True)


@tool(
    "Transpose bar 1 up a major second.",
    "What are the notes of bars 1-2 transposed down a minor third?",
    "Write the melody a perfect fifth higher.",
    "Transpose the first bar into G major.",
    "What key would the piece be in if transposed up a tone?",
    "If this is transposed down a semitone, what is the first note?",
    about=r"transpos\w+|(?:up|down)(?: by)? an? (?:\w+[- ])?(?:\w*tone|step)|(?:\w*tone|step) (?:higher|lower)",
)
def transposed(passage: Passage, question: Wording, position: Position = None) -> Answer:
    """The key and the melody's notes after transposing by an interval or into another key."""
    home, reading = home_key(passage), read(question)
    mentions = [m for m in reading.mentions if m.kind in ("interval", "size", "tritone", "octaves", "named")]
    givens = Givens(reading.text, mentions, reading.cues)
    try:
        goal = givens.take("named", before=r"to (?:the key of )?")
        interval = home.tonic.up_to(goal.tone) if goal else given_interval(givens)
    except Unfit:
        raise WrongTool("Say by what interval, or into which key.") from None
    nearer_below = goal and interval.semitones > 6 and not givens.says(r"up\w*|higher|above|rais\w+")
    if goes_down(givens) or nearer_below:
        interval = -interval.inverted if goal else -interval
    key, line = Tonality(home.tonic + interval, home.mode), line_of(passage)
    key = key.enharmonic if abs(key.fifths) > MAX_SIGNATURE and key.enharmonic else key
    line = (pick(line, position, "note", passage.label),) if position else line
    pitches = tuple(interval.above(timed.sounding) for timed in line)
    text = f"Taking the key as {home}, that puts it in {key}, and the top line becomes {listed(pitches, last=', ')}."
    values = (str(key), pitches) if givens.has("key") else (pitches, str(key))
    return Answer(text, values[0], passage.evidence(timed.bar_index for timed in line), also=values[1:], estimate=True)
