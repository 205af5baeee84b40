import numpy as np
import pytest

from spacy_moodlex.core.matches import ENTRY, NEGATED, WORD
from spacy_moodlex.norms import scores

RATINGS = np.array([[9, 5, 7], [1, 5, 3], [scores.PLAIN_VALENCE, 3, 5]], np.float32)


def rate_entries(entries, flags=0, stress=0.0):
    count, scoring = len(entries), scores.RuleSettings()
    flags = np.full(count, WORD | ENTRY | flags, np.uint8)
    context = flags, np.ones(count, np.float32)
    weights = scores.compute_entry_weights(RATINGS, scoring.focus)
    values = scores.compute_unit_ratings(
        RATINGS, weights, np.array(entries, np.int32), *context, scoring.negation, scoring.modifier
    )
    scores.add_stress(values, np.full(count, stress, np.float32))
    return scores.aggregate_ratings(values, flags, np.array([0, count]))[0, :3].tolist()


def test_negation_crosses_neutral_less_far_from_an_unpleasant_word():
    assert rate_entries([0], NEGATED) == [3, 5, 4]
    assert rate_entries([1], NEGATED) == [6, 5, 5.5]


def test_a_plain_word_weighs_least():
    assert rate_entries([0, 2])[0] == pytest.approx((9 * 4.2 + 5.3 * 0.5) / 4.7)


def test_stress_raises_only_arousal():
    assert rate_entries([0], stress=1) == [9, 7, 7]
