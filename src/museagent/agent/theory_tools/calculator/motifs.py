"""What becomes of a figure of notes: backwards, upside down, in sequence, or in other note values."""

from collections.abc import Sequence
from itertools import pairwise

from museagent.agent.theory_tools.calculator.givens import Fact, Givens, Unfit, calculation, fact, require
from museagent.agent.theory_tools.calculator.mentioned import Note
from museagent.theory.tones import Tone, spell

_RESTATED = r"restat|return|comes? back|repeat|reappear|recur|rewrit|answer|again|later|then|becomes?|brought back"
_LETTERS = "CDEFGAB"


def _figure(givens: Givens) -> list[Tone]:
    """A note that is named only to say where the result starts is left out."""
    givens.take("note", before=r"(?:start|begin)\w* (?:on|from|with) (?:the same |the note )?")
    givens.has("figures", "transpose")
    notes: list[Note] = givens.every("note")
    require(len(notes) > 2)
    return [note.tone for note in notes]


def letter_moves(tones: Sequence[Tone]) -> list[int]:
    """Each move in letters, the nearest way."""
    return [(_LETTERS.index(b.step) - _LETTERS.index(a.step) + 3) % 7 - 3 for a, b in pairwise(tones)]


@calculation("What is the retrograde of C, D, F, G?", "What is the exact melodic inversion of C, D, E?")
def figure_turned(givens: Givens) -> Fact:
    backwards = givens.says(r"retrograde|backwards?\b|in reverse|reversed")
    mirrored = givens.says(r"mirror|upside") or (
        givens.has("invert") and givens.says("melod|figure|moti[fv]|theme|tune|retro")
    )
    require(
        (backwards or mirrored)
        and not givens.says(r"chord|triad|diatonic|tonal|(?:which|what) (?:\w+ )?(?:device|technique)")
    )
    tones = _figure(givens)
    turned = [Tone(2 * tones[0].fifths - tone.fifths) for tone in tones] if mirrored else tones
    turned = turned[::-1] if backwards else turned
    name = " ".join(["retrograde"] * backwards + ["inversion"] * mirrored)
    return fact(f"the {name} of {spell(tones)} is {spell(turned)}.", spell(turned), ordered=True)


@calculation("The figure C, D, F is followed by F, D, C. Which device is that?")
def device_between(givens: Givens) -> Fact:
    require(givens.says("device|technique|procedure|transform|operation|relat(?:e|ion)|process|treatment|example of"))
    tones = _figure(givens)
    for size in (size for size in range(len(tones) // 2, 2, -1) if len(tones) % size == 0):
        first, second = tones[:size], tones[size : 2 * size]
        own, other = letter_moves(first), letter_moves(second)
        devices = {
            "repetition": first == second,
            "retrograde": first == second[::-1],
            "sequence": own == other,
            "inversion": own == [-step for step in other],
            "retrograde inversion": own == other[::-1],
        }
        if name := next((name for name, holds in devices.items() if holds), None):
            return fact(
                f"{spell(second)} follows from {spell(first)} by {name}.", name, *["transposition"] * (own == other)
            )
    raise Unfit


@calculation("A theme in quarter notes returns in half notes. Which device is that?")
def values_scaled(givens: Givens) -> Fact:
    require(givens.says(r"theme|subject|melody|tune|moti[fv]|figure") and givens.says(_RESTATED))
    require(not givens.says("how many|(?:which|what) (?:note|value)"))
    values = givens.every("value")
    require(len(values) == 2 and values[0].length != values[1].length)
    givens.drop("ordinal", 1)
    givens.has("tempo", "twice", "half")
    longer = values[1].length > values[0].length
    name = "augmentation" if longer else "diminution"
    return fact(f"restating a theme in {'longer' if longer else 'shorter'} values is {name}.", name)
