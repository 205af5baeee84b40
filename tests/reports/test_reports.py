import html
import io
import itertools
import re
from dataclasses import replace
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pandas as pd
import pytest
import spacy
from matplotlib.figure import Figure

from spacy_moodlex import MoodlexError, compare
from spacy_moodlex.ealda.lexicon import load_general_lexicon
from spacy_moodlex.moods.simulation import PATTERNS
from spacy_moodlex.reports import comparison_figures, lexicon_figures, mood_figures
from spacy_moodlex.reports.colours import get_emotion_colours
from spacy_moodlex.reports.comparison import write_comparison_report
from spacy_moodlex.reports.moods import write_mood_report


@pytest.fixture(scope="module")
def result(fitted):
    return fitted.get_pipe("moodlex_moods").result


def read_findings(directory):
    section = re.search(r'id="findings">(.*?)</section>', (directory / "report.html").read_text("utf-8"), re.DOTALL)[1]
    return " ".join(html.unescape(re.sub("<.*?>", "", section)).split())


@pytest.mark.parametrize(
    ("kind", "names"),
    [
        ("moods", ["affect-circle", "mood-map", "dendrogram", "usage-by-arousal", "top-words"]),
        ("lexicon", ["emotion-words", "convergence"]),
        ("comparison", ["ratings", "emotions", "patterns", "rating-shifts", "emotion-shifts"]),
    ],
)
def test_every_figure_is_saved_three_ways(reports, kind, names):
    directory = reports / kind / "figures"
    assert {file.name for file in directory.iterdir()} == {
        f"{n}.{form}" for n in names for form in ("svg", "png", "csv")
    }
    for name in names:
        assert ElementTree.parse(directory / f"{name}.svg").find(".//{*}script") is None
        assert (directory / f"{name}.png").read_bytes().startswith(b"\x89PNG")
        assert len(pd.read_csv(directory / f"{name}.csv"))


def test_awkward_names_stay_text(reports):
    drawn = {text.text for text in ElementTree.parse(reports / "moods/figures/mood-map.svg").iterfind(".//{*}text")}
    assert {"<script>x()</scri…", "$5 or $\\frac", "=1+1", "疲れた", "[yawning face]"} <= drawn
    assert "'=1+1" in set(pd.read_csv(reports / "moods/figures/mood-map.csv")["mood"])


def test_example_posts_stay_out_of_the_directory(reports):
    assert not any(b"private post" in file.read_bytes() for file in (reports / "lexicon").rglob("*.*"))
    assert "a private post &lt;img" in (reports / "lexicon.examples.html").read_text("utf-8")


def test_the_findings_of_a_mood_report(reports, result):
    assert f"The 16 moods of 416 tagged posts fall into {len(result.patterns)} patterns" in read_findings(
        reports / "moods"
    )
    assert f"most pleasant pattern is {result.patterns[0]['exemplar']} " in read_findings(reports / "moods")


def test_the_bars_of_a_word_shift_add_up(nlp, sample_path):
    comparison = compare(sample_path, nlp, by="mood")
    bars = comparison_figures.word_shifts(comparison, {"valence": ("happy", "sad")}, n=5).axes[0].patches
    assert len(bars) == 6
    assert sum(bar.get_width() for bar in bars) == pytest.approx(comparison.difference("valence", "happy", "sad").value)


def test_a_real_change_is_told_from_chance(tmp_path):
    nlp, rng = spacy.blank("en"), np.random.default_rng(0)
    nlp.add_pipe("moodlex_anew")
    dates = pd.date_range("2024-01-01", periods=3000, freq="3h")
    for name, chance in ("flat", 0.5), ("rising", np.linspace(0.2, 0.8, len(dates))):
        posts = pd.DataFrame({"text": np.where(rng.random(len(dates)) < chance, "happy", "sad"), "date": dates})
        write_comparison_report(compare(posts, nlp, time="date"), tmp_path / name, {})
    assert "no measure has a linear trend" in read_findings(tmp_path / "flat")
    assert "more than chance" not in read_findings(tmp_path / "flat")
    assert "more than chance would give. The former has more “happy”" in read_findings(tmp_path / "rising")
    assert "valence rises: +" in read_findings(tmp_path / "rising")


