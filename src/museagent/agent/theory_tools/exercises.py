"""Tools for exercises on a few written notes: find the meter, place the barlines, complete an interval or a chord."""

import re
from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import accumulate, pairwise
from typing import Annotated

from museagent.agent.answer import Answer, CannotAnswer, WrongTool
from museagent.agent.passage import Passage
from museagent.agent.phrasing import counted, length_name, listed
from museagent.agent.question import Question
from museagent.agent.theory_tools.calculator.givens import article
from museagent.agent.theory_tools.calculator.mentions import read
from museagent.agent.tool import Choices, Slot, tool
from museagent.api.loading import load_pasted
from museagent.errors import MuseAgentError
from museagent.score import Bar, Chord, Meter, Pitch, Score
from museagent.theory.chords import QUALITIES, ChordName
from museagent.theory.intervals import Interval
from museagent.theory.meters import COMMON_METERS, meter_class, place_barlines, rank_meters
from museagent.theory.tones import Tone, spell


def option_score(option: str) -> Score | None:
    """An option that is written in ABC."""
    try:
        return load_pasted(option.replace("\\n", "\n")) if re.search(r"(?m)(?:^|\\n)K:", option) else None
    except MuseAgentError:
        return None


def pitches_in(score: Score) -> list[Pitch]:
    return [note.pitch for bar in score.bars for chord in bar.chords if not chord.grace for note in chord.notes]


def _only_option(choices: Sequence[str] | None, test: Callable[[Score], bool]) -> int | None:
    passing = [n for n, choice in enumerate(choices or ()) if (score := option_score(choice)) and test(score)]
    return passing[0] if len({(choices or ())[n] for n in passing}) == 1 else None


def _first_voice(bar: Bar) -> list[Chord]:
    voice = min(((chord.staff, chord.voice) for chord in bar.chords), default=None)
    return [chord for chord in bar.chords if (chord.staff, chord.voice) == voice and chord.duration]


def _mentioned(kind: str, question: Question) -> object:
    return next((mention.value for mention in read(question.text).mentions if mention.kind == kind), None)


def _meter_in(text: str) -> Meter | None:
    return next(
        (m.value for m in read({"C": "4/4", "C|": "2/2"}.get(text.strip(), text)).mentions if m.kind == "meter"), None
    )


@tool(
    "Select the correct time signature for the music score.",
    "Which time signature fits these bars?",
    "What is the missing time signature?",
    "Work out the meter from the note values.",
    "What should the time signature be?",
    "What is the time signature?",
    "Add the correct time signature to this melody.",
    "Which meter is implied by the rhythm?",
    about=r"time|met(?:er|re)",
)
def infer_meter(passage: Passage, choices: Choices = None) -> Answer:
    """The meter of bars that have no time signature, from their lengths and grouping."""
    bars = [passage.score.bars[index] for index in passage.bar_indices]
    if any(bar.meter for bar in bars):
        raise WrongTool("The time signature is printed.")
    offered = [_meter_in(choice) for choice in choices or ()]
    voices = [_first_voice(bar) for bar in bars]
    beams = [chord.onset for voice in voices for chord in voice if chord.beam == "begin"]
    lengths = [[chord.duration for chord in voice] for voice in voices]
    ranked = rank_meters(lengths, beams=beams, candidates=[meter for meter in offered if meter] or COMMON_METERS)
    if not ranked:
        raise CannotAnswer("No time signature is printed, and the bars fit none that I tried.")
    text = (
        f"No time signature is printed. The bars hold {float(ranked[0].length):g} quarter notes, "
        f"and their grouping suggests {ranked[0]} ({meter_class(ranked[0])})"
    )
    text += f"; {listed(ranked[1:3], last=' or ')} would also add up" * (len(ranked) > 1)
    choice = offered.index(ranked[0]) if ranked[0] in offered else None
    return Answer(f"{text}.", ranked[0], passage.evidence(), choice=choice, estimate=True)


