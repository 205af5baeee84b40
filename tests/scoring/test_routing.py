import pickle

import numpy as np
import pandas as pd
import pytest

from spacy_moodlex import MoodlexError, score_texts
from spacy_moodlex.data import list_languages
from spacy_moodlex.scoring import RoutingModel, ScoringModel
from spacy_moodlex.scoring.bundled import load_bundled_scorers
from spacy_moodlex.text.batch import TextBatch

ROWS = [  # model-written
    ("en", "I am so happy about the new job. Thank you!"),
    ("es", "Estoy muy triste porque mi perro está enfermo. No puedo dormir."),
    ("fi", "Olen tänään todella iloinen, koska sain uuden työpaikan 😀 super"),
    ("en", ""),
    ("ja", "今日はとても嬉しいです。ありがとう！"),
    ("en", "wow"),
    ("de", "Ich habe große Angst vor der Prüfung."),
    ("es", "¡Qué asco de comida nos dieron ayer!"),
    ("en", "This is the worst day of my life."),
]
LANGUAGES, TEXTS = map(list, zip(*ROWS, strict=True))


@pytest.mark.parametrize("unit", ["text", "sentence"])
def test_each_row_is_scored_in_its_language(unit):
    frame = score_texts(TEXTS, unit=unit)
    for index, (language, text) in enumerate(ROWS):
        rows = frame[frame.get("text_id", frame.index) == index].reset_index(drop=True)
        assert set(rows["language"]) == {language}
        if language in list_languages():
            expected = score_texts([text], lang=language, unit=unit).drop(columns="text_id", errors="ignore")
            pd.testing.assert_frame_equal(rows[expected.columns], expected)
        else:
            assert rows[["valence", "emotion", "joy"]].isna().all(axis=None) and rows["word_count"].all()


def test_merged_terms_equal_those_of_each_language():
    model = pickle.loads(pickle.dumps(RoutingModel("en")))
    scores = model.score_batch(TextBatch.from_texts(TEXTS))
    assert scores.is_scored.tolist() == [language in list_languages() for language in LANGUAGES]
    for row in np.flatnonzero(scores.is_scored):
        single_model = ScoringModel(load_bundled_scorers(LANGUAGES[row]))
        for index, expected in enumerate(single_model.score_batch(TextBatch.from_texts([TEXTS[row]])).parts):
            part = scores.parts[index]
            units = slice(*part.offsets[row : row + 2])
            np.testing.assert_array_equal(part.values[units], expected.values)
            np.testing.assert_array_equal(part.flags[units], expected.flags)
            assert [entry >= 0 and model.get_entry_word(index, entry) for entry in part.entries[units]] == [
                entry >= 0 and single_model.get_entry_word(index, entry) for entry in expected.entries
            ]


def test_short_rows_take_the_main_language():
    assert score_texts([TEXTS[0], "ok", *[TEXTS[1]] * 3])["language"].tolist() == ["en", *["es"] * 4]
    assert score_texts([TEXTS[2], TEXTS[2], "super"])["valence"].isna().all()


def test_bundled_scorers_equal_the_default_pipeline(nlp, sample):
    pd.testing.assert_frame_equal(score_texts(sample[0], lang="EN-us"), score_texts(sample[0], nlp))


def test_language_errors(nlp):
    with pytest.raises(MoodlexError, match=f"'fi' has no bundled tables.*{', '.join(list_languages())}.*seeds="):
        score_texts(TEXTS, lang="fi")
    with pytest.raises(MoodlexError, match="language is 'en', but `lang=` is 'de'"):
        score_texts(TEXTS, nlp, lang="de")
