"""What to guess from the options alone, where no tool made anything of a question's words."""

from museagent.agent.question import Question
from museagent.agent.restating.by_options import DENIES, restated_by_options
from museagent.agent.restating.offered import kind_offered
from museagent.agent.restating.plain import Plain
from museagent.agent.scope import Scope

_USUAL_WORDS = {"side": "at once", "bar": "first new key", "pitch": "most", "value": "most", "ornament": "most"}
_OF_THE_WHOLE = {
    "signature": (("key_signature", "What is the opening key signature?"),),
    "tonalities": (("key_signature", "What is the opening key signature?"),),
    "meter": (("meter", "What is the opening time signature?"),),
    "tonality": (("key", "What key is it in?"), ("mode", "Which mode is it in?")),
    None: (("title", "What is the title?"), ("composer", "Who is the composer?")),
}


def last_resorts(question: Question, scope: Scope) -> list[Plain]:
    """What such options are usually the answer to."""
    if question.truths or question.abc:
        return []
    kind = kind_offered(question.choices)
    named = [term.text for term in question.terms if term.kind in ("pitch", "value", "tonality", "clef")]
    named += [f"{name} clef" for name in ("treble", "bass") if question.says(name) and question.says("clefs?")]
    words = "new key" if kind == "tonality" and scope.beat is None else _USUAL_WORDS.get(kind or "", "")
    bare = Question(f"{words}: {', '.join(named)}", question.choices)
    usual = None if kind == "tonality" and not scope.bars else restated_by_options(bare, scope)
    whole = () if scope.bars or question.says(DENIES) else _OF_THE_WHOLE.get(kind, ())
    return [*filter(None, [usual]), *(Plain(tool, text, Scope(scope.file)) for tool, text in whole)]
