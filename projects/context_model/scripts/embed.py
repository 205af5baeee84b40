"""Describe each word by pretrained vectors, rate the words of languages other than English, and find similar words."""

from pathlib import Path

import numpy as np
import torch
import typer
from augmentation import build_neighbour_table, build_translation_table
from dataset import Dataset
from model2vec import StaticModel
from torch import Tensor
from word_ratings import fill_word_tables

FEATURE_COUNT, SAMPLE_SIZE = 256, 60_000


def normalize_vectors(vectors: np.ndarray) -> Tensor:
    """Center the vectors and scale them to length 1. A missing vector stays zero."""
    result = torch.tensor(vectors, dtype=torch.float16)
    mean = result[:: len(result) // SAMPLE_SIZE + 1].float().mean(0)
    for block in result.split(1 << 16):
        block[:] = torch.nn.functional.normalize(block - mean, dim=1) * block.any(1, keepdim=True)
    return result


def reduce_vectors(vectors: Tensor) -> Tensor:
    """Return the principal components, with a mean variance of 1."""
    sample = vectors[:: len(vectors) // SAMPLE_SIZE + 1].float()
    projection = torch.linalg.eigh(sample.T.cov()).eigenvectors[:, -FEATURE_COUNT:]
    projection /= (sample @ projection).std()
    return torch.cat([(block.float() @ projection).half() for block in vectors.split(1 << 16)])


def main(corpus: Path, encoder: str, output: Path, extra_vectors: Path | None = None) -> None:
    torch.manual_seed(0)
    dataset = Dataset(corpus)
    words = dataset.words[: len(dataset.kinds)]
    parts = [StaticModel.from_pretrained(encoder).encode(words)]
    parts += np.load(extra_vectors).values() if extra_vectors else []
    features = reduce_vectors(torch.cat(list(map(normalize_vectors, parts)), -1))
    if len(dataset.language_ids) > 1:  # so that a vector describes its word, and not its language
        for ids in dataset.language_ids.values():
            features[ids] -= features[ids].float().mean(0).half()
    is_kept = fill_word_tables(dataset, features)
    result = {
        "features": features, "kinds": dataset.kinds, "rows": dataset.rows, "protected": dataset.protected,
        "is_kept": is_kept, "neighbours": build_neighbour_table(dataset, features),
        "translations": [build_translation_table(dataset, features, code) for code in list(dataset.language_ids)[1:]],
    }  # fmt: skip
    output.parent.mkdir(parents=True, exist_ok=True)
    torch.save(result, output)


if __name__ == "__main__":
    typer.run(main)