@tool(
    "Based on the time signature, which option correctly places the bar lines for the given sequence of notes?",
    "Where do the barlines belong?",
    "Add the missing bar lines.",
    "Where should the bar lines go in 3/4?",
    "Divide these notes into bars.",
    "Which version is barred correctly?",
    "Insert barlines into this rhythm.",
)
def barlines(
    passage: Passage,
    meter: Annotated[
        str | None,
        Slot(
            "The meter, if none is printed.", lambda q: str(_mentioned("meter", q) or "") or None, frozenset({"meter"})
        ),
    ] = None,
    choices: Choices = None,
) -> Answer:
    """Where barlines belong in notes that lack them."""
    bars = [passage.score.bars[index] for index in passage.bar_indices]
    if (found := _meter_in(meter or "") or bars[0].meter) is None:
        raise CannotAnswer("To place barlines I need a time signature.")
    chords = [chord for bar in bars for chord in _first_voice(bar)]

    def barred_well(score: Score) -> bool:
        lengths = [length for bar in score.bars if (length := sum(chord.duration for chord in _first_voice(bar)))]
        return (
            bool(lengths) and max(lengths) <= found.length and all(length == found.length for length in lengths[1:-1])
        )

    def full(score: Score) -> bool:
        return all(sum(chord.duration for chord in _first_voice(bar)) in (0, found.length) for bar in score.bars)

    choice = _only_option(choices, full)
    choice = _only_option(choices, barred_well) if choice is None else choice
    if not chords or (counts := place_barlines([chord.duration for chord in chords], found)) is None:
        if choice is None:
            raise CannotAnswer(f"These notes cannot be barred in {found} without tying one across a barline.")
        return Answer(f"Only one option has no overfull bar of {found}.", choice=choice)
    names = ["+".join(str(note.pitch) for note in chord.notes) or "rest" for chord in chords]
    cuts = list(accumulate(counts, initial=0))
    text = f"In {found}: " + " | ".join(" ".join(names[first:end]) for first, end in pairwise(cuts)) + " |"
    return Answer(text, tuple(cuts[1:-1]), passage.evidence(), also=(len(counts),), choice=choice)


@tool(
    "Given two notes with their ABC scores, select the correct name of the interval between them.",
    "What is the interval between these two notes?",
    "Name this interval.",
    "How many semitones apart are the two notes?",
)
def written_interval(passage: Passage) -> Answer:
    """The interval of a score that has just two notes."""
    pitches = [note.pitch for event in passage.events for note in event.chord.notes]
    if len(pitches) != 2:
        raise WrongTool(f"There are not just two notes in {passage.label}.")
    interval = Interval.between(*pitches)
    text = f"{pitches[0]} to {pitches[1]} is {article(interval)} ({counted(interval.semitones, 'semitone')})."
    return Answer(text, str(interval), passage.evidence(), also=(interval.semitones,))


def _interval_named(question: Question) -> str | None:
    found = _mentioned("interval", question)
    return found.short if isinstance(found, Interval) else None


@tool(
    "Select correct note to make the following note in music score form the minor second interval",
    "Which note completes a perfect fifth with this note?",
    "Add a note to form a major third.",
    "Which note is a major sixth above the given note?",
    "Write the note a minor third below this one.",
    "Which second note makes the interval a perfect octave?",
)
def complete_interval(
    passage: Passage,
    interval: Annotated[str, Slot("Such as m3, P5 or A4.", _interval_named, frozenset({"interval"}))],
    below: Annotated[bool, Slot("Whether to go down.", lambda q: q.has("lower", "descending") or None)] = False,
    choices: Choices = None,
) -> Answer:
    """The note that makes an interval with a written note."""
    pitches = [note.pitch for event in passage.events for note in event.chord.notes]
    try:
        wanted = Interval.parse(interval)
    except ValueError as error:
        raise CannotAnswer(str(error)) from None
    if len(pitches) != 1:
        raise WrongTool(f"There is not just one note in {passage.label}.")
    up, down = wanted.above(pitches[0]), (-wanted).above(pitches[0])
    choice = _only_option(
        choices, lambda score: len(two := pitches_in(score)) == 2 and Interval.between(*two) == wanted
    )
    if choice is None:
        choice = _only_option(choices, lambda score: pitches_in(score)[1:] == [down if below else up])
    text = f"{article(wanted).capitalize()} above {pitches[0]} is {up}, and below it {down}."
    return Answer(text, down if below else up, passage.evidence(), also=() if below else (down,), choice=choice)


