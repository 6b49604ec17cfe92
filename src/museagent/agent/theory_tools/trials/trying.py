"""Running the trials."""

from contextlib import suppress

from museagent.agent.theory_tools.calculator.givens import Unfit
from museagent.agent.theory_tools.calculator.solving import MAX_MENTIONS
from museagent.agent.theory_tools.trials import (
    acoustics,
    chords,
    durations,
    dynamics,
    forms,
    intervals,
    keys,
    melodies,
    scales,
    staff,
)
from museagent.agent.theory_tools.trials.quiz import Pick, Quiz, Trial

TRIALS = tuple(
    found
    for module in (acoustics, dynamics, forms, durations, staff, melodies, intervals, keys, chords, scales)
    for found in vars(module).values()
    if isinstance(found, Trial)
)


def try_options(text: str, options: tuple[str, ...]) -> Pick | None:
    if len(options) < 3 or len((quiz := Quiz(text, options)).mentions) > MAX_MENTIONS:
        return None
    for each in TRIALS:
        with suppress(Unfit):
            return each.function(quiz)
    return None