def test_one_uncertain_period_does_not_set_the_axis(nlp):
    texts = ["happy", "sad", "calm"] * 200 + ["ecstatic", "miserable"]
    comparison = compare(pd.DataFrame({"text": texts, "year": [2020, 2021] * 300 + [2022] * 2}), nlp, time="year")
    low, high = comparison_figures.group_means(comparison, ["valence"]).axes[0].get_ylim()
    groups = comparison.groups
    assert groups["valence"].between(low, high).all() and groups["valence_high"][:2].lt(high).all()
    assert high - low < 2 < groups["valence_high"][2] - groups["valence_low"][2]


def test_a_comparison_with_no_scores_says_so(nlp, tmp_path):
    write_comparison_report(compare(pd.DataFrame({"text": ["qzx", ""], "side": [1, 2]}), nlp, by="side"), tmp_path, {})
    assert "Too few posts have a score" in read_findings(tmp_path)


def test_two_moods_without_ratings(tmp_path):
    texts = [f"{words} {number}" for words in ("sol playa", "lluvia frío") for number in "abcdefghijkl"]
    moods = spacy.blank("ca").add_pipe("moodlex_moods").fit(texts, ["feliz"] * 12 + ["triste"] * 12)
    write_mood_report(moods.result, tmp_path, {})
    assert "do not rate “feliz” and “triste”" in read_findings(tmp_path)


def test_132_labels_on_the_map_do_not_overlap(result):
    rng, moods = np.random.default_rng(0), [mood for members in PATTERNS.values() for mood in members]
    sizes = [len(members) for members in PATTERNS.values()]
    points = rng.uniform(-1, 1, (len(sizes), 2)).repeat(sizes, axis=0) + rng.normal(0, 0.03, (len(moods), 2))
    crowded = replace(
        result,
        moods=moods,
        mood_posts=np.ones(len(moods), int),
        exemplars=(np.cumsum(sizes) - sizes).repeat(sizes),
        stability=np.ones(len(moods)),
        places=np.full((len(moods), 2), 5.0),
        placed_by=moods,
        distances=np.linalg.norm(points[:, None] - points, axis=2),
    )
    boxes = [text.get_window_extent().padded(-0.5) for text in mood_figures.mood_map(crowded).axes[0].texts]
    assert len(boxes) == 132
    assert not any(first.overlaps(second) for first, second in itertools.combinations(boxes, 2))


def test_a_figure_is_a_matplotlib_figure_and_changes_no_setting(result):
    before = dict(matplotlib.rcParams)
    figure = mood_figures.usage_by_arousal(result, ["Scared", "excited"], arousal=(6, 9))
    figure.savefig(io.BytesIO(), format="pdf")
    assert isinstance(figure, Figure)
    assert dict(matplotlib.rcParams) == before
    assert set(figure.numbers["mood"]) == {"scared", "excited"}
    assert figure.numbers["arousal"].between(6, 9).all()


def test_moods_that_were_tagged_in_capitals_can_be_chosen(result):
    capitalised = replace(result, moods=[mood.capitalize() for mood in result.moods])
    figure = mood_figures.usage_by_arousal(capitalised, ["Scared", "excited"])
    assert set(figure.numbers["mood"]) == {"Scared", "Excited"}


def test_errors_name_their_cause(result):
    with pytest.raises(MoodlexError, match="no mood 'peckish'"):
        mood_figures.usage_by_arousal(result, ["peckish"])
    with pytest.raises(MoodlexError, match="not fitted"):
        lexicon_figures.emotion_words(load_general_lexicon("en"))


def test_an_emotion_keeps_its_colour():
    six = get_emotion_colours(load_general_lexicon("en").emotions)
    mixed = get_emotion_colours(["joy", "awe", "fear", *"abcdefghijk"])
    assert (mixed["joy"], mixed["fear"]) == (six["joy"], six["fear"])
    assert len(set(mixed.values())) == 14
