"""Tools for the key and mode of a score, and its modulations."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from typing import Annotated

from museagent.agent.answer import Answer, WrongTool
from museagent.agent.language.places import nth
from museagent.agent.passage import Passage
from museagent.agent.phrasing import listed
from museagent.agent.question import Question
from museagent.agent.theory_tools.shared import analysed, harmonies_of, home_key, number_at
from museagent.agent.tool import Choices, Slot, tool
from museagent.agent.tools.slots import Position, pick
from museagent.score import Moment
from museagent.score.lookup import key_at
from museagent.theory.beats import bar_starts
from museagent.theory.chords import ChordName
from museagent.theory.harmony import Harmony, KeyArea
from museagent.theory.key_finding import estimate_mode, rank_keys
from museagent.theory.keys import Tonality, signature_name
from museagent.theory.scales import scales_of
from museagent.theory.tones import Tone

MAX_BARE_NOTES = 48  # up to so many notes with no meter are judged as a set, not as a piece
_MODES_BY_USE = ("major", "minor", "Dorian", "Mixolydian", "Lydian", "Phrygian")
_ABOUT_BARS = 2  # to either side of "around bar 5"


def _first_name(question: Question, kind: str) -> str | None:
    for value in question.values(kind):
        return str(value._replace(octave=None)) if kind == "pitch" else f"{value.root} {value.quality}"
    return None


NoteName = Annotated[str | None, Slot("A note, such as F#.", lambda q: _first_name(q, "pitch"), frozenset({"pitch"}))]
KeyName = Annotated[
    str | None, Slot("A key, such as Eb major.", lambda q: _first_name(q, "tonality"), frozenset({"tonality"}))
]


def _key_end(question: Question) -> int | None:
    if question.values("bars") and question.says(r"reach\w*|arriv\w+|cadenc\w+|by|mov\w+|modulat\w+|clos\w+|land\w*"):
        return -1
    beside = re.search(r"(?i)\b(first|opening|initial|last|final|closing) key", question.text)
    return nth(beside[1].replace("first", "1")) if beside else next(iter(question.values("edge")), None)


def _is_moved(question: Question) -> bool:
    """Whether another key is asked for than the one it is in. "Is bar 9 in the relative minor?" asks for its own."""
    shifted = question.as_said.says(
        r"(?:up|down)(?: by)? an? (?:\w+[- ])?(?:\w*tone|step|second|third|\w+th)|(?:higher|lower)"
    )
    related = question.says("relative|parallel") and not (question.is_polar or question.values("bars"))
    return question.has("transpose") or shifted or related


def _key_of_move(question: Question) -> str | None:
    starts_in = question.says(r"(?:starts|begins|opens|is) in (?-i:[A-G])")
    return None if starts_in and len(question.values("tonality")) == 1 else _first_name(question, "tonality")


def _tonicised(every: Sequence[Harmony], some: Sequence[Harmony]) -> list[Harmony]:
    """Those of some triads that follow their own dominant seventh or a dominant foreign to the key, each in its key."""
    return [
        replace(goal, key=Tonality(goal.chord.root, goal.chord.quality))
        for before, goal in pairwise(every)
        if goal in some
        and goal.chord.quality in ("major", "minor")
        and before.chord.root.fifths == goal.chord.root.fifths + 1
        if before.chord.quality == "dominant seventh" or (before.chord.quality == "major" and before.degree in (2, 5))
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
    about=r"(?<!black )(?<!white )(?<!-)key(?![- ]sig|board)|tonality|tonal cent\w+|"
    r"major or minor(?! chord| triad)|(?:major|minor) (?:scale|mode)|"
    r"(?-i:[A-G])\S*(?: flat| sharp)? (?:major|minor)(?! (?:chord|triad))",
)
def key(
    passage: Passage,
    position: Annotated[
        int | None, Slot("1 at the start, -1 at the end.", _key_end, frozenset({"edge", "ordinal"}))
    ] = None,
    choices: Choices = None,
    at_home: Annotated[
        bool,
        Slot("", lambda q: q.is_polar and q.says("(?:home|same|original|opening) key") and not q.values("tonality")),
    ] = False,
    moved: Annotated[bool, Slot("", _is_moved)] = False,
) -> Answer:
    """The estimated key of the piece, of some bars, or at its start or end."""
    if moved:
        raise WrongTool("That asks for another key than its own.")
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
        return Answer(
            text, str(home), cited, also=(home.mode, str(home.tonic), str(analysis.home.runner_up)), estimate=True
        )
    harmonies = harmonies_of(passage)
    others = tuple(str(each) for each, _ in Counter(harmony.key for harmony in harmonies).most_common())
    if position:
        closes = _tonicised(analysis.harmonies, harmonies[-3:]) if position < 0 and not passage.all_bars else []
        closes = [close for close in closes if close.key.tonic != harmonies[-1].key.tonic]
        harmonies = closes[-1:] or [harmonies[-1 if position < 0 else 0]]
    starts = bar_starts(passage.score)
    lengths: Counter[Tonality] = Counter()
    for h in harmonies:
        lengths[h.key] += round(
            12 * (starts[h.end.bar_index] + h.end.onset - starts[h.start.bar_index] - h.start.onset)
        )
    main = lengths.most_common(1)[0][0]
    if at_home:
        return Answer(
            f"It seems to end in {main}, and its home key is {home}.", main == home, passage.evidence(), estimate=True
        )
    subject = f"the {'end' if position < 0 else 'start'} of {passage.label}" if position else passage.label
    text = f"I hear {subject} as in {main}" + f", {main.relation_to(home)} of {home}" * (main != home)
    text += f"; it also touches {listed(other for other in lengths if other != main)}" * (len(lengths) > 1)
    cited = passage.evidence([harmonies[0].start.bar_index] if position else None)
    return Answer(
        f"{text}.",
        str(main),
        cited,
        also=(main.mode, str(main.tonic), main.relation_to(home), *others),
        estimate=True,
    )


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
    about=r"mod(?:e|al|ality)|scale(?! degree)|dorian|phrygian|lydian|mixolydian|aeolian",
)
def mode(passage: Passage, tonic: NoteName = None) -> Answer:
    """The estimated mode: major, minor or a church mode."""
    home = home_key(passage)
    tones = [Tone.of(note.pitch) for event in passage.events for note in event.chord.notes]
    if len(tones) < 18 and (scales := scales_of(tones) or scales_of(tones[::-1])):  # it is a scale, written out
        return Answer(f"Those are the notes of {scales[0]}.", str(scales[0]), passage.evidence(), (scales[0].kind,))
    if not passage.all_bars and tones:
        centre = Tone.parse(tonic) if tonic else harmonies_of(passage)[0].key.tonic
        fits = {name: sum(tone in Tonality(centre, name).scale.tones for tone in tones) for name in _MODES_BY_USE}
        best = max(fits, key=fits.__getitem__)
        text = f"Taking {centre} as the tonic, {passage.label} keeps best to {centre} {best}."
        alias = {"major": "Ionian", "minor": "Aeolian"}.get(best, best)
        return Answer(text, f"{centre} {best}", passage.evidence(), (best, alias), estimate=True)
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
    about=r"modulat\w+|key change|changes? (?:of )?key(?![- ]sig)|tonici[sz]\w+|(?:which|what) keys|"
    r"leaves? the (?:home |main )?key|new key|moves? to",
)
def modulations(
    passage: Passage,
    named: Annotated[str | None, Slot("A key, such as Eb major.", _key_of_move, frozenset({"tonality"}))] = None,
    choices: Choices = None,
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
    polar: Annotated[bool, Slot("", lambda question: question.is_polar)] = True,
    about: Annotated[
        bool, Slot("", lambda question: question.says("around|about|near|roughly|approximately|vicinity"))
    ] = False,
) -> Answer:
    """Estimated changes of key: where, and from what to what."""
    areas, home = analysed(passage).key_areas, home_key(passage)
    if about and len(passage.bar_indices) == 1:
        here = passage.bar_indices[0]
        passage = passage.narrowed(
            range(max(0, here - _ABOUT_BARS), min(len(passage.score.bars), here + _ABOUT_BARS + 1))
        )
    local = Counter(harmony.key for harmony in harmonies_of(passage) if harmony.key != home)
    weights = Counter(Tone.of(note.pitch) for event in passage.events for note in event.chord.notes)
    offered = [each for choice in choices or () if (each := parse_key(choice))]
    near = tuple(
        map(str, (*(each for each, _ in local.most_common()), *(rank_keys(weights, offered) if offered else ())))
    )
    wanted = home if returning else parse_key(named or "")
    moves: list[tuple[KeyArea, KeyArea]] = [
        (before, after)
        for before, after in pairwise(areas)
        if after.start.bar_index in passage.bar_indices and wanted in (None, (before if leaving else after).key)
    ]
    if not moves and len(passage.bar_indices) < 3 and not polar:
        raise WrongTool("That asks for the key of a bar.")
    goals = _tonicised(analysed(passage).harmonies, harmonies_of(passage))
    goals = [goal for goal in goals if goal.key != home and wanted in (None, home if leaving else goal.key)]
    if not moves and goals and not (polar or stays or returning):
        key = Counter(goal.key for goal in goals).most_common(1)[0][0]
        index = next(goal.start.bar_index for goal in goals if goal.key == key)
        number = number_at(passage, index)
        text = f"I find no lasting modulation, but the music turns to {key} ({key.relation_to(home)}) in bar {number}."
        nearness: dict[int, float] = {bar.number: -abs(bar.number - number) for bar in passage.score.bars}
        return Answer(text, number, passage.evidence([index]), (str(key),), estimate=True, near=near, by_bar=nearness)
    if not moves:
        which = f" {'from' if leaving else 'to'} {wanted}" if wanted else ""
        text = f"I find no modulation{which} in {passage.label}."
        return Answer(text, True if stays else frozenset(), passage.evidence(), estimate=True, near=near)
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
    # A key is heard from its pivot chord, so the later of two bars that are as near is the likelier.
    nearness = {bar.number: -abs(bar.number - numbers[0] - 0.1) for bar in passage.score.bars}
    value = False if stays else frozenset(numbers)
    return Answer(text, value, cited, also, estimate=True, near=near, by_bar=nearness if position or wanted else None)
