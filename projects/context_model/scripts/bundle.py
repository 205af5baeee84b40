"""Write a trained network, and for languages other than English their word tables, into the package's data."""

import json
from pathlib import Path

import numpy as np
import typer

from spacy_moodlex.context.model import CONTEXT_FILE, LAYER_NAMES
from spacy_moodlex.context.vocabulary import FIRST_WORD
from spacy_moodlex.data.loader import TABLES_FILE, load_tables
from spacy_moodlex.data.tables import write_tables


def stack_layer(network: dict[str, np.ndarray], name: str) -> np.ndarray:
    """Return a layer's weights with its bias as the last row."""
    weights = network[f"{name}.weight"].T
    return np.vstack([weights, network.get(f"{name}.bias", np.zeros(weights.shape[1]))]).astype(np.float16)


def main(corpus: Path, network_file: Path, data_directory: Path, languages: str) -> None:
    header, network = json.loads(np.load(corpus)["header"].tobytes()), dict(np.load(network_file))
    word_ids, english = network["word_ids"].cumsum(), load_tables("en")
    starts = header["starts"]
    ends = dict(zip(starts, [*list(starts.values())[1:], len(header["words"])], strict=True))
    for language in languages.split(","):
        rows = np.flatnonzero((word_ids >= starts[language]) & (word_ids < ends[language]))
        words = [header["words"][word_id] for word_id in word_ids[rows]]
        directory, embeddings = data_directory / language, network["embeddings"][:FIRST_WORD]
        if language == "en":  # projects/english_tables builds its tables
            extra_words, embeddings = words[len(english.words) :], np.vstack([embeddings, network["embeddings"][rows]])
        else:
            probabilities, norms = np.hsplit(network["rows"][rows].astype(np.float32), [len(english.emotions)])
            extra_words = []
            tables = english._replace(
                words=words,
                norms=norms,
                probabilities=probabilities,
                protected=network["protected"][rows],
                vectors=network["embeddings"][rows],
            )
            write_tables(tables, directory / TABLES_FILE)
        np.savez(
            directory / CONTEXT_FILE,
            extra_words=np.array(extra_words, str),
            kinds=network["kinds"][rows],
            embeddings=embeddings,
            levels=network["levels"],
            **{name: stack_layer(network, name) for name in LAYER_NAMES},
        )
        print(f"Wrote {len(words):,} words to {directory}.")


if __name__ == "__main__":
    typer.run(main)
