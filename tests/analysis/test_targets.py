import math
import textwrap

import numpy as np
import pandas as pd
import pytest
import spacy
from spacy.cli import app
from spacy.tokens import DocBin
from typer.testing import CliRunner

import spacy_moodlex.cli  # noqa: F401
from spacy_moodlex import MoodlexError, MoodlexWarning, score_targets
from spacy_moodlex.io import read_targets
from spacy_moodlex.scoring.targets import DEFAULT_DECAY


def make_posts(*texts, **columns):
    return pd.DataFrame({"text": texts, **columns})


def find_span(doc, word):
    return doc.char_span(doc.text.index(word), doc.text.index(word) + len(word))


def count_mentions(texts, targets, **options):
    table = score_targets(make_posts(*texts), targets=targets, lang="en", **options).targets
    return dict(zip(table["target"], table["mentions"], strict=True))


@pytest.fixture(scope="module")
def reviews():
    rng = np.random.default_rng(0)
    clauses = {
        "the {} was wonderful": ["pizza", "wine list"],
        "the {} was rude and I am furious": ["waiter", "manager"],
        "we walked past the {}": ["station", "stations"],
    }
    options = [template.format(noun) for template, nouns in clauses.items() for noun in nouns]
    return make_posts(
        *(f"{first}, but {second}. Visit{i}" for i in range(200) for first, second in [rng.choice(options, 2)])
    )


@pytest.mark.parametrize(
    "text", ["I love Delta but I hate United.", "I love Delta and hate United", "United is awful. Delta is wonderful!"]
)
def test_two_targets_in_one_text_differ_in_sign(nlp, text):
    (doc,) = DocBin(docs=[nlp(text)], store_user_data=True).get_docs(nlp.vocab)
    delta, united = find_span(doc, "Delta"), find_span(doc, "United")
    assert united._.target_valence < 5 < delta._.target_valence
    assert max(delta._.target_emotions, key=delta._.target_emotions.get) == "joy"
    assert united._.target_emotions["joy"] < delta._.target_emotions["joy"] - 0.2


def test_target_valence_equals_manual_calculation(tmp_path):
    (tmp_path / "norms.csv").write_text("word,valence\ngood,8\nbad,2\nname,9\n")
    nlp = spacy.blank("en")
    nlp.add_pipe("moodlex_anew", config={"preset": "paper"}).load_norms(tmp_path / "norms.csv", scale="1..9")
    left = 2**-DEFAULT_DECAY.left_exponent
    right = DEFAULT_DECAY.right_factor * 3**-DEFAULT_DECAY.right_exponent
    right *= DEFAULT_DECAY.pause_factor * DEFAULT_DECAY.contrast_factor
    expected = (8 * left + 2 * right) / (left + right)
    text = "good old name, but so bad"
    assert nlp(text)[2:3]._.target_valence == pytest.approx(expected)
    assert score_targets(make_posts(text), nlp, targets=["name"]).targets["valence"][0] == pytest.approx(expected)


def test_a_span_without_scored_neighbors_has_no_score(nlp):
    for span in (nlp("wonderful")[:], nlp("")[:], nlp("so happy")[1:1], nlp.make_doc("so happy")[:1]):
        assert math.isnan(span._.target_valence) and all(map(math.isnan, span._.target_emotions.values()))


def test_a_corpus_gets_the_mean_of_the_span_attributes(nlp, sample):
    texts = [*sample[0][:100], "é😭 " + " ".join(sample[0][:100])]
    spans = [doc[t.i : t.i + 1] for doc in nlp.pipe(texts) for t in doc if t.lower_ in ("home", "house")]
    row = score_targets(make_posts(*texts), nlp, targets={"home": "house"}).targets.iloc[0]
    assert row["mentions"] == len(spans) > 10
    assert row["valence"] == pytest.approx(np.nanmean([span._.target_valence for span in spans]), abs=1e-5)
    assert row["fear"] == pytest.approx(np.nanmean([span._.target_emotions["fear"] for span in spans]), abs=1e-5)


def test_aliases_match_whole_words_and_the_longest_wins():
    texts = [
        "Mr.\n Darcy's aunt reunited with DARCY",
        "@United and #united",
        "Will will fly a 737 or 7370",
        "我爱北京啊",
    ]
    targets = {"Mr. Darcy": None, "Darcy": [], "airline": ["united"], "Will": None, 737: None, "北京": None}
    assert count_mentions(texts, targets) == {"Mr. Darcy": 1, "Darcy": 1, "airline": 2, "Will": 1, "737": 1, "北京": 1}
    assert count_mentions(["Rose rose"], ["Rose"], match_case=True) == {"Rose": 1}