def _chord_named(question: Question) -> str | None:
    found = _mentioned("named", question)
    return ChordName(found.tone, found.kind).symbol if found and found.kind in QUALITIES else None  # type: ignore[attr-defined]


@tool(
    "Given several notes, select the correct Note to form a Gb Major chord.",
    "Given several notes, select the correct Note to form a Eb augmented chord.",
    "Which note completes the D minor triad?",
    "Which note must be added to make a C diminished chord?",
    "What note is needed to complete this A major chord?",
)
def complete_chord(
    passage: Passage,
    chord: Annotated[str, Slot("A chord symbol, such as F#m.", _chord_named, frozenset({"tonality"}))],
    choices: Choices = None,
) -> Answer:
    """The note that written notes lack to make a chord."""
    try:
        wanted = ChordName.parse(chord)
    except ValueError as error:
        raise CannotAnswer(str(error)) from None
    given = {Tone.of(note.pitch) for event in passage.events for note in event.chord.notes}
    present = {tone.pitch_class for tone in given}
    missing = [tone for tone in wanted.tones if tone.pitch_class not in present]
    text = f"{wanted} is {spell(wanted.tones)}, so " + (f"add {listed(missing)}." if missing else "nothing is missing.")
    if strays := [tone for tone in sorted(given) if not wanted.member(tone)]:
        text += f" As written, {listed(strays)} does not belong to it."
    needed = {tone.pitch_class for tone in missing}
    choice = _only_option(choices, lambda score: set(map(Tone.of, pitches_in(score))) == set(wanted.tones))
    if choice is None:
        choice = _only_option(
            choices, lambda s: bool(added := {p.midi % 12 for p in pitches_in(s)} - present) and added <= needed
        )
    return Answer(text, tuple(map(str, missing)), passage.evidence(), choice=choice)


@tool(
    "Which note value completes the bar?",
    "Which rest is needed to fill the last bar?",
    "How many beats are missing from bar 2?",
    "Do all the bars add up?",
    "Which bar has the wrong number of beats?",
    "Is any bar too short or too long for the time signature?",
    about=r"(?:beats?|crotchet|quaver|quarter|eighth) (?:too )?(?:short|long|missing)|too (?:many|few) beats|"
    r"(?:bar|measure)\b.{0,40} too (?:short|long)|adds? up|"
    r"(?:wrong|right|correct) number of beats|overfull|complete the (?:last )?(?:bar|measure)",
)
def complete_bar(
    passage: Passage,
    all_right: Annotated[
        bool, Slot("Ask whether all bars are full.", lambda q: q.says("add up") and q.is_polar)
    ] = False,
    locate: Annotated[bool, Slot("", lambda q: not q.has("count", "rhythm", "rest", "note"))] = False,
) -> Answer:
    """Bars whose notes do not add up to the meter, and by how much."""
    gaps: dict[int, Fraction] = {}
    bars = passage.score.bars
    for index in passage.bar_indices:
        bar = bars[index]
        held = sum(
            (
                max((c.end for c in b.chords if not c.hidden), default=b.length)
                for b in bars[max(index - 1, 0) : index + 2]
                if b.number == bar.number
            ),
            Fraction(0),
        )
        if bar.meter and held != bar.meter.length and (bar.number or not passage.all_bars):
            gaps[index] = bar.meter.length - held
    if not gaps:
        return Answer(f"Every bar adds up in {passage.label}.", all_right or frozenset(), passage.evidence())
    items = (
        f"bar {bars[n].number} is {article(length_name(abs(gap)))} note too {'short' if gap > 0 else 'long'}"
        for n, gap in gaps.items()
    )
    index, gap = next(iter(gaps.items()))
    meter = bars[index].meter
    also = (
        f"{length_name(abs(gap))} note",
        f"{length_name(abs(gap))} rest",
        *([abs(gap) / meter.beat] if meter else []),
    )
    numbers = frozenset(bars[n].number for n in gaps)
    text = listed(items, limit=12)
    return Answer(
        f"{text[0].upper()}{text[1:]}.",
        False if all_right else min(numbers) if len(numbers) == 1 and locate else numbers,
        passage.evidence(gaps),
        also,
    )
