"""Gets globs and paths through spaCy's CLI unchanged on Windows."""

import os
import re
import sys
from collections.abc import Sequence
from typing import Any

from typer.core import TyperGroup

# The options of this package's project and configs that take a path.
_PATH_OPTION = re.compile(r"--(vars|paths)\.(corpus|emotions|seeds|norms|tree|cues|goemotions)(=.*)?")


class PathPreservingGroup(TyperGroup):
    """The class of spaCy's root command. It affects only `spacy moodlex`, and commands with one of those options.

    On Windows, Typer expands a quoted glob into several arguments unless it is given the arguments explicitly, and
    `spacy project` reads a backslash in a variable as a JSON escape.
    """

    def main(self, args: Sequence[str] | None = None, *other_args: Any, **options: Any) -> Any:
        if args is None and any(map(_PATH_OPTION.fullmatch, sys.argv)):
            args = [argument.replace(os.sep, "/") for argument in sys.argv[1:]]
        elif args is None and sys.argv[1:2] == ["moodlex"]:
            args = sys.argv[1:]
        return super().main(args, *other_args, **options)