def test_an_alias_that_never_occurs_is_named():
    with pytest.warns(MoodlexWarning, match="never occur.*'Lizy', 'Jane'"):
        assert count_mentions(["Elizabeth is sad"], {"Elizabeth": ["Lizy"], "Jane": []}) == {"Elizabeth": 1, "Jane": 0}


@pytest.mark.parametrize(
    ("targets", "message"),
    [
        (["Jane"], "None of the aliases 'Jane' occurs"),
        ({"Jane": ["Bennet"], "Mary": ["bennet"]}, "'Jane' and 'Mary' share the alias"),
        ({"Jane": [" "]}, "has ' ' as its name or an alias"),
        ({}, "lists 0 targets"),
        (None, "no subjects to discover"),
    ],
)
def test_invalid_targets_raise(targets, message):
    with pytest.raises(MoodlexError, match=message):
        score_targets(make_posts("Elizabeth is sad"), targets=targets)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("names.txt", "Elizabeth, Lizzy, Miss Eliza\n\nJane\n"),
        ("names.csv", "Elizabeth,Lizzy,Miss Eliza\nJane,,\n"),
        ("names.csv", '\ufeffTarget,Aliases,Note\r\nElizabeth,"Lizzy; Miss Eliza",heroine\r\nJane,,\r\n'),
        ("names.tsv", "alias\tname\nLizzy\tElizabeth\nMiss Eliza\tElizabeth\n\tJane\n"),
        ("names.yml", "Elizabeth: [Lizzy, Miss Eliza]\nJane:\n"),
    ],
)
def test_file_layouts_give_the_same_targets(tmp_path, name, content):
    (tmp_path / name).write_text(content, "utf-8")
    assert read_targets(tmp_path / name) == {"Elizabeth": ["Lizzy", "Miss Eliza"], "Jane": []}


def test_intervals_are_wider_where_authors_repeat_themselves():
    texts = ["I love Delta"] * 100 + ["I hate Delta"] * 100
    posts = make_posts(*texts, author=np.repeat(np.arange(10), 20))
    by_author, by_post = (
        score_targets(posts, targets=["Delta"], author=value).targets.iloc[0] for value in (None, False)
    )
    assert by_post["valence_low"] < by_post["valence"] < by_post["valence_high"]
    assert by_author["valence_high"] - by_author["valence_low"] > 3 * (by_post["valence_high"] - by_post["valence_low"])


def test_examples_are_the_extremes_and_quote_no_private_post():
    posts = make_posts(
        "I love Delta", "I hate Delta", "I hate Delta", "I loathe Delta", security=["", "", "", "private"]
    )
    result = score_targets(posts, targets=["delta"])
    assert result.targets["mentions"][0] == 4
    assert result.examples[["row", "before", "mention"]].to_numpy().tolist() == [
        [1, "I hate ", "Delta"],
        [0, "I love ", "Delta"],
    ]


def test_discovered_subjects_are_things_and_not_feelings(reviews):
    table = score_targets(reviews).targets.set_index("target")
    assert set(table.index) == {"pizza", "wine list", "waiter", "manager", "station"}
    assert table["aliases"]["station"] == "station; stations" and table["mentions"].is_monotonic_decreasing
    assert table["anger_low"]["waiter"] > table["anger_high"]["pizza"]


def test_the_command_counts_aliases_from_a_file(reviews, tmp_path):
    reviews.to_csv(tmp_path / "posts.csv")
    (tmp_path / "names.txt").write_text("=staff, waiter, manager, chef\n")
    arguments = ["moodlex", "targets", *(str(tmp_path / name) for name in ("posts.csv", "output"))]
    result = CliRunner().invoke(app, [*arguments, "--targets", str(tmp_path / "names.txt")])
    assert result.exit_code == 0 and "Warning: These aliases never occur" in result.output and "'chef'" in result.output
    row = pd.read_csv(tmp_path / "output/targets.csv").iloc[0]
    assert (row["target"], row["mentions"]) == ("'=staff", reviews["text"].str.count("waiter|manager").sum())
    assert read_targets(tmp_path / "output/targets.csv") == {"=staff": ["=staff", "waiter", "manager", "chef"]}


def test_a_hard_wrapped_file_is_one_text_and_a_file_of_posts_is_not(sample, tmp_path):
    prose = " ".join(sample[0][:60])
    (tmp_path / "novel.txt").write_text(textwrap.fill(prose, 70, break_on_hyphens=False))
    (tmp_path / "posts.txt").write_text("\n".join(sample[0][:60]))
    novel, posts = (score_targets(tmp_path / name, targets=["the"]) for name in ("novel.txt", "posts.txt"))
    assert (novel.post_count, posts.post_count) == (1, 60)
