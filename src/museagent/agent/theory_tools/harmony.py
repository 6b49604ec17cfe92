"""Tools for the chords of a score: what they are, where one occurs, and how it is voiced."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from typing import Annotated, Literal

from museagent.agent.answer import Answer, CannotAnswer, WrongTool
from museagent.agent.passage import Passage
from museagent.agent.phrasing import listed, sentence
from museagent.agent.question import Question
from museagent.agent.theory_tools.calculator.mentions import read
from museagent.agent.theory_tools.shared import analysed, bars_at, harmonies_of, home_key, number_at
from museagent.agent.tool import Choices, Slot, tool
from museagent.agent.tools.slots import pick
from museagent.score import Moment, Pitch
from museagent.theory.chords import POSITIONS, QUALITIES, ChordName, name_pitches
from museagent.theory.harmony import Harmony, harmony_at
from museagent.theory.keys import Tonality
from museagent.theory.numerals import ROMANS, british, chord_of, numeral_of, printed
from museagent.theory.scales import DEGREE_NAMES
from museagent.theory.tones import Tone, spell

MAX_CHORDS_LISTED = 32
_NTH = {"1st": 1, "2nd": 2, "3rd": 3, "4th": 4, "last": -1, "final": -1, "opening": 1, "closing": -1}


def _chord_named(question: Question) -> str | None:
    """A symbol, a numeral or a bare quality."""
    for mention in read(question.text.split("(")[0] + " chord").mentions:
        match mention.kind, mention.value:
            case "named", named if named.kind in QUALITIES:
                return ChordName(named.tone, named.kind, named.bass).symbol
            case "numeral", numeral:
                return numeral
            case "degree", (number, name) if name:
                return ROMANS[number - 1]
            case "kind", "dominant seventh" if not question.says("any"):
                return mention.value
            case "kind", kind if kind in QUALITIES and not question.says("or"):
                return kind
            case "note", note if question.says(r"(?-i:[A-G])\S* (?:chord|triad)"):
                return str(note.tone)
    return None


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


def _soundings(passage: Passage) -> list[_Sounding]:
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


def _matches(wanted: str, chord: ChordName, key: Tonality) -> bool:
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


def _one_chord(passage: Passage, harmony: Harmony, *, certain: bool) -> Answer:
    chord, key = harmony.chord, harmony.key
    plain = chord.over(chord.root)
    text = f"The chord in {passage.label} {'is' if certain else 'seems to be'} {_described(harmony)}"
    text += f". Its function there is probably {harmony.function}."
    also: tuple[str, ...] = (chord.symbol, harmony.numeral, numeral_of(plain, key), british(chord, key), chord.position)
    also += (harmony.function, DEGREE_NAMES[harmony.degree - 1], chord.quality)
    return Answer(
        text,
        str(plain),
        passage.evidence([max(harmony.start.bar_index, passage.bar_indices[0])]),
        also,
        estimate=not certain,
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
)
def chords(passage: Passage, nth: Nth = None, chord: Annotated[str | None, ChordSlot] = None) -> Answer:
    """The estimated chords, with inversions, Roman numerals and functions."""
    harmonies, soundings = harmonies_of(passage), _soundings(passage)
    if chord:
        if not (named := [harmony for harmony in harmonies if _matches(chord, harmony.chord, harmony.key)]):
            raise WrongTool(f"I find no {chord} chord in {passage.label}.")
        return _one_chord(passage, named[0], certain=False)
    alone = len({sounding.pitches for sounding in soundings}) == 1 or not passage.all_staves
    pool = {pitch for sounding in soundings for pitch in sounding.pitches}
    if alone and len({pitch.name for pitch in pool}) > 2 and (written := name_pitches(pool)):
        harmony = replace(harmonies[0], chord=written, cadential=False)
        if len(passage.score.bars) > 1:
            return _one_chord(passage, harmony, certain=True)
        text = f"{spell(written.from_bass)} is {written} ({written.symbol}) in {written.position}."
        names = (written.over(written.root).symbol, written.position, written.quality)
        return Answer(text, str(written), passage.evidence(), names)
    if nth or len(harmonies) == 1:
        return _one_chord(passage, pick(harmonies, nth or 1, "chord", passage.label), certain=False)
    steps, key = [], None
    for harmony in harmonies:
        steps.append(
            f"in {harmony.key}: " * (harmony.key != key) + f"{printed(harmony.numeral)} ({harmony.chord.symbol})"
        )
        key = harmony.key
    text = f"I hear the chords of {passage.label} as follows, {listed(steps, limit=MAX_CHORDS_LISTED, last=', ')}."
    roots = tuple(numeral_of(harmony.chord.over(harmony.chord.root), harmony.key) for harmony in harmonies)
    also = (roots, tuple(h.chord.symbol for h in harmonies), frozenset(str(h.chord) for h in harmonies))
    return Answer(text, tuple(harmony.numeral for harmony in harmonies), passage.evidence(), also, estimate=True)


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
)
def find_chord(
    passage: Passage, chord: Annotated[str, ChordSlot], inversions: Inversions = None, nth: Nth = None
) -> Answer:
    """Whether and where a chord occurs, as written or as estimated."""
    harmonies = harmonies_of(passage)
    if nth:
        harmony = pick(harmonies, nth, "chord", passage.label)
        fits = _matches(chord, harmony.chord, home_key(passage)) and harmony.chord.inversion in (inversions or range(5))
        text = f"That chord seems to be {_described(replace(harmony, key=home_key(passage), cadential=False))}."
        return Answer(
            text, fits, passage.evidence([max(harmony.start.bar_index, passage.bar_indices[0])]), estimate=True
        )
    every = analysed(passage).harmonies
    written = [
        (sounding.moment, found)
        for sounding in _soundings(passage)
        if len({pitch.name for pitch in sounding.pitches}) > 2 and (found := name_pitches(sounding.pitches))
    ]
    heard = [(max(h.start, Moment(passage.bar_indices[0], h.start.onset * 0)), h.chord) for h in harmonies]
    places = {
        moment.bar_index
        for moment, found in written + heard
        if _matches(chord, found, harmony_at(every, moment).key) and found.inversion in (inversions or range(5))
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


def _aspect(question: Question) -> str | None:
    ways = {
        "omitted": r"omit\w*|missing|left out",
        "doubled": r"doubl\w+|repeated",
        "spacing": r"voic\w+|spac\w+|arrange\w+|open|closed?",
    }
    return next((aspect for aspect, words in ways.items() if question.says(words)), None)


@tool(
    "In measure 1, what is the voicing of the C major chord?",
    "In measure 4, what is the spacing/arrangement of chord i?",
    "Is the chord in bar 2 in open or close position?",
    "How is the last chord voiced?",
    "In measure 5, what are the repeated notes in the D minor chord?",
    "In measure 3, what are the repeated notes in chord I?",
    "In measure 1, what are the repeated notes in C major?",
    "Are there repeated notes in the first chord of bar 1?",
    "Which note is doubled in the chord in bar 6?",
    "What is the doubling of the tonic chord?",
    "In measure 8, what note is omitted from the E major chord?",
    "Is any note omitted from the G7 chord in bar 2?",
    "Which chord tone is missing from the last chord?",
)
def voicing(
    passage: Passage,
    aspect: Annotated[Literal["spacing", "doubled", "omitted"], Slot("What to report.", _aspect)],
    chord: Annotated[str | None, ChordSlot] = None,
    nth: Nth = None,
) -> Answer:
    """A chord's spacing (close or open), or its doubled or omitted notes."""
    harmonies, soundings = harmonies_of(passage), _soundings(passage)
    options = [(h.chord, h.key, [s for s in soundings if h.start <= s.moment < h.end]) for h in harmonies]
    options += [(found, harmonies[0].key, [s]) for s in soundings if chord and (found := name_pitches(s.pitches))]
    options = [option for option in options if option[2] and (not chord or _matches(chord, *option[:2]))]
    if not options:
        raise CannotAnswer(f"I find no {chord or 'such'} chord in {passage.label}.")
    found, _, during = pick(options, nth or 1, "chord", passage.label)
    members = [[pitch for pitch in sounding.pitches if found.member(Tone.of(pitch))] for sounding in during]
    pitches = max(members, key=len)
    if len(pitches) < 3:  # a broken chord
        pitches = sorted({pitch for each in members for pitch in each}, key=lambda pitch: pitch.midi)
    if not pitches:
        raise CannotAnswer(f"I find no chord written out in {passage.label}.")
    counts = Counter(found.member(Tone.of(pitch)) for pitch in pitches)
    cited = passage.evidence([during[0].moment.bar_index])
    lead = f"Taking the chord as {found}, written {spell(pitches)}"
    if aspect == "spacing":
        upper = pitches[1:] if len(pitches) > 3 else pitches
        classes = {tone.pitch_class for tone in found.tones}
        gaps = [key for key in range(upper[0].midi, upper[-1].midi) if key % 12 in classes]
        close = upper[-1].midi - upper[0].midi <= 12 or set(gaps) <= {pitch.midi for pitch in upper}
        spacing = "close position" if close else "open position"
        return Answer(f"{lead}, it is in {spacing}.", spacing, cited, also=(spacing.split()[0],), estimate=True)
    tones = [
        t for t in found.tones if (counts[found.member(t)] > 1 if aspect == "doubled" else not counts[found.member(t)])
    ]
    names = listed(f"the {found.member(tone)} ({tone})" for tone in tones) or "no note"
    text = sentence(f"{lead}, {names} {'are' if len(tones) > 1 else 'is'} {aspect}")
    return Answer(
        text, frozenset(found.member(t) for t in tones), cited, also=(frozenset(map(str, tones)),), estimate=True
    )


