import pandas as pd
import pytest
import spacy

from spacy_moodlex import compare, compute_arcs, compute_author_dynamics, score_targets
from spacy_moodlex.reports.comparison import write_comparison_report
from spacy_moodlex.reports.dynamics import write_arc_report, write_author_report
from spacy_moodlex.reports.lexicon import write_lexicon_report
from spacy_moodlex.reports.moods import write_mood_report
from spacy_moodlex.reports.targets import write_targets_report


@pytest.fixture(scope="session")
def awkward():
    """Names for some moods that HTML, XML, matplotlib or a spreadsheet might take for more than text."""
    return {
        "sad": "<script>x()</script>",
        "happy": "$5 or $\\frac",
        "angry": "=1+1",
        "tired": "疲れた",
        "bored": "🥱\x07",
    }


@pytest.fixture(scope="session")
def fitted(sample, awkward):
    texts, moods = sample
    tags = [awkward.get(mood, mood) for mood in moods]
    nlp = spacy.blank("en")
    nlp.add_pipe("moodlex_anew")
    nlp.add_pipe("moodlex_ealda").fit(texts, [tag if tag in awkward.values() else None for tag in tags], n_sweeps=20)
    nlp.add_pipe("moodlex_moods").fit(texts, tags)
    return nlp


@pytest.fixture(scope="session")
def reports(fitted, sample, awkward, tmp_path_factory):
    """A directory for each kind of report, and the lexicon's page with examples beside them."""
    directory, about = tmp_path_factory.mktemp("reports"), {"Corpus": "<i>posts</i>.csv"}
    texts, moods = sample
    write_mood_report(fitted.get_pipe("moodlex_moods").result, directory / "moods", about)
    examples = {awkward["sad"]: ["a private post <img src=x onerror=x()>"]}
    lexicon = fitted.get_pipe("moodlex_ealda").lexicon
    write_lexicon_report(lexicon, examples, directory / "lexicon", about, directory / "lexicon.examples.html")
    posts = pd.DataFrame({"text": texts, "mood": [awkward.get(mood, mood) for mood in moods]})
    write_comparison_report(compare(posts, fitted, by="mood"), directory / "comparison", about)
    posts = posts[posts["mood"].isin(awkward.values())]
    posts = posts.assign(date=posts.index % 5 + 2020, length=posts["text"].str.len(), gold=posts["mood"])
    comparison = compare(posts, fitted, by="mood", time="date", control="length", gold="gold")
    write_comparison_report(comparison, directory / "trends", about)
    stories = posts.groupby("mood", as_index=False)["text"].agg(" <img src=x onerror=x()> ".join)
    write_arc_report(compute_arcs(stories, fitted), directory / "arcs", about)
    diaries = posts.assign(day=pd.date_range("2024-01-01", periods=len(posts)))
    write_author_report(
        compute_author_dynamics(diaries, fitted, author="mood", time="day"), directory / "authors", about
    )
    posts["text"] = posts["mood"] + " " + posts["text"]
    write_targets_report(score_targets(posts, targets=posts["mood"].unique()), directory / "targets", about)
    return directory
