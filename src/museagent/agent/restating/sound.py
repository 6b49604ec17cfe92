"""A bare "what is this?" about a recording."""

import re

from museagent.agent.language.spelling import tidy
from museagent.agent.question import Question
from museagent.agent.restating.plain import Plain
from museagent.agent.scope import Scope

_WHAT_IS_THIS = re.compile(
    r"(?:(?:hi|hey|so|ok(?:ay)?|please|any idea|do you know|(?:(?:can|could) you )?tell me|i wonder)\W+)*what "
    r"(?:(?:is|was) (?:this|that|it)(?: (?:one|music|recording|clip|audio|playing|called))?|(?:this|that|"
    r"it) is|is playing|"
    r"(?:am i|are we|i am) (?:hearing|listening to))(?: here| please)?\W*",
    re.I,
)


def sound_restated(question: Question) -> Plain | None:
    """With nothing but a recording attached, "this" can only be its music."""
    asks = _WHAT_IS_THIS.fullmatch(tidy(question.text)) and not question.choices
    return Plain("identify_piece", "What is this?", Scope()) if asks else None
