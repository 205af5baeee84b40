import gc
import json

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc, DocBin

from spacy_moodlex import MoodlexError, explain_scores
from spacy_moodlex.pipeline import entry_tables
from spacy_moodlex.pipeline.factories import make_bundled_pipeline

WORDS = st.sampled_from(["not", "very", "happy", "SAD", "fed up", "the", "!", ",", ".", ":)", "#sohappy", "😭", "qzx"])


def assert_explains_attributes(part):
    explanation = json.loads(json.dumps(explain_scores(part), allow_nan=False))
    for name, score in explanation["scores"].items():
        attribute = part._.emotions[name] if name in part._.emotions else part._.get(name)
        if score is None:
            assert attribute != attribute
        else:
            total = explanation["baseline"][name] + sum(term["contributions"][name] for term in explanation["terms"])
            assert score == attribute and total == pytest.approx(attribute, abs=1e-5)
    assert all(part.doc.text[term["start"] : term["end"]] == term["text"] for term in explanation["terms"])


@pytest.fixture(scope="module")
def pipelines(nlp, fitted, sample, tmp_path_factory):
    path = tmp_path_factory.mktemp("norms") / "norms.csv"
    path.write_text("word,valence,arousal\nhappy,8,6\nsad,2,\nfed,5.5,3\n")
    loaded, with_rules, paper = make_bundled_pipeline(), make_bundled_pipeline(), spacy.blank("en")
    loaded.get_pipe("moodlex_anew").load_norms(path, scale="1..9")
    loaded.get_pipe("moodlex_ealda").fit(*sample, n_sweeps=10)
    for _, pipe in with_rules.pipeline:
        pipe.load_cues({"negators": ["not"], "modifiers": {"very": 2}})
    paper.add_pipe("moodlex_anew", config={"preset": "paper"})
    paper.add_pipe("moodlex_ealda", config={"preset": "paper"}).fit(sample[0], n_sweeps=10)
    return [nlp, fitted, loaded, with_rules, paper]


@given(st.lists(WORDS, max_size=10).map(" ".join), st.slices(12))
def test_contributions_sum_to_each_score(pipelines, text, indices):
    for nlp in pipelines:
        doc = nlp(text)
        assert_explains_attributes(doc)
        assert_explains_attributes(doc[indices.start : indices.stop])


def test_terms_equal_manual_calculation(tmp_path):
    (tmp_path / "norms.csv").write_text("word,valence\nglad,8\ncry,3\n")
    nlp = spacy.blank("en")
    nlp.add_pipe("moodlex_anew", config={"preset": "paper", "prefix": "my_"}).load_norms(
        tmp_path / "norms.csv", scale="1..9"
    )
    explanation = explain_scores(nlp("Glad to cry"), prefix="my_")
    assert explanation["scores"] == {"valence": 5.5, "arousal": None, "dominance": None}
    summary = [(term["entry"], term["weight"], term["contributions"]["valence"]) for term in explanation["terms"]]
    assert summary == [("glad", 0.5, 1.5), ("cry", 0.5, -1.0)]


def test_a_term_shows_its_entry_and_the_effect_of_its_context(nlp):
    terms = {term["text"]: term for term in explain_scores(nlp("I am not happy. Sooo FED UP"))["terms"]}
    happy, norms = terms["happy"], nlp.get_pipe("moodlex_anew").norms
    assert happy["lexicon_values"]["valence"] == pytest.approx(norms.ratings[norms.words.index("happy"), 0])
    assert happy["negated"] and happy["context_values"]["valence"] < 5 and happy["lexicon_values"]["joy"] > 0.5
    assert terms["FED UP"]["entry"] == "fed up"


def test_entries_are_those_of_the_table_that_scored_the_doc():
    nlp = make_bundled_pipeline()
    doc = nlp("a happy layover")
    expected = explain_scores(doc)
    nlp.get_pipe("moodlex_anew").override_entries({"happy": {"valence": 1}})
    del nlp
    gc.collect()
    assert explain_scores(doc) == expected and expected["terms"][0]["entry"]


def test_stored_docs_are_explained_with_or_without_their_table(nlp, monkeypatch):
    doc = nlp("so happy")
    expected = explain_scores(doc)
    (stored,) = DocBin(docs=[doc], store_user_data=True).get_docs(nlp.vocab)
    monkeypatch.setattr(entry_tables, "_recent_tables", {})
    assert explain_scores(stored) == expected
    monkeypatch.setattr(entry_tables, "_recent_tables", {})
    monkeypatch.setattr(entry_tables, "_annotators", set())
    assert_explains_attributes(stored)
    assert {term["entry"] for term in explain_scores(stored)["terms"]} == {None}


def test_sliced_and_joined_docs_name_no_wrong_entry(nlp):
    other = spacy.blank("en", vocab=nlp.vocab)
    other.add_pipe("moodlex_anew").override_entries({"qzx": {"valence": 1}})
    assert explain_scores(nlp("so very sad")[2:].as_doc(copy_user_data=True))["terms"][0]["entry"] == "sad"
    joined = Doc.from_docs([nlp("sad", disable=["moodlex_ealda"]), other("qzx")])
    assert [(term["text"], term["entry"]) for term in explain_scores(joined)["terms"]] == [("sad", None), ("qzx", None)]


def test_invalid_arguments_raise(nlp):
    with pytest.raises(MoodlexError, match="got a str"):
        explain_scores("happy")
    with pytest.raises(MoodlexError, match="No moodlex annotator"):
        explain_scores(nlp.make_doc("happy"))
