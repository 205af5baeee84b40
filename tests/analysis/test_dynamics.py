import numpy as np
import pandas as pd
import pytest
import spacy
from typer.testing import CliRunner

from spacy_moodlex import MoodlexError, MoodlexWarning, compute_arcs, compute_author_dynamics, score_texts
from spacy_moodlex.cli import app

PLEASANT, UNPLEASANT = "It was a wonderful happy day. ", "It was a terrible sad day. "
STORY = (
    PLEASANT * 40
    + UNPLEASANT * 8
    + "It was a terrible sad day and a terrible sad night and a terrible sad funeral. "
    + UNPLEASANT * 8
    + PLEASANT * 40
)


@pytest.fixture(scope="module")
def diaries(sample):
    """Twelve authors with 30 daily posts each. A higher author number has more pleasant posts."""
    rng, texts = (
        np.random.default_rng(0),
        score_texts(sample[0], lang="en").dropna(subset="valence").sort_values("valence")["text"].to_numpy(),
    )
    authors = np.repeat(np.arange(12), 30)
    dates = np.tile(pd.date_range("2024-01-01", periods=30), 12)
    return pd.DataFrame({"user": authors, "date": dates, "text": texts[rng.integers(150, size=360) + 22 * authors]})


def run_dynamics(*arguments):
    return CliRunner().invoke(app, ["dynamics", *map(str, arguments), "--workers", "1"])


def test_an_arc_finds_the_planted_low_and_its_passage(nlp):
    result = compute_arcs(pd.DataFrame({"title": ["story"], "text": [STORY]}), nlp)
    arc = result.arcs
    assert list(arc.columns[:6]) == ["text_id", "name", "position", "valence", "valence_low", "valence_high"]
    assert arc["position"].iloc[[0, -1]].tolist() == [0, 1] and set(arc["name"]) == {"story"}
    assert arc["valence"].iloc[0] == pytest.approx(nlp(PLEASANT)._.valence, abs=1e-4)
    assert (arc["valence_low"] <= arc["valence"]).all() and (arc["valence"] <= arc["valence_high"]).all()
    (low,) = result.peaks.query("score == 'valence' and direction == 'low'").itertuples()
    assert low.is_significant and 0.4 < low.position < 0.6
    assert low.passage == STORY[low.start : low.end] and "funeral" in low.passage
    assert len(result.peaks.query("score == 'valence' and direction == 'high'")) == 2


def test_an_arc_is_the_weighted_mean_of_its_sentences(nlp):
    sentences = score_texts([STORY], nlp, unit="sentence")
    word_counts = sentences["word_count"].to_numpy()
    centers, total = word_counts.cumsum() - word_counts / 2, word_counts.sum()
    arc = compute_arcs(pd.DataFrame({"text": [STORY]}), nlp, window=0.3).arcs
    weights = word_counts * np.exp(-4 * np.log(2) * ((centers / total - arc[["position"]].to_numpy()) / 0.3) ** 2)
    np.testing.assert_allclose(
        arc["sadness"], weights @ sentences["sadness"].to_numpy() / weights.sum(axis=1), atol=1e-3
    )


def test_texts_in_random_order_have_covering_bands_and_few_significant_peaks(nlp, sample):
    rng, sentences = np.random.default_rng(0), score_texts(sample[0], nlp, unit="sentence")["text"]
    sentences = sentences[sentences.str.endswith(".")].to_numpy()
    result = compute_arcs(pd.DataFrame({"text": [" ".join(rng.choice(sentences, 400)) for _ in range(60)]}), nlp)
    assert 0.92 < result.arcs.eval(f"valence_low <= {result.texts['valence'].mean()} <= valence_high").mean() < 0.98
    assert result.peaks.query("score == 'valence' and is_significant")["text_id"].nunique() <= 6


