"""The labelled file of `validate`: emotion tags, a yes/no column for one emotion, or numeric ratings."""

import warnings
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
import pyarrow as pa

from spacy_moodlex.batch.blocks import Job
from spacy_moodlex.core.errors import MoodlexError, MoodlexWarning
from spacy_moodlex.core.labels import NEUTRAL_TAGS, make_tag_key
from spacy_moodlex.core.metrics import N_FOLDS
from spacy_moodlex.core.privacy import encode_authors
from spacy_moodlex.core.scale import DIMENSIONS
from spacy_moodlex.core.validation import format_names
from spacy_moodlex.io import arrays, journal
from spacy_moodlex.io.names import MISSING, fold_name, make_column_key, parse_number
from spacy_moodlex.io.scales import Scale, resolve_scale
from spacy_moodlex.io.tags import read_tags

MAX_LABELLED_TEXTS = 100_000  # they are held in memory
MIN_CLASS_SIZE = N_FOLDS

_BOOLEANS = dict.fromkeys(("yes", "y", "true", "t"), 1.0) | dict.fromkeys(("no", "n", "false", "f"), 0.0)


class LabelledTexts(NamedTuple):
    """The rows that have a label."""

    row_numbers: np.ndarray  # in the file, from 1 and without the header
    texts: list[str]
    labels: pa.Array
    authors: np.ndarray | None  # codes from `encode_authors`
    is_quotable: np.ndarray


class Gold(NamedTuple):
    """Parsed labels."""

    kind: Literal["tags", "yes/no", "ratings"]
    measures: list[str]  # emotions, or one dimension
    values: np.ndarray  # (texts, measures), from 0 to 1

    @property
    def classes(self) -> np.ndarray:
        """1 above the midpoint of the scale, 0 below it, and NaN on it."""
        return np.where(self.values == 0.5, np.nan, self.values > 0.5)


def read_labelled_texts(job: Job, label: str, author: str | None) -> LabelledTexts:
    """Read the rows whose `label` cell is not empty."""
    text, security = job.corpus.text, job.corpus.security_column
    columns = list(dict.fromkeys(filter(None, [text, label, author, security])))
    batches, row_numbers, n_rows = [], [], 0
    for batch in job.iter_blocks("Reading", columns):
        is_labelled = np.diff(read_tags(batch[label]).offsets) > 0
        batches.append(batch.filter(pa.array(is_labelled)))
        row_numbers += (n_rows + 1 + np.flatnonzero(is_labelled)).tolist()
        n_rows += len(batch)
        if len(row_numbers) > MAX_LABELLED_TEXTS:
            raise MoodlexError(
                f"The column {label!r} labels over {MAX_LABELLED_TEXTS:,} texts, which is the limit; give a sample."
            )
    if not row_numbers:
        raise MoodlexError(f"The column {label!r} is empty; pass `label=` a column that has labels.")
    table = pa.concat_batches(batches)
    return LabelledTexts(
        np.array(row_numbers),
        [cell or "" for cell in table[text].to_pylist()],
        table[label],
        encode_authors(table[author].to_pylist()) if author else None,
        np.array(journal.is_public(table[security]).to_pylist()) if security else np.ones(len(table), bool),
    )


def parse_gold(
    rows: LabelledTexts, label: str, measures: Sequence[str], measure: str | None, scale: Scale | None
) -> Gold:
    """Parse the column `label` against the model's `measures`. `measure` says what a column of values measures."""
    cells = [] if pa.types.is_nested(rows.labels.type) else arrays.cast_to_string(rows.labels).to_pylist()
    numbers = np.array([_BOOLEANS.get(fold_name(cell), parse_number(cell)) for cell in cells], float)
    if 2 * np.isfinite(numbers).sum() <= len(rows.texts) and not measure:
        gold = _parse_tags(rows, label, [name for name in measures if name not in DIMENSIONS])
    else:
        if not cells or np.isnan(numbers).any():
            index = int(np.isnan(numbers).argmax()) if cells else 0
            raise MoodlexError(
                f"Row {rows.row_numbers[index]:,} has {str(rows.labels[index])[:40]!r} in the column {label!r}, "
                "which is neither a number nor yes or no; correct it, or leave the cell empty."
            )
        name = _resolve_measure(measure, label, measures)
        is_binary = scale is None and np.isin(numbers, (0, 1)).all()
        values = numbers if is_binary else _rescale_values(numbers, rows, label, scale)
        gold = Gold("yes/no" if is_binary else "ratings", [name], values[:, None])
    return _drop_rare_measures(gold, label)


