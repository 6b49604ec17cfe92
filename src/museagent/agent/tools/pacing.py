"""The tempo and steadiness of a take, and what can be said of a recording without its score."""

from fractions import Fraction
from statistics import median
from typing import Annotated, Literal

from museagent.agent.answer import Answer, CannotAnswer, Evidence, WrongTool
from museagent.agent.phrasing import bars_label, counted, length_name, listed, sentence
from museagent.agent.question import Question
from museagent.agent.recording import Recording
from museagent.agent.tool import Slot, tool
from museagent.agent.tools.slots import Position, flag
from museagent.practice import BarGrade, Grading
from museagent.score import Pitch
from museagent.score.pitch import SEMITONES, STEPS

OFF_TEMPO = 0.15  # the share by which a tempo must differ to be called slower or faster

Pace = Literal["slower", "faster"]


def _pace(question: Question) -> Pace | None:
    text = question.text.lower().replace("how fast", "").replace("how slow", "").replace("how quick", "")
    slow, fast = (
        Question(text).says(words)
        for words in (
            r"slow\w*|drag\w*|lag\w*|sag\w*|slacken\w*|behind|below|under|drops?",
            r"fast\w*|quick\w*|rush\w*|hurr\w+|spe+d\w* up|accel\w+|ahead|above|exceed\w*",
        )
    )
    return None if slow == fast else "slower" if slow else "faster"


def _against(question: Question) -> str | None:
    if question.says(r"the rest|other bars|average|overall|elsewhere|surrounding|slow\w* down|spe+d\w* up"):
        return "the rest"
    return "the reference" if question.says("reference") else None


@tool(
    "What tempo did I play at?",
    "How fast did I play bar 5?",
    "What was my average tempo in beats per minute?",
    "What is the tempo of the recording?",
    "Did I play too fast?",
    "Was I too slow in bar 3?",
    "Did I rush bar 7?",
    "Did I slow down in bar 12?",
    "Was my tempo right?",
    "Did I play at the marked tempo?",
    "Is the performance faster than the metronome mark?",
    "Was bar 6 played slower than the rest?",
    "Was bar 9 faster or slower than it should be?",
    "Did I play bar 8 faster than bar 2?",
    "Was I above 100 bpm?",
    "Measure 8's speed is significantly slower than required.",
    "Measure 4 is played much faster than the reference.",
    "The speed of measure 2 matches the required tempo.",
    "Bar 10 is performed at the correct speed.",
    "Was bar 4 up to tempo?",
    "Did I take bar 2 too quickly?",
    "Is bar 5 played too fast?",
    "Is bar 3 noticeably slower than it should be?",
    "Was I close to the metronome marking?",
    "Roughly how many beats per minute am I playing?",
    "Does the pianist play bar 7 at the right speed?",
    "Measure 9 is rushed.",
    "Measure 1 drags compared with the target tempo.",
    "The tempo of measure 6 is within the expected range.",
    "Measure 12 deviates significantly from the required speed.",
    "How does my tempo compare with the marking?",
    "Is the take under tempo?",
)
def played_tempo(
    recording: Recording,
    pace: Annotated[Pace | None, Slot("Ask whether it is so.", _pace)] = None,
    against: Annotated[Literal["the rest", "the reference"] | None, Slot("If not the marking.", _against)] = None,
    fitting: Annotated[bool, Slot("", lambda q: q.is_polar and not q.values("number") and not q.says("or"))] = False,
    off: Annotated[bool, Slot("", lambda q: q.has("wrong", "different") or q.says(r"deviat\w+|off"))] = False,
) -> Answer:
    """The tempo of the recording, beside the marked tempo, a reference recording or the rest of the take."""
    grading = _grading(recording, against == "the reference")
    attempts = recording.attempts(grading)
    ranges = recording.scope.bars
    target: float | None
    if len(ranges) == 2 and pace:
        attempts, others = ([b for b in attempts if r.first <= b.bar <= r.last] for r in ranges)
        target, source = _tempo(others), bars_label(bar.bar for bar in others)
    elif against != "the rest" and (targets := [bar.target_tempo for bar in attempts if bar.target_tempo]):
        target, source = median(targets), grading.target_source or "the marking"
    else:
        target, source = (None if recording.passage.all_bars else grading.tempo), "the take as a whole"
    tempo = _tempo(attempts)
    label = recording.label if len(ranges) != 2 else bars_label(bar.bar for bar in attempts)
    text = f"{label} goes at about {tempo:.0f} {length_name(Fraction(grading.beat))} notes a minute"
    change = tempo / target - 1 if target else 0.0
    least = 0.0 if len(ranges) == 2 else OFF_TEMPO
    found = "slower" if change < -least else "faster" if change > least else "correct"
    if target:
        text += (
            f", close to {source} ({target:.0f})"
            if found == "correct"
            else f", {abs(change):.0%} {found} than {source} ({target:.0f})"
        )
    elif fitting:
        raise CannotAnswer(sentence(f"{text}, but the score gives no tempo to hold that against"))
    text += ", where the score lets the tempo bend" * all(bar.free_tempo for bar in attempts)
    evidence = recording.evidence(bar.bar_index for bar in attempts[:8])
    if fitting:
        return Answer(sentence(text), found == pace if pace else (found == "correct") != off, evidence)
    return Answer(sentence(text), round(tempo), evidence, (found,), nearest=True)


