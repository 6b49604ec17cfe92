"""Tools for the key and mode of a score, its modulations, and the degrees of its notes."""

import re
from collections import Counter
from contextlib import suppress
from itertools import pairwise
from typing import Annotated

from museagent.agent.answer import Answer, CannotAnswer, WrongTool
from museagent.agent.passage import Passage
from museagent.agent.phrasing import listed, ordinal, sentence
from museagent.agent.question import Question
from museagent.agent.theory_tools.calculator.givens import Givens, Unfit
from museagent.agent.theory_tools.calculator.intervals import given_interval, goes_down
from museagent.agent.theory_tools.calculator.mentions import read
from museagent.agent.theory_tools.calculator.solving import solve
from museagent.agent.theory_tools.shared import analysed, bars_at, harmonies_of, home_key, line_of, number_at
from museagent.agent.tool import Choices, Slot, Wording, tool
from museagent.agent.tools.slots import Position, pick
from museagent.score import Moment
from museagent.score.lookup import key_at
from museagent.theory.beats import bar_starts
from museagent.theory.chords import ChordName
from museagent.theory.harmony import KeyArea, harmony_at
from museagent.theory.key_finding import estimate_mode, rank_keys
from museagent.theory.keys import MAX_SIGNATURE, Tonality, signature_name
from museagent.theory.scales import degree_name
from museagent.theory.tones import Tone

MAX_BARE_NOTES = 48  # up to so many notes with no meter are judged as a set, not as a piece

_ITS_KEY = re.compile(
    r"(?:the (?:home |main )?key of )?th(?:is|e) (?:piece|song|tune|music|score)"
    r"(?:['’]s key)?|(?:the|this|its) (?:home |main )?key",
    re.I,
)


def _first_name(question: Question, kind: str) -> str | None:
    for value in question.values(kind):
        return str(value._replace(octave=None)) if kind == "pitch" else f"{value.root} {value.quality}"
    return None


NoteName = Annotated[str | None, Slot("A note, such as F#.", lambda q: _first_name(q, "pitch"), frozenset({"pitch"}))]
KeyName = Annotated[
    str | None, Slot("A key, such as Eb major.", lambda q: _first_name(q, "tonality"), frozenset({"tonality"}))
]


def parse_key(name: str) -> Tonality | None:
    """From "E♭ major", or a symbol such as "F#m"."""
    tonic, _, mode = name.strip().partition(" ")
    with suppress(ValueError):
        if mode.lower() in ("major", "minor"):
            return Tonality(Tone.parse(tonic), mode.lower())
        if not mode and (chord := ChordName.parse(tonic)).quality in ("major", "minor"):
            return Tonality(chord.root, chord.quality)
    return None


@tool(
    "What key is this piece in?",
    "What is the key of the piece?",
    "What is the initial key?",
    "What key is bar 12 in?",
    "Is it in a major or a minor key?",
    "Is the piece major or minor?",
    "Is this in G major?",
    "The piece is in the key of D minor.",
    "What key does the piece end in?",
    "Does it end in C major?",
    "What is the tonic of the piece?",
    "What is the local key in bars 9-12?",
    "Select the most suitable key for the following musical score.",
    "Which key best fits these notes?",
    "Which key do these notes belong to?",
    "What key are we in here?",
)
def key(passage: Passage, position: Position = None, choices: Choices = None) -> Answer:
    """The estimated key of the piece, of some bars, or at its start or end."""
    analysis, home = analysed(passage), home_key(passage)
    notes = [note for event in passage.events for note in event.chord.notes]
    if passage.score.bars[0].meter is None and len(passage.score.bars) == 1 and len(notes) <= MAX_BARE_NOTES:
        offered = [parse_key(choice) for choice in choices or ()]
        weights = Counter(Tone.of(note.pitch) for note in notes)
        best = rank_keys(weights, [each for each in offered if each])[0]
        choice = offered.index(best) if offered and all(offered) else None
        return Answer(f"These notes best fit {best}.", str(best), passage.evidence(), choice=choice, estimate=True)
    if passage.all_bars and position != -1:
        assert analysis.home is not None
        fifths = key_at(passage.score, passage.score.staves[-1], Moment(0, passage.score.bars[0].length)).fifths
        text = f"The piece is {'most likely' if analysis.home.clear else 'probably'} in {home}"
        text += f", though {analysis.home.runner_up} is possible" * (not analysis.home.clear)
        text += f". Its key signature has {signature_name(fifths)}."
        cited = passage.evidence([passage.bar_indices[0], passage.bar_indices[-1]])
        return Answer(text, str(home), cited, also=(home.mode, str(home.tonic)), estimate=True)
    harmonies = harmonies_of(passage)
    if position:
        harmonies = [harmonies[-1 if position < 0 else 0]]
    starts = bar_starts(passage.score)
    lengths: Counter[Tonality] = Counter()
    for h in harmonies:
        lengths[h.key] += round(
            12 * (starts[h.end.bar_index] + h.end.onset - starts[h.start.bar_index] - h.start.onset)
        )
    main = lengths.most_common(1)[0][0]
    subject = f"the {'end' if position < 0 else 'start'} of {passage.label}" if position else passage.label
    text = f"I hear {subject} as in {main}" + f", {main.relation_to(home)} of {home}" * (main != home)
    text += f"; it also touches {listed(other for other in lengths if other != main)}" * (len(lengths) > 1)
    cited = passage.evidence([harmonies[0].start.bar_index] if position else None)
    return Answer(f"{text}.", str(main), cited, also=(main.mode, str(main.tonic)), estimate=True)


