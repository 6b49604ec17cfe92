"""Asking: one question, or a conversation that is stored and can be resumed."""

import os
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path

from museagent.agent.builtin import BuiltinController
from museagent.agent.context import Context
from museagent.agent.following import is_follow_up
from museagent.agent.question import Question
from museagent.agent.reply import Focus, Reply
from museagent.agent.scope import BarRange
from museagent.api.loading import Paths, Progress, as_paths
from museagent.store import conversations
from museagent.store.conversations import Turn

BUILT_IN = "builtin"


class Conversation:
    """Questions about some files, each of which may lean on the last.

    `model` names a language model, as in `ollama:qwen3`; by default it is `MUSEAGENT_MODEL`, or else there is none.
    With `remember`, each turn is stored, and `id` is set by the first.
    """

    def __init__(self, files: Paths = (), *, model: str | None = None, remember: bool = True) -> None:
        self.id: int | None = None
        self.turns: list[Turn] = []
        self.model = model or os.environ.get("MUSEAGENT_MODEL") or BUILT_IN
        self._remember = remember
        self._context = Context(as_paths(files))
        self._focus = Focus()

    @classmethod
    def resume(cls, conversation_id: int, files: Paths = (), *, model: str | None = None) -> "Conversation":
        """Go on from a stored conversation, with its files unless others are given."""
        turns = conversations.turns_of(conversation_id)
        conversation = cls(files or turns[-1].files, model=model)
        conversation.id, conversation.turns = conversation_id, turns
        conversation._focus = Focus.from_json(turns[-1].focus)
        pasted = (Question.parse(turn.question).abc for turn in reversed(turns))
        conversation._context.abc = "" if conversation.files else next(filter(None, pasted), "")
        return conversation

    @property
    def files(self) -> tuple[Path, ...]:
        return self._context.files

    def attach(self, files: Paths) -> None:
        """Add files. A new score or recording comes before the earlier ones, so that questions are about it."""
        self._context = Context(list(dict.fromkeys([*as_paths(files), *self.files])))

    def ask(
        self,
        question: str,
        *,
        choices: Sequence[str] = (),
        selected_bars: Sequence[int] = (),
        progress: Progress | None = None,
    ) -> Reply:
        """Answer, or decline. `selected_bars` are what "this bar" means, where the user can point at some."""
        parsed = Question.parse(question, choices)
        if parsed.abc:
            self._context = Context(self.files, abc=parsed.abc)
        self._context.progress = progress
        focus = self._focus
        if selected_bars:
            focus = replace(focus, bars=tuple(BarRange(bar, bar) for bar in sorted(selected_bars)))
        if self.model == BUILT_IN:
            reply = BuiltinController().reply(parsed, self._context, focus)
        else:
            from museagent.agent.llm import ModelController

            reply = ModelController(self.model).reply(parsed, self._context, focus, self.turns)
        self._focus = reply.focus
        turn = Turn(question, tuple(file.resolve() for file in self.files), reply.to_json(), asdict(reply.focus))
        self.turns.append(turn)
        if self._remember:
            self.id = conversations.add_turn(self.id, turn)
        return reply


def ask(
    question: str,
    files: Paths = (),
    *,
    choices: Sequence[str] = (),
    model: str | None = None,
    progress: Progress | None = None,
) -> Reply:
    """Answer one question about scores and recordings, or about theory. Nothing of the exchange is stored."""
    return Conversation(files, model=model, remember=False).ask(question, choices=choices, progress=progress)


def conversation_for(question: str, files: Paths = (), *, model: str | None = None) -> Conversation:
    """The latest conversation, if this question follows up on it; else a new one."""
    if is_follow_up(Question.parse(question)):
        paths = tuple(path.resolve() for path in as_paths(files))
        for latest in conversations.list_conversations(limit=1):
            if not paths or paths == latest.files:
                return Conversation.resume(latest.id, files, model=model)
    return Conversation(files, model=model)