def test_short_unpunctuated_and_unscored_texts(nlp):
    texts = ["sad", STORY.replace(".", ""), None, "1 2 3 " * 40, PLEASANT * 20]
    with pytest.warns(MoodlexWarning, match="under 50 words"):
        result = compute_arcs(pd.DataFrame({"text": texts}), nlp)
    assert {1, 4} <= set(result.texts["text_id"]) <= {1, 3, 4}
    valence = result.arcs.query("text_id == 1")["valence"].to_numpy()
    assert valence[len(valence) // 2] < 4 and valence[0] > 6
    assert set(result.peaks["text_id"]) == {1}


def test_a_text_file_is_one_text_and_private_entries_are_not_quoted(nlp, tmp_path):
    (tmp_path / "story.txt").write_text(STORY.replace(". ", ".\r\n"), "utf-16", newline="")
    assert compute_arcs(tmp_path / "story.txt", nlp).texts["name"].tolist() == ["story.txt"]
    posts = pd.DataFrame({"security": ["private", "public"], "text": STORY})
    posts.to_csv(tmp_path / "journal.csv", index=False)
    for corpus in tmp_path / "journal.csv", posts:
        assert compute_arcs(corpus, nlp).peaks.groupby("text_id")["passage"].any().tolist() == [False, True]


def test_authors_match_pandas_in_any_row_order(nlp, diaries):
    result = compute_author_dynamics(diaries.sample(frac=1, random_state=0), nlp, time="date")
    valence = score_texts(diaries["text"], nlp)["valence"].groupby(diaries["user"].astype(str))
    authors = result.authors.set_index("author")
    expected = valence.agg(["size", "mean", "std", lambda series: np.sqrt((series.diff() ** 2).mean())])
    np.testing.assert_allclose(
        authors[["posts", "valence_mean", "valence_sd", "valence_instability"]], expected, atol=1e-5
    )
    assert result.gap == pd.Timedelta("1D")
    reliability = result.reliability.query("score == 'valence'").set_index("statistic")["reliability"]
    assert reliability["mean"] > 0.9 > reliability["inertia"]


def test_posts_without_an_author_or_a_date_are_counted(nlp, diaries):
    posts = diaries[:40].astype(str)
    posts.loc[0, "user"], posts.loc[1, "date"] = "", ""
    with pytest.warns(MoodlexWarning, match=r"1 post\(s\) have no (author|date)"):
        result = compute_author_dynamics(posts, nlp, time="date", gap="2D")
    assert result.authors["posts"].tolist() == [28, 10] and result.reliability["reliability"].isna().all()


def test_workers_and_shards_change_nothing(nlp, diaries, tmp_path):
    posts = diaries.assign(text=diaries["text"].where(diaries.index % 50 > 0, STORY))
    for shard in range(3):
        posts[120 * shard : 120 * (shard + 1)].to_csv(tmp_path / f"{shard}.csv", index=False)
    sharded = compute_author_dynamics(tmp_path, nlp, time="date", workers=2)
    pd.testing.assert_frame_equal(sharded.authors, compute_author_dynamics(posts, nlp, time="date").authors)
    with pytest.warns(MoodlexWarning):
        pd.testing.assert_frame_equal(compute_arcs(tmp_path, nlp, workers=2).peaks, compute_arcs(posts, nlp).peaks)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("", "give --time"),
        ("--time date --window 0.2", "apply to the arcs"),
        ("--time when", "when"),
        ("--time text", "Cannot read"),
        ("--time date --gap 3", "--gap"),
        ("--time user", "Cannot read"),
    ],
)
def test_the_command_names_each_fault(diaries, tmp_path, options, message):
    diaries[:40].to_csv(tmp_path / "posts.csv", index=False)
    result = run_dynamics(tmp_path / "posts.csv", tmp_path / "out", "--author", "user", *options.split())
    assert result.exit_code == 1 and message in result.output and not (tmp_path / "out").exists()


def test_the_functions_name_each_fault(nlp, diaries, fitted):
    with pytest.raises(MoodlexError, match="for short posts, pass `author=` and `time=`"):
        compute_arcs(pd.DataFrame({"text": ["so sad"]}), nlp)
    with pytest.raises(MoodlexError, match="`window=`"):
        compute_arcs(diaries, nlp, window=10)
    with pytest.raises(MoodlexError, match="pass `author=`"):
        compute_author_dynamics(diaries.drop(columns="user"), nlp, time="date")
    with pytest.raises(MoodlexError, match="two different times"):
        compute_author_dynamics(diaries[::30], nlp, time="date")
    only_moods = spacy.blank("en")
    only_moods.add_pipe("moodlex_moods", source=fitted)
    with pytest.raises(MoodlexError, match="only moods"):
        compute_arcs(diaries, only_moods)


def test_the_command_reports_corpora_with_almost_no_scores(tmp_path):
    pd.DataFrame({"user": "ann", "date": ["2024-01-01", "2024-01-02"], "text": "zzqx " * 60}).to_csv(
        tmp_path / "posts.csv"
    )
    for options, table in ([], "arcs.csv"), (["--time", "date"], "authors.csv"):
        result = run_dynamics(tmp_path / "posts.csv", tmp_path / "out", "--lang", "en", *options)
        assert result.exit_code == 0, result.output
        assert (
            len(pd.read_csv(tmp_path / "out" / table))
            and "nan" not in (tmp_path / "out/report.html").read_text("utf-8").split()
        )
