"""A batch of texts matched against a table, as the text layer passes it to the scorers."""

from typing import NamedTuple

import numpy as np

WORD = 1  # counts as one of the text's words; of a phrase, only the first unit does
ENTRY = 2  # counts as one matched entry, likewise
NEGATED = 4
CONTINUES = 8  # a later unit of a phrase


class Matches(NamedTuple):
    """One item for each unit (a word, emoji or mark). Text `i` holds the units `offsets[i] : offsets[i + 1]`."""

    offsets: np.ndarray  # int64
    entries: np.ndarray  # int32: the row in the table, or -1; every unit of a phrase has the phrase's
    flags: np.ndarray  # uint8
    emphasis: np.ndarray  # float32: 1, or the product of the modifiers before it ("very", "slightly")
