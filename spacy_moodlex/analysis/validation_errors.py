"""The misclassified texts of `validate`, and the terms that contributed most to each error."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from spacy_moodlex.analysis.validation_labels import Gold, LabelledTexts
from spacy_moodlex.analysis.validation_metrics import Predictions
from spacy_moodlex.core.matches import NEGATED
from spacy_moodlex.scoring.emotions import EmotionScorer
from spacy_moodlex.scoring.ratings import RatingScorer
from spacy_moodlex.scoring.terms import TermScores

_EXPLAINED_TERMS = 4
_MIN_CONTRIBUTION = 0.005


class ErrorTables(NamedTuple):
    errors: pd.DataFrame
    words: pd.DataFrame


def list_errors(
    scorer: EmotionScorer | RatingScorer, terms: TermScores, rows: LabelledTexts, gold: Gold, predictions: Predictions
) -> ErrorTables:
    """List the errors, worst first, and count the errors in which each word contributed most in the wrong direction.

    Texts that must not be quoted are in neither table.
    """
    aggregator = scorer.aggregator
    shares = aggregator.compute_shares(terms.values, terms.flags, terms.offsets)
    bounds = np.searchsorted(shares.run_indices, np.arange(len(rows.texts) + 1))
    words = np.array(scorer.words, object)[terms.entries[shares.unit_indices]]
    words = np.where(terms.flags[shares.unit_indices] & NEGATED, words + " (negated)", words)
    score_indices = [aggregator.score_names.index(measure) for measure in gold.measures]
    weights = shares.weights[:, [aggregator.weight_columns[index] for index in score_indices]]
    contributions = shares.amounts[:, score_indices] - weights * aggregator.baselines[score_indices]

    records = []
    for text, k in np.argwhere((gold.classes == ~predictions.is_positive) & rows.is_quotable[:, None]):
        text_words, values = words[bounds[text] : bounds[text + 1]], contributions[bounds[text] : bounds[text + 1], k]
        is_too_high = predictions.is_positive[text, k]
        wrong_values = values if is_too_high else -values
        largest = [i for i in np.argsort(-np.abs(values))[:_EXPLAINED_TERMS] if abs(values[i]) >= _MIN_CONTRIBUTION]
        records.append(
            (
                rows.row_numbers[text],
                rows.texts[text],
                gold.measures[k],
                "too high" if is_too_high else "too low",
                gold.values[text, k],
                predictions.scores[text, k],
                text_words[wrong_values.argmax()] if wrong_values.max(initial=0) >= _MIN_CONTRIBUTION else None,
                ", ".join(f"{text_words[i]} {values[i]:+.2f}" for i in largest),
            )
        )
    columns = ["row", "text", "emotion", "error", "label", "score", "word", "explanation"]
    errors = pd.DataFrame(records, columns=columns)
    errors = errors.iloc[np.argsort(-(errors.label - errors.score).abs().to_numpy(float), kind="stable")]
    counts = errors.groupby(["word", "emotion", "error"]).size().rename("errors").reset_index()
    counts = counts.sort_values("errors", ascending=False, kind="stable", ignore_index=True)
    return ErrorTables(errors.reset_index(drop=True), counts)
