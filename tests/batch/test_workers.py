"""Local processes and a real Dask cluster give the results of one worker. Every server listens on loopback."""

import csv
import itertools
import json
import os
import subprocess
import sys
import warnings
from functools import partial

import pytest
import spacy

from spacy_moodlex import MoodlexError, MoodlexWarning, compare, score_targets
from spacy_moodlex.batch import Job, Workers
from spacy_moodlex.batch.annotate import annotate
from spacy_moodlex.batch.moods import fit_moods
from spacy_moodlex.batch.training import fit_emotions
from spacy_moodlex.io.corpus import open_corpus
from spacy_moodlex.pipeline import make_scoring_model

SHARD_COUNT = 13


@pytest.fixture(scope="module")
def model(fitted):
    return make_scoring_model(fitted)


@pytest.fixture(scope="module")
def shards(sample, tmp_path_factory):
    directory, rows = tmp_path_factory.mktemp("shards"), list(zip(itertools.count(), *sample, strict=False))
    for index, shard_rows in enumerate(itertools.batched(rows, len(rows) // SHARD_COUNT, strict=True)):
        with (directory / f"part-{index}.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("id", "text", "mood"), *shard_rows])
    return open_corpus(directory / "part-*.csv")


@pytest.fixture(scope="module")
def s3_server():
    """A local S3 server. The environment gives its address and keys, so no client looks for credentials elsewhere."""
    server = pytest.importorskip("moto.server").ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    settings = {
        "AWS_ENDPOINT_URL": "http://{}:{}".format(*server.get_host_and_port()),
        "AWS_ACCESS_KEY_ID": "test",
        "AWS_SECRET_ACCESS_KEY": "test",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "no_proxy": "127.0.0.1",
    }
    with pytest.MonkeyPatch.context() as patch:
        for name, value in settings.items():
            patch.setenv(name, value)
        yield pytest.importorskip("s3fs").S3FileSystem(use_listings_cache=False)
    server.stop()


@pytest.fixture(scope="module")
def bucket(s3_server, shards):
    s3_server.mkdir("bucket")
    for path in shards.files:
        s3_server.put_file(str(path), f"bucket/posts/{path.name}")
    return s3_server


@pytest.fixture(scope="module")
def cluster(s3_server, tmp_path_factory):
    """Workers with a scheduler's address, and the two worker processes."""
    distributed = pytest.importorskip("distributed")
    directory = tmp_path_factory.mktemp("dask")
    scheduler_file = directory / "scheduler.json"
    options = ["--scheduler-file", scheduler_file, "--host", "127.0.0.1", "--no-dashboard"]
    options += ["--dashboard-address", "127.0.0.1:0"]
    worker = ["worker", "--no-nanny", "--nthreads", "1", "--local-directory", directory]
    processes = [
        subprocess.Popen([sys.executable, "-m", "dask", *role, *options], cwd=directory, stderr=subprocess.DEVNULL)
        for role in (["scheduler", "--port", "0"], worker, worker)
    ]
    try:
        with distributed.Client(scheduler_file=scheduler_file, timeout=60, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=60)
        yield Workers(scheduler=json.loads(scheduler_file.read_text())["address"]), processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def run_commands(job, model, output):
    annotate(job, model, output, unit="sentence")
    nlp = spacy.blank("en")
    fit_emotions(job, nlp.add_pipe("moodlex_ealda"), "mood", None, n_sweeps=10)
    fit_moods(job, nlp.add_pipe("moodlex_moods"), "mood", None)
    comparison = compare(job, model, by="mood", control="id")
    tables = [table.to_csv() for table in (comparison.groups, comparison.effects)]
    tables += [
        table.to_csv()
        for table in vars(score_targets(job, model, targets={"work": ["job"], "home": []})).values()
        if hasattr(table, "to_csv")
    ]
    return output.read_bytes(), [pipe.to_bytes() for _, pipe in nlp.pipeline], tables


@pytest.fixture(scope="module")
def expected(shards, model, tmp_path_factory):
    return run_commands(Job(shards, Workers(1)), model, tmp_path_factory.mktemp("local") / "out.csv")


@pytest.fixture(scope="module")
def expected_lines(shards, model, tmp_path_factory):
    output = tmp_path_factory.mktemp("local") / "out.jsonl"
    annotate(Job(shards, Workers(1)), model, output)
    return output.read_bytes()


@pytest.fixture
def no_driver_reads(monkeypatch):
    monkeypatch.delattr(Job, "_iter_indexed_blocks")


def join_parts(directory):
    assert sorted(path.name for path in directory.iterdir())[1:] == [f"{i:02}.jsonl" for i in range(SHARD_COUNT)]
    return b"".join(path.read_bytes() for path in sorted(directory.glob("*.jsonl")))


def test_shards_fit_as_one_list_does(sample, expected):
    nlp = spacy.blank("en")
    nlp.add_pipe("moodlex_ealda").fit(*sample, n_sweeps=10)
    nlp.add_pipe("moodlex_moods").fit(*sample)
    assert [pipe.to_bytes() for _, pipe in nlp.pipeline] == expected[1]


def test_local_processes(shards, model, expected, tmp_path):
    assert run_commands(Job(shards, Workers(2)), model, tmp_path / "out.csv") == expected


def test_a_cluster_reads_shared_shards_itself(shards, model, expected, cluster, no_driver_reads, tmp_path):
    job = Job(open_corpus(shards.name, map_files=cluster[0].map_files), cluster[0])
    assert run_commands(job, model, tmp_path / "out.csv") == expected


def test_the_driver_reads_and_writes_paths_that_are_not_shared(shards, model, expected_lines, cluster, tmp_path):
    private_root = (
        f"/proc/self/fd/{(descriptor := os.open(shards.files[0].parent, os.O_RDONLY))}"  # only in this process
    )
    if not os.path.isdir(private_root):
        pytest.skip("there is no /proc")
    corpus = open_corpus(f"{private_root}/part-*.csv", map_files=cluster[0].map_files)
    annotate(Job(corpus, cluster[0]), model, tmp_path / "scored/*.jsonl")
    os.close(descriptor)
    assert join_parts(tmp_path / "scored") == expected_lines


def test_a_cluster_reads_and_writes_s3(model, expected_lines, bucket, cluster, no_driver_reads):
    job = Job(open_corpus("s3://bucket/posts", map_files=cluster[0].map_files), cluster[0])
    assert annotate(job, model, "s3://bucket/scored/part-*.jsonl").row_count == 416
    marker, *parts = bucket.find("bucket/scored")
    assert marker.endswith("_SUCCESS") and b"".join(map(bucket.cat_file, parts)) == expected_lines


def test_one_process_reads_and_writes_s3_and_replaces_nothing(model, expected_lines, bucket):
    job = Job(open_corpus("s3://bucket/posts/part-*.csv"), Workers(1))
    annotate(job, model, "s3://bucket/single/all.jsonl")
    assert bucket.cat_file("bucket/single/all.jsonl") == expected_lines
    for output, message in ("single/all.jsonl", "exists"), ("single/*.csv", "exists"), ("posts/part-new.csv", "input"):
        with pytest.raises(MoodlexError, match=message):
            annotate(job, model, f"s3://bucket/{output}")
    with pytest.raises(MoodlexError, match="no file or directory s3://bucket/absent"):
        open_corpus("s3://bucket/absent")


def test_remote_partitions_are_columns_and_a_failed_run_leaves_no_part(model, bucket):
    bucket.pipe({"bucket/hive/year=2023/0.csv": b"text\nglad\n", "bucket/hive/year=2024/0.csv": b"text\nsad\n"})
    job = Job(open_corpus("s3://bucket/hive/"), Workers(1))
    assert compare(job, model, time="year").names == ["2023", "2024"]
    bucket.rm("bucket/hive/year=2024/0.csv")
    with pytest.raises(MoodlexError, match="s3://bucket/hive/year=2024/0"):
        annotate(job, model, "s3://bucket/failed/*.csv")
    assert bucket.find("bucket/failed") == []


def test_a_worker_killed_midway_loses_and_doubles_no_row(shards, model, expected_lines, cluster, tmp_path):
    workers, processes = cluster
    marker = tmp_path / "killed"

    class KillingWorkers(Workers):
        """The first worker to finish the fifth part is killed before it can report that."""

        def map(self, function, tasks):
            def run_task(task):
                result = function(task)
                if task.shard_index == 4 and not marker.exists():
                    marker.touch()
                    os.kill(os.getpid(), 9)
                return result

            return super().map(run_task, tasks)

    annotate(Job(shards, KillingWorkers(scheduler=workers.scheduler)), model, tmp_path / "scored/*.jsonl")
    assert sorted(process.poll() is None for process in processes) == [False, True]
    assert join_parts(tmp_path / "scored") == expected_lines


def test_only_a_few_blocks_are_buffered_and_a_dead_process_is_an_error():
    blocks = itertools.count()
    assert list(itertools.islice(Workers(2).map(abs, blocks), 5)) == [0, 1, 2, 3, 4] and next(blocks) <= 20
    with pytest.raises(MoodlexError, match="killed"):
        list(Workers(2).map(eval, ["0", "__import__('os')._exit(1)"]))


def test_a_warning_from_a_worker_reaches_the_caller():
    with pytest.warns(MoodlexWarning) as records:
        list(Workers(2).map(partial(warnings.warn, category=MoodlexWarning), ["here", "on the worker"]))
    assert [str(record.message) for record in records] == ["here", "on the worker"]


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="there is no CPU affinity")
def test_the_default_worker_count_follows_cpu_affinity():
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        assert set(Workers().map(eval, ["__import__('os').getpid()"] * 4)) == {os.getpid()}
    finally:
        os.sched_setaffinity(0, cores)


def test_a_script_needs_no_main_guard_and_its_workers_no_spacy(shards, tmp_path):
    script = f"""
import os, signal, spacy_moodlex
from functools import partial
from spacy_moodlex.batch import Workers
comparison = spacy_moodlex.compare({shards.name!r}, by="mood", workers=2)
print(comparison.sizes["posts"].sum())
code = "__import__('os').getpid(), 'spacy' in __import__('sys').modules"
results = Workers(2).map(partial(eval, globals={{"model": comparison.model}}), [code] * 2)
print(*next(results), *next(results), flush=True)
os.kill(os.getpid(), signal.SIGKILL)
"""
    (tmp_path / "script.py").write_text(script)
    # The worker inherits the pipe, so this returns only if the worker exits after its parent is killed.
    result = subprocess.run([sys.executable, tmp_path / "script.py"], capture_output=True, text=True, timeout=120)
    post_count, parent_id, _, worker_id, has_spacy = result.stdout.split()
    assert (post_count, has_spacy) == ("416", "False") and worker_id != parent_id
