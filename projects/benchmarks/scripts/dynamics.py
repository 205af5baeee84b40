"""Arcs and authors' dynamics: the recovery of planted values, agreement with self-reports, and speed."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from common import Table, main, run_command
from corpora import Data

from spacy_moodlex import compute_arcs, compute_author_dynamics, score_texts
from spacy_moodlex.analysis.dynamics_series import STATISTICS, describe_series

_AUTHOR_COUNT = 1000
_MEAN = 5.0


def _compute_coverage(table: pd.DataFrame, column: str, expected: float | pd.Series) -> float:
    table = table.assign(expected=expected).dropna(subset=f"{column}_low")
    return 100 * table["expected"].between(table[f"{column}_low"], table[f"{column}_high"]).mean()


def measure_planted_dynamics(data: Data, split: str) -> Table:
    """1,000 authors follow an AR(1) process with exponential gaps; each post is the real text nearest in valence."""
    pool = score_texts(data.load_posts(), lang="en").dropna(subset="valence").sort_values("valence")
    rng, table = np.random.default_rng(0), {}
    for inertia, sd, post_count in (
        (0, 0.5, 30),
        (0.3, 0.75, 30),
        (0.6, 1, 30),
        (0, 0.5, 200),
        (0.3, 0.75, 200),
        (0.6, 1, 200),
    ):
        days = rng.exponential(1 / np.log(2), (_AUTHOR_COUNT, post_count))  # their median is 1
        values, correlations = rng.normal(size=days.shape), inertia**days
        for i in range(1, post_count):
            values[:, i] = correlations[:, i] * values[:, i - 1] + np.sqrt(1 - correlations[:, i] ** 2) * values[:, i]
        rows = pool["valence"].searchsorted(_MEAN + sd * values.ravel()).clip(max=len(pool) - 1)
        times = pd.Timestamp("2024-01-01") + pd.to_timedelta(days.cumsum(axis=1).ravel(), "D").round("s")
        posts = pd.DataFrame(
            {"text": pool["text"].to_numpy()[rows], "author": np.arange(days.size) // post_count, "time": times}
        )
        authors = compute_author_dynamics(posts, time="time", gap="1D", lang="en").authors
        table[f"Inertia {inertia}, SD {sd}, {post_count} posts"] = {
            "Mean inertia": authors["valence_inertia"].mean(),
            "Mean SD": authors["valence_sd"].mean(),
            **{
                f"Coverage of {name}, %": _compute_coverage(authors, f"valence_{name}", expected)
                for name, expected in (("mean", _MEAN), ("sd", sd), ("inertia", inertia))
            },
        }
    return table


def measure_planted_arcs(data: Data, split: str) -> Table:
    """200 texts of real sentences, whose share of pleasant ones is constant or follows one period of a cosine."""
    pool = score_texts(data.load_empathetic("train")[0], lang="en", unit="sentence").dropna(subset="valence")
    pool = pool[pool["text"].str.fullmatch(r"[A-Z].*\w\w\w\.") & pool["word_count"].between(10, 20)]
    halves = [half for _, half in pool.groupby(pool["valence"] > pool["valence"].median())]
    low, high = (np.average(half["valence"], weights=half["word_count"]) for half in halves)
    rng, table = np.random.default_rng(0), {}
    for amplitude, sentence_count in (0, 100), (0, 1000), (0.3, 100), (0.3, 1000):
        shares = 0.5 + amplitude * np.cos(2 * np.pi * np.linspace(0, 1, sentence_count))
        unpleasant, pleasant = (rng.choice(half["text"], (200, sentence_count)) for half in halves)
        sentences = np.where(rng.random(pleasant.shape) < shares, pleasant, unpleasant)
        result = compute_arcs(pd.DataFrame({"text": list(map(" ".join, sentences))}), lang="en")
        expected = low + (high - low) * (0.5 + amplitude * np.cos(2 * np.pi * result.arcs["position"]))
        significant = result.peaks.query("score == 'valence' and is_significant")
        table[f"{'Cosine' if amplitude else 'Constant'}, {sentence_count:,} sentences"] = {
            "Coverage of the band, %": _compute_coverage(result.arcs, "valence", expected),
            "Texts with a significant peak, %": 100 * significant["text_id"].nunique() / len(sentences),
        }
    return table


def measure_essays(data: Data, split: str) -> Table:
    """Pearson's r over the essays' authors between each statistic of the scores and that of their own ratings."""
    essays = pd.read_csv(data.directory / "essays/essays.csv.gz", parse_dates=["timestamp"], dtype={"user_id": str})
    essays = essays[(essays["split"] == "train") == (split == "dev")].sort_values(["user_id", "timestamp"])
    result = compute_author_dynamics(essays, author="user_id", time="timestamp")
    names, starts = np.unique(essays["user_id"], return_index=True)
    authors = result.authors.set_index("author").loc[names]
    times = ((essays["timestamp"] - essays["timestamp"].min()) / result.gap).to_numpy()
    reliability = result.reliability.set_index(["score", "statistic"])["reliability"]
    table: dict[str, dict[str, float]] = {statistic: {} for statistic in STATISTICS}
    for score in "valence", "arousal":
        ratings = describe_series(times, essays[score].to_numpy(float), np.append(starts, len(essays)))
        for statistic in STATISTICS:
            row = table[statistic]
            pairs = pd.DataFrame({"scores": authors[f"{score}_{statistic}"], "ratings": ratings[statistic]}).dropna()
            row[f"{score}: authors"], row[f"{score}: r"] = len(pairs), pairs["scores"].corr(pairs["ratings"])
            row[f"{score}: reliability"] = reliability[score, statistic]
        means = result.posts.astype({"author": str}).groupby("author")[score].mean()
        row = table.setdefault("mean, without the minimum of five posts", {})
        row[f"{score}: authors"], row[f"{score}: r"] = len(means), means.corr(essays.groupby("user_id")[score].mean())
    return table


def measure_speed(data: Data, split: str) -> Table:
    """One worker. An author has 100 posts on average, and for arcs the same posts are joined into texts of 500."""
    rng, texts, table = np.random.default_rng(0), np.array(data.load_posts(), object), {}
    for size in 50_000, 500_000:
        times = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(10**7, size=size), "s")
        posts = pd.DataFrame(
            {"text": rng.choice(texts, size), "author": rng.integers(size // 100, size=size), "time": times}
        )
        with TemporaryDirectory() as name:
            directory = Path(name)
            posts.to_csv(directory / "posts.csv", index=False)
            posts.groupby(posts.index // 500)["text"].agg(" ".join).to_csv(directory / "texts.csv")
            for label, command, corpus, output, *options in (
                ("`annotate`", "annotate", "posts.csv", "scored.csv"),
                ("`dynamics`, authors", "dynamics", "posts.csv", "authors", "--author", "author", "--time", "time"),
                ("`dynamics`, arcs", "dynamics", "texts.csv", "arcs"),
            ):
                table[f"{label}, {size:,} posts"] = run_command(
                    command, directory / corpus, directory / output, *options, "--workers", 1
                )
    return table


if __name__ == "__main__":
    main(measure_planted_dynamics, measure_planted_arcs, measure_essays, measure_speed, splits=True)
