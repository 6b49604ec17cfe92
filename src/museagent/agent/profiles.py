"""What the router knows of each tool. It is kept in the cache, so that a question imports only the tool it needs."""

import importlib
from dataclasses import dataclass

from museagent.agent.language.spelling import stem, tidy
from museagent.agent.language.terms import SCOPE_KINDS
from museagent.agent.question import Question
from museagent.agent.tool import Tool

POLAR = "<polar>"

_POSITIONS = {1: "first", -1: "last"}
_OWN_TOKEN = ("word", "subject", "category", "sign")

Token = tuple[str, str]  # the kind of term, and what stands for it


@dataclass(frozen=True, slots=True)
class Profile:
    name: str
    module: str
    needs: str  # "passage", "recording", "scope", "context" or nothing
    recognises: bool
    about: str
    covers: tuple[str, ...]
    slots: tuple[tuple[str, str], ...]  # a kind of term, and the parameter that takes it
    sample: str  # the first example
    examples: tuple[tuple[str, ...], ...]  # as the tool sees them
    tokens: tuple[str, ...]  # as any other would
    words: tuple[str, ...]  # as spelled

    @property
    def takes_scope(self) -> bool:
        return self.needs in ("passage", "recording")

    @property
    def tool(self) -> Tool:
        return getattr(importlib.import_module(self.module), self.name)


def profile_of(tool: Tool) -> Profile:
    examples = [tokens_of(Question.parse(example)) for example in tool.examples]
    slots = {kind: parameter.name for parameter in tool.parameters for kind in sorted(parameter.slot.uses)}
    words = {word for example in tool.examples for word in tidy(example).lower().replace("-", " ").split()}
    needs = "passage" if tool.takes_passage else "scope" if tool.takes_scope else "context" * bool(tool.injected)
    needs = "recording" if tool.takes_recording else needs
    return Profile(
        tool.name,
        tool.function.__module__,
        needs,
        tool.recognises is not None,
        tool.about,
        tool.covers,
        tuple(slots.items()),
        tool.examples[0],
        tuple(tuple(view_of(example, slots, takes_scope=tool.takes_scope)) for example in examples),
        tuple(sorted({token for example in examples for _, token in example})),
        tuple(sorted({word.strip(".,?!:;\"'()") for word in words})),
    )


def tokens_of(question: Question) -> list[Token]:
    """A word stands for itself, and a value for its kind. The word after "what" or "how many" is the "head"."""
    tokens: list[Token] = [("form", POLAR)] if question.is_polar else []
    head = next((n + 1 for n, term in enumerate(question.terms) if term.value in ("what", "count")), None)
    following = question.terms[head + 1 : head + 2] if head else ()
    if (
        following
        and following[0].kind not in SCOPE_KINDS
        and following[0].value not in ("recording", "exist", "play")
        and f"{question.terms[head or 0].text} {following[0].text}" in question.text
    ):
        head = None  # it only qualifies the next word
    for position, term in enumerate(question.terms):
        if (
            term.kind == "word"
            and term.text.istitle()
            and term.value == stem(term.text.lower())
            and not question.text.startswith(term.text)
        ):
            tokens += [("capital", "<name>"), ("name", term.value)]
        elif term.kind == "word" and position == head:
            tokens.append(("head", term.value))
        elif term.kind in _OWN_TOKEN:
            tokens.append((term.kind, term.value))
        elif term.kind in ("edge", "ordinal"):
            tokens.append((term.kind, _POSITIONS.get(term.value, "<ordinal>")))
        elif term.kind != "aside":
            tokens.append((term.kind, "<bars>" if term.kind == "relative" else f"<{term.kind}>"))
    return tokens


def view_of(tokens: list[Token], slots: dict[str, str], *, takes_scope: bool) -> list[str]:
    """The tokens as one tool sees them: what a slot takes stands for that slot, and where to look hardly matters."""
    view = []
    for kind, token in tokens:
        if kind in slots:
            view.append("@position" if kind in ("edge", "ordinal", "several") else f"@{slots[kind]}")
        elif token == "<bars>" or not (takes_scope and kind in SCOPE_KINDS):
            view.append(token)
    return view
