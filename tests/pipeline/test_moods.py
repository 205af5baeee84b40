import csv
import gc
import io
import itertools
import json
import math
import pickle
import random
import subprocess
import sys

import numpy as np
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import mutual_info_score
from spacy.tokens import Doc, DocBin
from spacy.training import Example

from spacy_moodlex.core.errors import MoodlexError, MoodlexWarning
from spacy_moodlex.moods import fit, sampling, training
from spacy_moodlex.pipeline import moods as component

WORDS = {
    "happy": "party smile sunshine laugh cake",
    "cheerful": "party smile sunshine laugh song",
    "sad": "funeral tears grief lonely rain",
    "gloomy": "funeral tears grief lonely fog",
}
FILLER = "today street table window morning paper"
GROUPS = {frozenset(["happy", "cheerful"]), frozenset(["sad", "gloomy"])}


def make_corpus(n=40):
    rng, labels = random.Random(0), list(WORDS) * n
    texts = [" ".join(["the", *rng.sample(WORDS[m].split(), 3), *rng.sample(FILLER.split(), 2)]) for m in labels]
    return [f"{text} post{i}" for i, text in enumerate(texts)], labels  # a unique word prevents most near-copies


def fit_pipeline(texts, labels, lang="en", config=None, **options):
    nlp = spacy.blank(lang)
    return nlp, nlp.add_pipe("moodlex_moods", config=config or {}).fit(texts, labels, **{"n_resamples": 8} | options)


def get_groups(pipe):
    return {frozenset(pattern["moods"]) for pattern in pipe.patterns}


def format_scores(doc):
    """As text, in which NaN equals NaN."""
    return repr([doc._.moods, doc._.mood, doc._.mood_pattern])


def assert_same_fit(one, other):
    np.testing.assert_equal(one.get_state(), other.get_state())


@pytest.fixture(scope="module")
def nlp():
    return fit_pipeline(*make_corpus())[0]


@pytest.fixture
def pipe(nlp):
    return nlp.get_pipe("moodlex_moods")


def test_patterns(pipe):
    pleasant, unpleasant = pipe.patterns
    assert get_groups(pipe) == GROUPS
    assert list(pleasant) == ["exemplar", "moods", "valence", "arousal", "stability"]
    assert pleasant["exemplar"] in ("happy", "cheerful") and pleasant["valence"] > 6 > 4 > unpleasant["valence"]
    assert pipe.result.stability.tolist() == [1] * 4


def test_the_figures_have_their_numbers(pipe):
    result = pipe.result
    assert set(result.words) == set(" ".join([*WORDS.values(), FILLER]).split())
    assert result.word_totals.tolist() == sorted(result.word_totals, reverse=True) and result.word_totals.sum() == 800
    np.testing.assert_allclose(result.usage.sum(axis=1), 1)
    assert result.word_ratings[result.words.index("smile"), 0] > 6
    assert result.mds.shape == (4, 2)
    assert {frozenset(result.moods[int(i)] for i in step[:2]) for step in result.linkage[:2]} == GROUPS


def test_associations_both_ways(pipe):
    result = pipe.result
    assert result.words_for("Happy", 1)[0].word == "cake"
    assert {a.word for a in result.words_for("happy", 2, avoided=True)} < set(WORDS["sad"].split())
    assert {a.mood for a in result.moods_for("tears")} == {"sad", "gloomy"}
    assert {a.mood for a in result.moods_for("tears", avoided=True)} == {"happy", "cheerful"}
    assert [a.direction for a in result.associations(1)] == ["used", "avoided"] * 4
    with pytest.raises(MoodlexError, match="zzqx"):
        result.moods_for("zzqx")


def test_posts_with_several_tags_or_none():
    texts, labels = make_corpus()
    labels = [None if i % 7 == 0 else [m, "sad"] if i % 5 == 0 else [m] for i, m in enumerate(labels)]
    result = fit_pipeline(texts, labels)[1].result
    tagged = [(text.split(), tags) for text, tags in zip(texts, labels, strict=True) if tags]
    assert (result.n_posts, result.n_untagged) == (137, 23)
    for mood, word, gain, _ in result.associations(3):
        nats = mutual_info_score([mood in tags for _, tags in tagged], [word in words for words, _ in tagged])
        assert gain == pytest.approx(nats / math.log(2), abs=1e-12)


