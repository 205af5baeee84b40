import math

import pytest
import spacy

from spacy_moodlex.core.errors import MoodlexError

# Invented ratings.
NORMS = "word,valence,arousal\nglad,8,6\ncry,2,7\nlamp,5,3\nfed up,3,5\n#glad,1,1\nagent,6,4\n‼,1,9\n"


@pytest.fixture
def load_norms_pipeline(tmp_path):
    def load_norms_pipeline(text=NORMS, lang="en", **config):
        (tmp_path / "mine.csv").write_text(text, "utf-8")
        nlp = spacy.blank(lang)
        nlp.add_pipe("moodlex_anew", config=config).load_norms(tmp_path / "mine.csv", scale="1..9")
        return nlp

    return load_norms_pipeline


def test_the_paper_takes_the_plain_mean_of_exact_words(load_norms_pipeline):
    doc = load_norms_pipeline(preset="paper")("Not GLAD!!! I cried, cry, very lamp")
    assert (doc._.valence, doc._.rated_words, doc._.coverage) == (5, 3, 3 / 7)
    assert doc._.arousal == pytest.approx(16 / 3) and not doc[1]._.negated


def test_a_word_alone_has_its_own_rating(load_norms_pipeline):
    nlp = load_norms_pipeline()
    assert [nlp(text)._.valence for text in ("Glad", "she cried", "fed up", "agent")] == [8, 2, 3, 6]
    assert nlp("glad")._.arousal == 6 and math.isnan(nlp("glad")._.dominance)


def test_context_moves_values_the_right_way(load_norms_pipeline):
    nlp = load_norms_pipeline()
    valences = [nlp(text)._.valence for text in ("cry", "not glad", "lamp", "slightly glad", "glad", "very glad")]
    assert valences == sorted(set(valences))
    assert nlp("not glad")._.arousal == 6 < nlp("glad!")._.arousal < nlp("GLAAAD!!!")._.arousal < 9
    assert nlp("cry. glad!")[0]._.arousal == nlp("cry.")[0]._.arousal
    assert nlp("very glad, no lamp! " * 30)._.valence == pytest.approx(nlp("very glad, no lamp!")._.valence)


def test_exclamation_marks_stress_words_and_are_none(load_norms_pipeline, nlp):
    for pipeline in (load_norms_pipeline(), nlp):
        assert pipeline("glad!!?!")._.rated_words == 1 and pipeline("the!!")._.rated_words == 0


def test_loaded_norms_are_saved_with_their_source(load_norms_pipeline, tmp_path):
    load_norms_pipeline().to_disk(tmp_path / "model")
    (tmp_path / "mine.csv").unlink()
    nlp = spacy.load(tmp_path / "model")
    assert nlp("glad")._.valence == 8 and math.isnan(nlp("happy")._.valence)
    assert "mine.csv" in nlp.meta["norms"]["moodlex_anew"]["source"]
    assert str(tmp_path) not in str(nlp.meta)


def test_a_language_without_tables_needs_norms_and_any_takes_them(load_norms_pipeline):
    nlp = spacy.blank("fi")
    nlp.add_pipe("moodlex_anew")
    with pytest.raises(MoodlexError, match=r"'fi'.*de, en.*load_norms"):
        nlp("ilo")
    nlp = load_norms_pipeline("word,valence,arousal\nglücklich,8,6\nweinen,2,6\n", "de")
    assert nlp("Sie weinte")._.valence == 2 and nlp("nicht glücklich")._.valence < 5


def test_cues_from_a_file_are_saved(load_norms_pipeline, tmp_path):
    (tmp_path / "cues.yml").write_text("negators: [no, nunca]\nmodifiers: {muy: 1.5}\nscope: 2\n")
    nlp = load_norms_pipeline("word,valence,arousal\nfeliz,8,6\ntriste,2,3\n", "es")
    nlp.get_pipe("moodlex_anew").load_cues(tmp_path / "cues.yml")
    nlp.to_disk(tmp_path / "model")
    nlp = spacy.load(tmp_path / "model")
    assert nlp("no estoy feliz")._.valence < 5 and nlp("muy feliz")._.valence > 8


@pytest.mark.parametrize("config, named", [({"preset": "fast"}, "'paper'"), ({"prefix": "my-"}, "prefix")])
def test_bad_settings(config, named):
    with pytest.raises(MoodlexError, match=named):
        spacy.blank("en").add_pipe("moodlex_anew", config=config)


@pytest.mark.parametrize(
    "file, source",
    [("warriner/BRM-emot-submit.csv", "Warriner"), ("glasgow/13428_2018_1099_MOESM2_ESM.csv", "Glasgow")],
)
def test_public_norms(data_dir, file, source):
    nlp = spacy.blank("en")
    pipe = nlp.add_pipe("moodlex_anew")
    pipe.load_norms(data_dir / file)
    assert source in pipe.norms.source and len(pipe.norms.words) > 4000
    assert nlp("they loved it")._.valence > 7 > 3 > nlp("murders")._.valence
