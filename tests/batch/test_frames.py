import itertools

import pandas as pd
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st

from spacy_moodlex import MoodlexError, score_texts
from spacy_moodlex.batch import frames
from spacy_moodlex.batch.annotate import annotate
from spacy_moodlex.batch.blocks import Job
from spacy_moodlex.io.corpus import open_corpus
from spacy_moodlex.pipeline import make_scoring_model

FRAGMENTS = st.sampled_from(["sad", "Joy", " ", " ", ".", "!", "\n", "<p>", "😭", "“", "”", "é", "3", "。", "好"])


@pytest.mark.parametrize(
    ("unit", "separator", "expected"),
    [
        ("sentence", " ", ["I love it!!", "(It cost 3.50 dollars.)", "“So sad.”", '"Why?"']),
        ("sentence", " ", ["Great day! 😀", "1. Call the café"]),
        ("sentence", "\n", ["Shopping", "- milk", "😀 tea"]),
        (
            "sentence",
            " ",
            ["Mr. Smith was glad to see all of them again after such a long\nand cold winter.", "So was I."],
        ),
        ("paragraph", "\r\n\r\n", ["One.\r\nTwo.", "Three."]),
        ("sentence", "", ["我很高兴。", "「你呢？」", "还好。"]),
        ("paragraph", "\n\n", ["Dear Ann,\nI won. Hooray!", "Bye."]),
        ("paragraph", "\n", ["One. Two.", "Three."]),
        ("paragraph", "", ["<p>One. Two.</p>", "<p>Three.<br>Four.</p>"]),
    ],
)
def test_passage_boundaries(nlp, unit, separator, expected):
    assert score_texts([separator.join(expected)], nlp, unit=unit)["text"].tolist() == expected


@given(st.lists(st.lists(FRAGMENTS, max_size=14).map("".join), min_size=1, max_size=3))
def test_passages_partition_each_text(nlp, texts):
    whole = score_texts(texts, nlp)
    for unit in ("sentence", "paragraph"):
        frame = score_texts(texts, nlp, unit=unit)
        assert [texts[row.text_id][row.start : row.end] for row in frame.itertuples()] == frame["text"].tolist()
        totals = frame.groupby("text_id")[["text", "word_count", "rated_words"]].sum()
        assert ["".join(text.split()) for text in totals["text"]] == ["".join(text.split()) for text in texts]
        assert totals[["word_count", "rated_words"]].values.tolist() == whole[totals.columns[1:]].values.tolist()


def test_sentence_scores_equal_span_scores(fitted):
    text = "I am not happy at all. So tired and sleepy! The table."
    frame, doc = score_texts([text], fitted, unit="sentence"), fitted(text)
    assert frame["word_count"].tolist() == [6, 4, 2]
    for row in itertools.islice(frame.itertuples(), 2):
        span = doc.char_span(row.start, row.end)
        assert (row.valence, row.joy) == pytest.approx((span._.valence, span._.emotions["joy"]), abs=1e-5)
    expected = score_texts(frame["text"], fitted)["mood_probability"]
    assert expected.notna().any() and frame["mood_probability"].equals(expected)


def test_paper_preset_has_sentences():
    nlp = spacy.blank("en")
    nlp.add_pipe("moodlex_anew", config={"preset": "paper"})
    frame = score_texts(["I love it. I hate it."], nlp, unit="sentence")
    assert frame["valence"].tolist() == pytest.approx([nlp(text)._.valence for text in ("I love it", "I hate it")])


@pytest.mark.parametrize("unit", ["text", "sentence"])
def test_frame_equals_annotate_output(nlp, sample_path, tmp_path, monkeypatch, unit):
    monkeypatch.setattr(frames, "_BLOCK_SIZE", 5000)
    annotate(Job(open_corpus(sample_path)), make_scoring_model(nlp), tmp_path / "out.parquet", unit=unit)
    posts, written = pd.read_csv(sample_path), pd.read_parquet(tmp_path / "out.parquet")
    frame = score_texts(posts["text"], nlp, unit=unit)
    pd.testing.assert_frame_equal(frame, written[frame.columns], check_dtype=False)
    assert written["mood"].tolist() == posts["mood"][frame.get("text_id", frame.index)].tolist()


def test_input_types(nlp):
    frame = score_texts(pd.Series(["so sad", None, "happy \ud83d"], index=[7, 7, 3], dtype=object))
    assert frame.index.tolist() == [7, 7, 3]
    assert frame["emotion"].fillna("").tolist() == ["sadness", "", "joy"]
    assert score_texts([]).columns.tolist() == score_texts(iter([nlp("so sad")])).columns.tolist()
    with pytest.raises(MoodlexError, match="many texts"):
        score_texts("so sad")
    with pytest.raises(MoodlexError, match="sentence, paragraph"):
        score_texts(["so sad"], unit="word")
