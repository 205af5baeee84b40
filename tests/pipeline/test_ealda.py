import csv

import numpy as np
import pandas as pd
import pytest
import spacy
from spacy.tokens import DocBin

from spacy_moodlex.core.errors import MoodlexError, MoodlexWarning
from spacy_moodlex.pipeline.corpus import make_corpus
from spacy_moodlex.pipeline.lexicon_trainer import LexiconTrainer

LOCATIONS = ["home", "work", "school", "night", "noon", "camp", "sea", "church", "dawn", "lunch", "dusk", "breakfast"]
POSTS = [
    f"{feeling} at {location}" for location in LOCATIONS for feeling in ("fed up with the zorp", "serene by the blick")
]
SEEDS = {"weariness": ["Fed-Up"], "peace": {"seren*": 2}}


def make_pipeline(lang="en", **config):
    nlp = spacy.blank(lang)
    return nlp, nlp.add_pipe("moodlex_ealda", config=config)


def test_custom_emotions_from_phrase_and_wildcard_seeds():
    nlp, pipe = make_pipeline()
    pipe.fit((nlp.make_doc(post) for post in POSTS), seeds=SEEDS)
    assert pipe.labels == ("weariness", "peace")
    assert [nlp(text)._.emotion for text in ("fed up", "serene", "not serene")] == ["weariness", "peace", None]
    assert nlp("zorp")._.emotions["weariness"] > 0.5 < nlp("blick")._.emotions["peace"]


def test_function_words_are_not_held_unless_they_are_seeds():
    _, pipe = make_pipeline()
    posts = LexiconTrainer(pipe, {"doubt": ["very"]}, True, {}).make_block_encoder()(["it is a very old zorp", "it is"])
    assert [posts.words[token] for token in posts.tokens] == ["very", "old", "zorp"]
    assert posts.offsets.tolist() == [0, 3, 3] and "very" in pipe.encoder.function_words


def test_posts_that_differ_in_function_words_alone_are_not_copies(monkeypatch):
    monkeypatch.setattr("spacy_moodlex.pipeline.lexicon_trainer.BLOCK_SIZE", 5)
    posts = [*POSTS, "the zorp", "a zorp", "my zorp", "it is", "it was", "The zorp", "IT IS"]
    assert make_pipeline()[1].fit(posts, seeds=SEEDS).lexicon.report["n_duplicates"] == 2


def test_absent_seeds():
    _, pipe = make_pipeline()
    with pytest.warns(MoodlexWarning, match="zzqx") as caught:
        pipe.fit(POSTS, seeds=SEEDS | {"weariness": ["fed up", "zzqx"]})
    assert len(caught) == 1
    with pytest.raises(MoodlexError, match="dread"):
        pipe.fit(POSTS, seeds=SEEDS | {"dread": ["zzqx"]})
    assert pipe.labels == ("weariness", "peace")
    with pytest.warns(MoodlexWarning, match="default seed of 'anger'"):
        pipe.fit([f"so happy at {location}" for location in LOCATIONS], general_prior=False)


def test_emotions_named_in_python_keep_their_spelling():
    assert make_pipeline()[1].fit(POSTS, seeds={"Müde": ["fed up"], "Ruhig": ["serene"]}).labels == ("Müde", "Ruhig")


def test_a_configs_reader_leaves_no_word_in_the_string_store(tmp_path):
    DocBin(docs=spacy.blank("en").pipe([*POSTS, "secretword"])).to_disk(tmp_path / "posts.spacy")
    nlp, pipe = make_pipeline()
    pipe.initialize(list, nlp=nlp, corpus=spacy.training.Corpus(tmp_path / "posts.spacy"), seeds=SEEDS)
    assert "secretword" not in nlp.vocab.strings and nlp("serene")._.emotion == "peace"


@pytest.mark.parametrize(("author", "is_learned"), [(True, False), ("user_id", False), (False, True)])
def test_a_configs_reader_finds_the_authors(tmp_path, author, is_learned):
    pd.DataFrame({"text": POSTS, "user_id": [1, 2, 3] * 8}).to_csv(tmp_path / "posts.csv")
    nlp, pipe = make_pipeline()
    pipe.initialize(list, nlp=nlp, corpus=make_corpus(tmp_path / "posts.csv", author=author), seeds=SEEDS)
    assert ("zorp" in pipe.lexicon.words) == is_learned


def test_the_pipelines_vectors_extend_the_seeds_and_keep_no_word():
    nlp, pipe = make_pipeline()
    random = np.random.default_rng(0)
    for word in [*LOCATIONS, "cross", "serene", *(f"filler{i}" for i in range(50))]:
        nlp.vocab.set_vector(word, random.normal(size=32))
    nlp.vocab.set_vector("tranquil", nlp.vocab.get_vector("serene") + 0.01)
    posts = [f"{word} {location}" for word in ("cross", "serene", "tranquil") for location in LOCATIONS]
    pipe.fit([*posts, "secretword"], seeds={"ire": ["cross"], "peace": ["serene"]}, general_prior=False)
    assert nlp("tranquil")._.emotion == "peace"
    assert "secretword" not in nlp.vocab.strings


def test_german_from_seeds_or_from_tags(root):
    with (root / "projects/moodlex/sample/posts_de.csv").open(encoding="utf-8") as file:
        texts, tags = zip(*((row["text"], row["mood"]) for row in csv.DictReader(file)), strict=True)
    unsupported, unsupported_pipe = make_pipeline("fi")
    for attempt in (lambda: unsupported("pelko"), lambda: unsupported_pipe.fit(texts)):
        with pytest.raises(MoodlexError, match=r"'fi'.*seeds"):
            attempt()
    nlp, pipe = make_pipeline("de")
    for supervision in ({"labels": tags}, {"seeds": root / "projects/moodlex/sample/seeds_de.yml"}):
        pipe.fit(texts, **supervision)
        assert [nlp(text)._.emotion for text in ("Ich habe Angst", "so traurig")] == ["angst", "trauer"]


def test_the_paper_preset_stems_and_ignores_negation(sample):
    nlp, pipe = make_pipeline(preset="paper")
    with pytest.raises(MoodlexError, match="not fitted"):
        nlp("happy")
    pipe.fit(sample[0])
    assert "happi" in pipe.lexicon.words and set(np.unique(pipe.lexicon.probabilities)) == {0, 1}
    assert nlp("not happiness")._.emotions == nlp("happy")._.emotions


@pytest.mark.parametrize(
    "texts, options, named",
    [
        ([], {}, "empty"),
        ("one text", {}, "pass a list"),
        (pd.DataFrame({"text": POSTS}), {}, "a column"),
        (POSTS, {"topics": 3}, "n_topics"),
        (POSTS, {"n_chains": 0}, "n_chains"),
        (POSTS, {"labels": ["a", "b"]}, "labels"),
    ],
)
def test_errors_name_their_cause(texts, options, named):
    with pytest.raises(MoodlexError, match=named):
        make_pipeline()[1].fit(texts, **options)


def test_initialize_without_a_corpus_fits_nothing():
    nlp, _ = make_pipeline()
    before = nlp("so happy")._.emotions
    nlp.initialize()
    assert nlp("so happy")._.emotions == before