def test_prediction(nlp, pipe):
    doc = nlp("Rain at the FUNERAL")
    assert doc._.mood == "sad" and doc._.mood_pattern == pipe.patterns[1]["exemplar"]
    assert list(doc._.moods) == sorted(WORDS) and sum(doc._.moods.values()) == pytest.approx(1)
    assert nlp("a wonderful delightful holiday")._.mood_pattern == pipe.patterns[0]["exemplar"]
    columns = pipe.text_scorer.get_columns(pipe.predict([doc, nlp("")]))
    assert columns["mood"].tolist() == ["sad", None] and columns["mood_pattern"].tolist() == [doc._.mood_pattern, None]


@pytest.mark.parametrize("text", ["", "the", "zzqx 42 !", "https://example.org"])
def test_no_evidence(nlp, text):
    doc = nlp(text)
    assert list(doc._.moods) == sorted(WORDS) and all(map(math.isnan, doc._.moods.values()))
    assert doc._.mood is None and doc._.mood_pattern is None


@given(st.lists(st.lists(st.text() | st.sampled_from(["not", "smile", "tears", "the"])).map(" ".join), max_size=4))
def test_a_text_scores_the_same_alone_and_in_a_batch(nlp, texts):
    assert [format_scores(doc) for doc in nlp.pipe(texts)] == [format_scores(nlp(text)) for text in texts]


def test_order_and_blocks_change_nothing(monkeypatch):
    monkeypatch.setattr(sampling, "SAMPLE_POSTS", 100)
    posts = list(zip(*make_corpus(), strict=True))
    expected = fit_pipeline(*zip(*posts, strict=True))[1]
    random.Random(1).shuffle(posts)

    def map_blocks(function):
        function = pickle.loads(pickle.dumps(function))
        return (function(*zip(*posts[start : start + 7], strict=True)) for start in range(0, len(posts), 7))

    assert_same_fit(spacy.blank("en").add_pipe("moodlex_moods").fit_blocks(map_blocks, n_resamples=8), expected)


def test_generators_of_docs_are_read_once(monkeypatch, nlp, pipe):
    monkeypatch.setattr(component, "BLOCK_SIZE", 50)
    monkeypatch.setattr(component, "_SPOOL_BYTES", 1000)
    texts, labels = make_corpus()
    assert_same_fit(fit_pipeline(map(nlp.make_doc, texts), iter(labels))[1], pipe)


def test_case_and_spaces_do_not_make_a_new_mood(pipe):
    texts, labels = make_corpus()
    assert_same_fit(fit_pipeline(texts, [f" {m.upper()} " if i % 3 == 0 else m for i, m in enumerate(labels)])[1], pipe)


def test_names_play_no_part_in_the_patterns(pipe):
    texts, labels = make_corpus()
    code = dict(zip(pipe.labels, ["zq4", "zq3", "zq2", "zq1"], strict=True))
    coded = fit_pipeline(texts, [code[label] for label in labels])[1]
    assert {p["exemplar"] for p in coded.patterns} == {code[p["exemplar"]] for p in pipe.patterns}
    assert get_groups(coded) == {frozenset(map(code.get, group)) for group in GROUPS}
    assert [p["valence"] for p in json.loads(json.dumps(coded.patterns, allow_nan=False))] == [None, None]


def test_the_tree_places_an_unrated_mood(pipe):
    texts, labels = make_corpus()
    result = fit_pipeline(texts, [m.replace("sad", "zzqx") for m in labels], tree={"zzqx": "sad", "sad": None})[
        1
    ].result
    assert result.placed_by == ["cheerful", "gloomy", "happy", "sad"]
    np.testing.assert_array_equal(result.places, pipe.result.places)


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_identical_usage_is_one_pattern(tmp_path, preset):
    nlp = make_pipeline_with_norms(tmp_path, preset)
    pipe = nlp.get_pipe("moodlex_moods").fit(
        ["smile smile tears"] * 60, ["a"] * 10 + ["b"] * 20 + ["c"] * 30, significance=1
    )
    assert [pattern["moods"] for pattern in pipe.patterns] == [["a", "b", "c"]]
    assert not pipe.result.mds.any()


def test_two_repeated_posts_give_a_predictor_but_no_patterns():
    with pytest.warns(MoodlexWarning, match="No patterns"):
        nlp, pipe = fit_pipeline(["so happy", "so sad"] * 10, ["up", "down"] * 10)
    assert pipe.patterns == pipe.result.words == list(pipe.result.associations()) == []
    assert nlp("sad")._.mood == "down"


