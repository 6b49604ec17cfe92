"""Tools for the chords of a score: what they are, and where one occurs."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Annotated

from museagent.agent.answer import Answer, WrongTool
from museagent.agent.passage import Passage, select
from museagent.agent.phrasing import listed, ordinal
from museagent.agent.question import Question
from museagent.agent.theory_tools.calculator.mentions import read
from museagent.agent.theory_tools.shared import analysed, bars_at, harmonies_of, home_key, number_at
from museagent.agent.theory_tools.tonality import parse_key
from museagent.agent.tool import Choices, Slot, tool
from museagent.agent.tools.slots import pick
from museagent.score import Moment, Pitch
from museagent.score.lookup import key_at
from museagent.theory.chords import POSITIONS, QUALITIES, ChordName, name_pitches
from museagent.theory.harmony import Harmony, harmony_at
from museagent.theory.keys import Tonality
from museagent.theory.numerals import ROMANS, british, chord_of, diatonic_chord, numeral_of, printed
from museagent.theory.scales import DEGREE_NAMES
from museagent.theory.tones import Tone, spell

MAX_CHORDS_LISTED = 32
_MAX_AROUND_A_MAIN_CHORD = 3  # a bar of more chords is a progression
_IN_A_KEY = re.compile(
    r"\b(?:[Ii]n (?:the key of )?|key (?:as|is|to be) )([A-G](?:[#♯b♭]|[- ]sharp|[- ]flat)? (?:major|"
    r"minor))\b(?! chord| triad)"
)
_BY_NAME = {"bII": "Neapolitan sixth", "N": "Neapolitan sixth", "Cad": "cadential six-four"}
_NTH = {"1st": 1, "2nd": 2, "3rd": 3, "4th": 4, "last": -1, "final": -1, "opening": 1, "closing": -1}


def _chord_named(question: Question) -> str | None:
    """A symbol, a numeral or a bare quality."""
    for mention in read(_IN_A_KEY.sub("", question.text).split("(")[0] + " chord").mentions:
        match mention.kind, mention.value:
            case "named", named if named.kind in QUALITIES:
                return ChordName(named.tone, named.kind, named.bass).symbol
            case "numeral", numeral:
                return numeral
            case "degree", (number, name) if name and not question.offers_alternatives:
                return ROMANS[number - 1]
            case "kind", "dominant seventh" if not question.says("any"):
                return mention.value
            case "kind", kind if kind in QUALITIES and not question.says("or"):
                return kind
            case "note", note if question.says(r"(?-i:[A-G])\S* (?:chord|triad)"):
                return str(note.tone)
    return None


def _key_named(question: Question) -> str | None:
    named = (found := _IN_A_KEY.search(question.text)) and read(found[1]).mentions
    return f"{named[0].value.tone} {named[0].value.kind}" if named else None


def _inversions(question: Question) -> list[int] | None:
    text = read(question.text).text
    run = re.search(r"((?:[123](?:st|nd|rd)(?:/|, | or |-? ))+)inversion", text)
    return [int(n) for n in re.findall(r"\d", run[1])] if run else [0] if question.says("root.position") else None


def _nth_chord(question: Question) -> int | None:
    found = re.search(rf"\b({'|'.join(_NTH)}) (?:chord|harmony)", read(question.text).text, re.I)
    return _NTH[found[1].lower()] if found else next(iter(question.values("edge")), None)


_KINDS = frozenset({"tonality", "numeral", "pitch"})
ChordSlot = Slot("A chord symbol (F#m7), a numeral (V7) or a quality (diminished).", _chord_named, _KINDS)
Inversions = Annotated[list[int] | None, Slot("Only these inversions; 0 is root position.", _inversions)]
Nth = Annotated[int | None, Slot("Only the nth chord; -1 is the last.", _nth_chord, frozenset({"ordinal", "edge"}))]


@dataclass(frozen=True, slots=True)
class _Sounding:
    moment: Moment
    pitches: tuple[Pitch, ...]  # from the bottom


def soundings_of(passage: Passage) -> list[_Sounding]:
    """What sounds at each onset of the passage."""
    found = []
    by_bar: dict[int, list] = {}
    for event in passage.events:
        by_bar.setdefault(event.bar_index, []).append(event.chord)
    shifts = {staff: part.transposition for part in passage.score.parts for staff in part.staves}
    for index, chords in by_bar.items():
        beat = passage.onset_in(index)
        for onset in sorted({chord.onset for chord in chords if chord.notes}) if beat is None else [beat]:
            held = [n.pitch.transposed(*shifts[c.staff]) for c in chords if c.onset <= onset < c.end for n in c.notes]
            if held:
                found.append(_Sounding(Moment(index, onset), tuple(sorted(held, key=lambda pitch: pitch.midi))))
    return found


def is_chord(wanted: str, chord: ChordName, key: Tonality) -> bool:
    if wanted in QUALITIES:
        return chord.quality == wanted
    try:
        target = ChordName.parse(wanted)
    except ValueError:
        try:
            target = chord_of(wanted, key)
        except ValueError as error:
            raise WrongTool(str(error)) from None
        if wanted.upper() in ROMANS:  # a bare numeral names a degree
            on_degree = key.tonic.up_to(chord.root).steps == ROMANS.index(wanted.upper())
            return (
                on_degree and "/" not in numeral_of(chord, key) and (wanted.upper() != "I" or chord.root == key.tonic)
            )
    same = {tone.pitch_class for tone in chord.tones} == {tone.pitch_class for tone in target.tones}
    return same and target.bass in (None, chord.lowest)


def _described(harmony: Harmony) -> str:
    position = f" in {harmony.chord.position}" * bool(harmony.chord.bass)
    return f"{harmony.chord}{position} ({harmony.chord.symbol}), {printed(harmony.numeral)} in {harmony.key}"


def _diatonic_with(pitches: set[Pitch], passage: Passage) -> ChordName | None:
    """For one or two notes, the only triad of the key signature that has them, or one that the estimate lacks."""
    tones = {Tone.of(pitch) for pitch in pitches}
    signature = key_at(passage.score, passage.staves[-1], Moment(passage.bar_indices[0], Fraction(0)))
    major = Tonality.of_signature(signature.fifths)
    triads = [chord for degree in range(1, 8) if tones <= set((chord := diatonic_chord(major, degree)).tones)]
    estimated = harmonies_of(passage)[0].chord
    if tones <= set(estimated.tones) and (len(triads) != 1 or estimated.root == triads[0].root):
        used = {Tone.of(note.pitch) for bar in passage.score.bars for chord in bar.chords for note in chord.notes}
        supposed = len(estimated.tones) > 3 or not used.issuperset(estimated.tones)
        return triads[0] if len(triads) == 1 and supposed else None
    return next((chord for chord in triads if chord.root in tones), None)


def _one_chord(passage: Passage, harmony: Harmony, *, certain: bool, nth: int | None = None) -> Answer:
    chord, key = harmony.chord, harmony.key
    plain = chord.over(chord.root)
    text = f"The {f'{ordinal(nth)} ' if nth else ''}chord in {passage.label} "
    text += f"{'is' if certain else 'seems to be'} {_described(harmony)}"
    text += f": {spell(chord.from_bass)}. Its function there is probably {harmony.function}."
    also: tuple[str, ...] = (
        chord.symbol,
        harmony.numeral,
        numeral_of(chord, key),
        numeral_of(plain, key),
        british(chord, key),
        chord.position,
    )
    also += tuple(name for start, name in _BY_NAME.items() if harmony.numeral.startswith(start))
    also += (harmony.function, DEGREE_NAMES[harmony.degree - 1], chord.quality)
    return Answer(
        text,
        str(plain),
        passage.evidence([max(harmony.start.bar_index, passage.bar_indices[0])]),
        also,
        estimate=not certain,
        subject=f"the {ordinal(nth) + ' ' if nth else ''}chord in {passage.label}",
    )


@tool(
    "What chord is in bar 5?",
    "What is the chord progression in bars 1-4?",
    "In measure 3, what is the chord progression? (Use I, II, III, IV, V, VI, VII)",
    "In measure 1, what scale degree is the first chord?",
    "In measure 2, what degree chord is the G minor chord?",
    "In measure 9, what scale degree is the B flat major chord?",
    "In measure 3, what degree chord is the E minor chord (I, II, III, IV, V, VI, VII)?",
    "In measure 5, what scale degree is the F major chord? (use I, II, III, IV, V, VI, VII)",
    "What is the harmony on beat 3 of bar 2?",
    "In measure 18, which chord is formed by the soprano and bass?",
    "Which chord do the left hand notes form in bar 4?",
    "Give a Roman numeral analysis of bars 1-8.",
    "What is the Roman numeral of the last chord?",
    "Analyze the harmony of the first four bars.",
    "What is the harmonic function of the chord in bar 7?",
    "What inversion is the chord in bar 3 in?",
    "What is the quality of the final chord?",
    "Is the first chord major or minor?",
    "What chord does the piece end on?",
    "Which chords are implied by the melody?",
    "Select the correct chord name based on the following music sheet.",
    "Name this chord.",
    about=r"chords?|harmon\w+|triads?|numerals?|inversion|(?:which|what) position|progression|figured|"
    r"(?:you|i|we) figure|sonority|"
    r"(?-i:(?:[IV]+|[iv]{2,3}|v)[°o]?(?:\d/?\d?|[bc])?$)",
)
def chords(
    passage: Passage,
    nth: Nth = None,
    chord: Annotated[str | None, ChordSlot] = None,
    key: Annotated[str | None, Slot("The key for numerals, if not the estimated one.", _key_named)] = None,
    choices: Choices = None,
) -> Answer:
    """The estimated chords, with inversions, Roman numerals and functions."""
    harmonies, soundings = harmonies_of(passage), soundings_of(passage)
    if given := parse_key(key or ""):
        harmonies = [replace(harmony, key=given) for harmony in harmonies]
    answer = _chords(passage, harmonies, soundings, nth, chord)
    if answer.subject and (nth in (1, -1) or passage.scope.beat) and soundings and not passage.all_staves:
        struck = [each for each in soundings if len(each.pitches) > 1] or soundings
        answer = replace(answer, text=f"{answer.text} It is written {spell(struck[-(nth == -1)].pitches)}.")
    if len(passage.bar_indices) == 1 and not (nth or chord or passage.scope.beat):
        symbols = [mark.text for mark in passage.score.bars[passage.bar_indices[0]].marks if mark.kind == "chord"]
        answer = replace(answer, text=f"The score gives {listed(symbols)}. {answer.text}") if symbols else answer
    return replace(answer, near=_by_fit(passage, harmonies[-1 if nth == -1 else 0], choices or ()))


def _by_fit(passage: Passage, harmony: Harmony, options: Sequence[str]) -> tuple[str, ...]:
    """Options that name chords, by how well they fit the notes from the beat that was asked about onward."""
    start = max(harmony.start, Moment(passage.bar_indices[0], passage.onset_in(passage.bar_indices[0]) or Fraction(0)))
    whole = soundings_of(select(passage.sheet, replace(passage.scope, beat=None)))
    during = [sounding for sounding in whole if start <= sounding.moment < harmony.end] or soundings_of(passage)
    weights = Counter(pitch.midi % 12 for n, each in enumerate(during) for pitch in each.pitches * (2 if n == 0 else 1))
    fits = {}
    for option in options:
        if tones := _tones_of(option, harmony.key):
            heard = sum(weights[tone] for tone in tones) / (weights.total() or 1)
            fits[option] = heard - 0.15 * sum(not weights[tone] for tone in tones) - 0.02 * len(tones)
    return tuple(sorted(fits, key=fits.__getitem__, reverse=True))


def _tones_of(option: str, key: Tonality) -> set[int]:
    for mention in read(option, terse=True, context="chord").mentions[:1]:
        with suppress(ValueError):
            if mention.kind == "numeral":
                return {tone.pitch_class for tone in chord_of(mention.value, key).tones}
            if mention.kind == "named" and mention.value.kind in QUALITIES:
                return {tone.pitch_class for tone in ChordName(mention.value.tone, mention.value.kind).tones}
    return set()


def _chords(
    passage: Passage, harmonies: list[Harmony], soundings: list[_Sounding], nth: int | None, chord: str | None
) -> Answer:
    if chord:
        if not (named := [harmony for harmony in harmonies if is_chord(chord, harmony.chord, harmony.key)]):
            raise WrongTool(f"I find no {chord} chord in {passage.label}.")
        return _one_chord(passage, named[0], certain=False)
    alone = len({sounding.pitches for sounding in soundings}) == 1 or not passage.all_staves
    pool = {pitch for sounding in soundings for pitch in sounding.pitches}
    names = {pitch.name for pitch in pool}
    one_bar = len(passage.bar_indices) == 1 and not nth
    if one_bar and len(names) < 3 and (implied := _diatonic_with(pool, passage)):
        return _one_chord(passage, replace(harmonies[0], chord=implied, cadential=False), certain=False)
    if (alone or (one_bar and len(names) == 3)) and len(names) > 2 and (written := name_pitches(pool)):
        harmony = replace(harmonies[0], chord=written, cadential=False)
        if len(passage.score.bars) > 1:
            return _one_chord(passage, harmony, certain=True)
        text = f"{spell(written.from_bass)} is {written} ({written.symbol}) in {written.position}."
        others = (written.over(written.root).symbol, written.position, written.quality)
        return Answer(text, str(written), passage.evidence(), others)
    if nth or len(harmonies) == 1:
        return _one_chord(passage, pick(harmonies, nth or 1, "chord", passage.label), certain=False, nth=nth)
    steps, key = [], None
    for harmony in harmonies:
        steps.append(
            f"in {harmony.key}: " * (harmony.key != key) + f"{printed(harmony.numeral)} ({harmony.chord.symbol})"
        )
        key = harmony.key
    text = f"I hear the chords of {passage.label} as follows, {listed(steps, limit=MAX_CHORDS_LISTED, last=', ')}."
    roots = tuple(numeral_of(harmony.chord.over(harmony.chord.root), harmony.key) for harmony in harmonies)
    main = max(harmonies, key=lambda h: sum(bool(h.chord.member(Tone.of(p))) for s in soundings for p in s.pitches))
    functions = (main.function, DEGREE_NAMES[main.degree - 1]) * (len({h.degree for h in harmonies}) < 3)
    also: tuple[object, ...] = (
        roots,
        tuple(h.chord.symbol for h in harmonies),
        frozenset(str(h.chord) for h in harmonies),
    )
    if one_bar:  # the chord that most of its notes belong to stands for the bar
        alone_answer = _one_chord(passage, main, certain=False)
        if len(harmonies) <= _MAX_AROUND_A_MAIN_CHORD:
            text = f"The main chord in {passage.label} seems to be {_described(main)}. {text}"
        also = (also[0], alone_answer.value, main.numeral, *also[1:], *alone_answer.also)
    return Answer(
        text, tuple(harmony.numeral for harmony in harmonies), passage.evidence(), also + functions, estimate=True
    )


@tool(
    "In measure 4, is there a C major chord?",
    "Is there a chord V in bar 8?",
    "Is there a tonic chord in bar 2?",
    "In measure 6, is there a first inversion of chord ii?",
    "In measure 2, is there a second-inversion G minor chord?",
    "In measure 9, is there a first/second/third inversion of chord I?",
    "Is there a third inversion E7 chord in bar 3?",
    "Is there a C sharp diminished 7th chord in bar 5?",
    "In measure 1, does the piece begin on the tonic chord of the original key?",
    "Does the music end on the tonic chord of the home key?",
    "Does it start on the dominant?",
    "Where is there a dominant seventh chord?",
    "In which bars does a diminished chord occur?",
    "Where does the first A minor chord appear?",
    "Is there a Neapolitan sixth or an augmented sixth chord?",
    "Is the chord in bar 3 a D major chord in root position?",
    about=r"neapolitan|augmented sixth|(?:dominant|diminished) (?:seventh|7th)",
)
def find_chord(
    passage: Passage, chord: Annotated[str, ChordSlot], inversions: Inversions = None, nth: Nth = None
) -> Answer:
    """Whether and where a chord occurs, as written or as estimated."""
    harmonies = harmonies_of(passage)
    if nth:
        harmony = pick(harmonies, nth, "chord", passage.label)
        fits = is_chord(chord, harmony.chord, home_key(passage)) and harmony.chord.inversion in (inversions or range(5))
        text = f"That chord seems to be {_described(replace(harmony, key=home_key(passage), cadential=False))}."
        return Answer(
            text, fits, passage.evidence([max(harmony.start.bar_index, passage.bar_indices[0])]), estimate=True
        )
    every = analysed(passage).harmonies
    written = [
        (sounding.moment, found)
        for sounding in soundings_of(passage)
        if len({pitch.name for pitch in sounding.pitches}) > 2 and (found := name_pitches(sounding.pitches))
    ]
    heard = [(max(h.start, Moment(passage.bar_indices[0], h.start.onset * 0)), h.chord) for h in harmonies]
    places = {
        moment.bar_index
        for moment, found in written + heard
        if is_chord(chord, found, harmony_at(every, moment).key) and found.inversion in (inversions or range(5))
    }
    name = printed(chord) if chord.upper().rstrip("0123456789O") in ROMANS else chord
    name += (
        f" chord in {listed((POSITIONS[n] for n in inversions if 0 <= n < 4), last=' or ')}" if inversions else " chord"
    )
    if not places:
        others = listed(dict.fromkeys(harmony.chord.symbol for harmony in harmonies), limit=8)
        text = f"I find no {name} in {passage.label}, where the chords seem to be {others}."
        return Answer(text, frozenset(), passage.evidence(), estimate=True)
    numbers = [number_at(passage, index) for index in sorted(places)]
    text = f"I find the {name} in {bars_at(passage, places)}."
    return Answer(text, frozenset(numbers), passage.evidence(sorted(places)), also=(numbers[0],), estimate=True)


@tool(
    "Which chord is the most common?",
    "What are the most frequently used chords?",
    "Which harmony predominates?",
    "What is the harmonic rhythm?",
    "How often do the chords change?",
)
def commonest_chords(passage: Passage) -> Answer:
    """The chords used most, and how often the harmony changes."""
    harmonies = harmonies_of(passage)
    counts = Counter(harmony.chord.over(harmony.chord.root) for harmony in harmonies).most_common(4)
    rate = len(harmonies) / len(passage.bar_indices)
    text = f"By my estimate the commonest chords are {listed(f'{chord} ({count} times)' for chord, count in counts)}"
    text += f", and the chord changes about {rate:.1f} times a bar."
    cited = passage.evidence(h.start.bar_index for h in harmonies if h.chord.tones == counts[0][0].tones)
    return Answer(text, str(counts[0][0]), cited, also=(numeral_of(counts[0][0], home_key(passage)),), estimate=True)
