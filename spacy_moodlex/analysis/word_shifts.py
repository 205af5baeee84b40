"""Word shifts: the exact decomposition of a difference of mean scores into the contributions of words."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from spacy_moodlex.analysis.sums import Cells, Sums, sum_by_key, sum_rows
from spacy_moodlex.core import corpus, matches
from spacy_moodlex.scoring.terms import Aggregator, TermScores

BASELINE = "(baseline)"  # the word for the part of a score that no word accounts for: a prior, and rounding

_BASELINE_TERM = 0  # entry e is the term 2e + 1, or 2e + 2 if it is negated


def sum_terms(aggregator: Aggregator, scores: TermScores, groups: Cells) -> Sums:
    """Sum the weights and the amounts of `Shares` by group and term."""
    means = scores.summaries[:, aggregator.score_columns]
    units, posts, weights, amounts = aggregator.compute_shares(scores.values, scores.flags, scores.offsets)
    terms = 2 * scores.entries[units].astype(np.int64) + 1 + (scores.flags[units] & matches.NEGATED > 0)
    term_rows = np.hstack([weights, amounts])
    # With the baseline, a scored post's weights sum to 1 and its amounts to its score.
    has_score = ~np.isnan(means[:, np.unique(aggregator.weight_columns, return_index=True)[1]])
    baseline_rows = np.hstack([has_score, np.nan_to_num(means)]) - sum_rows(posts, term_rows, len(means))
    return sum_by_key(
        Cells(np.append(groups.codes[posts], groups.codes), groups.labels),
        np.append(terms, np.full(len(means), _BASELINE_TERM)),
        np.vstack([term_rows, baseline_rows]),
    )


def compute_word_shift(sides: Sequence[pd.DataFrame], get_entry_word: Callable[[int], str]) -> pd.DataFrame:
    """Return the table of `Comparison.word_shift`, from each side's summed `weight` and `amount` by term."""

    def get_term_word(term: int) -> str:
        entry, is_negated = divmod(term - 1, 2)
        return BASELINE if term == _BASELINE_TERM else corpus.NEGATED * is_negated + get_entry_word(entry)

    group, reference = (side / round(side["weight"].sum()) for side in sides)  # each scored post has a weight of 1
    group, reference = group.align(reference, fill_value=0)
    change, total = group - reference, group + reference
    is_used = total["weight"] > 1e-9
    shift = pd.DataFrame(
        {
            "word": list(map(get_term_word, group.index)),
            "contribution": change["amount"] - reference["amount"].sum() * change["weight"],
            "score": total["amount"] / total["weight"].where(is_used),
            "weight": group["weight"],
            "reference_weight": reference["weight"],
        }
    )
    shift = shift[is_used | (shift["contribution"] != 0)]
    return shift.sort_values("contribution", key=np.abs, ascending=False, kind="stable", ignore_index=True)
