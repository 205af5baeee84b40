import json
import tracemalloc
import warnings
from dataclasses import replace

import numpy as np
import pytest

from spacy_moodlex.core.corpus import EncodedCorpus
from spacy_moodlex.core.errors import MoodlexError, MoodlexWarning
from spacy_moodlex.core.seeds import validate_seeds
from spacy_moodlex.ealda import model
from spacy_moodlex.ealda.fit import fit_lexicon
from spacy_moodlex.ealda.lexicon import Lexicon
from spacy_moodlex.ealda.resources import LanguageResources
from spacy_moodlex.ealda.settings import PRESETS, RunOptions, Settings

SEEDS = {"fear": ["scared"], "joy": ["happy"]}
THEMES = {"fear": ["spider", "dentist", "cellar"], "joy": ["picnic", "puppy", "wedding"]}
GENERAL = Lexicon(
    ["scared", "happy", "elated", "gross", "table", "emily"],
    ("disgust", "fear", "joy"),
    np.array([[0, 0.9, 0], [0, 0, 0.9], [0, 0, 0.8], [0.9, 0, 0], [0, 0, 0], [np.nan] * 3], np.float32),
    np.full(3, 0.1, np.float32),
    np.full(3, 0.6, np.float32),
)


def make_tagged_posts(n=400):
    """Each has a word of its emotion's theme and six fillers, and half have its seed."""
    random, tags = np.random.default_rng(0), ["fear", "joy"] * (n // 2)
    fillers = [[f"w{i}" for i in row] for row in random.integers(80, size=(n, 6))]
    themes = [[THEMES[tag][random.integers(3)], *SEEDS[tag] * random.integers(2)] for tag in tags]
    return [theme + filler for theme, filler in zip(themes, fillers, strict=True)], tags


POSTS, TAGS = make_tagged_posts()


def fit(posts=POSTS, seeds=SEEDS, labels=None, settings=PRESETS["default"], resources=None, **options):
    return fit_lexicon(
        EncodedCorpus.from_lists(posts),
        LanguageResources(**resources or {}),
        seeds=seeds and validate_seeds(seeds),
        labels=labels,
        settings=settings,
        options=RunOptions(**options),
    )


def get_row(lexicon, word):
    return dict(zip(lexicon.emotions, lexicon.probabilities[lexicon.words.index(word)].tolist(), strict=True))


def add_posts_with(*words, n=40):
    return POSTS + [[*words, *(f"w{i}" for i in ids)] for ids in np.random.default_rng(1).integers(80, size=(n, 6))]


def assert_themes_learned(lexicon):
    for emotion, words in THEMES.items():
        for word in words:
            probabilities = get_row(lexicon, word)
            assert probabilities[emotion] > max(0.15, 0.8 * sum(probabilities.values()))
        assert set(words) <= set(lexicon.report["top_words"][emotion][:4])


def test_domain_words_are_learned():
    lexicon = fit()
    assert_themes_learned(lexicon)
    assert get_row(lexicon, "scared")["fear"] > 0.95 > get_row(lexicon, "spider")["fear"] > lexicon.floor
    assert np.median([sum(get_row(lexicon, f"w{i}").values()) for i in range(80)]) < 0.08
    assert lexicon.probabilities.sum(axis=1).max() <= 1.0001


def test_the_report_holds_the_diagnostics():
    calls = []
    lexicon = fit(report_progress=lambda done, total: calls.append((done, total)))
    report, spider, scared = lexicon.report, lexicon.words.index("spider"), lexicon.words.index("scared")
    assert json.loads(json.dumps(report, allow_nan=False)) == report
    assert report["converged"]
    assert calls[-1] == (report["n_sweeps"] * Settings.n_chains,) * 2
    assert report["seeds"]["fear"] == {"found": {"scared": sum("scared" in post for post in POSTS)}, "missing": []}
    assert set(report["candidates"]["fear"][:3]) == set(report["learned_words"]["fear"][:3]) == set(THEMES["fear"])
    assert min(report["chain_agreement"].values()) > 0.5
    assert len(report["topics"]) == Settings.n_topics
    assert lexicon.counts[spider] == sum("spider" in post for post in POSTS)
    assert 0.7 < lexicon.stability[spider] < 1
    assert lexicon.shift[spider] > 0.08 > lexicon.shift[scared]


def test_threads_do_not_change_the_lexicon_and_the_random_state_does():
    posts, tags = make_tagged_posts(40_000)
    options = {"labels": [tag if i % 3 else None for i, tag in enumerate(tags)], "settings": Settings(n_sweeps=12)}
    one, two = (fit(posts, n_threads=n, **options) for n in (1, 2))
    assert one.probabilities.tobytes() == two.probabilities.tobytes()
    assert one.report == two.report
    assert one.probabilities.tobytes() != fit(posts, random_state=1, **options).probabilities.tobytes()


def test_memory_is_under_eight_bytes_a_token():
    tokens = np.random.default_rng(0).integers(1000, size=3_000_000, dtype=np.int32)
    posts = EncodedCorpus(["scared", "happy", *map(str, range(998))], tokens, np.arange(0, len(tokens) + 1, 12))
    fit()  # compiling is not the corpus's cost
    tracemalloc.start()
    arguments = {"settings": Settings(n_sweeps=2, n_chains=2), "options": RunOptions(n_threads=1)}
    lexicon = fit_lexicon(posts, LanguageResources(), seeds=validate_seeds(SEEDS), **arguments)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak + tokens.nbytes + posts.offsets.nbytes < 8 * lexicon.report["n_tokens"]


def test_the_general_lexicon_is_the_prior_and_keeps_the_words_that_the_corpus_lacks():
    defaults = {"disgust": {"gross": 1.0}, "fear": {"zzqx": 1.0}, "joy": {"happy": 1.0}}
    lexicon = fit(seeds=None, resources={"default_seeds": defaults, "general_lexicon": GENERAL})
    assert_themes_learned(lexicon)
    assert get_row(lexicon, "elated") == get_row(GENERAL, "elated")
    assert np.isnan(get_row(lexicon, "emily")["joy"])
    assert lexicon.report["seeds"]["fear"]["missing"] == ["zzqx"]
    assert "happy" not in lexicon.report["candidates"]["joy"]


def test_the_general_lexicon_serves_emotions_of_the_same_name():
    lexicon = fit(seeds={"Joy": ["happy"], "dread": ["scared"]}, resources={"general_lexicon": GENERAL})
    assert get_row(lexicon, "elated") == {"Joy": pytest.approx(0.8), "dread": 0}
    assert get_row(lexicon, "spider")["dread"] > 4 * get_row(lexicon, "spider")["Joy"]


def test_a_lone_emotion_is_learned_against_none():
    lexicon = fit(seeds={"fear": ["scared"]})
    assert get_row(lexicon, "spider")["fear"] > 0.1 > 3 * get_row(lexicon, "puppy")["fear"]


def test_a_negated_word_is_not_evidence():
    lexicon = fit(add_posts_with("¬happy", "queue"))
    assert "¬happy" not in lexicon.words
    assert (
        get_row(lexicon, "queue")["joy"]
        < 0.05
        < lexicon.floor
        < get_row(fit(add_posts_with("happy", "queue")), "queue")["joy"]
    )


def test_ignored_and_protected_words_are_learned_only_as_seeds():
    posts, options = (
        add_posts_with("happy", "the", "emily"),
        {"resources": {"ignored_words": {"the"}, "protected_words": {"emily"}}},
    )
    lexicon = fit(posts, **options)
    assert not {"the", "emily"} & set(lexicon.words)
    assert "emily" not in json.dumps(lexicon.report)
    assert get_row(fit(posts, seeds=SEEDS | {"joy": ["emily"]}, **options), "emily")["joy"] > 0.9


@pytest.mark.parametrize("preset", PRESETS)
def test_a_word_of_few_distinct_posts_is_never_saved(preset):
    posts = (
        add_posts_with("happy", "secret", "happyname", n=4)
        + [["scared", "copied"]] * 50
        + [["fivefold", "happy", str(i)] for i in range(5)]
    )
    lexicon = fit(posts, seeds=SEEDS | {"joy": ["happ*"]}, settings=PRESETS[preset])
    saved = json.dumps([lexicon.words, lexicon.report])
    assert "fivefold" in saved
    assert not any(word in saved for word in ("secret", "copied", "happyname"))


def test_near_duplicates_do_not_dominate_an_emotion():
    pitch, random = ["happy", "casino", "bonus", "click", "spider", "win", "now"], np.random.default_rng(0)
    spam = [[*random.permutation(pitch), f"w{random.integers(80)}"] for _ in POSTS]
    lexicon = fit(POSTS + spam)
    assert_themes_learned(lexicon)
    assert "casino" not in lexicon.words
    assert 0.95 * len(spam) < lexicon.report["n_duplicates"] <= len(spam)


def test_phrase_wildcard_weighted_and_shared_seeds():
    seeds = {"fear": {"scared": 1, "on edge": 1, "shock": 1}, "joy": {"happy": 1, "cheer*": 1, "shock": 3, "okay": 0.3}}
    lexicon = fit(add_posts_with("on edge", "cheerfully", "shock", "okay", n=5), seeds=seeds)
    assert get_row(lexicon, "on edge")["fear"] > 0.9
    assert get_row(lexicon, "cheerfully")["joy"] > 0.9
    assert get_row(lexicon, "shock") == pytest.approx({"fear": 0.25, "joy": 0.75}, abs=0.1)
    assert 0.2 < get_row(lexicon, "okay")["joy"] < 0.6


def test_variants_and_vectors_extend_the_seeds():
    def lookup_vectors(words):
        known = {"scared": [1, 0, 0], "timid": [0.9, 0, 0.1], "happy": [0, 1, 0], "w1": [0, 0, 1]}
        return np.array([known.get(word, [0, 0, 0]) for word in words])

    posts = add_posts_with("timid") + [["scares", f"w{i}"] for i in range(9)]
    assert get_row(fit(posts), "timid")["fear"] < 0.05
    assert get_row(fit(posts), "scares")["fear"] > 0.2
    assert get_row(fit(posts, resources={"lookup_vectors": lookup_vectors}), "timid")["fear"] > 0.3


def test_absent_seeds_get_one_warning():
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        fit(seeds={"fear": ["scared", "zzqx"], "joy": ["happy", "qq*"]})
    assert [(w.category, str(w.message)) for w in caught] == [
        (MoodlexWarning, "These seeds do not occur in the corpus: 'zzqx', 'qq*'.")
    ]


def test_tags_become_the_emotions_and_give_the_thresholds():
    labels = [[tag, None, [tag.upper()], float("nan"), ""][i % 5] for i, tag in enumerate(TAGS)]
    labels[:2] = "fear", "joy"
    lexicon = fit([post[:1] + post[-6:] for post in POSTS], seeds=None, labels=iter(labels))
    assert lexicon.emotions == ("fear", "joy")
    assert_themes_learned(lexicon)
    assert lexicon.report["tagged_posts"] == {"fear": 80, "joy": 81}
    both = fit(seeds=None, labels=[["fear", "joy"] if tag == "fear" else "joy" for tag in TAGS])
    assert both.thresholds.max() < 0.5  # a post with both tags has under half of its θ in each


def test_tags_that_cannot_be_used_are_listed():
    with pytest.warns(MoodlexWarning, match="'peckish'"):
        assert fit(seeds=None, labels=["peckish", *TAGS[1:]]).emotions == ("fear", "joy")


def test_the_paper_preset_gives_each_word_one_emotion_or_none():
    lexicon = fit(settings=PRESETS["paper"], resources={"general_lexicon": GENERAL})
    assert set(lexicon.probabilities.ravel()) == set(lexicon.probabilities.sum(axis=1)) == {0, 1}
    assert "elated" not in lexicon.words
    assert lexicon.thresholds is None
    assert lexicon.report["n_tokens"] == sum(map(len, POSTS))


def test_the_paper_preset_has_the_papers_hyperparameters():
    omega = np.array([[1.0, 0], [0, 0]])
    priors = model.make_hyperparameters(omega, omega, np.array([7, 90]), np.zeros((1, 2)), PRESETS["paper"])
    assert np.allclose(priors.beta, [[0.95, 0.25, 0.5, 0.5, 0.5, 0.5], [0.25, 0.25, 0.5, 0.5, 0.5, 0.5]])
    assert np.allclose(priors.alpha, 0.45)
    assert priors.alpha_switch == (0.75, 0.75)


def test_the_papers_lexicon_rule_compares_with_the_mean_of_the_other_topics():
    counts = np.array([[6, 1, 9, 1], [3, 4, 1, 8], [1, 5, 0, 1]], np.float32)
    assert model.compute_hard_rows(np.zeros_like(counts), counts, 2).tolist() == [[1, 0], [0, 0], [0, 1]]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"seeds": SEEDS | {"fear": ["zzqx"]}}, "No seed of 'fear' occurs"),
        ({"seeds": None}, "`seeds=` or `labels=`"),
        ({"seeds": None, "labels": [i % 201 for i in range(2010)], "posts": [["a"]] * 2010}, "the limit is 200"),
        ({"posts": [[], []]}, "no words"),
        ({"labels": TAGS[1:]}, "399 labels for 400 texts"),
        ({"labels": [None] * 400}, "No text has a tag"),
        ({"labels": ["calm"] * 400}, "No tag is one of"),
        ({"labels": ["calm"] * 400, "seeds": None}, "two tags"),
        ({"labels": range(10**9)}, "not ids"),
        ({"settings": Settings(n_topics=255)}, "254 at most"),
        ({"n_threads": 0}, "n_threads"),
        ({"random_state": -1}, "random_state"),
    ],
)
def test_errors_name_their_cause(options, message):
    with pytest.raises(MoodlexError, match=message):
        fit(**options)


@pytest.mark.parametrize("setting", [{"n_topics": 0}, {"n_sweeps": 2.5}, {"n_chains": "3"}, {"alpha": float("nan")}])
def test_bad_settings_are_named(setting):
    with pytest.raises(MoodlexError, match=next(iter(setting))):
        replace(PRESETS["default"], **setting)
