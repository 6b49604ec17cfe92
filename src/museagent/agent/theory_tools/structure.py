"""Tools for motifs, repeated bars, form, texture, and the piece as a whole."""

import re
from collections import Counter
from functools import partial
from typing import Annotated

from museagent.agent.answer import Answer, CannotAnswer
from museagent.agent.knowledge import named_in
from museagent.agent.passage import Passage
from museagent.agent.phrasing import counted, listed, rhythm_name, sentence
from museagent.agent.question import Question
from museagent.agent.staves import staff_label
from museagent.agent.theory_tools.shared import analysed, bars_at, line_of, number_at, span_label
from museagent.agent.tool import Slot, tool
from museagent.agent.tools.slots import Position, pick
from museagent.theory import melody as melodic
from museagent.theory.repetition import find_repetitions, fingerprints
from museagent.theory.summary import summarize
from museagent.theory.texture import ACCOMPANIED, CHORDAL, accompaniment_of, accompanying_staves, tally, texture_of
from museagent.theory.tones import spell

_SECTIONS = {
    "first theme": r"(?:principal|main|primary|first|opening) (?:section|theme|subject)",
    "second theme": r"(?:second(?:ary)?|subordinate) (?:section|theme|subject)",
    "transition": r"transition|bridge",
    "exposition": r"exposition",
    "development": r"development",
    "recapitulation": r"recap\w*|reprise",
    "introduction": r"intro\w*",
    "B": r"(?-i:B) section|section (?-i:B)|(?:middle|contrasting) section",
    "A": r"(?-i:A) section|section (?-i:A)",
}
_TEXTURE_NAMES = {
    CHORDAL: ("homophonic", "homorhythmic"),
    ACCOMPANIED: ("homophonic",),
    "polyphonic": ("contrapuntal",),
}


def _section(question: Question) -> str | None:
    return next((name for name, words in _SECTIONS.items() if question.says(words)), None)


@tool(
    "What is the main motif?",
    "In which measure does the melodic motif first appear?",
    "In which measures does the melodic motive appear?",
    "Does this piece contain a melodic motif?",
    "What are the main structural features of the motif?",
    "What are the core characteristics of the motif?",
    "What is the rhythm of the motif?",
    "What ornamentation techniques are used for the motif?",
    "In which voice does the thematic melody first appear?",
    "In which part does the main theme first appear?",
    "In which instrument does the principal theme first appear?",
    "Where is the theme of the piece?",
    "Where does the opening theme come back?",
    "Which melodic idea or figure keeps recurring?",
    "How many times does the motif occur?",
)
def motif(passage: Passage) -> Answer:
    """The main recurring figure of the melody: its notes, rhythm, features, voice and bars."""
    whole = passage.all_bars and passage.all_staves
    if not (motifs := analysed(passage).motifs if whole else melodic.find_motifs(line_of(passage))):
        return Answer(f"I find no recurring figure in {passage.label}.", frozenset(), passage.evidence(), estimate=True)
    notes, starts = motifs[0].notes, [statement[0].bar_index for statement in motifs[0].statements]
    staff, features = staff_label(passage.score, notes[0].chord.staff), melodic.features(notes)
    text = (
        f"The main motif seems to be {spell(timed.sounding for timed in notes)}, first heard in {staff} in "
        f"{span_label(passage, notes[0].bar_index, notes[-1].bar_index)}. It has {listed(features)}"
        f"{', and no ornaments' * ('ornaments' not in features)}; "
        f"its contour is {melodic.contour(notes)}, and its rhythm is "
        f"{', '.join(rhythm_name(timed.chord).removesuffix(' note') for timed in notes)}. "
        f"It comes {len(starts)} times, starting in {bars_at(passage, starts)}."
    )
    numbers = [number_at(passage, index) for index in starts]
    also = (numbers[0], staff, frozenset(features), tuple(timed.sounding for timed in notes))
    return Answer(text, frozenset(numbers), passage.evidence(starts, notes[0].chord.staff), also, estimate=True)


@tool(
    "Which bars are repeated note for note?",
    "Are there any repeated sections or passages?",
    "Which bars repeat exactly?",
    "Which bars repeat earlier bars?",
    "Does bar 1 come back later?",
    "Where do bars 1-4 return?",
    "Which bars are the same as bar 3?",
    "Which measures are identical?",
    "Where else does the material of bars 5-8 recur?",
    "Is any music written out twice?",
)
def repeated_bars(passage: Passage) -> Answer:
    """Bars whose notes come again exactly."""
    bars = fingerprints(passage.score, passage.staves)
    first, size = passage.bar_indices[0], len(passage.bar_indices)
    if not passage.all_bars:
        starts = [
            n for n in range(len(bars) - size + 1) if n != first and bars[n : n + size] == bars[first : first + size]
        ]
        places = listed(span_label(passage, start, start + size - 1) for start in starts)
        text = f"the notes of {passage.label} " + (f"are also in {places}" if starts else "come nowhere else exactly")
        return Answer(
            sentence(text), frozenset(number_at(passage, n) for n in starts), passage.evidence([first, *starts])
        )
    found = find_repetitions(bars) or find_repetitions(bars, shortest=1)
    pairs = (
        f"{span_label(passage, r.again, r.again + r.length - 1)} "
        f"= {span_label(passage, r.first, r.first + r.length - 1)}"
        for r in found
    )
    text = (
        f"Written out again note for note: {listed(pairs, limit=12)}."
        if found
        else "No bar is written out again exactly."
    )
    cited = passage.evidence(index for each in found for index in (each.first, each.again))
    return Answer(text, frozenset(number_at(passage, each.again) for each in found), cited)


