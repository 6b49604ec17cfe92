"""Telling a word that changes what is asked from a mere turn of speech."""

from museagent.agent.knowledge import named_in
from museagent.agent.language.lexicon import concepts
from museagent.agent.language.terms import Term


def is_telling(term: Term) -> bool:
    """Whether a word that nothing has used could make the question another: it is musical, or somebody's name."""
    if term.kind != "word" or term.value in concepts() or term.value == "time":
        return True
    entries = named_in(term.text)
    return any(not entry.topic.startswith(("French", "German")) for entry, _ in entries)