def test_shuffled_tags_give_no_patterns(tmp_path):
    texts, labels = make_corpus()
    random.Random(0).shuffle(labels)
    with pytest.warns(MoodlexWarning, match=r"No patterns: .* permuted tags \(p = 0\."):
        nlp, pipe = fit_pipeline(texts, labels)
    assert pipe.patterns == [] and pipe.result.p_value > 0.05 and np.isnan(pipe.result.stability).all()
    nlp.to_disk(tmp_path)
    doc = spacy.load(tmp_path)("tears")
    assert doc._.mood in WORDS and doc._.mood_pattern is None
    assert pipe.text_scorer.get_columns(pipe.predict([doc]))["mood_pattern"].tolist() == [None]
    scores = nlp.evaluate([Example.from_dict(nlp.make_doc("tears"), {"cats": {doc._.mood: 1.0}})])
    assert (scores["mood_acc"], scores["mood_pattern_acc"]) == (1, None)
    paper = make_pipeline_with_norms(tmp_path, "paper").get_pipe("moodlex_moods").fit(texts, labels)
    assert paper.patterns and paper.result.p_value is None


def read_saved_bytes(pipe):
    with np.load(io.BytesIO(pipe.to_bytes())) as archive:
        return b"".join(array.tobytes() for array in archive.values())


def make_distinct_posts(template, count):
    """Return posts that share only the words of `template`."""
    return [template.format(f"a{i} b{i} c{i} d{i} e{i}") for i in range(count)]


def test_rare_moods_are_counted_and_nothing_rare_is_saved_or_printed():
    texts, labels = make_corpus()
    texts += make_distinct_posts("zzqrare smile {}", 4) + ["zzqspam smile"] * 20 + ["the"] * 10 + ["fog"]
    texts += make_distinct_posts("rain {}", 6)
    labels += ["happy"] * 24 + ["wordless"] * 10 + ["zzqtag"] + ["damp"] * 6
    with pytest.warns(MoodlexWarning, match=r"Left out 3 of 7 tags .* among them 'damp' \(6\)\.$"):
        nlp, pipe = fit_pipeline(texts, labels)
    assert pipe.result.left_out == {"wordless": 10, "zzqtag": 1, "damp": 6} and get_groups(pipe) == GROUPS
    assert b"sunshine" in read_saved_bytes(pipe) and b"zzq" not in read_saved_bytes(pipe)
    assert not any("zzq" in string for string in nlp.vocab.strings)


@pytest.mark.parametrize(
    ("posts", "n_authors", "is_saved"),
    [
        (make_distinct_posts("smile zzqword {}", 6), 6, True),
        (make_distinct_posts("smile zzqword {}", 6), 4, False),
        ([f"smile zzqword by the old harbour wall at dusk {word}" for word in FILLER.split()], 6, False),
        (make_distinct_posts("I met Zzqword there {}", 6), 6, False),
    ],
    ids=["control", "four authors", "near-copies", "name"],
)
def test_a_saved_word_has_five_sources_and_is_no_name(posts, n_authors, is_saved):
    texts, labels = make_corpus()
    authors = [*range(len(texts)), *(f"author {i % n_authors}" for i in range(len(posts)))]
    pipe = fit_pipeline(texts + posts, labels + ["happy"] * len(posts), authors=authors)[1]
    assert (b"zzqword" in read_saved_bytes(pipe)) == is_saved


@pytest.mark.parametrize("n_authors", [1, 6])
def test_a_bigram_of_common_words_needs_five_authors(n_authors):
    texts, labels = make_corpus()
    authors = [*range(len(texts)), *(f"author {i % n_authors}" for i in range(6))]
    pipe = fit_pipeline(texts + make_distinct_posts("cake funeral {}", 6), labels + ["sad"] * 6, authors=authors)[1]
    words, pairs = pipe.result.predictor.words, pipe.result.predictor.pairs
    assert (words.index("cake") * len(words) + words.index("funeral") in pairs) == (n_authors == 6)


def test_free_text_that_one_author_repeats_is_no_mood():
    texts, labels = make_corpus()
    texts, labels = texts + make_distinct_posts("tears {}", 12), labels + ["missing zzqname so much"] * 12
    with pytest.warns(MoodlexWarning, match=r"Left out 1 of 5 tags .* few authors\.$"):
        pipe = fit_pipeline(texts, labels, authors=[*range(160), *["ann"] * 12])[1]
    assert b"zzqname" not in read_saved_bytes(pipe)
    assert "missing zzqname so much" in fit_pipeline(texts, labels, authors=range(172))[1].labels