def _option_tone(option: str) -> Tone | None:
    """A note's name, or a note in ABC such as `_B`."""
    if not (found := re.fullmatch(r"([_^=]*)([A-Ga-g])([#♯b♭]*| flat| sharp)[,']*", option.strip())):
        return None
    raised = sum(map(found[0].count, ("^", "#", "♯", "sharp")))
    return Tone.spelled(found[2].upper(), raised - found[1].count("_") - sum(map(found[3].count, ("b", "♭", "flat"))))


@tool(
    "What is the root of the chord in bar 3?",
    "Identify the correct root note of the chord in the following sheet music.",
    "Select the correct root note of chord name based on the following music sheet.",
    "Which note is the root of the last chord?",
    "What is the root of this chord?",
    "On which root is the first chord built?",
)
def chord_root(passage: Passage, nth: Nth = None, choices: Choices = None) -> Answer:
    """The root of a chord."""
    soundings = _soundings(passage)
    written = name_pitches(soundings[0].pitches) if len({s.pitches for s in soundings}) == 1 else None
    chord = written or pick(harmonies_of(passage), nth or 1, "chord", passage.label).chord
    offered = [_option_tone(choice) for choice in choices or ()]
    text = f"The root {'is' if written else 'seems to be'} {chord.root}: the chord is {chord} ({spell(chord.tones)})."
    choice = offered.index(chord.root) if chord.root in offered else None
    return Answer(text, str(chord.root), passage.evidence(), choice=choice, estimate=not written)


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