@tool(
    "Where did I slow down?",
    "Where did I speed up?",
    "In which bars did I rush?",
    "Where does the performer drag?",
    "Which bar did I play slowest?",
    "Which was the fastest bar in the recording?",
    "Did I slow down anywhere?",
    "Did I speed up towards the end?",
    "Does the performance get slower at the end?",
    "In which bar is the performance slowest?",
    "Where did the tempo drop?",
    "Where am I rushing?",
    "In which passage does my tempo sag?",
    "Where does the pulse drag?",
    "Where does the beat rush?",
    "Does the pianist slow down at the end?",
    "Is the ending played slower than the beginning?",
)
def tempo_drift(
    recording: Recording,
    pace: Annotated[Pace, Slot("Which way.", _pace)],
    extreme: Annotated[bool, Slot("Only the extreme bar.", lambda q: q.says(r"\w+est|most") or None)] = False,
    position: Position = None,
    polar: Annotated[bool, Slot("", lambda question: question.is_polar)] = False,
) -> Answer:
    """The bars that are slower, or faster, than the take as a whole."""
    if polar and len({bar.bar for bar in recording.attempts()}) == 1:
        raise WrongTool("That asks about one bar's tempo.")
    attempts = [bar for bar in recording.attempts() if bar.tempo and bar.bar]
    usual, sign = recording.grading.tempo or _tempo(attempts), -1 if pace == "slower" else 1
    if position and polar:
        attempts = attempts[-4:] if position < 0 else attempts[:4]
    ranked = sorted(attempts, key=lambda bar: -sign * (bar.tempo or usual))
    found = ranked[:1] if extreme else [bar for bar in ranked if sign * ((bar.tempo or usual) / usual - 1) > OFF_TEMPO]
    if not found:
        return Answer(
            f"No bar is much {pace} than your usual {usual:.0f} beats a minute.",
            (),
            recording.evidence(b.bar_index for b in ranked[:1]),
        )
    told = listed((f"bar {bar.bar} ({bar.tempo:.0f}{', as marked' * bar.free_tempo})" for bar in found), limit=8)
    text = f"Against your usual {usual:.0f} beats a minute, " + (
        f"the {pace[:-1]}st is {told}." if extreme else f"you are {pace} in {told}."
    )
    return Answer(
        text, frozenset(bar.bar for bar in found), recording.evidence(bar.bar_index for bar in found), (found[0].bar,)
    )


