"""Detection of the column that identifies each post's author."""

import re
from collections.abc import Iterable

from spacy_moodlex.io.names import make_column_key

# Matched against column keys, which have no case, spaces, dots, hyphens or underscores.
_PERSON = "author|user|poster|sender|speaker|writer|participant|respondent|account|fromuser"
_AUTHOR_KEY_PATTERNS = [
    re.compile(f"({_PERSON})id(str)?"),  # an ID is preferred, because names can change or collide
    re.compile(f"({_PERSON})?(screenname|username|handle)|({_PERSON})(name|fullname)?"),
]


def find_author_column(columns: Iterable[str]) -> str | None:
    """Find the column whose name indicates the author of each post.

    Parameters
    ----------
    columns : Iterable[str]
        The column names of a corpus.

    Returns
    -------
    str or None
        The first ID column, such as `author_id` or `User ID`; else the first name column, such as `author`, `user`,
        `username` or `user.screen_name`; else None.
    """
    keys = {column: make_column_key(str(column)) for column in columns}
    matches = (column for pattern in _AUTHOR_KEY_PATTERNS for column, key in keys.items() if pattern.fullmatch(key))
    return next(matches, None)
