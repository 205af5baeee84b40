"""Speed beside tomotopy and VADER, in one run. A ratio above 1 means that this plugin is the faster."""

import os
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import tomotopy
from common import Table, build_pipeline, fit_pipeline, main, measure_best_time, run_command
from corpora import EKMAN, Data
from spacy.lang.en import STOP_WORDS
from spacy.tokens import Doc
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from spacy_moodlex import EaLDA, score_texts

_WARM_UP, _SWEEPS = 10, 200
_POSTS_IN_A_LONG_TEXT = 20
_ROW_COUNT = 500_000
_SAMPLE = Path(__file__).parents[2] / "moodlex/sample/posts.csv"
_FIRST_DOC = """
import time
start = time.perf_counter()
import spacy
nlp = spacy.blank("en")
blank = time.perf_counter() - start
nlp.add_pipe("moodlex_anew")
nlp.add_pipe("moodlex_ealda")
doc = nlp("So glad to be back in Zembla!")
assert doc._.valence > 5 and doc._.emotion
print(blank, time.perf_counter() - start)
"""


def _make_token_lists(texts: list[str]) -> list[list[str]]:
    words = pd.Series(texts).str.lower().str.findall("[a-z][a-z]+")
    return list(filter(None, ([word for word in text_words if word not in STOP_WORDS] for text_words in words)))


def _build_lda(docs: list[list[str]], n_topics: int) -> tomotopy.LDAModel:
    model = tomotopy.LDAModel(k=n_topics, seed=0)
    model.optim_interval = 0  # it only samples
    for words in docs:
        model.add_doc(words)
    return model


def measure_sampler(data: Data) -> Table:
    """A Gibbs sweep, in nanoseconds a token, beside tomotopy's LDA with as many topics on the same tokens."""
    short = _make_token_lists(data.load_posts())
    step, n_tokens = _POSTS_IN_A_LONG_TEXT, sum(map(len, short))
    long = [list(np.concatenate(short[start : start + step]).tolist()) for start in range(0, len(short), step)]
    table: dict[str, dict[str, float]] = {}
    for length, docs in ("Short", short), ("Long", long):
        for n_topics in 10, 16, 32, 64:
            row = table[f"{length} texts, {n_topics} topics"] = {}
            for threads in 1, 2:
                options = {"n_topics": n_topics - len(EKMAN), "n_chains": 1, "n_threads": threads}
                few, many = (
                    measure_best_time(partial(EaLDA(n_sweeps=n, **options).fit, docs))
                    for n in (_WARM_UP, _WARM_UP + _SWEEPS)
                )
                peer = _build_lda(docs, n_topics)
                peer.train(_WARM_UP, workers=threads)
                peer_seconds = 4 * measure_best_time(partial(peer.train, _SWEEPS // 4, workers=threads), 2)
                row[f"{threads} thread"] = (many - few) / _SWEEPS / n_tokens * 1e9
                row[f"{threads} thread: ratio"] = peer_seconds / (many - few)
            row["2 threads over 1"] = row["1 thread"] / row["2 thread"]
    return table


def measure_fit(data: Data) -> Table:
    """A default fit on GoEmotions from raw text, beside 1,000 of tomotopy's sweeps with 10 topics on ready tokens."""
    texts, table = data.load_goemotions("train")[0], {}
    fit_pipeline(texts[:2000])  # loads the compiled code
    for threads in 1, 2:
        seconds = measure_best_time(partial(fit_pipeline, texts, n_threads=threads))
        peer_seconds = measure_best_time(
            partial(_build_lda(_make_token_lists(texts), 10).train, 1000, workers=threads), 1
        )
        table[f"{threads} thread"] = {"Seconds": seconds, "tomotopy": peer_seconds, "Ratio": peer_seconds / seconds}
    return table


def measure_scoring(data: Data) -> Table:
    """Both annotators beside VADER's scoring alone, in microseconds a text."""
    texts, nlp = data.load_posts(), build_pipeline("moodlex_anew", "moodlex_ealda")
    vader = SentimentIntensityAnalyzer().polarity_scores

    def make_rows(times: dict[str, float], timed_texts: list[str]) -> Table:
        sample = timed_texts[:: len(timed_texts) // 10_000]
        peer_time = 1e6 * measure_best_time(lambda: list(map(vader, sample))) / len(sample)
        times = {name: 1e6 * seconds / len(timed_texts) for name, seconds in times.items()}
        return {name: {"Ours": value, "VADER": peer_time, "Ratio": peer_time / value} for name, value in times.items()}

    def read_scores(docs: Iterable[Doc]) -> None:
        for doc in docs:
            _ = doc._.valence, doc._.emotion

    def time_on_new_docs(annotate: Callable[[list[Doc]], Iterable[Doc]]) -> float:
        return min(
            measure_best_time(partial(read_scores, annotate(list(nlp.tokenizer.pipe(texts)))), 1) for _ in range(2)
        )

    times = {
        "`score_texts`": measure_best_time(partial(score_texts, texts)),
        "`nlp.pipe` on ready Docs, with two reads": time_on_new_docs(nlp.pipe),
        "`nlp(doc)` on ready Docs, one at a time": time_on_new_docs(partial(map, nlp)),
        "`nlp.pipe` on strings": measure_best_time(lambda: read_scores(nlp.pipe(texts)), 2),
        "spaCy's tokenizer alone": measure_best_time(lambda: deque(nlp.tokenizer.pipe(texts), 0), 2),
    }
    # Two posts a row, so that no rows repeat, and a word that is new to the cache in every fifth.
    pairs = enumerate(np.random.default_rng(0).integers(len(texts), size=(_ROW_COUNT, 2)).tolist())
    rows, command_times = [f"{texts[a]} {texts[b]}{'' if i % 5 else f' @name{i}'}" for i, (a, b) in pairs], {}
    with TemporaryDirectory() as directory:
        pd.DataFrame({"text": rows}).to_csv(corpus := Path(directory) / "posts.csv", index=False)
        run_command("annotate", _SAMPLE, Path(directory) / "sample.csv")  # compiles the kernels
        for workers in 1, 2:
            result = run_command("annotate", corpus, Path(directory) / f"{workers}.csv", "--workers", workers)
            command_times[f"`annotate`, {_ROW_COUNT:,} rows, `--workers {workers}`"] = result["seconds"]
    return {**make_rows(times, texts), **make_rows(command_times, rows)}


def measure_start_up(data: Data) -> Table:
    """Seconds from a new process to a blank pipeline, and to the first annotated Doc."""

    def time_process(cache: str) -> list[float]:
        output = subprocess.check_output(
            [sys.executable, "-c", _FIRST_DOC], env=os.environ | {"NUMBA_CACHE_DIR": cache}
        )
        return list(map(float, output.split()))

    with TemporaryDirectory() as cache:
        runs = {
            "Cold: numba compiles": time_process(cache),
            "Warm": np.min([time_process(cache) for _ in range(7)], axis=0),
        }
    return {
        name: {"Blank": blank, "First Doc": doc, "Times as long": doc / blank} for name, (blank, doc) in runs.items()
    }


if __name__ == "__main__":
    main(measure_sampler, measure_fit, measure_scoring, measure_start_up)
