"""The command line, pipelines, timers and table output that the benchmarks share."""

import argparse
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import spacy
from corpora import EKMAN, Data
from sklearn.metrics import roc_auc_score
from spacy.language import Language

Table = Mapping[str, Mapping[str, Any]]  # each row's cells, by column


def main(*measures: Callable[..., Table], splits: bool = False) -> None:
    """Print the named measures, or all, as Markdown tables."""
    parser = argparse.ArgumentParser()
    parser.add_argument("data", type=Path, help="the directory of public corpora")
    parser.add_argument("only", nargs="*", help=f"any of {', '.join(measure.__name__ for measure in measures)}")
    if splits:
        parser.add_argument("--split", choices=["dev", "test"], default="test", help="tune on dev only")
    arguments = parser.parse_args()
    for measure in measures:
        if measure.__name__ in arguments.only or not arguments.only:
            print_table(measure.__doc__ or "", measure(Data(arguments.data), *[arguments.split] if splits else []))


def print_table(title: str, table: Table) -> None:
    columns = list(dict.fromkeys(column for row in table.values() for column in row))
    lines = [["", *columns], ["---"] * (len(columns) + 1)]
    lines += [[name, *(_format_cell(row.get(column, "")) for column in columns)] for name, row in table.items()]
    print(title, "", *(f"| {' | '.join(line)} |" for line in lines), "", sep="\n", flush=True)


def _format_cell(value: Any) -> str:
    if isinstance(value, float | np.floating):
        return f"{value:,.0f}" if abs(value) >= 100 else f"{value:#.3g}"
    return f"{value:,}" if isinstance(value, int) else str(value)


def build_pipeline(*factories: str, **config: Any) -> Language:
    nlp = spacy.blank("en")
    for factory in factories:
        nlp.add_pipe(factory, config=config)
    return nlp


def fit_pipeline(texts: list[str], preset: str = "default", **options: Any) -> Language:
    nlp = build_pipeline("moodlex_ealda", preset=preset)
    nlp.get_pipe("moodlex_ealda").fit(texts, **options)
    return nlp


def compute_distributions(nlp: Language, texts: Iterable[str], emotions: list[str] = EKMAN) -> np.ndarray:
    """Return each text's emotion distribution, which is uniform where it has no evidence."""
    rows = [list(map(doc._.emotions.get, emotions)) for doc in nlp.pipe(texts)]
    return np.nan_to_num(rows, nan=1 / len(emotions))


def compute_macro_auc(gold: np.ndarray, scores: np.ndarray) -> float:
    """Return the mean AUC of the emotions that occur, in per cent."""
    return 100 * float(np.mean([roc_auc_score(g, s) for g, s in zip(gold.T, scores.T, strict=True) if g.any()]))


def measure_best_time(function: Callable[[], object], repeats: int = 3) -> float:
    best = np.inf
    for _ in range(repeats):
        start = time.perf_counter()
        function()
        best = min(best, time.perf_counter() - start)
    return best


def run_command(*arguments: object) -> dict[str, float]:
    """Run a command in a new process. Return its seconds and the peak memory of its largest process."""
    # A small launcher starts it, because on Linux a child inherits its parent's peak memory.
    launcher = "import resource as r, subprocess as s, sys; s.run(sys.argv[1:], check=True, stdout=s.DEVNULL); "
    launcher += "print(r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss)"
    start = time.perf_counter()
    peak = subprocess.check_output(
        [sys.executable, "-c", launcher, sys.executable, "-m", "spacy", "moodlex", *map(str, arguments)]
    )
    return {"seconds": time.perf_counter() - start, "peak MB": int(peak) / 1024}