@tool(
    "Is bar 11 steady?",
    "Was my tempo steady?",
    "Did I keep a steady beat in bars 1 to 8?",
    "Did I stay in time?",
    "Does the tempo fluctuate in bar 4 of the recording?",
    "Was the pulse uneven in bar 6?",
    "How consistent was my tempo?",
    "Where was I unsteady?",
    "Which bars have an unstable tempo?",
    "Measure 11's tempo matches reference stability.",
    "The tempo in measure 3 is stable.",
    "Measure 7 is played with an unsteady tempo.",
    "Measure 5 shows noticeable tempo fluctuation.",
    "Did I keep an even tempo through bar 9?",
    "Is the pulse regular in the recording?",
    "Was my timing consistent in bar 3?",
    "Measure 2 maintains a constant tempo.",
    "The tempo wavers in measure 8.",
    "Measure 6 is as steady as the reference.",
    "Did I hold the tempo in bar 5?",
    "Which bar is the least steady?",
    "Which bar has the most uneven rhythm?",
    "One bar sounds uneven. Which is it?",
    "Which of these bars is lumpy?",
    "Where was my rhythm most uneven?",
    "Is the tempo of bar 4 stable compared with the reference?",
)
def steadiness(
    recording: Recording,
    unsteady: Annotated[bool, flag("", "unsteady")] = False,
    locate: Annotated[
        bool, Slot("List the unsteady bars.", lambda q: q.has("where") or q.says("which") or None)
    ] = False,
    reference: Annotated[bool, Slot("", lambda question: question.says("reference"))] = False,
) -> Answer:
    """Whether the beat is steady in the recording, and where it is not."""
    attempts = recording.attempts(_grading(recording, reference))
    uneven = {(f.bar_index, f.attempt) for f in recording.findings("uneven", "rhythm") if f.counts and locate}
    shaky = [bar for bar in attempts if not bar.steady or (bar.bar_index, bar.attempt) in uneven]
    numbers = frozenset(bar.bar for bar in shaky)
    steady = len(shaky) <= len(attempts) // 8
    text = f"The beat is {'steady' if steady else 'unsteady'} in {recording.label}"
    text += (
        f", {'except' if steady else 'above all'} in {bars_label(numbers)}"
        if shaky and len({bar.bar for bar in attempts}) > 1
        else ""
    )
    evidence = recording.evidence(bar.bar_index for bar in shaky or attempts[:8])
    if not locate and steady and len(drifting := _drifting(attempts)) > max(1, len(attempts) // 8):
        text = f"The tempo does not hold in {recording.label}: it shifts in {bars_label(b.bar for b in drifting)}."
        return Answer(text, unsteady, recording.evidence(bar.bar_index for bar in drifting), ("unsteady",))
    if locate:
        worst = min(shaky or attempts, key=lambda bar: bar.eva_stability).bar
        return Answer(f"{text}. The least steady is bar {worst}.", numbers, evidence, (worst,))
    return Answer(f"{text}.", steady != unsteady, evidence, ("steady" if steady else "unsteady",))


def _drifting(attempts: list[BarGrade]) -> list[BarGrade]:
    """The bars that are well off the usual tempo, where the score asks for no change."""
    timed = [(bar, bar.tempo) for bar in attempts if bar.tempo and not bar.free_tempo]
    usual = median(tempo for _, tempo in timed) if timed else 1.0
    return [bar for bar, tempo in timed if abs(tempo / usual - 1) > OFF_TEMPO]


def _fact(question: Question) -> str | None:
    if question.has("wrong", "missing", "extra", "correct"):
        return None
    if question.has("highest", "lowest"):
        return question.first_of("highest", "lowest")
    if question.says(r"pedal\w*"):
        return "pedal"
    if question.has("note") and (question.has("count") or question.values("ordinal", "edge")):
        return "count" if question.has("count") else "note"
    return "length" if question.has("long", "seconds", "rhythm") else None


@tool(
    "How long is the recording?",
    "How many seconds does my take last?",
    "What is the duration of the audio?",
    "How many notes did I play?",
    "How many notes are heard in the recording?",
    "What is the highest note I played?",
    "What is the lowest pitch in the recording?",
    "What is the first note in the recording?",
    "What was the last note I played?",
    "Did I use the pedal?",
)
def heard(
    recording: Recording,
    fact: Annotated[Literal["length", "count", "highest", "lowest", "note", "pedal"], Slot("Which fact.", _fact)],
    position: Position = None,
) -> Answer:
    """A recording's length, number of notes, highest, lowest or nth note, or pedalling. It needs no score."""
    notes = recording.performance.notes
    label = "the recording"
    if recording.scope.bars or recording.scope.hand:
        indices = {bar.bar_index for bar in recording.attempts()}
        onsets = {
            (n.onset, n.pitch)
            for n in recording.grading.notes
            if n.bar_index in indices and recording.scope.hand in (None, n.hand)
        }
        notes = tuple(
            n for n in notes if any(abs(n.onset - onset) < 0.01 and n.pitch == pitch for onset, pitch in onsets)
        )
        label = recording.label
    if not notes:
        raise CannotAnswer(f"I hear no notes in {label}.")
    evidence = (Evidence(str(recording.paths[0]), None, None),)
    if fact == "length":
        seconds = max(note.offset for note in notes) - notes[0].onset
        return Answer(f"The playing in {label} lasts {seconds:.1f} seconds.", round(seconds), evidence, nearest=True)
    if fact == "count":
        return Answer(f"I hear {counted(len(notes), 'note')} in {label}.", len(notes), evidence, nearest=True)
    if fact == "pedal":
        pedals = recording.performance.pedals
        text = (
            f"The pedal goes down {counted(len(pedals), 'time')}."
            if pedals
            else "I find no pedalling, though not every recording shows it."
        )
        return Answer(text, bool(pedals), evidence)
    if fact == "note":
        note = notes[-1 if (position or 1) < 0 else min(position or 1, len(notes)) - 1]
    else:
        note = (max if fact == "highest" else min)(notes, key=lambda note: note.pitch)
    names = _spellings(note.pitch)
    which = (
        fact
        if fact != "note"
        else "last"
        if (position or 1) < 0
        else "first"
        if (position or 1) == 1
        else f"number {position}"
    )
    return Answer(
        f"The {which} note in {label} is {' or '.join(map(str, names))}, at {note.onset:.1f} s.",
        names[0],
        evidence,
        names[1:],
    )


def _spellings(midi: int) -> tuple[Pitch, ...]:
    octave, degree = divmod(midi - 12, 12)
    alters = (0,) if degree in SEMITONES else (1, -1)
    return tuple(Pitch(STEPS[SEMITONES.index(degree - alter)], octave, alter) for alter in alters)


def _grading(recording: Recording, against_reference: bool) -> Grading:
    if len(recording.paths) > 1 and (against_reference or "ref" in recording.paths[1].stem.lower()):
        return recording.graded(recording.paths[0], reference=recording.paths[1]).grading
    return recording.grading


def _tempo(attempts: list[BarGrade]) -> float:
    if not (tempos := [bar.tempo for bar in attempts if bar.tempo]):
        raise CannotAnswer("There are too few notes there to measure a tempo.")
    return median(tempos)
