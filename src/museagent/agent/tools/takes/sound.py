"""What a recording is of: whether it is this score, and its key and chords."""

from collections import Counter
from typing import Annotated

from museagent.agent.answer import Answer, CannotAnswer, Evidence, OtherPiece, WrongTool
from museagent.agent.phrasing import bars_label, counted, listed
from museagent.agent.recording import Recording
from museagent.agent.tool import Slot, tool
from museagent.agent.tools.slots import Position, flag
from museagent.agent.tools.takes.hearing import notes_heard, struck_together
from museagent.score import PlayedNote
from museagent.theory.chords import name_chord
from museagent.theory.key_finding import rank_keys
from museagent.theory.keys import Tonality
from museagent.theory.tones import Tone

_LONGEST_WEIGHT = 2.0  # seconds, so that a held last chord does not decide the key
_MAX_CHORD_ONSETS = 6  # that are gathered, where a chord is broken


@tool(
    "Is this a recording of this piece?",
    "Does the audio match this score?",
    "Is she playing the piece on this page?",
    "Is the MIDI a different piece from the score?",
)
def matches_score(
    recording: Recording,
    other: Annotated[bool, Slot("", lambda q: q.says("different|another|wrong|something else|mismatch"))] = False,
) -> Answer:
    """Whether the recording is a performance of the attached score."""
    if not recording.context.written:
        raise WrongTool("Attach the score too.")
    try:
        bars = recording.attempts()
    except OtherPiece:
        return Answer("The recording does not follow the score: it sounds like another piece.", other)
    text = f"The recording follows the score through {bars_label(bar.bar for bar in bars)}."
    return Answer(text, not other, recording.evidence([bars[0].bar_index, bars[-1].bar_index]))


def _spelled(pitch: int, key: Tonality) -> Tone:
    """The spelling of a MIDI pitch that lies nearest to the key."""
    names = (Tone(fifths) for fifths in range(key.fifths - 3, key.fifths + 9))
    return next(tone for tone in names if tone.pitch_class == pitch % 12)


def _key_of(notes: tuple[PlayedNote, ...]) -> Tonality:
    lengths: Counter[int] = Counter()
    for note in notes:
        lengths[note.pitch % 12] += round(100 * min(note.offset - note.onset, _LONGEST_WEIGHT))
    last = struck_together(notes)[-1][0].pitch % 12
    keys = [Tonality.of_signature(fifths, mode) for fifths in range(-6, 6) for mode in ("major", "minor")]
    scale = {key: {tone.pitch_class for tone in key.scale.tones} for key in keys}
    inside = {key: sum(lengths[pitch] for pitch in scale[key]) for key in keys}
    near = [key for key in keys if inside[key] >= 0.93 * max(inside.values())]
    home = max(near, key=inside.__getitem__)
    weights = {_spelled(pitch, home): float(length) for pitch, length in lengths.items()}
    return rank_keys(weights, [key for key in near if key.tonic.pitch_class == last] or near)[0]


@tool(
    "What key is the recording in?",
    "Which chord does the recording end on?",
    "What is the first chord that I play?",
    "Did I play it in the written key?",
)
def played_harmony(
    recording: Recording,
    chord: Annotated[bool, flag("A chord, and not the key.", "chord", "harmony")] = False,
    position: Position = None,
    as_written: Annotated[
        bool | None,
        Slot("", lambda q: not q.has("transpose", "different") if q.is_polar and not q.values("tonality") else None),
    ] = None,
) -> Answer:
    """The key that a recording sounds in, or its first or last chord. It needs no score."""
    notes, evidence = notes_heard(recording), (Evidence(str(recording.paths[0]), None, None),)
    key = _key_of(recording.performance.notes)
    if chord:
        groups = struck_together(notes)[:: -1 if position == -1 else 1]
        heard: set[int] = set()
        for group in groups[:_MAX_CHORD_ONSETS]:
            heard |= {note.pitch for note in group}
            tones = list(dict.fromkeys(_spelled(pitch, key) for pitch in sorted(heard)))
            lacks_fifth = len(tones) == 2 and tones[0].up_to(tones[1]).number == 3
            if found := name_chord([*tones, *[Tone(tones[0].fifths + 1)] * lacks_fifth]):
                break
        if not found:
            raise CannotAnswer(f"The notes there, {listed(tones)}, make no chord that I can name.")
        text = f"The {'last' if position == -1 else 'first'} chord that I hear is {found}: {listed(tones)}."
        return Answer(text, str(found.over(found.root)), evidence, (found.symbol, found.quality), estimate=True)
    if as_written is not None and recording.context.written:
        shift = recording.grading.shift
        moved = f"{counted(abs(shift), 'semitone')} {'above' if shift > 0 else 'below'}" if shift else "at the pitch of"
        return Answer(f"It is played {moved} the score.", (not shift) == as_written, evidence)
    return Answer(f"It sounds as if in {key}.", str(key), evidence, (key.mode, str(key.tonic)), estimate=True)
