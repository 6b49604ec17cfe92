"""The tool type. Both controllers and the MCP server offer whatever is declared with `@tool` in this package.

    Extreme = Annotated[Literal["highest", "lowest"], Slot("which end of the range", read_extreme)]

    @tool("What is the highest note in bar 6?", "How low does the left hand go?")
    def extreme_note(passage: Passage, which: Extreme = "highest") -> Answer:
        '''The highest or lowest note.'''

The docstring describes the tool to a language model; the built-in controller learns from the example wordings. It
sees through synonyms, bar numbers, hands and the names of notes, chords and keys, so vary the examples in
vocabulary and form, not in those. A parameter is one of:

- `Passage`: the score, and the bars, staves and voice that were asked about.
- `Recording`: the attached take, graded, and the same bars.
- `Context`: the attached files; and `Scope`: the bars and staves as they were asked for.
- `Annotated[T, Slot(...)]`, where JSON can hold T. A language model passes it; the built-in controller calls the
  slot's `read`. A tool is passed over when a slot with no default reads None.
"""

import importlib
import inspect
import pkgutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any, get_args

from museagent.agent.answer import Answer
from museagent.agent.context import Context
from museagent.agent.passage import Passage, select
from museagent.agent.question import Question
from museagent.agent.recording import Recording
from museagent.agent.scope import Scope

Recogniser = Callable[[Question, bool], float]  # given a question, and whether there is music

CERTAIN = 1.5  # what it returns where nothing is to count against it
TOOL_PACKAGES = ("tools", "theory_tools")  # modules and packages here whose names start so


@dataclass(frozen=True, slots=True)
class Slot:
    """A tool's argument: what it means, and how to find it in a question. With no description, models do not see it."""

    description: str
    read: Callable[[Question], Any]
    uses: frozenset[str] = frozenset()  # the kinds of term that it takes, which are then no claim to be checked


Wording = Annotated[str, Slot("The question, in plain English.", lambda question: question.text)]
Choices = Annotated[list[str] | None, Slot("The options to choose from.", lambda q: list(q.choices) or None)]


@dataclass(frozen=True, slots=True)
class Parameter:
    name: str
    kind: Any
    slot: Slot
    default: Any

    @property
    def required(self) -> bool:
        return self.default is inspect.Parameter.empty


@dataclass(frozen=True, eq=False)
class Tool:
    function: Callable[..., Answer]
    examples: tuple[str, ...]
    parameters: tuple[Parameter, ...]
    injected: Mapping[str, type]
    recognises: Recogniser | None = None
    about: str = ""
    covers: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def description(self) -> str:
        return " ".join((self.function.__doc__ or "").split())

    @property
    def takes_passage(self) -> bool:
        return Passage in self.injected.values()

    @property
    def takes_recording(self) -> bool:
        return Recording in self.injected.values()

    @property
    def takes_scope(self) -> bool:
        return self.takes_passage or self.takes_recording or Scope in self.injected.values()

    @property
    def uses(self) -> frozenset[str]:
        return frozenset().union(*(parameter.slot.uses for parameter in self.parameters))

    def __call__(self, *arguments: Any, **keywords: Any) -> Answer:
        return self.function(*arguments, **keywords)

    def run(self, context: Context, scope: Scope, arguments: Mapping[str, Any]) -> Answer:
        makers = {
            Passage: lambda: select(context.sheet(scope.file), scope),
            Context: lambda: context,
            Recording: lambda: Recording(context, scope),
            Scope: lambda: scope,
        }
        return self.function(**{name: makers[kind]() for name, kind in self.injected.items()}, **arguments)


def tool(
    *examples: str, about: str = "", recognises: Recogniser | None = None, covers: tuple[str, ...] = ()
) -> Callable[[Callable[..., Answer]], Tool]:
    """Declare a tool, with questions that it answers.

    `about` is a regular expression for the words that name its subject. With them, a wording that is like no example
    still reaches it.

    A tool whose vocabulary is too wide for examples scores questions itself, from 0 to 1, in `recognises`.
    `covers` names other tools whose questions it can answer too.
    """

    def declare(function: Callable[..., Answer]) -> Tool:
        parameters, injected = [], {}
        for name, parameter in inspect.signature(function, eval_str=True).parameters.items():
            annotation = parameter.annotation
            if annotation in (Passage, Context, Recording, Scope):
                injected[name] = annotation
            elif name in ("where", "files"):
                raise TypeError(f"{function.__name__}: models are offered a parameter called {name} already")
            elif slots := [extra for extra in getattr(annotation, "__metadata__", ()) if isinstance(extra, Slot)]:
                parameters.append(Parameter(name, get_args(annotation)[0], slots[0], parameter.default))
            else:
                raise TypeError(f"{function.__name__}: {name} is not a Passage, a Context or an Annotated[..., Slot]")
        return Tool(function, examples, tuple(parameters), injected, recognises, about, covers)

    return declare


@cache
def all_tools() -> dict[str, Tool]:
    """Every declared tool, by name."""
    package = importlib.import_module("museagent.agent")
    names = [
        f"{package.__name__}.{m.name}"
        for m in pkgutil.iter_modules(package.__path__)
        if m.name.startswith(TOOL_PACKAGES)
    ]
    tools: dict[str, Tool] = {}
    for name in names:
        module = importlib.import_module(name)
        names += [inner.name for inner in pkgutil.iter_modules(getattr(module, "__path__", []), f"{name}.")]
        for found in vars(module).values():
            if isinstance(found, Tool) and tools.setdefault(found.name, found) is not found:
                raise TypeError(f"two tools are called {found.name}")
    return tools
