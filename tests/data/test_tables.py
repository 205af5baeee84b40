import numpy as np
import pytest

from spacy_moodlex.data import load_json, load_tables
from spacy_moodlex.data.loader import DATA_DIRECTORY
from spacy_moodlex.data.tables import STEPS, read_tables, write_tables
from spacy_moodlex.ealda.lexicon import load_general_lexicon
from spacy_moodlex.text.encoder import load_bundled_encoder

TABLES = load_tables("en")
ROW = {word: row for row, word in enumerate(TABLES.words)}
FLOOR = load_general_lexicon("en").floor


def get_top_emotion(word):
    row = TABLES.probabilities[ROW[word]]
    return TABLES.emotions[row.argmax()] if row.max() >= FLOOR else None


def test_the_directory_is_at_most_seven_megabytes():
    assert sum(path.stat().st_size for path in (DATA_DIRECTORY / "en").iterdir() if path.is_file()) <= 7_000_000


def test_entries_are_distinct_and_in_normal_form():
    assert len(ROW) == len(TABLES.words) >= 50_000
    sample = TABLES.words[::50] + TABLES.words[-3000:]
    assert list(map(load_bundled_encoder("en").normalize_entry, sample)) == sample


def test_rows_are_whole_and_in_range():
    for table in TABLES.norms, TABLES.probabilities:
        assert len(table) == len(TABLES.words)
        assert (np.isnan(table).any(axis=1) == np.isnan(table).all(axis=1)).all()
        assert np.isnan(table[TABLES.protected]).all()
    assert np.nanmax(TABLES.probabilities.sum(axis=1)) <= 1
    assert (TABLES.thresholds > TABLES.alpha / TABLES.alpha.sum()).all()
    assert np.ptp(TABLES.alpha) < FLOOR


def test_shared_arrays_cannot_be_changed():
    with pytest.raises(ValueError, match="read-only"):
        TABLES.norms[0] = 1


def test_saving_keeps_values_to_within_a_step(tmp_path):
    tables = TABLES._replace(
        words=["a", "b c", "😀"],
        norms=np.array([[1, 5, 9], [np.nan] * 3, [2.34, 6.78, 4.5]]),
        probabilities=np.array([[1, 0], [0.37, 0.63], [np.nan] * 2]),
    )
    write_tables(tables, tmp_path / "tables.npz")
    loaded = read_tables(tmp_path / "tables.npz")
    assert loaded.words == tables.words
    np.testing.assert_allclose(loaded.norms, tables.norms, atol=4 / STEPS)
    np.testing.assert_allclose(loaded.probabilities, tables.probabilities, atol=2 / STEPS)


def test_the_seeds_for_feelings_have_their_emotion():
    seeds = load_json("en", "seeds")
    assert tuple(seeds) == TABLES.emotions
    for emotion, words in seeds.items():
        assert len(words) == 10  # the last two name events, which stir several emotions
        assert [get_top_emotion(word) for word in words[:8]] == [emotion] * 8


@pytest.mark.parametrize(
    ("entry", "emotion"),
    [
        ("fed up", "anger"),
        ("🤮", "disgust"),
        ("freaked him out", "fear"),
        ("cant wait", "joy"),
        ("passes away", "sadness"),
        (":o", "surprise"),
        ("table", None),
        ("pretty much", None),
        ("?", None),
        ("why", None),
    ],
)
def test_top_emotions(entry, emotion):
    assert get_top_emotion(entry) == emotion


@pytest.mark.parametrize("word", ["jamal", "emily", "london", "microsoft", "muslims", "kenyan", "lesbians", "deaf"])
def test_names_and_identity_words_are_protected(word):
    assert TABLES.protected[ROW[word]]


@pytest.mark.parametrize("word", ["joy", "hope", "grace"])
def test_a_common_word_wins_over_a_name(word):
    assert TABLES.norms[ROW[word], 0] > 6


@pytest.mark.parametrize("pair", [("mother", "father"), ("wives", "husbands"), ("sisters", "brothers")])
def test_words_that_differ_in_gender_share_their_values(pair):
    for table in TABLES.norms, TABLES.probabilities:
        assert (table[ROW[pair[0]]] == table[ROW[pair[1]]]).all()


@pytest.mark.parametrize("word", ["the", "of", "not", "very", "what", "!"])
def test_function_words_and_marks_have_no_norms(word):
    assert np.isnan(TABLES.norms[ROW[word]]).all()
