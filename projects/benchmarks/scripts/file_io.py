"""The CPU time of the readers and the CSV writer, each beside a bare loop that does the same."""

import csv
import os
import sys
import time
import timeit
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
import pyarrow.csv
import spacy
from spacy.tokens import DocBin

from spacy_moodlex.io import open_corpus, open_writer

POST_COUNT, ROW_COUNT, SCORE_COUNT = 100_000, 500_000, 12


def print_row(name: str, function: Callable[[], object], baseline_name: str, baseline: Callable[[], object]) -> None:
    seconds, baseline_seconds = (
        min(timeit.repeat(timed, timer=time.process_time, number=1, repeat=3)) for timed in (function, baseline)
    )
    print(f"| {name} | {seconds:.2f} | {baseline_name} | {baseline_seconds:.2f} | {seconds / baseline_seconds:.2f} |")


def read_corpus(path: Path) -> list[pa.RecordBatch]:
    return list(open_corpus(path).iter_batches())


def read_files(directory: Path) -> None:
    for entry in os.scandir(directory):
        with open(entry.path, encoding="utf-8") as file:
            file.read()


def count_csv_rows(path: Path) -> int:
    with path.open(encoding="utf-8", newline="") as file:
        return sum(1 for _ in csv.reader(file))


def write_batches(batches: list[pa.RecordBatch], path: Path) -> None:
    path.unlink(missing_ok=True)
    with open_writer(path, command="benchmark") as writer:
        for batch in batches:
            writer.write(writer.encode(batch))


def append_scores(batch: pa.RecordBatch) -> pa.RecordBatch:
    for index, scores in enumerate(np.random.default_rng(0).random((SCORE_COUNT, len(batch)), np.float32)):
        batch = batch.append_column(f"score_{index}", pa.array(scores.round(6)))
    return batch


def run_benchmarks(texts: list[str], directory: Path) -> None:
    posts = [texts[index % len(texts)] for index in range(POST_COUNT)]
    files, docbin, table, output = (directory / name for name in ("posts", "posts.spacy", "posts.csv", "scored.csv"))
    files.mkdir()
    for index, post in enumerate(posts):
        (files / f"{index}.txt").write_text(post, "utf-8")
    DocBin(docs=spacy.blank("en").tokenizer.pipe(posts)).to_disk(docbin)
    with table.open("w", encoding="utf-8", newline="") as file:
        rows = (
            [i, f"user{i % 5000}", f"{texts[i % len(texts)]} {texts[7 * i % len(texts)]}"] for i in range(ROW_COUNT)
        )
        csv.writer(file).writerows([["id", "author", "text"], *rows])
    scored = list(map(append_scores, read_corpus(table)))

    print("| Task | CPU seconds | Baseline | CPU seconds | Ratio |\n|---|---|---|---|---|")
    print_row("Read 100,000 files", lambda: read_corpus(files), "`open().read()` on each", lambda: read_files(files))
    print_row(
        "Read 100,000 Docs", lambda: read_corpus(docbin), "`DocBin.from_disk`", lambda: DocBin().from_disk(docbin)
    )
    print_row("Read 500,000 CSV rows", lambda: read_corpus(table), "`csv.reader`", lambda: count_csv_rows(table))
    print_row(
        "Write them with 12 scores",
        lambda: write_batches(scored, output),
        "`pyarrow.csv.write_csv`",
        lambda: pyarrow.csv.write_csv(pa.Table.from_batches(scored), output),
    )


if __name__ == "__main__":
    lines = Path(sys.argv[1].strip("'\""), "goemotions/train.tsv").read_text("utf-8").splitlines()
    with TemporaryDirectory() as temporary_directory:
        run_benchmarks([line.partition("\t")[0] for line in lines], Path(temporary_directory))
