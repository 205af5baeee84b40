"""The scripts' command-line arguments, which must be the same on Windows as elsewhere."""

import re
import sys
from collections.abc import Callable

from typer import Typer


def get_arguments() -> list[str]:
    """Return the arguments without the quotes of project.yml, which `spacy project` leaves in place on Windows."""
    return [re.sub(r'^"(.*)"$', r"\1", argument) for argument in sys.argv[1:]]


def run_command(function: Callable[..., None], arguments: list[str] | None = None) -> None:
    """Run `function` as a command. Given explicit arguments, Typer expands no glob on Windows."""
    app = Typer(add_completion=False)
    app.command()(function)
    app(get_arguments() if arguments is None else arguments)
