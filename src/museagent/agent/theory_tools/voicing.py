"""Tools for a chord's root, spacing, and doubled or omitted notes."""

import re
from collections import Counter
from typing import Annotated, Literal

from museagent.agent.answer import Answer, CannotAnswer
from museagent.agent.passage import Passage
from museagent.agent.phrasing import listed, sentence
from museagent.agent.question import Question
from museagent.agent.theory_tools.harmony import ChordSlot, Nth, is_chord, soundings_of
from museagent.agent.theory_tools.shared import harmonies_of
from museagent.agent.tool import Choices, Slot, tool
from museagent.agent.tools.slots import pick
from museagent.theory.chords import name_pitches
from museagent.theory.tones import Tone, spell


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
    harmonies, soundings = harmonies_of(passage), soundings_of(passage)
    options = [(h.chord, h.key, [s for s in soundings if h.start <= s.moment < h.end]) for h in harmonies]
    options += [(found, harmonies[0].key, [s]) for s in soundings if chord and (found := name_pitches(s.pitches))]
    options = [option for option in options if option[2] and (not chord or is_chord(chord, *option[:2]))]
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
    about=r"root(?! position)",
)
def chord_root(passage: Passage, nth: Nth = None, choices: Choices = None) -> Answer:
    """The root of a chord."""
    soundings = soundings_of(passage)
    written = name_pitches(soundings[0].pitches) if len({s.pitches for s in soundings}) == 1 else None
    chord = written or pick(harmonies_of(passage), nth or 1, "chord", passage.label).chord
    offered = [_option_tone(choice) for choice in choices or ()]
    text = f"The root {'is' if written else 'seems to be'} {chord.root}: the chord is {chord} ({spell(chord.tones)})."
    choice = offered.index(chord.root) if chord.root in offered else None
    return Answer(text, str(chord.root), passage.evidence(), choice=choice, estimate=not written)
