"""What kind of figure a hand plays, and how the two hands lie to each other."""

import re
from collections import Counter
from dataclasses import replace
from functools import partial
from itertools import groupby, pairwise
from typing import Annotated

from museagent.agent.answer import Answer, CannotAnswer, WrongTool
from museagent.agent.matching import Text
from museagent.agent.passage import Passage, select
from museagent.agent.phrasing import a_or_an, bars_label, listed, sentence
from museagent.agent.question import Question
from museagent.agent.theory_tools.shared import harmonies_of
from museagent.agent.tool import Slot, tool
from museagent.agent.tools.notes import by_staff, pitches_of, strikes
from museagent.score import Pitch
from museagent.score.lookup import hand_staves
from museagent.theory.chords import name_pitches
from museagent.theory.intervals import Interval, number_name
from museagent.theory.scales import scales_of
from museagent.theory.texture import accompaniment_of, tally
from museagent.theory.tones import Tone

MOSTLY = 0.7  # the share of its notes that must be so, for a figure to be called so

_SOUGHT = "chromatic scale, scale, arpeggio, broken chord, broken octave, tremolo, repeated note"
_MAX_BARS = 8
_MIN_RUN = 4  # notes


def _figure(single: Passage) -> list[str]:
    """Its names, the fullest first."""
    groups = [pitches_of(group) for group in strikes(single)]
    doubles = Counter(Interval.between(*group).number for group in groups if len(group) == 2)
    if doubles and (common := doubles.most_common(1)[0])[1] >= MOSTLY * len(groups):
        return [f"{number_name(common[0])}s", "double notes"]
    if sum(len(group) > 1 for group in groups) >= MOSTLY * len(groups):
        return ["repeated chords" if len(set(map(tuple, groups))) == 1 < len(groups) else "chords", "block chords"]
    line = [group[-1] for group in groups]
    moves = [b.midi - a.midi for a, b in pairwise(line)]
    if not any(moves):
        return ["a repeated note" if moves else "a single note"]
    if len(line) >= _MIN_RUN and len(set(line)) == 2 and all(moves):
        size = Interval.between(*sorted(set(line), key=lambda pitch: pitch.midi)).number
        return ["a written-out trill", "trill"] if size == 2 else [f"broken {number_name(size)}s", "tremolo"]
    rising, falling = sum(move > 0 for move in moves), sum(move < 0 for move in moves)
    way = "ascending " * (rising >= MOSTLY * len(moves)) + "descending " * (falling >= MOSTLY * len(moves))
    if len(line) >= _MIN_RUN and sum(abs(move) == 1 for move in moves) >= MOSTLY * len(moves) and way:
        return [f"a chromatic scale, {way.strip()}", "chromatic scale", "scale"]
    if len(line) >= _MIN_RUN and sum(0 < abs(move) < 3 for move in moves) >= MOSTLY * len(moves):
        return _scale(single, line, way)
    if len({pitch.name for pitch in line}) > 2 and (chord := name_pitches(line)):
        plain = chord.over(chord.root)
        return [f"a broken chord of {plain}", str(plain), f"{way}arpeggio", "broken chord", "arpeggiated"]
    if kinds := tally(single.score, single.bar_indices, partial(accompaniment_of, staves=single.staves)):
        broken = next(iter(kinds)) in ("Alberti bass", "broken chords")
        return [next(iter(kinds)), *["broken chords", "arpeggios"] * broken]
    return [f"a line that moves {'by leap' if 2 * sum(abs(m) > 2 for m in moves) > len(moves) else 'by step'}"]


def _scale(single: Passage, line: list[Pitch], way: str) -> list[str]:
    tones = [Tone.of(pitch) for pitch in line]
    tonics = (harmonies_of(single)[0].key.tonic, tones[0], tones[-1])
    named = [scale for tonic in tonics if tonic in tones for scale in scales_of([tonic, *tones])]
    named.sort(key=lambda scale: "major" not in scale.kind and "minor" not in scale.kind)
    names = [f"the scale of {named[0]}", str(named[0]), named[0].kind] if named else ["a scale figure"]
    return [names[0] + f", {way.strip()}" * bool(way), *names[1:], f"{way}scale", "stepwise run"]


