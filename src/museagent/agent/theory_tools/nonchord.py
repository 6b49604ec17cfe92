"""Tools for notes outside the harmony."""

from typing import Annotated

from museagent.agent.answer import Answer, WrongTool
from museagent.agent.passage import Passage
from museagent.agent.phrasing import a_or_an, listed, sentence
from museagent.agent.question import Question
from museagent.agent.theory_tools.shared import analysed, bars_at, number_at
from museagent.agent.tool import Choices, Slot, tool
from museagent.score.lookup import struck_notes
from museagent.theory.nonchord import KINDS, NonChordTone, figure_of

_NONCHORD = dict(
    zip(
        KINDS,
        (
            "passing",
            r"neighbou?r\w*|auxiliary",
            r"suspen\w+",
            "retardations?",
            r"anticipat\w+",
            "appoggiaturas?",
            "escape",
            "pedal",
        ),
        strict=False,
    )
)
_AKIN = {"appoggiatura": ("accented passing note", "suspension"), "suspension": ("appoggiatura",)}


def _note_named(question: Question) -> str | None:
    return next(map(str, question.values("pitch")), None)


def _nonchord_kinds(question: Question) -> list[str] | None:
    return [kind for kind, words in _NONCHORD.items() if question.says(words)] or None


@tool(
    "Which notes in bar 2 are non-chord tones?",
    "In measure 2 of voice 1, which non-chord tone acts as a passing tone?",
    "Are there any passing notes in bar 3?",
    "In measures 5-7, is there a suspension?",
    "Between measures 3-4, is there a suspension or anticipation?",
    "In measure 9, does a chord suspension occur?",
    "In measure 4, does a chord anticipation occur?",
    "Is there an anticipation in the chord in bar 8?",
    "Where are the suspensions?",
    "What kind of non-chord tone is the D in bar 6?",
    "Is there a neighbor tone or auxiliary note in bar 1?",
    "Is there a pedal point?",
    "Find the escape tones.",
    "Which notes do not belong to the harmony in bar 4?",
    "Identify the nonharmonic tones in the melody.",
    about=r"non-? ?(?:chord|harmonic)\w*|passing|neighbou?r\w*|auxiliary|suspension|appoggiatura|anticipation|"
    r"escape|pedal (?:point|note|tone)|(?:chord|harmony) (?:note|tone)|unessential|"
    r"(?:not (?:part of|in)|outside) the (?:harmony|chord)",
)
def nonchord_tones(
    passage: Passage,
    kinds: Annotated[list[str] | None, Slot(f"Any of: {', '.join(_NONCHORD)}.", _nonchord_kinds)] = None,
    note: Annotated[str | None, Slot("A note, such as F# or F#4.", _note_named, frozenset({"pitch"}))] = None,
    choices: Choices = None,
    naming: Annotated[bool, Slot("", lambda q: not q.is_polar and not q.has("where"))] = False,
) -> Answer:
    """Notes outside the estimated chords: passing tones, suspensions and the like."""
    ids = {each.id for event in passage.events for each in event.chord.notes}
    found = [
        tone
        for tone in analysed(passage).nonchord_tones
        if tone.moment.bar_index in passage.bar_indices
        and (
            tone.note.note.id in ids
            or (tone.note.bar_index != tone.moment.bar_index and tone.note.chord.staff in passage.staves)
        )
        and tone.kind in (kinds or KINDS)
        and (
            note is None
            or note.replace("#", "♯").replace("b", "♭") in (tone.note.sounding.name, str(tone.note.sounding))
        )
    ]
    if note and naming and not passage.all_bars and (named := _named_note(passage, note, found)):
        return named
    every = struck_notes(passage.score) if choices and kinds else []
    shaped = tuple(t.sounding for t in every if t.note.id in ids and figure_of(t, every) in (kinds or ()))
    if not found:
        what = listed(kinds or ["non-chord tone"], last=" or ") + f" on {note}" * bool(note)
        return Answer(
            f"I find no {what} in {passage.label}.", frozenset(), passage.evidence(), estimate=True, near=shaped
        )
    items = (
        f"{tone.note.sounding} in {bars_at(passage, [tone.moment.bar_index])} ({tone.kind}, "
        f"over {tone.harmony.chord.symbol})"
        for tone in found
    )
    text = sentence(f"by my estimate of the chords: {listed(items, limit=12)}")
    pitches, names = frozenset(tone.note.sounding for tone in found), frozenset(tone.kind for tone in found)
    numbers = frozenset(number_at(passage, tone.moment.bar_index) for tone in found)
    cited = passage.cite((tone.moment.bar_index, tone.note.chord.staff) for tone in found)
    return Answer(
        text, names if note else pitches, cited, also=(pitches if note else names, numbers), estimate=True, near=shaped
    )


def _named_note(passage: Passage, name: str, flagged: list[NonChordTone]) -> Answer | None:
    """What one note is. Somebody who asks suspects that it is outside the chord, so its shape is given in any case."""
    every, ids = struck_notes(passage.score), {each.id for event in passage.events for each in event.chord.notes}
    name = name.replace("#", "♯").replace("b", "♭")
    heard = [t for t in every if t.note.id in ids or (t.note.tie and t.bar_index + 1 == passage.bar_indices[0])]
    notes = [t for t in heard if name in (t.sounding.name, str(t.sounding))] or [
        t for t in heard if t.sounding.step == name
    ]
    if not notes:
        return None
    shapes = [(tone.note, tone.kind) for tone in flagged if tone.kind not in ("free tone", "pedal point")]
    timed, kind = next(
        iter(shapes + [(t, k) for t in notes if (k := figure_of(t, every)) != "free tone"]), (notes[0], "")
    )
    evidence = passage.cite([(max(timed.bar_index, passage.bar_indices[0]), timed.chord.staff)])
    if not kind:
        text = f"{timed.sounding} in {passage.label} seems to be a note of the chord."
        return Answer(text, "chord tone", evidence, ("chord note", "harmony note"), estimate=True)
    end = timed.start + timed.duration
    bass = min((t.sounding for t in every if t.start < end <= t.start + t.duration), key=lambda pitch: pitch.midi)
    above = (timed.sounding.diatonic - bass.diatonic - 2) % 7 + 3
    figures = f"{above}–{above - 1} " * (kind == "suspension")
    text = f"{timed.sounding} in {passage.label} {'seems to be' if shapes else 'moves like'} {a_or_an(figures + kind)}"
    names = (kind.replace("tone", "note").replace("neighbor", "auxiliary"), kind.split()[0], figures + kind)
    return Answer(f"{text}.", figures + kind, evidence, (*names, *_AKIN.get(kind, ())), estimate=True)


@tool(
    "Which note is the pedal point in bars 5-8?",
    "What is the pedal note under bars 1-4?",
    about=r"pedal (?:point|note|tone)",
)
def pedal_note(passage: Passage) -> Answer:
    """The note that a stretch keeps in its bass."""
    if passage.all_bars:
        raise WrongTool("That asks where there is a pedal point.")
    lowest = [
        min(pitches, key=lambda pitch: pitch.midi)
        for index in passage.bar_indices
        if (pitches := [n.pitch for e in passage.events if e.bar_index == index for n in e.chord.notes])
    ]
    if not lowest or len({pitch.name for pitch in lowest}) > 1:
        return Answer(f"The bass does not keep to one note in {passage.label}.", (), passage.evidence(), estimate=True)
    return Answer(f"The bass keeps to {lowest[0]} in {passage.label}.", frozenset([lowest[0]]), passage.evidence())
