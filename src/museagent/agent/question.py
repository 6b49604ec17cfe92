"""A question, taken apart."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Question:
    text: str  # as typed, less any pasted ABC and options
    choices: tuple[str, ...] = ()
    abc: str = ""  # music pasted into the question, which tools also get as their `Passage`