def test_many_moods_bound_the_counts_and_the_predictor(monkeypatch):
    monkeypatch.setattr(fit, "MAX_CELLS", 4 * 15)
    monkeypatch.setattr(training, "MAX_WEIGHTS", 4 * 10)
    result = fit_pipeline(*make_corpus())[1].result
    assert len(result.words) == 15 and len(result.predictor.weights) < 5000  # 30,000 without the bound


def test_names_are_counted_but_sway_no_prediction():
    texts, labels = make_corpus()
    nlp, pipe = fit_pipeline([f"{t} michael" if m == "sad" else t for t, m in zip(texts, labels, strict=True)], labels)
    assert pipe.result.words_for("sad", 1)[0].word == "michael"
    assert format_scores(nlp("cake michael")) == format_scores(nlp("cake")) and nlp("michael")._.mood is None


def make_pipeline_with_norms(tmp_path, preset, lang="en"):
    path = tmp_path / "norms.csv"
    rows = "smile,8,6", "party,7.5,7", "tears,2,5", "grief,1.5,4", "fog,4,3", "cake,7,5", "sad,2,4", "unused,5,8.5"
    path.write_text("\n".join(["word,valence,arousal", *rows]))
    nlp = spacy.blank(lang)
    nlp.add_pipe("moodlex_anew").load_norms(path, scale=(1, 9))
    nlp.add_pipe("moodlex_moods", config={"preset": preset})
    return nlp


def test_the_paper_preset_is_euclidean_on_the_norms_words(tmp_path):
    texts, labels = make_corpus()
    texts[0] += " not smile smiles"
    pipe = make_pipeline_with_norms(tmp_path, "paper").get_pipe("moodlex_moods").fit(texts, labels)
    result = pipe.result
    assert sorted(result.words) == ["cake", "fog", "grief", "party", "smile", "tears"]
    words = {m: " ".join(t for t, tags in zip(texts, labels, strict=True) if tags == m).split() for m in result.moods}
    counts = np.array([[words[mood].count(word) for word in result.words] for mood in result.moods])
    usage = counts / counts.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(result.usage, usage)
    np.testing.assert_allclose(result.distances, np.linalg.norm(usage[:, None] - usage, axis=2))
    assert get_groups(pipe) == GROUPS
    assert [(p["valence"], p["arousal"]) for p in pipe.patterns] == [(2, 4), (None, None)]


def test_another_language_needs_no_norms_and_gets_no_english(tmp_path):
    nlp, pipe = fit_pipeline(*make_corpus(), lang="fi")
    assert get_groups(pipe) == GROUPS and pipe.patterns[0]["valence"] is None
    assert nlp("rain")._.mood == "sad" and nlp("wonderful")._.mood is None
    assert (
        make_pipeline_with_norms(tmp_path, "default", "fi")
        .get_pipe("moodlex_moods")
        .fit(*make_corpus())
        .patterns[0]["valence"]
        == 2
    )


@pytest.mark.parametrize(
    ("texts", "labels", "options", "message"),
    [
        ([], [], {}, "empty"),
        (["sad"], [None], {}, "None of the 1 posts has a tag"),
        (["sad"] * 20, ["low", "Low"] * 10, {}, "single mood"),
        (["sad"] * 4, ["a", "b"] * 2, {}, "lower `min_posts=`"),
        ([""] * 20, ["a", "b"] * 10, {}, "text column"),
        (["sad"] * 3, ["a"] * 2, {}, "2 labels but more texts"),
        (["sad"] * 2, ["a"] * 3, {}, "2 texts but more labels"),
        ("sad", ["a"], {}, "many texts"),
        (["sad"], None, {}, "for the labels"),
        ([3], ["a"], {}, "string or a Doc"),
        (itertools.repeat("sad"), itertools.count(), {}, "not ids"),
        (*make_corpus(), {"config": {"preset": "paper"}}, "load_norms"),
        (*make_corpus(), {"min_post": 3}, "no setting 'min_post'"),
        (*make_corpus(), {"preference": 2}, "from 0 to 1"),
        (*make_corpus(), {"significance": 0}, "`significance=`"),
        (*make_corpus(), {"authors": ["ann"]}, "1 authors but more texts"),
        (*make_corpus(), {"n_resamples": 0}, "above 0"),
        (*make_corpus(), {"tree": ["sad"]}, "parent"),
    ],
)
def test_errors(texts, labels, options, message):
    with pytest.raises(MoodlexError, match=message) as raised:
        fit_pipeline(texts, labels, **options)
    assert "\n" not in str(raised.value)


