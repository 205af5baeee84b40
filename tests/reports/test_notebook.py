import html
import json
import re

import pytest
import spacy

from spacy_moodlex import MoodlexError, explain_scores, render, to_frame
from spacy_moodlex.reports.colours import get_emotion_colours, make_tint


def parse_marks(page):
    return dict(re.findall(r"<mark[^>]*>(.*?)<small.*?>(.*?)</small>", page))


def test_emotional_words_are_marked_in_their_colours(nlp):
    doc = nlp("The table made me furious")
    page = render(doc)
    assert parse_marks(page)["furious"] == f"anger {doc[-1]._.valence:.1f}"
    assert "table" not in parse_marks(page)
    assert make_tint(get_emotion_colours(["anger"])["anger"], 0.38) in page


def test_negation_is_shown(nlp):
    marks = parse_marks(render(nlp("I am not happy, I am sad")))
    assert marks["happy"].startswith("negated")
    assert "joy" not in marks["happy"]
    assert parse_marks(render(nlp("not upset")))["upset"].startswith("negated")
    assert marks["sad"].startswith("sadness")


def test_negation_is_shown_without_norms():
    nlp = spacy.blank("en")
    nlp.add_pipe("moodlex_ealda", config={"prefix": "own_"})
    assert parse_marks(render(nlp("not happy"), prefix="own_"))["happy"].startswith("negated")


def test_a_phrase_is_one_mark_and_a_repeated_word_is_two(nlp):
    assert "fed up" in parse_marks(render(nlp("The neighbours are fed up")))
    assert render(nlp("happy happy")).count("<mark") == 2


def test_markup_in_text_is_escaped(nlp):
    text = "<b>sad</b> &amp;  so\nhappy 😭 <script>x()</script>"
    body = re.search(r'<div dir="auto".*?>(.*?)</div>', render(nlp(text), "valence"), re.DOTALL)[1]
    assert html.unescape(re.sub("<small.*?</small>|<[^>]*>", "", body)) == text


def test_spans_and_several_docs(nlp):
    doc = nlp("happy then sad")
    assert list(parse_marks(render(doc[2:]))) == ["sad"]
    assert render(nlp.pipe(["happy", "", "sad"])).count('class="moodlex"') == 3


def test_invalid_arguments_raise(nlp):
    with pytest.raises(MoodlexError, match="got a str"):
        render("happy")
    with pytest.raises(MoodlexError, match="No moodlex pipe has scored"):
        to_frame(nlp.make_doc("happy"))
    with pytest.raises(MoodlexError, match="no style 'joy'"):
        render(nlp("happy"), "joy")


def test_a_frame_has_the_scores_of_the_pipes_that_ran(nlp, fitted):
    docs = list(nlp.pipe(["so happy", "qzx"]))
    frame = to_frame(docs)
    assert frame.loc[0, ["text", "valence", "emotion", "joy"]].tolist() == [
        "so happy",
        docs[0]._.valence,
        "joy",
        docs[0]._.emotions["joy"],
    ]
    assert frame.loc[1, ["valence", "emotion", "joy"]].isna().all()
    assert "mood" not in frame
    doc = fitted("so happy")
    assert to_frame(doc).loc[0, "mood"] == doc._.mood


def test_lexicons_and_patterns_show_as_tables(fitted, awkward):
    patterns = fitted.get_pipe("moodlex_moods").patterns
    assert json.loads(json.dumps(patterns)) == patterns
    assert patterns._repr_html_().count("<tr>") == len(patterns)
    for displayed in (patterns, fitted.get_pipe("moodlex_ealda").lexicon):
        assert html.escape(awkward["sad"]) in displayed._repr_html_()
        assert "<script>" not in displayed._repr_html_()


def test_hover_shows_the_entry_and_its_contributions(nlp):
    doc = nlp("I am not happy")
    (term,) = [term for term in explain_scores(doc)["terms"] if term["text"] == "happy"]
    lines = re.search(r'title="([^"]*)"[^>]*>happy<', render(doc))[1].splitlines()
    assert lines[0] == "entry: happy, negated"
    assert lines[1].startswith(f"valence {term['contributions']['valence']:+.2f} (table 8.")
