import math

import pytest
import spacy
from spacy.tokens import DocBin
from spacy.training import Example

from spacy_moodlex.pipeline.scorers import score_emotions, score_moods, score_norms


def make_examples(nlp, *pairs):
    return [Example(nlp(text), Example.from_dict(nlp.make_doc(text), {"cats": cats}).y) for text, cats in pairs]


@pytest.fixture
def rated_nlp(tmp_path):
    path = tmp_path / "norms.csv"
    path.write_text("word,valence,arousal\nlow,2,3\nmid,4,3\nhigh,9,3\n")
    nlp = spacy.blank("en")
    nlp.add_pipe("moodlex_anew").load_norms(path, scale=(1, 9))
    return nlp


def test_r_uses_only_the_rated_examples(rated_nlp):
    pairs = [(text, {"valence": gold, "arousal": gold}) for text, gold in [("low", 1), ("mid", 3), ("high", 2)]]
    scores = score_norms(make_examples(rated_nlp, *pairs, ("high", {})))
    # Deviations (-3, -1, 4) and (-1, 1, 0). Arousal does not vary, and dominance has no gold.
    assert scores == {"valence_r": pytest.approx(2 / math.sqrt(26 * 2)), "arousal_r": None, "dominance_r": None}


def test_missing_predictions_do_not_increase_r(rated_nlp):
    pairs = [(text, {"valence": gold}) for text, gold in [("low", 1), ("mid", 3), ("unrated", 8)]]
    # Deviations (-1, 1, 0) and (-3, -1, 4); without the third text r would be 1.
    assert score_norms(make_examples(rated_nlp, *pairs))["valence_r"] == pytest.approx(2 / math.sqrt(2 * 26))


def test_emotion_metrics_equal_manual_calculation(nlp):
    pairs = [("furious", 1), ("furious", 1), ("furious", 0), ("delighted", 1), ("delighted", 0), ("", 1)]
    scores = score_emotions(make_examples(nlp, *((text, {"anger": gold}) for text, gold in pairs), ("furious", {})))
    assert scores["emotions_per_type"] == {"anger": pytest.approx({"p": 2 / 3, "r": 2 / 4, "f": 4 / 7})}
    # Of eight pairs, "furious" wins two and ties two, "delighted" ties one, and the empty text wins one.
    assert scores["emotions_auc_per_type"] == {"anger": pytest.approx(4.5 / 8)}
    assert scores["emotions_macro_f"] == pytest.approx(4 / 7)


def test_an_emotion_that_never_occurs_has_no_auc(nlp):
    scores = score_emotions(make_examples(nlp, ("furious", {"anger": 1, "joy": 0}), ("table", {"anger": 0, "joy": 0})))
    assert scores["emotions_auc_per_type"] == {"anger": 1.0}
    assert scores["emotions_macro_auc"] == 1.0


def test_no_gold_gives_none(nlp):
    unlabelled = make_examples(nlp, ("furious", {}))
    for score in (score_norms, score_emotions, score_moods):
        assert set(score(unlabelled).values()) == {None}


def test_textcat_score_keys_are_not_overwritten(nlp):
    labelled = make_examples(nlp, ("furious", {"anger": 1}), ("delighted", {"anger": 0}))
    assert "cats_f_per_type" in score_emotions(labelled)
    labelled[0].predicted.cats = {"spam": 0.5}
    assert "cats_f_per_type" not in score_emotions(labelled)


def test_mood_and_pattern_accuracy(fitted):
    text = "I am so angry"
    doc = fitted(text)
    exemplars = {doc._.mood: doc._.mood_pattern, "near": doc._.mood_pattern, "far": "far"}
    golds = [{doc._.mood: 1, "far": 1}, {"near": 1}, {"far": 1, doc._.mood: 0}, {"unknown": 1}]
    scores = score_moods(make_examples(fitted, *((text, cats) for cats in golds)), exemplars=exemplars)
    assert scores == pytest.approx({"mood_acc": 1 / 3, "mood_pattern_acc": 2 / 3})


def test_spacy_evaluate_prints_emotions_and_saves_the_rest(fitted, fitted_path, tmp_path, capsys):
    golds = [("I am so angry", {"anger": 1, "angry": 1, "valence": 2}), ("So happy", {"anger": 0, "valence": 8})]
    DocBin(docs=[example.reference for example in make_examples(fitted, *golds)]).to_disk(tmp_path / "dev.spacy")
    spacy.cli.evaluate(str(fitted_path), tmp_path / "dev.spacy", silent=False)
    assert capsys.readouterr().out.count("anger") == 2  # in the table of P, R and F, and in that of AUC
    scores = spacy.cli.evaluate(str(fitted_path), tmp_path / "dev.spacy", per_component=True)
    assert scores["moodlex_anew"]["valence_r"] == pytest.approx(1)
    assert scores["moodlex_moods"]["mood_acc"] == float(fitted(golds[0][0])._.mood == "angry")


def test_prefix_is_added_to_score_keys():
    nlp = spacy.blank("en")
    nlp.add_pipe("moodlex_ealda", config={"prefix": "my_"})
    scores = nlp.evaluate(make_examples(nlp, ("furious", {"anger": 1}), ("delighted", {"anger": 0})))
    assert scores["my_emotions_macro_auc"] == 1.0
