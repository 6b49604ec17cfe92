"""The tempo of a take, and where it drifts."""

from dataclasses import replace
from fractions import Fraction
from itertools import accumulate
from math import log, sqrt
from statistics import median
from typing import Annotated, Literal

from museagent.agent.answer import Answer, CannotAnswer
from museagent.agent.phrasing import bars_label, length_name, sentence
from museagent.agent.question import Question
from museagent.agent.recording import Recording
from museagent.agent.tool import Slot, tool
from museagent.practice import BarGrade, Grading
from museagent.score.notes import dotted

OFF_TEMPO = 0.15  # the share by which a tempo must differ to be called slower or faster
SAME_TEMPO = 0.07  # and by which two stretches of one take must
DRIFT = 0.1  # the share by which a stretch must differ from the bars before it to have slowed down or sped up
MAX_STRETCH = 64  # bars

_SETS_IN = r"start\w*|beg[iau]n\w*|first|from|sets? in|kicks? in"

Pace = Literal["slower", "faster"]


def _pace(question: Question) -> Pace | None:
    text = question.text.lower().replace("how fast", "").replace("how slow", "").replace("how quick", "")
    slow, fast = (
        Question(text).says(words)
        for words in (
            r"slow\w*|drag\w*|lag\w*|sag\w*|slacken\w*|behind|below|under|drops?|falls?|fell|holds? back|"
            r"most time|linger\w*|held back|eas\w+|broaden\w*|rit\w*|rall\w*|decreas\w+",
            r"fast\w*|quick\w*|rush\w*|hurr\w+|spe+d\w* up|accel\w+|ahead|above|exceed\w*",
        )
    )
    return None if slow == fast else "slower" if slow else "faster"


def _against(question: Question) -> str | None:
    if question.says(r"the rest|other bars|average|overall|elsewhere|surrounding|slow\w* down|spe+d\w* up"):
        return "the rest"
    return "the reference" if question.says("reference") else None


def _unit(question: Question) -> float | None:
    named = [float(dotted(*value[:2])) for value in question.values("value")]
    bare = [size for name, size in (("eighths?", 0.5), ("quarters?", 1.0)) if question.says(name)]
    return next(iter(named + bare), None)


def _ends(question: Question) -> list[int] | None:
    ends = [*question.values("edge"), *[1] * question.says("opening|first(?! take| recording| attempt)")]
    return None if question.values("bars") else list(dict.fromkeys(ends)) or None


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
    "At how many crotchets to the minute is it being played?",
)
def played_tempo(
    recording: Recording,
    pace: Annotated[Pace | None, Slot("Ask whether it is so.", _pace)] = None,
    against: Annotated[Literal["the rest", "the reference"] | None, Slot("If not the marking.", _against)] = None,
    fitting: Annotated[bool, Slot("", lambda q: q.is_polar and not q.values("number") and not q.says("or"))] = False,
    off: Annotated[bool, Slot("", lambda q: q.has("wrong", "different") or q.says(r"deviat\w+|off"))] = False,
    ends: Annotated[list[int] | None, Slot("1 for the start, -1 the end.", _ends, frozenset({"edge"}))] = None,
    unit: Annotated[float | None, Slot("The beat, in quarter notes.", _unit, frozenset({"value"}))] = None,
    of_repeat: Annotated[bool, Slot("A repeat against the first time.", lambda q: q.on_the_repeat)] = False,
) -> Answer:
    """The tempo of the recording, beside the marked tempo, a reference recording or the rest of the take."""
    grading = grading_for(recording, against == "the reference")
    attempts = recording.attempts(grading)
    again = [bar for bar in attempts if bar.attempt > 1] if of_repeat else []
    ends = None if again else ends
    sides = (
        [again, [bar for bar in attempts if bar.attempt == 1]] if again else _two_stretches(recording, attempts, ends)
    )
    label = recording.label
    target: float | None
    if sides or ends:
        attempts = sides[0] if sides else _at_end(attempts, (ends or [1])[0])
        label = bars_label(bar.bar for bar in attempts)
    if sides:
        target, source = tempo_of(sides[1]), bars_label(bar.bar for bar in sides[1])
        label, source = ("the repeat", "the first time") if again else (label, source)
    elif against != "the rest" and (targets := [bar.target_tempo for bar in attempts if bar.target_tempo]):
        target, source = median(targets), grading.target_source or "the marking"
    else:
        target, source = (None if recording.passage.all_bars and not ends else grading.tempo), "the take as a whole"
    scale = grading.beat / (unit or grading.beat)
    tempo, target = tempo_of(attempts) * scale, target and target * scale
    text = f"in {label} the tempo is about {tempo:.0f} {length_name(Fraction(unit or grading.beat))} notes a minute"
    change = tempo / target - 1 if target else 0.0
    least = SAME_TEMPO if sides else OFF_TEMPO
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
    if sides and pace and found != "correct":
        winner = (ends or [1, -1])[found != pace]
        names = (label if found == pace else source, *["the start" if winner > 0 else "the end"] * bool(ends))
        return Answer(sentence(text), names[-1], evidence, (names[0], found))
    return Answer(
        sentence(text),
        round(tempo),
        evidence,
        ("the same" if sides and found == "correct" else found,) * bool(target),
        nearest=True,
    )


