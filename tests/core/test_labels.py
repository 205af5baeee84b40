from collections import Counter

import numpy as np
import pytest

from spacy_moodlex.core.errors import MoodlexError
from spacy_moodlex.core.labels import count_posts_by_mood, normalize_labels
from spacy_moodlex.core.limits import MAX_MOODS


class NotAvailable:
    """Like pandas' NA."""

    def __ne__(self, other):
        return self

    def __bool__(self):
        raise TypeError


@pytest.mark.parametrize(
    ("label", "tags"),
    [
        (" pissed \t off ", ("pissed off",)),
        (["sad", "Sad ", "calm"], ("sad", "calm")),
        ({"sad", None, ""}, ("sad",)),
        (np.array(["sad"]), ("sad",)),
        (0, ("0",)),
        ("sad; tired", ("sad", "tired")),
        ("['sad', 'tired']", ("sad", "tired")),
        (";)", (";)",)),
        *[(missing, ()) for missing in (None, "", "  ", float("nan"), [], NotAvailable())],
    ],
)
def test_labels_as_users_write_them(label, tags):
    assert list(normalize_labels([label, label])) == [tags, tags]


def test_a_mapping_is_not_taken_for_its_keys():
    with pytest.raises(MoodlexError, match="mapping"):
        list(normalize_labels([{"sad": 0.0, "calm": 1.0}]))


def test_a_mood_has_its_commonest_spelling():
    spellings = Counter({"Sad": 3, "sad": 1, "CALM": 1, "calm": 1})
    assert list(count_posts_by_mood(spellings).items()) == [("calm", 2), ("Sad", 4)]


def test_the_limit_on_moods():
    assert len(count_posts_by_mood(Counter(map(str, range(MAX_MOODS))))) == MAX_MOODS
    with pytest.raises(MoodlexError, match="ids"):
        count_posts_by_mood(Counter(map(str, range(MAX_MOODS + 1))))
