"""Build the bundled tables from the embedded vocabulary and the training data."""

from pathlib import Path

import numpy as np
import sources
import typer
from embed import compute_principal_components, normalize_rows
from emotions import (
    ALPHA,
    choose_thresholds,
    count_entries,
    estimate_word_emotions,
    mix_unpleasant_emotions,
    refine_estimates,
)
from norms import append_dominance, estimate_norms, shift_valence
from protect import average_gender_pairs, find_protected
from sources import EMOTIONS, ENCODER
from vocabulary import Vocabulary

from spacy_moodlex.core.scale import NEUTRAL
from spacy_moodlex.data.tables import Tables, write_tables

N_VECTORS, DIMENSIONS = 26_000, 64
AFFECT_SCALE = 0.5  # weight of the affect columns relative to the unit-length features
QUESTION_WORDS = ("what", "why", "how", "who", "whom", "whose", "where", "which")
MARKS = ("!", "?")
MARK_ESTIMATE = 0.02  # initial probability of each emotion, before refinement
MAX_WEAK_CUE_PROBABILITY = 0.14  # below a lexicon's floor, so that a neutral question has no top emotion


def reduce_vectors(features: np.ndarray, norms: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    """Compute principal components of the features and the affect columns, which separate antonyms."""
    affect = np.nan_to_num(np.hstack([(norms - NEUTRAL) / 6, probabilities]))
    reduced = normalize_rows(compute_principal_components(np.hstack([features, AFFECT_SCALE * affect]), DIMENSIONS))
    return np.rint(reduced * 127 / abs(reduced).max()).astype(np.int8)


def main(features: Path, glasgow: Path, wordnet_affect: Path, goemotions: Path, output: Path) -> None:
    vocabulary, labels, ratings = Vocabulary(features), sources.read_model_labels(), sources.read_glasgow(glasgow)
    norms = estimate_norms(vocabulary, labels, ratings)
    estimates = estimate_word_emotions(vocabulary, norms, labels, sources.read_wordnet_affect(wordnet_affect))

    # Entries without a vector keep their labels. Single words come before phrases.
    extra = sorted(labels.keys() - vocabulary.index.keys(), key=lambda entry: (" " in entry, entry))
    extra_labels = np.array([labels[entry] for entry in extra])
    words = [*vocabulary.words, *MARKS, *extra]
    norms = np.vstack([norms, np.full((len(MARKS), 3), np.nan), append_dominance(extra_labels[:, :2], norms)])
    estimates = np.vstack([estimates, np.full((len(MARKS), len(EMOTIONS)), MARK_ESTIMATE), extra_labels[:, 2:]])
    protected = np.pad(find_protected(vocabulary, labels, ratings), (0, len(MARKS) + len(extra)))

    # A modifier with a label ("damn") is an entry wherever it modifies nothing.
    is_function_word = np.array([word in ENCODER.function_words and word not in labels for word in words])
    is_question_word = np.isin(words, QUESTION_WORDS)
    protected &= ~(is_function_word | is_question_word)
    scored = ~(is_function_word | protected)

    texts, gold = sources.read_goemotions(goemotions, "train")
    probabilities = mix_unpleasant_emotions(
        refine_estimates(estimates.astype(np.float32), count_entries(texts, words, scored), gold)
    )
    is_weak_cue = is_question_word | np.isin(words, MARKS)
    probabilities[is_weak_cue] = probabilities[is_weak_cue].clip(max=MAX_WEAK_CUE_PROBABILITY)
    norms[:, 0] = shift_valence(norms[:, 0], probabilities)
    for table in norms, probabilities:
        average_gender_pairs(table, vocabulary.index)
    texts, gold = sources.read_goemotions(goemotions, "dev")
    thresholds = choose_thresholds(probabilities, count_entries(texts, words, scored), gold)

    norms[~scored | is_question_word] = probabilities[~scored] = np.nan
    vectors = reduce_vectors(vocabulary.features[:N_VECTORS], norms[:N_VECTORS], probabilities[:N_VECTORS])
    write_tables(Tables(words, norms, EMOTIONS, probabilities, ALPHA, thresholds, protected, vectors), output)


if __name__ == "__main__":
    typer.run(main)