@tool(
    "Is there a sequence in the melody?",
    "Where are the melodic sequences?",
    "Is a figure repeated at a different pitch in bars 5-8?",
    "Find a rising or falling sequence.",
)
def sequences(passage: Passage) -> Answer:
    """Melodic sequences: figures repeated at once at another pitch."""
    found = melodic.find_sequences(line_of(passage))
    spans = [(each.notes[0].bar_index, each.statements[-1][-1].bar_index) for each in found]
    places = listed((span_label(passage, *span) for span in spans), limit=12)
    text = f"The melody seems to move in sequence in {places}." if found else f"I find no sequence in {passage.label}."
    numbers = frozenset(number_at(passage, first) for first, _ in spans)
    return Answer(text, numbers, passage.evidence([first for first, _ in spans] or None), estimate=True)


@tool(
    "What is the form of the piece?",
    "What is the structure of this piece?",
    "What are the core structural features of the piece?",
    "Is it in binary or ternary form?",
    "Is this in sonata form?",
    "Is it a rondo, or strophic?",
    "How many sections are there?",
    "How is the piece organized into sections?",
    "Where is the start and end of the principal section?",
    "Where is the secondary section located?",
    "Where is the recapitulation located?",
    "Where does the development begin?",
    "Where does the recap or reprise start?",
    "Is there a transition section in this movement?",
    "Where does the second theme start?",
    "Where does the B section begin?",
    "How long is the introduction?",
    "Which bars are the exposition?",
    "Where is the middle section?",
)
def form(
    passage: Passage, section: Annotated[str | None, Slot(f"One of: {', '.join(_SECTIONS)}.", _section)] = None
) -> Answer:
    """The estimated form and its sections, or where one section is."""
    found = analysed(passage).form
    assert found is not None
    parts = found.roles or found.sections
    outline = listed((f"{each.label} ({span_label(passage, each.first, each.last)})" for each in parts), limit=16)
    text = f"The form seems to be {found.name.removesuffix(' form')}: {outline}."
    if section is None:
        cited = passage.evidence(each.first for each in parts)
        return Answer(text, found.name, cited, also=(found.scheme, len(found.sections)), estimate=True)
    places = [each for each in (*found.roles, *found.sections) if each.label == section]
    if not found.roles and section in ("first theme", "second theme", "recapitulation"):
        places = [each for each in found.sections if each.label == "AB"[section == "second theme"]]
        places = [each for each in places[1:][-1:] if "B" in found.scheme] if section == "recapitulation" else places
    if not places:
        return Answer(f"I find no {section}{' section' * (len(section) == 1)}. {text}", frozenset(), estimate=True)
    first, last = places[0].first, places[0].last
    text = f"I take the {section}{' section' * (len(section) == 1)} to be {span_label(passage, first, last)}. {text}"
    span = (number_at(passage, first), number_at(passage, last))
    return Answer(text, span, passage.evidence([first, last]), also=span, estimate=True)


