"""Measure how well the tables' `protected` column finds names and identity words, on a model-written list."""

from pathlib import Path

import srsly
import typer
from sources import read_word_lists

from spacy_moodlex.data.tables import read_tables


def main(tables: Path, output: Path) -> None:
    loaded = read_tables(tables)
    protected = dict(zip(loaded.words, loaded.protected.tolist(), strict=True))
    # A word outside the vocabulary has no affect either way, so it does not test the classifiers.
    held_out = {
        kind: [word for word in words if word in protected]
        for kind, words in read_word_lists("protected_held_out.yml").items()
    }
    protected_counts = {kind: sum(protected[word] for word in words) for kind, words in held_out.items()}
    metrics = {
        "words": {kind: len(words) for kind, words in held_out.items()},
        "precision": 1 - protected_counts["common"] / sum(protected_counts.values()),
        "recall": {kind: protected_counts[kind] / len(held_out[kind]) for kind in ("names", "identity")},
        "errors": [word for kind, words in held_out.items() for word in words if protected[word] == (kind == "common")],
    }
    srsly.write_json(output, metrics)
    typer.echo(metrics)


if __name__ == "__main__":
    typer.run(main)
