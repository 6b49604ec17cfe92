"""Gathers a package's command modules, each with a Typer named `app`, into one group."""

import importlib
import pkgutil

import typer


def gather(package: str, help_text: str) -> typer.Typer:
    group = typer.Typer(help=help_text, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
    for module in pkgutil.iter_modules(importlib.import_module(package).__path__):
        group.add_typer(importlib.import_module(f"{package}.{module.name}").app)
    return group
