"""The error rates of `compare`: false findings, and the coverage of effects and of prevalence."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from common import Table, main
from corpora import EKMAN, EKMAN_OF_MOOD, Data

from spacy_moodlex import compare, score_texts
from spacy_moodlex.analysis.prevalence import compute_wilson_interval
from spacy_moodlex.scoring import ScoringModel
from spacy_moodlex.scoring.bundled import load_bundled_scorers

_RUN_COUNT = 200
_LABEL_COUNT = 200


def _load_model() -> ScoringModel:
    return ScoringModel(load_bundled_scorers("en"))


def measure_false_findings(data: Data) -> Table:
    """Runs with a significant difference, of 200 in which 20 authors of the essays are split at random."""
    essays, model = pd.read_csv(data.directory / "essays/essays.csv.gz"), _load_model()
    counts = {"Default": 0, "`--no-author`": 0}
    for seed in range(_RUN_COUNT):
        authors = np.random.default_rng(seed).choice(essays["user_id"].unique(), 20, replace=False)
        posts = essays[essays["user_id"].isin(authors)]
        posts = posts.assign(side=posts["user_id"].isin(authors[:10]))
        for name, author in zip(counts, (None, False), strict=True):
            contrasts = compare(posts, model, by="side", author=author).find_contrasts()
            counts[name] += any(contrast.is_significant for contrast in contrasts)
    return {name: {"False findings": f"{count / _RUN_COUNT:.1%}"} for name, count in counts.items()}


def _simulate_posts(seed: int, pools: np.ndarray, get_share: Callable[..., np.ndarray]) -> pd.DataFrame:
    """Return ten years of posts by 60 authors of unequal output. Each has a level, and members of "b" write later."""
    rng, author_count = np.random.default_rng(seed), 60
    authors = np.arange(author_count).repeat(np.ceil(rng.lognormal(3, 0.7, author_count)).astype(int))
    is_late = authors % 2
    years = (2 + 4 * is_late + rng.uniform(0, 2, author_count)[authors] + rng.uniform(-2, 2, len(authors))).round(2)
    is_pleasant = rng.random(len(authors)) < get_share(years, is_late) + rng.uniform(-0.15, 0.15, author_count)[authors]
    return pd.DataFrame(
        {
            "text": pools[is_pleasant.astype(int), rng.integers(pools.shape[1], size=len(authors))],
            "date": pd.Timestamp("2010-01-01") + pd.to_timedelta((years * 365.2425).round(), "D"),
            "group": np.where(is_late, "b", "a"),
            "author": authors,
        }
    )


def measure_effects(data: Data) -> Table:
    """Effects on valence in 200 simulations that mix Empathetic's joyful and other situations."""
    model, (texts, moods) = _load_model(), data.load_empathetic("train")
    posts = pd.DataFrame({"text": texts, "emotion": map(EKMAN_OF_MOOD.get, moods)}).dropna()
    posts = posts.assign(valence=score_texts(list(posts["text"]))["valence"].to_numpy()).dropna()
    pools = [posts[(posts["emotion"] == "joy") == is_pleasant][:2000] for is_pleasant in (False, True)]
    distance, pool_texts = pools[1]["valence"].mean() - pools[0]["valence"].mean(), np.array([p["text"] for p in pools])
    scenarios = {
        "A planted slope": (lambda years, is_late: 0.3 + 0.04 * years, {}, "slope", 0.04),
        "A planted group effect": (
            lambda years, is_late: 0.3 + 0.02 * years + 0.2 * is_late,
            {"by": "group"},
            "group",
            0.2,
        ),
        "A change of mix": (lambda years, is_late: 0.3 + 0.4 * is_late, {}, "slope", 0),
        "A change of mix, with `--control`": (
            lambda years, is_late: 0.3 + 0.4 * is_late,
            {"control": "group"},
            "slope",
            0,
        ),
    }
    table = {}
    for name, (get_share, options, kind, share_effect) in scenarios.items():
        runs = (
            compare(_simulate_posts(seed, pool_texts, get_share), model, time="date", **options)
            for seed in range(_RUN_COUNT)
        )
        effects = pd.concat(run.effects for run in runs)
        effects = effects[(effects["measure"] == "valence") & (effects["kind"] == kind)]
        signs = np.where(effects["group"] == "a", -1, 1)  # the reference is the larger group
        truth = share_effect * distance
        table[name] = {
            "Truth": truth,
            "Mean estimate": (signs * effects["estimate"]).mean(),
            "Coverage": f"{((effects['low'] <= signs * truth) & (signs * truth <= effects['high'])).mean():.1%}",
        }
    return table


def load_labelled_corpora(data: Data, split: str = "test") -> dict[str, pd.DataFrame]:
    """Return each corpus's `text` and `label`. Empathetic's moods outside Ekman's six are left out."""
    comments, tags = data.load_goemotions(split)
    texts, moods = data.load_empathetic(split)
    tweets = pd.read_csv(data.directory / "airline/tweets.csv.gz")[int(split == "test") :: 2]
    return {
        "GoEmotions": pd.DataFrame(
            {"text": comments, "label": [";".join(set(t) & set(EKMAN)) or "none" for t in tags]}
        ),
        "Empathetic": pd.DataFrame({"text": texts, "label": map(EKMAN_OF_MOOD.get, moods)}).dropna(),
        "Airline tweets": pd.DataFrame({"text": tweets["text"], "label": tweets["sentiment"]}),
    }


def measure_prevalence(data: Data) -> Table:
    """Prevalence from 200 labels, over 200 draws, beside Wilson's interval from the labels alone."""
    table, model = {}, _load_model()
    for name, posts in load_labelled_corpora(data).items():
        ranks = (np.random.default_rng(seed).permutation(len(posts)) for seed in range(_RUN_COUNT))
        runs = [
            compare(posts.assign(gold=posts["label"].where(rank < _LABEL_COUNT)), model, gold="gold") for rank in ranks
        ]
        rows = pd.concat((run.prevalence for run in runs), ignore_index=True)
        truth = rows["emotion"].map(posts["label"].str.get_dummies(";").mean())
        # A label that a draw lacks has no interval, which counts as a miss.
        is_covered = (rows["low"] <= truth) & (truth <= rows["high"])
        by_tag = is_covered.groupby(rows["emotion"]).mean()
        baseline = compute_wilson_interval(rows["positive_labels"].to_numpy() / _LABEL_COUNT, _LABEL_COUNT, 1.96)
        baseline_width = np.ptp(baseline, axis=0)[rows["low"].notna()].mean()
        table[name] = {
            "Posts": len(posts),
            "Coverage": f"{is_covered.mean():.1%}",
            "By label": f"{by_tag.min():.1%} to {by_tag.max():.1%}",
            "Narrower by": f"{1 - (rows['high'] - rows['low']).mean() / baseline_width:.1%}",
            "Wrongly called not random": f"{np.mean([bool(run.sampling_biases) for run in runs]):.1%}",
        }
    return table


if __name__ == "__main__":
    main(measure_false_findings, measure_effects, measure_prevalence)
