"""A question's terms, to be used up as they are understood."""

from collections.abc import Iterable, Iterator

from museagent.agent.language.terms import Term

_NAMED_BY_VALUE = ("word", "subject")


def key_of(term: Term) -> str:
    """A word's concept, a value's kind, or a filler as it is spelled."""
    if term.kind == "filler":
        return term.text.lower()
    return str(term.value) if term.kind in _NAMED_BY_VALUE else f"<{term.kind}>"


class Words:
    """Terms in order, fillers included."""

    def __init__(self, terms: Iterable[Term]) -> None:
        self.terms = list(terms)

    def __iter__(self) -> Iterator[Term]:
        return iter(self.terms)

    @property
    def content(self) -> list[Term]:
        return [term for term in self.terms if term.kind != "filler"]

    def find(self, pattern: str) -> list[int]:
        """Where the keys of a pattern such as "count <value> beat|count" follow one another, fillers aside."""
        steps = [step.replace("_", " ").split("|") for step in pattern.split()]
        wanted = {key for step in steps for key in step}
        places = [n for n, term in enumerate(self.terms) if term.kind != "filler" or key_of(term) in wanted]
        for start in range(len(places) - len(steps) + 1):
            run = places[start : start + len(steps)]
            if all(key_of(self.terms[n]) in step for n, step in zip(run, steps, strict=True)):
                return run
        return []

    def take(self, pattern: str, *, keep: int = 0) -> list[Term]:
        """Use up the first match, but for its last `keep` terms."""
        places = self.find(pattern)
        found = [self.terms[n] for n in places]
        for n in places[: len(places) - keep]:
            self.terms[n] = Term("filler", "used", "")
        return found

    def take_all(self, pattern: str) -> list[Term]:
        found: list[Term] = []
        while more := self.take(pattern):
            found += more
        return found

    def key(self, position: int) -> str:
        return key_of(self.terms[position]) if 0 <= position < len(self.terms) else ""

    def next_key(self, position: int) -> str:
        """Of the first term after this one that is no filler."""
        return next((key_of(term) for term in self.terms[position + 1 :] if term.kind != "filler"), "")
