"""The parameters of a context model. projects/context_model trains them."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cache, cached_property

import numpy as np

from spacy_moodlex.data.loader import DATA_DIRECTORY, load_tables

CONTEXT_FILE = "context.npz"
LAYER_NAMES = ("word_hidden", "word_output", "first", "second", "output")


@dataclass(eq=False, repr=False)
class ContextModel:
    """A layer is a float32 array (inputs + 1, outputs), whose last row is the bias. Equal parameters compare equal."""

    words: list[str]
    kinds: np.ndarray  # uint8, as in `vocabulary.py`
    emotions: Sequence[str]
    probabilities: np.ndarray  # float32: the rows of the general lexicon that the network was trained on
    ratings: np.ndarray  # float32: likewise the norms
    embeddings: np.ndarray  # int8: a row for each word id
    levels: int  # the value in `embeddings` that stands for 1
    word_hidden: np.ndarray
    word_output: np.ndarray
    first: np.ndarray
    second: np.ndarray
    output: np.ndarray

    @cached_property
    def checksum(self) -> int:
        checksum = zlib.crc32("\n".join(self.words).encode())
        for field in fields(self):
            if isinstance(value := getattr(self, field.name), np.ndarray):
                checksum = zlib.crc32(np.ascontiguousarray(value).data, checksum)
        return checksum

    def __hash__(self) -> int:
        return self.checksum

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ContextModel) and self.checksum == other.checksum


@cache
def load_context_model(language: str) -> ContextModel | None:
    """Load the bundled context model of a language, or return None if it has none.

    Its words are those of the language's tables, and then the few cue words that the tables lack.
    """
    tables, path = load_tables(language), DATA_DIRECTORY / language / CONTEXT_FILE
    if tables is None or not path.is_file():
        return None
    with np.load(path) as stored:
        extra_words = stored["extra_words"].tolist()
        padding = ((0, len(extra_words)), (0, 0))
        # In a language without word vectors of its own, the tables' vectors are the words' embeddings.
        embeddings = stored["embeddings"]
        if len(embeddings) < len(tables.words):
            embeddings = np.concatenate([embeddings, tables.vectors])
        return ContextModel(
            tables.words + extra_words,
            stored["kinds"],
            tables.emotions,
            np.pad(tables.probabilities, padding, constant_values=np.nan),
            np.pad(tables.norms, padding, constant_values=np.nan),
            embeddings,
            int(stored["levels"]),
            *(stored[name].astype(np.float32) for name in LAYER_NAMES),
        )
