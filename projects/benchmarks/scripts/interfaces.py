"""The time that each way of using the plugin takes, on small and large inputs."""

import gzip
import html
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import spacy
from common import Table, build_pipeline, main, measure_best_time, run_command
from corpora import Data
from spacy.tokens import DocBin

from spacy_moodlex.io.corpus import open_corpus


def _make_posts(data: Data, size: int) -> pd.DataFrame:
    """Return `size` held-out situations, or concatenated pairs of them if there are fewer."""
    texts, moods = map(np.array, data.load_empathetic("test"))
    rng = np.random.default_rng(0)
    first, second = rng.integers(len(texts), size=(2, size))
    return pd.DataFrame(
        {
            "text": texts[:size] if size <= len(texts) else texts[first].astype(object) + " " + texts[second],
            "mood": moods[:size] if size <= len(texts) else moods[first],
            "date": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(365, size=size), "D"),
        }
    ).astype(str)


def measure_calls(data: Data) -> Table:
    """Calls in Python, in microseconds, with both annotators unless it says otherwise."""
    texts, moods = data.load_empathetic("test")
    nlp, predictor = build_pipeline("moodlex_anew", "moodlex_ealda"), build_pipeline("moodlex_moods")
    predictor.get_pipe("moodlex_moods").fit(texts, moods)
    joined, table = " ".join(texts) * 3, {}
    for column, inputs in {
        "A post": texts[:1000],
        "100,000 characters": [joined[: 10**5]],
        "1,000,000": [joined[: 10**6]],
    }.items():
        docs = list(nlp.pipe(inputs))
        tokens = [token for doc in docs for token in doc]
        spans = [doc[start : start + 10] for doc in docs for start in range(0, len(doc), 10)]
        for name, call, items in [
            ("spaCy's tokenizer alone", nlp.make_doc, inputs),
            ("`nlp(text)`", nlp, inputs),
            ("`nlp(text)`, the moods pipe", predictor, inputs),
            ("`doc._.emotions`", lambda doc: doc._.emotions, docs * (1000 // len(docs))),
            ("`span._.valence`", lambda span: span._.valence, spans),
            ("`token._.emotion`", lambda token: token._.emotion, tokens),
            ("`doc.to_bytes()`", lambda doc: doc.to_bytes(), docs),
        ]:
            seconds = measure_best_time(lambda call=call, items=items: list(map(call, items)))
            table.setdefault(name, {})[column] = seconds / len(items) * 1e6
    return table


def measure_models(data: Data) -> Table:
    """Fitting, saving and loading, in seconds."""
    table: dict[str, dict[str, float]] = {}
    for size in 1_000, 100_000:
        posts, nlp = _make_posts(data, size), build_pipeline("moodlex_anew", "moodlex_ealda", "moodlex_moods")
        anew, ealda, moods = (pipe for _, pipe in nlp.pipeline)
        norms = data.directory / "warriner/BRM-emot-submit.csv"
        with TemporaryDirectory() as directory:
            for name, function in {
                "`ealda.fit`": partial(ealda.fit, posts.text),
                "`ealda.fit` with 32 tags": partial(ealda.fit, posts.text, posts.mood),
                "`moods.fit`": partial(moods.fit, posts.text, posts.mood),
                "`nlp.to_disk`": partial(nlp.to_disk, directory),
                "`spacy.load`": partial(spacy.load, directory),
                "`load_norms`, 13,915 words": partial(anew.load_norms, norms),
            }.items():
                table.setdefault(name, {})[f"{size:,} posts"] = measure_best_time(function, 2)
    return table


def _write_formats(posts: pd.DataFrame, directory: Path) -> None:
    posts.to_csv(directory / "posts.csv", index=False)
    posts.to_csv(directory / "posts.utf16.tsv", index=False, sep="\t", encoding="utf-16")
    (directory / "posts.csv.gz").write_bytes(gzip.compress((directory / "posts.csv").read_bytes()))
    posts.to_json(directory / "posts.jsonl", orient="records", lines=True)
    posts.to_parquet(directory / "posts.parquet")
    posts.to_excel(directory / "posts.xlsx", index=False)
    (directory / "posts.txt").write_text("\n".join(posts.text), "utf-8")
    DocBin(docs=build_pipeline().tokenizer.pipe(posts.text)).to_disk(directory / "posts.spacy")
    entries = "".join(f"<entry><event>{html.escape(f'<p>{text}</p>')}</event></entry>\n" for text in posts.text)
    (directory / "livejournal.xml").write_text(f"<livejournal>{entries}</livejournal>", "utf-8")
    (directory / "files").mkdir()
    for i, text in enumerate(posts.text):
        (directory / f"files/{i}.txt").write_text(text, "utf-8")


def measure_readers(data: Data) -> Table:
    """Opening and reading a corpus, in seconds."""
    table: dict[str, dict[str, float]] = {}
    for size in 1_000, 100_000:
        with TemporaryDirectory() as directory:
            _write_formats(_make_posts(data, size), Path(directory))
            for path in sorted(Path(directory).iterdir()):
                seconds = measure_best_time(lambda path=path: sum(map(len, open_corpus(path).iter_batches())), 2)
                table.setdefault(f"`{path.name}`", {})[f"{size:,} posts"] = seconds
    return table


def measure_commands(data: Data) -> Table:
    """The commands with their reports, in seconds, start-up included."""
    table: dict[str, dict[str, float]] = {}
    for size in 1_000, 100_000, 1_000_000:
        with TemporaryDirectory() as directory:
            _make_posts(data, size).to_csv(corpus := f"{directory}/posts.csv", index=False)
            for name, arguments in {
                "`train`": ["train", corpus, f"{directory}/model"],
                "`moods`": ["moods", corpus, f"{directory}/moods", "--label", "mood"],
                "`annotate` to CSV": ["annotate", corpus, f"{directory}/out.csv"],
                "`annotate` to JSONL": ["annotate", corpus, f"{directory}/out.jsonl"],
                "`annotate` with moods": [
                    "annotate",
                    corpus,
                    f"{directory}/out.parquet",
                    "--model",
                    f"{directory}/moods",
                ],
                "`compare --by`": ["compare", corpus, f"{directory}/groups", "--by", "mood"],
                "`compare --time`": ["compare", corpus, f"{directory}/times", "--time", "date"],
                "`export`": ["export", f"{directory}/model", f"{directory}/words.csv"],
            }.items():
                table.setdefault(name, {})[f"{size:,} posts"] = run_command(*arguments)["seconds"]
    return table


if __name__ == "__main__":
    main(measure_calls, measure_models, measure_readers, measure_commands)
