"""The languages of a comparison's groups. Scores are not calibrated across languages, so they confound differences."""

from collections import Counter
from collections.abc import Mapping

import pandas as pd
lazy from scipy.stats import chi2_contingency

from spacy_moodlex.analysis.sums import SumTable
from spacy_moodlex.text.detection import format_language_counts, load_detector

# Groups with one main language differ if a language's share varies by more than this, and significantly.
_MAX_SHARE_RANGE, _SIGNIFICANCE_LEVEL = 0.1, 0.01


def tabulate_languages(table: SumTable, spellings: Mapping[str, str]) -> pd.DataFrame:
    """Convert the table "languages" of `BlockSums`. `spellings` has the name of each group's key."""
    cells, languages, counts = table.to_sums()
    rows = [
        (spellings[cells.labels[cell][0]], load_detector().languages[language], *map(int, row))
        for cell, language, row in zip(cells.codes, languages, counts, strict=True)
    ]
    return pd.DataFrame(rows, columns=["group", "language", "posts", "scored"])


def list_language_warnings(languages: pd.DataFrame) -> list[str]:
    """Return the warnings for a result of `tabulate_languages`."""
    messages = []
    if unscored := +Counter((languages["posts"] - languages["scored"]).groupby(languages["language"]).sum().to_dict()):
        messages.append(
            f"{unscored.total():,} post(s) are in a language that the model has no tables for, and have no scores: "
            f"{format_language_counts(unscored)}."
        )
    counts = languages[languages["scored"] > 0].pivot(index="group", columns="language", values="scored").fillna(0)
    if min(counts.shape) < 2:
        return messages
    shares = counts.div(counts.sum(axis=1), axis=0)
    ranges = shares.max() - shares.min()
    if shares.idxmax(axis=1).nunique() > 1 or (
        ranges.max() > _MAX_SHARE_RANGE and chi2_contingency(counts).pvalue < _SIGNIFICANCE_LEVEL
    ):
        share = shares[ranges.idxmax()]
        messages.append(
            f"The groups differ in language: {share.max():.0%} of the scored posts of {share.idxmax()!r} are in "
            f"{share.name}, against {share.min():.0%} of those of {share.idxmin()!r}. Scores are not calibrated "
            "across languages, so compare within one language."
        )
    return messages