def _sought(question: Question) -> str | None:
    found = re.search(rf"(?i)\b({_SOUGHT.replace(', ', '|')})", question.text)
    way = question.first_of("ascending", "descending") if found and found[1].lower() == "scale" else None
    return found and f"{way or ''} {found[1].lower()}".strip()


def _bars_with(passage: Passage, sought: str) -> Answer:
    bars = (passage.narrowed([index]) for index in passage.bar_indices)
    singles = [single for bar in bars for single in by_staff(bar) if len(strikes(single)) >= _MIN_RUN]
    found = [single.bar_indices[0] for single in singles if any(sought in name for name in _figure(single))]
    numbers = frozenset(passage.score.bars[index].number for index in found)
    text = f"I find {a_or_an(sought) + ' in ' + bars_label(numbers) if found else 'none in ' + passage.label}."
    return Answer(text, numbers, passage.evidence(found or [0]), tuple(sorted(numbers)[:1]), estimate=True)


@tool(
    "Which bars have scales in the right hand?",
    "What scale does the right hand play in bar 5?",
    "What kind of figure is in the left hand of bar 9?",
    "Is the right hand playing in thirds or sixths in bar 3?",
    "Is bar 11 a scale or an arpeggio?",
    "Is the run in bar 20 chromatic?",
)
def figuration(
    passage: Passage, sought: Annotated[str | None, Slot(f"To find its bars: {_SOUGHT}.", _sought)] = None
) -> Answer:
    """Whether a few bars have a scale, a broken chord, double notes, octaves or chords, and which; or where one is."""
    if sought and (passage.all_bars or len(passage.bar_indices) > _MAX_BARS):
        return _bars_with(passage, sought)
    if passage.all_bars or len(passage.bar_indices) > _MAX_BARS:
        raise WrongTool("Name a bar or two.")
    if not strikes(passage):
        raise CannotAnswer(f"There are no notes in {passage.label}.")
    singles = sorted(by_staff(passage), key=lambda single: -len(strikes(single)))
    figures = [_figure(single) for single in singles]
    text = listed(f"{single.label} has {names[0]}" for single, names in zip(singles, figures, strict=True))
    letters = {frozenset(pitch.name for pitch in pitches_of(single.events)) for single in singles}
    doubled = len(singles) == 2 and len(letters) == 1 and figures[0][0] == figures[1][0]
    figures[0] += ["octaves"] * doubled
    text += ", in octaves" * doubled
    also = tuple(name if name[0].isupper() else Text(name) for name in figures[0][1:])
    return Answer(sentence(text), Text(figures[0][0]), passage.evidence(), also, estimate=True)


@tool("Do the hands cross?", "Where does the left hand go over the right?", about=r"cross(?:es|ing|ed)?")
def hands_cross(passage: Passage, polar: Annotated[bool, Slot("", lambda q: q.is_polar)] = False) -> Answer:
    """The bars where the left hand's staff has a note above all that the right hand is playing."""
    whole = select(passage.sheet, replace(passage.scope, hand=None, staff=None, part=None, voice=None))
    if not (hands := hand_staves(whole.score)):
        raise CannotAnswer("This score has no part written for two hands.")
    found = []
    for index, events in groupby(whole.events, lambda event: event.bar_index):
        chords = [event.chord for event in events if event.chord.notes and not event.chord.grace]
        for left in (chord for chord in chords if chord.staff == hands["left"]):
            right = [c for c in chords if c.staff == hands["right"] and c.onset <= left.onset < c.end]
            if right and min(n.pitch.midi for n in left.notes) > max(n.pitch.midi for c in right for n in c.notes):
                found.append(index)
    numbers = frozenset(whole.score.bars[index].number for index in found)
    text = f"The left hand lies above the right in {bars_label(numbers)}." if found else "The hands do not cross."
    evidence = whole.evidence(found or whole.bar_indices[:8])
    return Answer(text, bool(found) if polar else numbers, evidence, estimate=True)
