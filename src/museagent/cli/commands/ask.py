"""`museagent ask` and `museagent chat`."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from json import dumps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from museagent.cli import console
from museagent.errors import MuseAgentError
from museagent.files import as_text

if TYPE_CHECKING:
    from museagent.agent.conversation import Conversation
    from museagent.agent.reply import Reply

app = typer.Typer()

Files = Annotated[list[Path] | None, typer.Argument(help="Scores (PDF, pictures or score files) and recordings.")]
Model = Annotated[
    str | None,
    typer.Option("--model", help="A language model, such as ollama:qwen3. Default: MUSEAGENT_MODEL, or else none."),
]
Resume = Annotated[int | None, typer.Option("--resume", metavar="ID", help="Go on from a stored conversation.")]
Continue = Annotated[bool, typer.Option("--continue", "-c", help="Go on from the latest conversation.")]

CHAT_HELP = "Ask a question. /add FILE attaches a score or recording, /files lists them, /quit leaves."


@app.command()
def ask(
    question: Annotated[str, typer.Argument(help="In plain English. ABC pasted into it counts as a score.")],
    files: Files = None,
    choice: Annotated[list[str] | None, typer.Option("--choice", help="An option to choose from; repeat it.")] = None,
    model: Model = None,
    resume: Resume = None,
    latest: Continue = False,
    json: console.JsonOption = False,
) -> None:
    """Answer a question about a score, a recording or music theory, with the bars that show it."""
    from museagent.agent.conversation import conversation_for

    conversation = _resumed(resume, latest, files, model) or conversation_for(question, files or (), model=model)
    with console.progress_bar("Reading") as progress:
        reply = conversation.ask(question, choices=choice or (), progress=progress)
    if json:
        console.print_json(reply.to_json() | {"conversation": conversation.id})
    else:
        _show(reply)


@app.command()
def chat(
    files: Files = None,
    model: Model = None,
    resume: Resume = None,
    latest: Continue = False,
    json: console.JsonOption = False,
) -> None:
    """Talk about scores and recordings, a question a line. With --json, each reply is a line of JSON."""
    from museagent.agent.conversation import Conversation

    conversation = _resumed(resume, latest, files, model) or Conversation(files or (), model=model)
    if sys.stdin.isatty():
        for turn in conversation.turns[-3:]:
            console.note(f"> {turn.question}\n{turn.reply['answer']}\n")
        console.note(CHAT_HELP)
    for line in _lines():
        command, _, argument = line.partition(" ")
        try:
            if line.lower() in ("/quit", "/exit", "quit", "exit"):
                break
            if command == "/add" and argument:
                conversation.attach(Path(argument.strip().strip("'\"")).expanduser())
            elif command == "/files":
                console.note("\n".join(map(str, conversation.files)) or "No files are attached.")
            elif command.startswith("/"):
                console.note(CHAT_HELP)
            else:
                with console.progress_bar("Reading") as progress:
                    reply = conversation.ask(as_text(line), progress=progress)
                if json:
                    console.say(dumps(reply.to_json() | {"conversation": conversation.id}))
                else:
                    _show(reply)
        except MuseAgentError as error:
            console.note(f"museagent: {error}")
    if conversation.id and sys.stdin.isatty():
        console.note(f"To go on later: museagent chat --resume {conversation.id}")


def _resumed(resume: int | None, latest: bool, files: list[Path] | None, model: str | None) -> "Conversation | None":
    from museagent.agent.conversation import Conversation
    from museagent.store.conversations import list_conversations

    if latest and resume is None:
        if not (found := list_conversations(limit=1)):
            raise MuseAgentError("there is no conversation to continue")
        resume = found[0].id
    return None if resume is None else Conversation.resume(resume, files or (), model=model)


def _lines() -> Iterator[str]:
    prompt = "> " if sys.stdin.isatty() and sys.stdout.isatty() else ""
    if prompt:
        with suppress(ImportError):  # Windows has its own line editing
            import readline  # noqa: F401
    with suppress(EOFError, KeyboardInterrupt):
        while True:
            if line := input(prompt).strip():
                yield line


def _show(reply: "Reply") -> None:
    from museagent.agent.phrasing import bars_label

    console.say(reply.answer)
    places: dict[tuple[str, int | None], list[int]] = {}
    for item in reply.evidence:
        if item.path and item.bar is not None:
            places.setdefault((item.path, item.page), []).append(item.bar)
    for (path, page), bars in places.items():
        console.say(f"  {path}, " + (f"page {page}, " if page else "") + bars_label(bars))
    if reply.source and reply.source not in reply.answer:
        console.say(f"  Source: {reply.source}")