@tool(
    "What is the texture of the piece?",
    "What is the most frequently used texture type in the piece?",
    "What texture types are used?",
    "Describe the texture in bars 1-8.",
    "Is it homophonic or polyphonic?",
    "Is the opening monophonic?",
    "Is the writing contrapuntal or chordal?",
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
    also = ("arpeggios", "broken chords") if main in ("broken chords", "Alberti bass") else ()
    return Answer(text, main, passage.evidence(found[main]), also=(*also, where), estimate=True)


@tool(
    "In which register is the melody in measures 1-2?",
    "In measure 5, in which register is the melody played?",
    "In which register is the melody in measure 4?",
    "In which register is the opening melody?",
    "Is the melody in a high, middle or low register?",
    "Is the melody conjunct or disjunct?",
    "Does the melody move mostly by step or by leap?",
    "Describe the melody.",
    "What are the characteristics of the melody?",
)
def melody_character(passage: Passage, position: Position = None) -> Answer:
    """The melody's register, contour and motion."""
    line = line_of(passage)
    line = line if not position else line[:12] if position > 0 else line[-12:]
    register, shares = f"{melodic.register(line)} register", melodic.motion_shares(line)
    low, high = (extreme(line, key=lambda timed: timed.sounding.midi).sounding for extreme in (min, max))
    text = f"The melody lies in the {register}, from {low} to {high}"
    text += (
        f"; its contour is {melodic.contour(line)}, "
        f"with {listed(f'{share:.0%} {kind}' for kind, share in shares.items())}" * bool(shares)
    )
    motion = (
        ("conjunct", "stepwise")
        if shares.get("stepwise motion", 0) >= shares.get("leaps", 0)
        else ("disjunct", "leaps")
    )
    cited = passage.evidence(timed.bar_index for timed in line)
    return Answer(f"{text}.", register, cited, also=(*motion, melodic.contour(line)), estimate=True)


@tool(
    "Summarize this piece.",
    "Tell me about this piece.",
    "Give me an overview of the score.",
    "Describe the piece.",
    "Analyze this piece.",
    "Can you give a short summary or analysis?",
    "What should I know before I learn this?",
)
def summary(passage: Passage) -> Answer:
    """A plain summary of the piece: what is printed, what is estimated, and its hard passages."""
    analysis = analysed(passage)
    cited = passage.evidence([0, *(hard.first for hard in analysis.difficulty.hard_passages)])
    return Answer(" ".join(summarize(analysis)), evidence=cited, estimate=True)


@tool(
    "How hard is this piece?",
    "What is the difficulty level?",
    "What grade is it?",
    "Is this piece easy or difficult?",
    "Is it suitable for a beginner?",
    "Which passages are the hardest?",
    "Where are the difficult bars?",
    "What is the most challenging part?",
    "What are the technical challenges?",
    "Where are the tricky spots?",
    "Which is the hardest bar?",
)
def difficulty(passage: Passage, position: Position = None) -> Answer:
    """A rough level of difficulty, and the hardest passages with the reasons."""
    found = analysed(passage).difficulty
    hard = [
        each
        for each in found.hard_passages
        if each.first <= passage.bar_indices[-1] and each.last >= passage.bar_indices[0]
    ]
    hard = [pick(hard, position, "hard passage", passage.label)] if position and hard else hard
    places = listed(f"{span_label(passage, each.first, each.last)} ({listed(each.reasons)})" for each in hard)
    text = f"I would put it at about {found.grade} out of 10: {found.level}. "
    text += (
        f"The hardest places seem to be {places}."
        if hard
        else f"Nothing in {passage.label} stands out as harder than the rest."
    )
    cited = passage.evidence([index for each in hard for index in range(each.first, each.last + 1)] or None)
    numbers = frozenset(number_at(passage, index) for each in hard for index in range(each.first, each.last + 1))
    return Answer(text, found.level, cited, also=(numbers,), estimate=True)


@tool(
    "What is the genre of the piece?",
    "What kind of piece is this?",
    "What type of dance is it?",
    "What is the genre of the first movement?",
)
def genre(passage: Passage) -> Answer:
    """The genre that the heading names, or that the scoring suggests."""
    score = passage.score
    heading = " ".join([score.title, *score.credits, *(mark.text for mark in score.bars[0].marks)])
    for entry, _ in named_in(heading):
        if entry.topic in ("genre", "dance") or entry.name in ("fugue", "rondo", "theme and variations", "canon"):
            text = f"Its heading names it: {entry.name}, {entry.meanings[0]}."
            return Answer(text, entry.name, passage.evidence([0]), source=entry.name)
    sung = Counter(chord.staff for bar in score.bars for chord in bar.chords if chord.lyrics)
    keyboard = any(len(part.staves) > 1 for part in score.parts)
    guess = (
        "song"
        if len(sung) == 1
        else "choral piece"
        if sung
        else "keyboard piece"
        if keyboard and len(score.parts) == 1
        else "tune"
        if len(score.staves) == 1
        else "chamber piece"
    )
    return Answer(
        f"The heading names no genre; from its scoring it seems to be a {guess}.",
        guess,
        passage.evidence([0]),
        estimate=True,
    )


@tool("How many movements does the piece have?", "Where does the second movement start?", "Is it in one movement?")
def movements(passage: Passage) -> Answer:
    """Estimated movements: where a final barline is followed by a new tempo or meter."""
    bars = passage.score.bars
    starts = [0] + [
        index
        for index in range(1, len(bars))
        if bars[index - 1].barline == "final"
        and (
            bars[index].meter != bars[index - 1].meter
            or any(m.kind == "tempo" or re.match(r"[IV]+\b", m.text) for m in bars[index].marks)
        )
    ]
    text = f"I count {counted(len(starts), 'movement')} in this score" + f", starting at {bars_at(passage, starts)}" * (
        len(starts) > 1
    )
    return Answer(f"{text}.", len(starts), passage.evidence(starts), estimate=True)
