"""Choose the vocabulary by frequency, and compute features from word vectors and transformer embeddings."""

import re
from collections import Counter
from pathlib import Path

import numpy as np
import spacy
import torch
import typer
from sources import ENCODER, load_lookup
from transformers import AutoModel, AutoTokenizer

# Every word is taken up to the first rank, capitalised ones up to the second, and dictionary words up to the third.
ANY_RANK, NAME_RANK, DICTIONARY_RANK = 22_000, 55_000, 80_000
NAME_LOWER_SHARE = 0.3
ENCODER_DIMENSIONS = 256
BATCH_SIZE = 256


def select_vocabulary(vocab: spacy.vocab.Vocab) -> dict[str, float]:
    """Map the selected words, most frequent first, to the share of their occurrences that are in lower case."""
    total: Counter[str] = Counter()
    log_probabilities = load_lookup("lexeme_prob")
    for word, log_probability in log_probabilities.items():
        if re.fullmatch("[A-Za-z]+", word):
            total[word.lower()] += np.exp(log_probability)
    dictionary = set(load_lookup("lemma_lookup")).union(*load_lookup("lemma_index").values())
    ranked = [word for word, _ in total.most_common() if vocab.has_vector(word)][:DICTIONARY_RANK]
    lowercase_shares = {}
    for rank, word in enumerate(ranked):
        lower = np.exp(log_probabilities.get(word, -np.inf)) / total[word]
        is_selected = rank < ANY_RANK or word in dictionary or (rank < NAME_RANK and lower < NAME_LOWER_SHARE)
        # The encoder shortens "sooo" to a word of this list, so the list must not contain it.
        if is_selected and not re.search(r"(.)\1\1", word) and ENCODER.normalize_entry(word) == word:
            lowercase_shares[word] = lower
    return lowercase_shares


@torch.inference_mode()
def encode_words(words: list[str], encoder: str) -> np.ndarray:
    model = AutoModel.from_pretrained(encoder).eval()
    pieces = AutoTokenizer.from_pretrained(encoder)(words)["input_ids"]
    lengths = np.array([len(ids) for ids in pieces])
    embeddings = np.zeros((len(words), model.config.hidden_size), np.float32)
    for length in np.unique(lengths):  # batches of one length need no padding
        rows = np.flatnonzero(lengths == length)
        for batch in np.split(rows, range(BATCH_SIZE, len(rows), BATCH_SIZE)):
            states = model(input_ids=torch.tensor([pieces[row] for row in batch])).last_hidden_state
            embeddings[batch] = states.mean(dim=1).numpy()
    return embeddings


def normalize_rows(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def compute_principal_components(vectors: np.ndarray, count: int) -> np.ndarray:
    centred = vectors - vectors.mean(axis=0)
    return centred @ np.linalg.eigh(centred.T @ centred).eigenvectors[:, : -count - 1 : -1]


def main(pipeline: str, encoder: str, output: Path) -> None:
    vocab = spacy.load(pipeline).vocab
    lower_share = select_vocabulary(vocab)
    words = list(lower_share)
    vectors = normalize_rows(np.array([vocab.get_vector(word) for word in words]))
    embeddings = compute_principal_components(normalize_rows(encode_words(words, encoder)), ENCODER_DIMENSIONS)
    features = normalize_rows(np.hstack([normalize_rows(vectors - vectors.mean(axis=0)), normalize_rows(embeddings)]))
    np.savez(output, words=words, lower_share=list(lower_share.values()), features=features)


if __name__ == "__main__":
    typer.run(main)
