"""Time and peak memory on simulated corpora of the mood paper's size, and of a tenth of it."""

import csv
import json
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import spacy
from common import Table, main, run_command
from corpora import Data
from sklearn.metrics import adjusted_rand_score

from spacy_moodlex.core.limits import MAX_MOODS
from spacy_moodlex.moods.simulation import MOODS, PATTERNS, simulate

_PAPER_POSTS = 17_000_000
_TRAIN_POSTS = 15_000_000  # a little over 100 million sampled tokens


def _write_corpus(path: Path, n_posts: int) -> Path:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["text", "mood"])
        for texts, moods in simulate(n_posts):
            writer.writerows(zip(texts, moods, strict=True))
    return path


def _index_patterns(patterns: list[list[str]]) -> list[int]:
    index = {mood: i for i, members in enumerate(patterns) for mood in members}
    return [index[mood] for mood in MOODS]


def measure_streaming(data: Data) -> Table:
    """`moods` and `annotate` on one worker, so that the peak is the whole job's."""
    table = {}
    for size in _PAPER_POSTS // 10, _PAPER_POSTS:
        with TemporaryDirectory() as directory:
            corpus = _write_corpus(Path(directory) / "posts.csv", size)
            row = run_command("moods", corpus, f"{directory}/out", "--label", "mood", "--workers", 1)
            patterns = [pattern["moods"] for pattern in json.loads(Path(directory, "out/patterns.json").read_bytes())]
            ari = adjusted_rand_score(_index_patterns(list(PATTERNS.values())), _index_patterns(patterns))
            table[f"`moods`, {size:,} posts"] = row | {"Patterns": len(patterns), "ARI with those planted": ari}
            table[f"`annotate`, {size:,} posts"] = run_command(
                "annotate", corpus, f"{directory}/out.parquet", "--workers", 1
            )
    return table


def measure_many_tags(data: Data) -> Table:
    """`moods` on 200,000 simulated posts, whose 132 moods are merged into 32 tags or split into 1,000."""
    table = {}
    with TemporaryDirectory() as directory:
        corpus = _write_corpus(Path(directory) / "posts.csv", 200_000)
        posts = pd.read_csv(corpus)
        positions = (posts["mood"].map(MOODS.index) + np.random.default_rng(0).random(len(posts))) / len(MOODS)
        for n_tags in 32, MAX_MOODS:
            posts.assign(mood=(positions * n_tags).astype(int)).to_csv(corpus, index=False)
            table[f"`moods`, {n_tags:,} tags"] = run_command(
                "moods", corpus, f"{directory}/out", "--label", "mood", "--workers", 1
            )
    return table


def measure_training(data: Data) -> Table:
    """`train` with default settings."""
    table = {}
    for size in _TRAIN_POSTS // 10, _TRAIN_POSTS:
        with TemporaryDirectory() as directory:
            row = run_command("train", _write_corpus(Path(directory) / "posts.csv", size), f"{directory}/out")
            report = spacy.load(f"{directory}/out").get_pipe("moodlex_ealda").lexicon.report
            table[f"`train`, {size:,} posts"] = row | {
                "Sampled tokens": report["n_tokens"],
                "Sweeps": report["n_sweeps"],
            }
    return table


if __name__ == "__main__":
    main(measure_streaming, measure_many_tags, measure_training)