def _parse_tags(rows: LabelledTexts, label: str, emotions: list[str]) -> Gold:
    tags, keys = read_tags(rows.labels), list(map(make_tag_key, emotions))
    if unknown := [name for name in tags.names if make_tag_key(name) not in {*keys, *NEUTRAL_TAGS, *MISSING}]:
        raise MoodlexError(
            f"The column {label!r} has the tags {format_names(unknown, 8)}, which are not among the model's emotions, "
            f"{format_names(emotions)}. Rename them, use 'neutral' for no emotion, or train a model on these tags."
        )
    tag_sets = [set(map(make_tag_key, row_tags)) for row_tags in tags.to_lists()]
    values = np.array([[key in tag_set for key in keys] for tag_set in tag_sets], float)
    is_used = values.any(axis=0)  # an emotion that is never tagged may not have been annotated
    return Gold("tags", [emotion for emotion, flag in zip(emotions, is_used, strict=True) if flag], values[:, is_used])


def _resolve_measure(measure: str | None, label: str, measures: Sequence[str]) -> str:
    """Return the model's spelling of `measure`, or the only measure that the column's name contains."""
    if measure:
        matches = [name for name in measures if make_tag_key(name) == make_tag_key(measure)]
    else:
        matches = [name for name in measures if make_column_key(name) in make_column_key(label)]
    if len(matches) != 1:
        cause = f"The model has no score {measure!r}" if measure else f"Cannot tell what the column {label!r} measures"
        raise MoodlexError(f"{cause}; pass `measure=` one of {format_names(measures)}.")
    return matches[0]


def _rescale_values(numbers: np.ndarray, rows: LabelledTexts, label: str, scale: Scale | None) -> np.ndarray:
    low, high = (float(np.ravel(end)[0]) for end in resolve_scale(numbers[:, None], scale, f"the column {label!r}"))
    if (outside := np.flatnonzero((numbers < low) | (numbers > high))).size:
        raise MoodlexError(
            f"Row {rows.row_numbers[outside[0]]:,} has {numbers[outside[0]]:g} in the column {label!r}, outside the "
            f"scale {low:g}..{high:g}; correct it, or pass `scale=` another range."
        )
    return (numbers - low) / (high - low)


def _drop_rare_measures(gold: Gold, label: str) -> Gold:
    positives, negatives = (gold.classes == 1).sum(axis=0), (gold.classes == 0).sum(axis=0)
    is_kept = np.minimum(positives, negatives) >= MIN_CLASS_SIZE
    counts = "; ".join(
        f"{gold.measures[k]} has {positives[k]:,} and {negatives[k]:,}" for k in np.flatnonzero(~is_kept)[:8]
    )
    classes = (
        "ratings above and below the scale's midpoint" if gold.kind == "ratings" else "positive and negative labels"
    )
    requirement = f"needs at least {MIN_CLASS_SIZE} each of {classes} ({counts or 'no text has an emotion'})"
    if not is_kept.any():
        raise MoodlexError(f"The column {label!r} has too few labels: a score {requirement}. Label more texts.")
    if not is_kept.all():
        warnings.warn(f"Some emotions were not evaluated: each {requirement}.", MoodlexWarning, stacklevel=4)
    return Gold(gold.kind, [gold.measures[k] for k in np.flatnonzero(is_kept)], gold.values[:, is_kept])