def _two_stretches(recording: Recording, attempts: list[BarGrade], ends: list[int] | None) -> list[list[BarGrade]]:
    if ends and len(ends) == 2:
        return [_at_end(attempts, end) for end in ends]
    if len(recording.scope.bars) != 2:
        return []
    sides = (replace(recording, scope=replace(recording.scope, bars=(bars,))).passage for bars in recording.scope.bars)
    return [[bar for bar in attempts if bar.bar_index in side.bar_indices] for side in sides]


def _at_end(attempts: list[BarGrade], end: int) -> list[BarGrade]:
    """The first or last four bars, or fewer of a short take."""
    size = max(1, min(4, len(attempts) // 3))
    return attempts[:size] if end > 0 else attempts[-size:]


def _towards(question: Question) -> int | None:
    if question.has("where") and question.says(_SETS_IN):
        return None
    return next(iter(question.values("edge")), None) if len(set(question.values("edge"))) == 1 else None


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
    pace: Annotated[Pace | None, Slot("Which way.", _pace)] = None,
    extreme: Annotated[bool, Slot("Only the extreme bar.", lambda q: q.says(r"\w+est|most") or None)] = False,
    end: Annotated[int | None, Slot("1 at the start, -1 at the end.", _towards, frozenset({"edge", "ordinal"}))] = None,
    percent: Annotated[
        float | None,
        Slot("", lambda q: next(iter(q.values("number")), None) if q.says("percent") or "%" in q.text else None),
    ] = None,
    onset: Annotated[bool, Slot("Only where it sets in.", lambda q: q.has("where") and q.says(_SETS_IN))] = False,
    polar: Annotated[bool, Slot("", lambda q: q.is_polar and not q.says("or"))] = False,
) -> Answer:
    """Where the take slows down or speeds up."""
    every = [bar for bar in recording.grading.bars if bar.attempt and bar.tempo and bar.bar]
    asked = [bar for bar in recording.attempts() if bar in every]
    asked = _at_end(asked, end) if end and recording.passage.all_bars else asked
    if not asked:
        raise CannotAnswer("There are too few notes there to measure a tempo.")
    sign = -1 if pace == "slower" else 1
    ranking = {bar.bar: sign * (bar.tempo or 0) for bar in asked}
    if extreme and pace:
        best = max(asked, key=lambda bar: ranking[bar.bar])
        text = f"The {pace[:-1]}st is bar {best.bar}, at {best.tempo:.0f} against your usual {tempo_of(every):.0f}."
        return Answer(text, best.bar, recording.evidence([best.bar_index]), by_bar=ranking)
    stretch, usual = _stretch(every, asked, sign if pace else 0)
    change = tempo_of(stretch) / usual - 1
    evidence = recording.evidence(bar.bar_index for bar in stretch)
    if abs(change) < DRIFT or (pace and sign * change < 0):
        text = f"The tempo stays near {usual:.0f} beats a minute: no stretch is much {pace or 'slower or faster'}."
        return Answer(
            text, False if polar else (), evidence, ("stays steady", "the same"), by_bar=ranking if pace else None
        )
    way, numbers = "slows down" if change < 0 else "speeds up", [bar.bar for bar in stretch]
    text = f"It {way} in {bars_label(numbers)}, from about {usual:.0f} beats a minute to {tempo_of(stretch):.0f}"
    text += f" ({abs(change):.0%} {'slower' if change < 0 else 'faster'})" + ", as marked" * all(
        b.free_tempo for b in stretch
    )
    if polar and percent:
        return Answer(f"{text}.", abs(change) >= 0.75 * percent / 100, evidence)
    if polar or not (pace or onset):
        return Answer(f"{text}.", True if polar else way, evidence, ("slower" if change < 0 else "faster",))
    if onset:
        nearness = {bar.bar: -abs(bar.bar - numbers[0]) for bar in every}
        return Answer(f"{text}.", numbers[0], evidence, by_bar=nearness)
    return Answer(f"{text}.", frozenset(numbers), evidence, (numbers[0], round(100 * abs(change))), by_bar=ranking)


def _stretch(every: list[BarGrade], asked: list[BarGrade], sign: int) -> tuple[list[BarGrade], float]:
    """The run of the asked bars that stands out most from the bars before it, and the tempo of those."""
    logs = [0.0, *accumulate(log(bar.tempo or 1) for bar in every)]
    places = [place for place, bar in enumerate(every) if bar in asked]

    def standing(run: tuple[int, int]) -> float:
        first, end = run
        size, others = end - first, len(every) - end + first
        inside = logs[end] - logs[first]
        gap = inside / size - (logs[-1] - inside) / others
        return (sign * gap if sign else abs(gap)) * sqrt(size * others) * (0.5 if first == 0 else 1)

    runs = [(a, b + 1) for a in places for b in places if a <= b < a + min(MAX_STRETCH, len(every) - 1)]
    if not runs:
        return asked, tempo_of(every)
    first, end = max(runs, key=standing)
    if first == 0 and len(asked) == len(every) and sign:  # a fast start is no speeding up
        return every[:1], tempo_of(every[:1])
    return every[first:end], tempo_of(every[:first] or every[end:])


def grading_for(recording: Recording, against_reference: bool) -> Grading:
    if len(recording.paths) > 1 and (against_reference or "ref" in recording.paths[1].stem.lower()):
        return recording.graded(recording.paths[0], reference=recording.paths[1]).grading
    return recording.grading


def tempo_of(attempts: list[BarGrade]) -> float:
    if not (tempos := [bar.tempo for bar in attempts if bar.tempo]):
        raise CannotAnswer("There are too few notes there to measure a tempo.")
    return median(tempos)
