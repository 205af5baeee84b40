"""What more workers gain: local processes beside independent ones, and the driver's share of a cluster's CPU time."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import psutil
from common import Table, main
from corpora import Data
from distributed import Client

_SHARD_POSTS = 250_000
_COMMANDS = {
    "annotate": ["annotate", "{corpus}", "{output}.csv"],
    "compare": ["compare", "{corpus}", "{output}", "--by", "group", "--time", "date", "--control", "source"],
    "train": ["train", "{corpus}", "{output}"],
}


def _write_shards(data: Data, directory: Path, post_count: int, shard_posts: int = _SHARD_POSTS) -> str:
    """Write CSV shards of real posts, each joined to the start of another so that few are equal. Return their glob."""
    rng, texts = np.random.default_rng(0), pd.Series(data.load_posts())
    directory.mkdir()
    for index in range(post_count // shard_posts):
        first, second = (texts.sample(shard_posts, replace=True, random_state=rng, ignore_index=True) for _ in range(2))
        columns = {
            "text": first + " " + second.str.replace(r"(?s)^((\S+\s+){3}).*", r"\1", regex=True),
            "date": np.datetime64("2020-01-01") + rng.integers(1460, size=shard_posts),
            "group": rng.integers(4, size=shard_posts),
            "source": rng.integers(3, size=shard_posts),
            "author": rng.integers(20_000, size=shard_posts),
        }
        pd.DataFrame(columns).to_csv(directory / f"part-{index}.csv", index=False)
    return str(directory / "part-*.csv")


def _time_commands(template: Sequence[str], corpora: Sequence[str], *options: str) -> tuple[float, float]:
    """Run a command on each corpus at the same time. Return the elapsed seconds, and the CPU seconds of all."""
    with TemporaryDirectory() as directory:
        start, before = time.perf_counter(), os.times()
        runs = [
            subprocess.Popen(
                [sys.executable, "-m", "spacy", "moodlex"]
                + [part.format(corpus=corpus, output=f"{directory}/{index}") for part in [*template, *options]],
                stdout=subprocess.DEVNULL,
            )
            for index, corpus in enumerate(corpora)
        ]
        if any([run.wait() for run in runs]):
            raise RuntimeError(f"{template} failed")
        return time.perf_counter() - start, sum(os.times()[2:4]) - sum(before[2:4])


def measure_compare(data: Data) -> Table:
    """`compare --by --time --control` beside `annotate`, in CPU seconds on one worker."""
    table = {}
    for post_count in 50_000, 500_000:
        with TemporaryDirectory() as directory:
            corpus = _write_shards(data, Path(directory) / "posts", post_count, post_count)
            seconds = {
                name: _time_commands(_COMMANDS[name], [corpus], "--workers", "1")[1] for name in ("annotate", "compare")
            }
            table[f"{post_count:,} posts"] = seconds | {"Ratio": seconds["compare"] / seconds["annotate"]}
    return table


def measure_local_workers(data: Data, names: Sequence[str] = tuple(_COMMANDS)) -> Table:
    """Two workers on 2,000,000 posts, beside two independent processes on half of them each."""
    table = {}
    with TemporaryDirectory() as directory:
        corpus = _write_shards(data, Path(directory) / "posts", 2_000_000)
        halves = [corpus.replace("*", digits) for digits in ("[0-3]", "[4-7]")]
        for name in names:
            one, two, independent = (
                _time_commands(_COMMANDS[name], corpora, "--workers", count)
                for corpora, count in (([corpus], "1"), ([corpus], "2"), (halves, "1"))
            )
            table[f"`{name}`"] = {
                "One worker, s": one[0],
                "Two workers, s": two[0],
                "Two processes, s": independent[0],
                "Share of their gain": independent[0] / two[0],
                "The same by CPU time": independent[1] / two[1],
            }
    return table


def measure_cluster(data: Data, names: Sequence[str] = ("annotate", "compare"), copy_count: int = 1) -> Table:
    """CPU seconds of the driver and of a Dask cluster on this machine, on `copy_count` copies of 8 shared shards."""
    commands = {"annotate": ["annotate", "{corpus}", "{output}/part-*.parquet"], "compare": _COMMANDS["compare"]}
    table, post_count = {}, 2_000_000 * copy_count
    with TemporaryDirectory() as directory:
        corpus, scheduler_file = (
            _write_shards(data, Path(directory) / "posts", 2_000_000),
            Path(directory) / "dask.json",
        )
        for index in range(8, 8 * copy_count):
            os.link(corpus.replace("*", str(index % 8)), corpus.replace("*", str(index)))
        options = ["--scheduler-file", scheduler_file, "--host", "127.0.0.1", "--no-dashboard"]
        options += ["--dashboard-address", "127.0.0.1:0"]
        roles = [["scheduler", "--port", "0"], *[["worker", "--no-nanny", "--nthreads", "1"]] * 2]
        cluster = [
            psutil.Popen([sys.executable, "-m", "dask", *role, *options], stderr=subprocess.DEVNULL) for role in roles
        ]
        try:
            with Client(scheduler_file=scheduler_file, timeout=60) as client:
                client.wait_for_workers(2)
            address = json.loads(scheduler_file.read_text())["address"]
            for name in names:
                two_shards = corpus.replace("*", "[01]")  # this run also fills the workers' caches
                base_seconds = _time_commands(commands[name], [two_shards], "--scheduler", address)[1]
                before = sum(sum(process.cpu_times()[:2]) for process in cluster)
                driver_seconds = _time_commands(commands[name], [corpus], "--scheduler", address)[1]
                cluster_seconds = sum(sum(process.cpu_times()[:2]) for process in cluster) - before
                table[f"`{name}`"] = {
                    "Driver, on two shards": base_seconds,
                    "Driver": driver_seconds,
                    "Cluster": cluster_seconds,
                    "Driver's share": f"{driver_seconds / (driver_seconds + cluster_seconds):.1%}",
                    "A shard": cluster_seconds * _SHARD_POSTS / post_count,
                    "A billion posts on 100 cores, minutes": cluster_seconds * 1e9 / post_count / 100 / 60,
                }
        finally:
            for process in cluster:
                process.kill()
    return table


if __name__ == "__main__":
    main(measure_compare, measure_local_workers, measure_cluster)
