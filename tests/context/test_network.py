import itertools

import numpy as np

from spacy_moodlex.context import load_context_model
from spacy_moodlex.context.network import Network
from spacy_moodlex.context.vocabulary import FIRST_WORD, HAS_EMOTIONS, HAS_RATINGS

MODEL = load_context_model("en")
ENTRY_IDS = FIRST_WORD + np.flatnonzero(MODEL.kinds & (HAS_EMOTIONS | HAS_RATINGS) == HAS_EMOTIONS | HAS_RATINGS)


def apply_layer(inputs, layer):
    return inputs @ layer[:-1] + layer[-1]


def compute_reference(word_ids):
    """The network of one sentence of entries, in plain numpy."""
    rows, ones = word_ids - FIRST_WORD, np.ones((len(word_ids), 2))
    inputs = [
        MODEL.embeddings[word_ids] / MODEL.levels,
        2 * MODEL.probabilities[rows] ** 0.5,
        (MODEL.ratings[rows] - 5) / 2,
        ones,
    ]
    table = apply_layer(apply_layer(np.hstack(inputs), MODEL.word_hidden).clip(min=0), MODEL.word_output)
    size = len(MODEL.first) - 1
    decay = np.tanh(table[:, :size])
    drive, states = table[:, size : 2 * size] * (1 - decay**2), np.zeros((len(word_ids), size))
    for columns, order in (slice(size // 2), range(len(rows))), (slice(size // 2, size), range(len(rows))[::-1]):
        for previous, index in itertools.pairwise(order):
            states[index, columns] = (decay[previous] * states[previous] + drive[previous])[columns]
    hidden = (states @ MODEL.first[:-1] + table[:, 2 * size :]).clip(min=0)
    return apply_layer(apply_layer(hidden, MODEL.second).clip(min=0), MODEL.output).clip(-8, 8)


def test_the_kernels_match_plain_numpy_across_blocks_and_tiles():
    rng = np.random.default_rng(0)
    sentences = [rng.choice(ENTRY_IDS, length).astype(np.int32) for length in (1, 7, 150, 2, 95, 13)]
    offsets = np.cumsum([0, *map(len, sentences)])
    rows, outputs = Network(MODEL).compute_outputs(np.concatenate(sentences), offsets)
    np.testing.assert_allclose(outputs[rows], np.vstack(list(map(compute_reference, sentences))), atol=1e-3)
