"""What the context model reads, and whether its scores are calibrated and independent of length."""

import numpy as np
import pandas as pd
from cases import run_cases
from common import Table, main
from corpora import EKMAN, Data
from sklearn.calibration import calibration_curve
from sklearn.metrics import roc_auc_score

from spacy_moodlex import score_texts

_GROUP_SIZE = 8
_UNPLEASANT = ["anger", "disgust", "fear", "sadness"]
_UNEMOTIONAL_LABELS = {"neutral", "approval", "curiosity", "confusion", "realization"}  # of GoEmotions


def check_sentences(data: Data, split: str) -> Table:
    """Model-written sentences that a bag of words misreads: the share that passes, in per cent."""
    cases = run_cases("context")
    groups = [*cases.groupby("kind", sort=False), ("All", cases)]
    return {kind: {"Cases": len(rows), "Passed": 100 * rows.passed.mean()} for kind, rows in groups}


def measure_labels(data: Data, split: str) -> Table:
    """The `emotion` of airline complaints and of State of the Union addresses, in per cent."""
    tweets = pd.read_csv(data.directory / "airline/tweets.csv.gz")
    addresses = pd.read_csv(data.directory / "long_texts/addresses.csv.gz")
    table = {}
    for name, texts in {"Complaints": tweets.text[tweets.sentiment == "negative"], "Addresses": addresses.text}.items():
        emotions = score_texts(texts, lang="en").emotion
        shares = {"Joy": emotions == "joy", "Unpleasant": emotions.isin(_UNPLEASANT), "None": emotions.isna()}
        table[name] = {column: 100 * mask.mean() for column, mask in shares.items()}
    return table


def measure_length_bias(data: Data, split: str) -> Table:
    """The largest difference in an emotion's mean between texts alone and joined in eights with spaces."""
    corpora = {
        "GoEmotions": data.load_goemotions(split)[0],
        "Empathetic": data.load_empathetic(split)[0],
        "EmoBank": list(data.load_emobank(split).text),
        "Airline tweets": list(pd.read_csv(data.directory / "airline/tweets.csv.gz").text),
    }
    table = {}
    for name, texts in corpora.items():
        groups = np.random.default_rng(0).permutation(len(texts))[: len(texts) // _GROUP_SIZE * _GROUP_SIZE]
        joined = [" ".join(texts[i] for i in group) for group in groups.reshape(-1, _GROUP_SIZE)]
        differences = (
            score_texts(joined, lang="en")[EKMAN].mean()
            - score_texts([texts[i] for i in groups], lang="en")[EKMAN].mean()
        )
        table[name] = {"Difference": differences.abs().max(), "Emotion": differences.abs().idxmax()}
    return table


def measure_calibration(data: Data, split: str) -> Table:
    """`emotionality` as the probability that GoEmotions' raters gave a comment an emotion, over ten equal bins."""
    texts, labels = data.load_goemotions(split, ekman=False)
    is_emotional = np.array([not _UNEMOTIONAL_LABELS.issuperset(tags) for tags in labels])
    emotionality = score_texts(texts, lang="en").emotionality.fillna(0)
    observed, predicted = calibration_curve(is_emotional, emotionality, n_bins=10, strategy="quantile")
    row = {
        "Observed": is_emotional.mean(),
        "Predicted": emotionality.mean(),
        "Calibration error": np.abs(observed - predicted).mean(),
    }
    return {"GoEmotions": row | {"AUC": 100 * roc_auc_score(is_emotional, emotionality)}}


if __name__ == "__main__":
    main(check_sentences, measure_labels, measure_length_bias, measure_calibration, splits=True)
