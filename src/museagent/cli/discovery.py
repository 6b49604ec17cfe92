"""Gathers a package's command modules, each with a Typer named `app`, into one group."""

import importlib
import os
import pkgutil
from collections.abc import Callable
from functools import wraps
from typing import Any

import typer

from museagent.files import as_text


def gather(package: str, help_text: str) -> typer.Typer:
    group = typer.Typer(
        help=help_text,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,  # importing Rich would double the time that --help takes
        context_settings={
            "help_option_names": ["-h", "--help"],
            "max_content_width": 120,
            "default_map": {"help": False},  # left unset, it is validated by pydantic, which is as slow to import
        },
    )
    for module in pkgutil.iter_modules(importlib.import_module(package).__path__):
        group.add_typer(importlib.import_module(f"{package}.{module.name}").app)
    return group


def finish_commands(app: typer.Typer) -> None:
    """Give every command a summary that is not cut short, and its arguments as text."""
    for command in app.registered_commands:
        if command.callback and not hasattr(command.callback, "__wrapped__"):
            command.short_help = (command.callback.__doc__ or "").strip().partition("\n")[0]
            command.callback = _with_text(command.callback)
    for group in app.registered_groups:
        if group.typer_instance:
            finish_commands(group.typer_instance)


def _with_text(command: Callable[..., Any]) -> Callable[..., Any]:
    """In an ASCII locale, Python passes on a typed `♯` as escaped bytes. A file's name must keep them."""

    @wraps(command)
    def run(**arguments: Any) -> Any:
        return command(**{name: _text(value) for name, value in arguments.items()})

    return run


def _text(value: Any) -> Any:
    if isinstance(value, list):
        return [_text(item) for item in value]
    return as_text(value) if isinstance(value, str) and not os.path.lexists(value) else value
