"""Scores of strings as a DataFrame."""

import itertools
from collections.abc import Iterable

import numpy as np
import pandas as pd
lazy from spacy.language import Language

from spacy_moodlex.batch.annotate import make_unique_names
from spacy_moodlex.batch.inputs import select_scoring_model
from spacy_moodlex.io import arrays
from spacy_moodlex.pipeline.base import validate_texts
from spacy_moodlex.scoring.model import ScoringModel
from spacy_moodlex.scoring.table import build_score_table
from spacy_moodlex.text.batch import Text, TextBatch, convert_to_string

_BLOCK_SIZE = 1 << 18  # characters; a block's arrays then fit in the processor's cache


def score_texts(
    texts: Iterable[Text], nlp: Language | ScoringModel | None = None, lang: str | None = None, unit: str = "text"
) -> pd.DataFrame:
    """Score strings without building Docs.

    Parameters
    ----------
    texts : Iterable
        Strings or Docs. A missing value is an empty text.
    nlp : Language, optional
        A pipeline with moodlex components. By default, the bundled tables.
    lang : str, optional
        The language code of every text. Without it or `nlp`, each text is scored in its detected language.
    unit : {"text", "sentence", "paragraph"}
        What each row scores.

    Returns
    -------
    DataFrame
        The column `text` and the columns that `annotate` adds. With `unit="text"`, it has the index of a Series.
    """
    strings = list(map(convert_to_string, texts.tolist() if isinstance(texts, pd.Series) else validate_texts(texts)))
    block_indices = np.cumsum(np.fromiter(map(len, strings), np.int64, len(strings)) + 1) // _BLOCK_SIZE
    starts = [0, *(np.flatnonzero(np.diff(block_indices)) + 1).tolist()]
    blocks = (strings[start:end] for start, end in itertools.pairwise([*starts, len(strings)]))
    batches = [TextBatch.from_arrow(arrays.from_strings(block)) for block in blocks]
    model = select_scoring_model(nlp, lang, batches)
    tables = [build_score_table(model, batch, unit, start) for start, batch in zip(starts, batches, strict=True)]
    if unit != "text":
        strings = list(itertools.chain.from_iterable(table.passages.strings for table in tables if table.passages))
    # Arrow-backed strings would copy the texts, and reject lone surrogates.
    index = texts.index if isinstance(texts, pd.Series) and unit == "text" else None
    columns = {"text": pd.Series(strings, index, object)}
    for i, name in enumerate(make_unique_names([name for name, _ in tables[0].columns], ["text"])):
        values = np.concatenate([table.columns[i][1] for table in tables])
        columns[name] = pd.array(values, "str") if values.dtype == object else values
    return pd.DataFrame(columns, copy=False)