@tool(
    "Which mode is the piece in?",
    "Considering the key signature and accidentals, which mode is implied?",
    "What mode is this tune in?",
    "Is the melody modal?",
    "Is it in the Dorian mode?",
    "Is the mode Mixolydian or Lydian?",
    "Which scale is the melody based on?",
    "What scale does this use?",
    "What are the key and mode?",
    "Which mode do the accidentals suggest?",
)
def mode(passage: Passage) -> Answer:
    """The estimated mode: major, minor or a church mode."""
    home = home_key(passage)
    found = estimate_mode(passage.score, home)
    text = f"The piece is probably in {found}"
    if found.mode not in ("major", "minor"):
        text += f": its tonic seems to be {found.tonic}, and it keeps to {listed(found.scale.tones)}"
    alias = {"major": "Ionian", "minor": "Aeolian", "Aeolian": "minor"}.get(found.mode, found.mode)
    return Answer(f"{text}.", str(found), passage.evidence(), also=(found.mode, alias, home.mode), estimate=True)


@tool(
    "Where does the piece modulate?",
    "Does the piece modulate?",
    "Is there a modulation in bars 9-16?",
    "At which measure does modulation from E-flat major occur?",
    "Where does it modulate to G major?",
    "When does it go to G major?",
    "Where does the music arrive in the key of A minor?",
    "Where does it reach the dominant key?",
    "Which keys does it go through?",
    "What keys does the music visit?",
    "To what key does the music modulate?",
    "Which key does it move to in the second half?",
    "How many modulations are there?",
    "Where is the first modulation?",
    "What is the key scheme, or tonal plan?",
    "Does it change key?",
    "Where does the key change?",
    "When does it return to the home key?",
    "Does the piece stay in the same key?",
    "Is there a tonicization?",
)
def modulations(
    passage: Passage,
    named: KeyName = None,
    leaving: Annotated[
        bool, Slot("Whether the key is the one left.", lambda q: q.says(r"from (?-i:[A-G])|leaves?") or None)
    ] = False,
    returning: Annotated[
        bool, Slot("Only returns to the home key.", lambda q: q.says("returns?|back") or None)
    ] = False,
    stays: Annotated[
        bool, Slot("Ask whether the key stays the same.", lambda q: q.says("stays?|remains?|same key") or None)
    ] = False,
    position: Position = None,
) -> Answer:
    """Estimated changes of key: where, and from what to what."""
    areas, home = analysed(passage).key_areas, home_key(passage)
    wanted = home if returning else parse_key(named or "")
    moves: list[tuple[KeyArea, KeyArea]] = [
        (before, after)
        for before, after in pairwise(areas)
        if after.start.bar_index in passage.bar_indices and wanted in (None, (before if leaving else after).key)
    ]
    if not moves:
        which = f" {'from' if leaving else 'to'} {wanted}" if wanted else ""
        text = f"I find no modulation{which} in {passage.label}."
        return Answer(text, True if stays else frozenset(), passage.evidence(), estimate=True)
    if position:
        moves = [pick(moves, position, "modulation", passage.label)]
    numbers = [number_at(passage, after.start.bar_index) for _, after in moves]
    steps = [
        f"to {after.key} ({after.key.relation_to(home)}) at about bar {number}"
        for (_, after), number in zip(moves, numbers, strict=True)
    ]
    text = f"The music seems to move from {moves[0][0].key} {listed(steps, limit=12)}."
    also = (numbers[0], str(moves[0][1].key), frozenset(str(after.key) for _, after in moves))
    cited = passage.evidence(after.start.bar_index for _, after in moves)
    return Answer(text, False if stays else frozenset(numbers), cited, also=also, estimate=True)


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
        text = f"Taking the key as {key}, {line[0].sounding} is the {ordinal(numbers[0])} degree, the {name}."
        return Answer(text, name, cited, also=numbers, estimate=True)
    try:
        tone = Tone.parse(note)
    except ValueError as error:
        raise WrongTool(str(error)) from None
    key = parse_key(in_key or "") or (home_key(passage) if passage.all_bars else harmonies_of(passage)[0].key)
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
)
def about_the_key(passage: Passage, question: Wording) -> Answer:
    """A theory question about the piece's own key, such as its relative minor or its dominant."""
    home = home_key(passage)
    solution = solve(_ITS_KEY.sub(str(home), question, count=1)) if _ITS_KEY.search(question) else None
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
    if goes_down(givens):
        interval = -interval.inverted if goal else -interval
    key, line = Tonality(home.tonic + interval, home.mode), line_of(passage)
    key = key.enharmonic if abs(key.fifths) > MAX_SIGNATURE and key.enharmonic else key
    line = (pick(line, position, "note", passage.label),) if position else line
    pitches = tuple(interval.above(timed.sounding) for timed in line)
    text = f"Taking the key as {home}, that puts it in {key}, and the top line becomes {listed(pitches, last=', ')}."
    values = (str(key), pitches) if givens.has("key") else (pitches, str(key))
    return Answer(text, values[0], passage.evidence(timed.bar_index for timed in line), also=values[1:], estimate=True)
