"""Look up further vectors for the English words: a spaCy pipeline's, and those of the bundled tables."""

import json
from pathlib import Path

import numpy as np
import spacy
import typer

from spacy_moodlex.data import load_tables


def main(corpus: Path, pipeline: str, output: Path) -> None:
    stored, tables = np.load(corpus), load_tables("en")
    words = json.loads(stored["header"].tobytes())["words"][: len(stored["kinds"])]
    vocab, rows = spacy.load(pipeline, enable=[]).vocab, dict(zip(tables.words, tables.vectors, strict=False))
    np.savez(
        output,
        pipeline=np.array(
            [np.mean([vocab.get_vector(part) for part in word.split() or [word]], axis=0) for word in words]
        ),
        tables=np.array([rows.get(word, np.zeros_like(tables.vectors[0])) for word in words]),
    )


if __name__ == "__main__":
    typer.run(main)
