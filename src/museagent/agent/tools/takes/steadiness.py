"""Whether the beat of a take is steady."""

from statistics import median
from typing import Annotated

from museagent.agent.answer import Answer
from museagent.agent.phrasing import bars_label
from museagent.agent.recording import Recording
from museagent.agent.tool import Slot, tool
from museagent.agent.tools.slots import flag
from museagent.agent.tools.takes.pacing import OFF_TEMPO, grading_for
from museagent.practice import BarGrade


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
        bool, Slot("List the unsteady bars.", lambda q: q.has("where") or (q.says("which") and not q.is_polar))
    ] = False,
    reference: Annotated[bool, Slot("", lambda question: question.says("reference"))] = False,
) -> Answer:
    """Whether the beat is steady in the recording, and where it is not."""
    attempts = recording.attempts(grading_for(recording, reference))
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
        ranking = {bar.bar: (bar in shaky) - bar.eva_stability for bar in attempts}
        return Answer(f"{text}. The least steady is bar {worst}.", numbers, evidence, (worst,), by_bar=ranking)
    return Answer(f"{text}.", steady != unsteady, evidence, ("steady" if steady else "unsteady",))


def _drifting(attempts: list[BarGrade]) -> list[BarGrade]:
    """The bars that are well off the usual tempo, where the score asks for no change."""
    timed = [(bar, bar.tempo) for bar in attempts if bar.tempo and not bar.free_tempo]
    usual = median(tempo for _, tempo in timed) if timed else 1.0
    return [bar for bar, tempo in timed if abs(tempo / usual - 1) > OFF_TEMPO]
