"""`museagent conversations`."""

from typing import Annotated

import typer

from museagent.cli import console
from museagent.errors import MuseAgentError

group = typer.Typer(help="List, show and delete stored conversations.", no_args_is_help=True)
app = typer.Typer()
app.add_typer(group, name="conversations")


@group.command("list")
def list_all(json: console.JsonOption = False) -> None:
    """List conversations, the latest first."""
    from museagent.store.conversations import list_conversations

    found = list_conversations()
    if json:
        console.print_json(found)
        return
    rows = (
        (
            c.id,
            f"{c.updated.astimezone():%Y-%m-%d %H:%M}",
            c.turns,
            " ".join(c.first_question.split())[:60],
            ", ".join(f.name for f in c.files),
        )
        for c in found
    )
    console.print_table(("ID", "When", "Questions", "First question", "Files"), rows)


@group.command()
def show(conversation: Annotated[int, typer.Argument(metavar="ID")], json: console.JsonOption = False) -> None:
    """Print a conversation."""
    from museagent.store.conversations import turns_of

    turns = turns_of(conversation)
    if json:
        console.print_json([{"question": turn.question, "files": turn.files} | turn.reply for turn in turns])
    else:
        console.say("\n\n".join(f"> {turn.question}\n{turn.reply['answer']}" for turn in turns))


@group.command()
def delete(
    ids: Annotated[list[int] | None, typer.Argument(metavar="ID...")] = None,
    everything: Annotated[bool, typer.Option("--all", help="Delete every conversation.")] = False,
    json: console.JsonOption = False,
) -> None:
    """Delete conversations."""
    from museagent.store.conversations import delete_all_conversations, delete_conversation

    if bool(ids) == everything:
        raise MuseAgentError("give either the ids of the conversations to delete, or --all")
    for conversation in set(ids or ()):
        delete_conversation(conversation)
    count = delete_all_conversations() if everything else len(set(ids or ()))
    if json:
        console.print_json({"deleted": count})
    else:
        console.say(f"Deleted {count}.")
