"""Questions and conversations."""

import re
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from fastapi import APIRouter, Request
from pydantic import BaseModel, Field

from museagent.agent.conversation import BUILT_IN, Conversation
from museagent.api.loading import Progress
from museagent.api.takes import get_take
from museagent.errors import MuseAgentError
from museagent.store import conversations
from museagent.web import shelf
from museagent.web.jobs import Job
from museagent.web.routes.common import TheJobs

router = APIRouter(tags=["Ask"])

SERVERS_MODEL = "default"
MAX_QUESTION_CHARACTERS = 20_000


class Asked(BaseModel):
    question: str = Field(min_length=1, max_length=MAX_QUESTION_CHARACTERS)
    score: str | None = None
    take: int | None = None
    conversation: int | None = None
    bars: list[int] = Field([], description='The numbers of the bars that "this bar" means')
    model: str = Field(SERVERS_MODEL, description='"builtin", "default" for the server\'s, or PROVIDER:MODEL')


@dataclass
class Listed:
    id: int
    updated: datetime
    question: str
    score: str | None


@router.post("/questions", status_code=202)
def ask(asked: Asked, jobs: TheJobs, request: Request) -> Job:
    """The job's result is the reply as `ask --json` prints it."""
    model = _model(asked.model, request.app.state.model)
    files = [*(shelf.get(asked.score).files if asked.score else ())]
    files += [get_take(asked.take).sources.recording] if asked.take is not None else []

    def answer(progress: Progress) -> dict[str, Any]:
        if asked.conversation is None:
            conversation = Conversation(files, model=model)
        else:
            conversation = Conversation.resume(asked.conversation, files, model=model)
        try:
            reply = conversation.ask(asked.question, selected_bars=asked.bars, progress=progress)
        except MuseAgentError as error:
            if "://" in model:  # an address can hold a key
                raise MuseAgentError(str(error).replace(model, model_label(model) or "")) from None
            raise
        return reply.to_json() | {"conversation": conversation.id}

    return jobs.start("Answering", answer, slow=False)


@router.get("/conversations")
def list_conversations() -> list[Listed]:
    """The latest hundred, each with its score if that has been opened on the page."""
    scores = [(tuple(file.resolve() for file in document.files), document.id) for document in shelf.every()]
    return [
        Listed(
            each.id,
            each.updated,
            each.first_question,
            next((score for files, score in scores if each.files[: len(files)] == files), None),
        )
        for each in conversations.list_conversations(limit=100)
    ]


@router.get("/conversations/{conversation}")
def get_conversation(conversation: int) -> list[dict[str, Any]]:
    """Each question with its reply."""
    return [turn.reply | {"question": turn.question} for turn in conversations.turns_of(conversation)]


@router.delete("/conversations/{conversation}", status_code=204)
def delete_conversation(conversation: int) -> None:
    conversations.delete_conversation(conversation)


def model_label(model: str | None) -> str | None:
    """A model's name without its address."""
    return None if model in (None, BUILT_IN) else re.sub("@?https?://.*", "", model or "") or "the server's model"


def _model(asked: str, servers: str | None) -> str:
    """The page cannot name an address, since the user's key would be sent there."""
    if asked == SERVERS_MODEL:
        return servers or BUILT_IN
    if (asked != BUILT_IN and not re.fullmatch(r"[\w-]+:(?!//)[\w./:-]+", asked)) or "://" in asked:
        raise MuseAgentError("write a model as PROVIDER:MODEL; for an address, start the server with --model")
    return asked
