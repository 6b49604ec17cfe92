"""`museagent takes`."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from museagent.cli import console
from museagent.cli.commands.grade import AllOption, DateOption, OutputsOption, present

if TYPE_CHECKING:
    from museagent.api.takes import Take

TakeArgument = Annotated[int, typer.Argument(help="The take's number, from `takes list`.")]
PlayerOption = Annotated[str | None, typer.Option(help="Only this player's.")]

group = typer.Typer(help="List, relabel, annotate and delete graded takes.", no_args_is_help=True)
app = typer.Typer()
app.add_typer(group, name="takes")


@group.command("list")
def list_all(
    player: PlayerOption = None,
    piece: Annotated[str | None, typer.Option(help="Only pieces with this in their name.")] = None,
    json: console.JsonOption = False,
) -> None:
    """List takes, oldest first."""
    from museagent.api.takes import list_takes

    takes = list_takes(player=player, piece=piece)
    if json:
        console.print_json([_row(take) for take in takes])
    elif takes:
        _print_takes(takes)
    else:
        _print_none(player, piece)


@group.command()
def show(
    take: TakeArgument, outputs: OutputsOption = None, everything: AllOption = False, json: console.JsonOption = False
) -> None:
    """Show a take's grading again, or write it as a report."""
    from museagent.api.takes import get_take

    present(get_take(take), outputs or [], everything=everything, json=json)


@group.command()
def progress(
    piece: Annotated[str | None, typer.Argument(help="Part of the piece's name. Default: every piece.")] = None,
    player: PlayerOption = None,
    json: console.JsonOption = False,
) -> None:
    """Show each piece's takes in order, and the bars that go wrong again and again."""
    from museagent.api.takes import history, list_takes

    latest = {(take.piece, take.player.casefold()): take for take in list_takes(player=player, piece=piece)}
    histories = [history(take) for take in latest.values()]
    if json:
        console.print_json(
            [{"takes": [_row(take) for take in each.takes], "trouble": each.trouble} for each in histories]
        )
        return
    if not histories:
        _print_none(player, piece)
    for each in histories:
        _print_takes(list(each.takes))
        for trouble in each.trouble:
            share = f"{trouble.failed_takes} of {trouble.takes}"
            state = "" if trouble.still else ", but right last time"
            console.say(f"  Bar {trouble.bar}: wrong in {share} takes{state}; mostly {trouble.commonest}")
        console.say()


@group.command()
def relabel(
    take: TakeArgument,
    player: Annotated[str | None, typer.Option(help="Who played.")] = None,
    date: DateOption = None,
    piece: Annotated[str | None, typer.Option(help="Takes under one name share one history.")] = None,
    json: console.JsonOption = False,
) -> None:
    """Change a take's player, date or piece."""
    from museagent.api.takes import relabel_take

    _print_changed(relabel_take(take, player=player, date=date, piece=piece), json)


@group.command()
def dismiss(
    take: TakeArgument,
    finding: Annotated[str, typer.Argument(help="Its id, from `takes show --all`.")],
    undo: Annotated[bool, typer.Option("--undo", help="Count it again.")] = False,
    json: console.JsonOption = False,
) -> None:
    """Strike a finding from a take's counts, scores and advice."""
    from museagent.api.takes import dismiss_finding

    _print_changed(dismiss_finding(take, finding, dismissed=not undo), json)


@group.command()
def comment(
    take: TakeArgument,
    bar: Annotated[int, typer.Argument(help="The bar's number.")],
    text: Annotated[str, typer.Argument(help="An empty text removes the comment.")],
    json: console.JsonOption = False,
) -> None:
    """Comment on a bar of a take."""
    from museagent.api.takes import comment_on_bar

    _print_changed(comment_on_bar(take, bar, text), json)


@group.command()
def delete(
    takes: Annotated[list[int], typer.Argument(help="The takes' numbers.")], json: console.JsonOption = False
) -> None:
    """Forget takes. Their recordings are not touched."""
    from museagent.api.takes import delete_takes

    delete_takes(*takes)
    if json:
        console.print_json({"deleted": takes})
    else:
        console.say(f"Deleted {'take' if len(takes) == 1 else 'takes'} {', '.join(map(str, takes))}.")


def _row(take: "Take") -> dict[str, Any]:
    grading = take.grading
    return {
        "id": take.id,
        "date": take.date,
        "player": take.player,
        "piece": take.piece,
        "recording": take.sources.recording,
        "errors": sum(finding.is_error for finding in grading.findings),
        "tempo": grading.tempo,
        "eva_all": grading.eva_all,
        "comments": take.comments,
    }


def _print_changed(take: "Take", json: bool) -> None:
    if json:
        console.print_json(_row(take))
    else:
        _print_takes([take])


def _print_none(player: str | None, piece: str | None) -> None:
    if wanted := " and ".join(f"the {kind} {name!r}" for kind, name in (("player", player), ("piece", piece)) if name):
        console.say(f"No take matches {wanted}. `museagent takes list` shows them all.")
    else:
        console.say("No takes. `museagent grade` adds one.")


def _print_takes(takes: list["Take"]) -> None:
    from museagent.practice.summary import bar_ranges

    rows = [
        (
            take.id,
            f"{take.date:%Y-%m-%d %H:%M}",
            take.player,
            take.piece,
            bar_ranges(bar.bar for bar in take.grading.bars if bar.attempt),
            _row(take)["errors"],
            take.grading.tempo and round(take.grading.tempo),
            f"{take.grading.eva_all:.0%}",
            take.sources.recording.name,
        )
        for take in takes
    ]
    console.print_table(("Take", "Date", "Player", "Piece", "Played", "Errors", "Tempo", "Overall", "Recording"), rows)