def test_an_unfitted_pipe_saves_and_says_what_it_needs():
    nlp = spacy.blank("en")
    pipe = nlp.add_pipe("moodlex_moods")
    nlp.initialize()
    pipe.from_bytes(pipe.to_bytes())
    for use in (lambda: nlp("sad"), lambda: pipe.patterns):
        with pytest.raises(MoodlexError, match="not fitted"):
            use()


def test_a_fresh_process_loads_the_pipeline_and_predicts_without_slow_imports(nlp, tmp_path):
    nlp.to_disk(tmp_path)
    code = (
        "import spacy, sys; doc = spacy.load(sys.argv[1])('tears in the rain');"
        "print([doc._.moods, doc._.mood, doc._.mood_pattern], {'sklearn', 'scipy.cluster'} & set(sys.modules))"
    )
    output = subprocess.run([sys.executable, "-c", code, tmp_path], capture_output=True, text=True, check=True).stdout
    assert output.strip() == f"{format_scores(nlp('tears in the rain'))} set()"


def test_round_trips(nlp, pipe):
    assert_same_fit(spacy.blank("en").add_pipe("moodlex_moods").from_bytes(pipe.to_bytes()), pipe)
    for doc in nlp.pipe(["tears in the rain", "zzqx"]):
        doc_bin = DocBin().from_bytes(DocBin(store_user_data=True, docs=[doc]).to_bytes())
        copies = [
            *doc_bin.get_docs(nlp.vocab),
            Doc(nlp.vocab).from_bytes(doc.to_bytes()),
            Doc(nlp.vocab).from_json(json.loads(json.dumps(doc.to_json(["moodlex"]), allow_nan=False))),
        ]
        assert {format_scores(copy) for copy in copies} == {format_scores(doc)}
    assert format_scores(pickle.loads(pickle.dumps(nlp))("cake")) == format_scores(nlp("cake"))


@pytest.mark.filterwarnings("ignore:.*W101")
def test_sliced_and_joined_docs_have_their_own_format_scores(nlp):
    assert format_scores(nlp("cake party and rain")[3:].as_doc(copy_user_data=True)) == format_scores(nlp("rain"))
    assert format_scores(Doc.from_docs([nlp("cake"), nlp("rain")])) == format_scores(nlp("cake rain"))


def test_a_slice_has_no_scores_once_its_pipe_is_gone():
    doc = fit_pipeline(*make_corpus(20))[0]("cake party and rain")
    gc.collect()
    assert doc._.mood is not None and doc[3:].as_doc(copy_user_data=True)._.mood is None


def test_two_pipes_are_independent(nlp):
    texts, labels = make_corpus()
    other = fit_pipeline(texts, [m.upper() for m in labels], config={"prefix": "other_"})[0]
    doc = other(nlp("rain"))
    assert (doc._.mood, doc._.other_mood) == ("sad", "SAD")


def test_initialize_fits_on_a_reader_and_evaluate_scores_it(pipe):
    nlp = spacy.blank("en")
    examples = [Example.from_dict(nlp.make_doc(t), {"cats": {m: 1.0}}) for t, m in zip(*make_corpus(), strict=True)]
    other = nlp.add_pipe("moodlex_moods")
    other.initialize(list, nlp=nlp, corpus=lambda nlp: examples, settings={"n_resamples": 8})
    assert_same_fit(other, pipe)
    measured = nlp.evaluate(examples)
    assert 0.6 < measured["mood_acc"] < measured["mood_pattern_acc"] == 1


def test_real_moods_fall_into_sensible_patterns(data_dir):
    with (data_dir / "empathetic/train.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    pipe = fit_pipeline([row["text"] for row in rows], [row["mood"] for row in rows])[1]
    pattern = pipe.cfg["exemplars"]
    pairs = [("afraid", "terrified"), ("angry", "furious"), ("sad", "devastated"), ("excited", "joyful")]
    assert all(pattern[one] == pattern[other] for one, other in pairs)
    assert len({pattern[one] for one, _ in pairs}) == 4
