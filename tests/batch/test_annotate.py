import csv
import math

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_moodlex.batch.annotate import annotate
from spacy_moodlex.batch.blocks import Job
from spacy_moodlex.io.corpus import open_corpus
from spacy_moodlex.pipeline import make_scoring_model
from spacy_moodlex.text.batch import TextBatch

WORDS = st.sampled_from(["not", "very", "happy", "SAD", "fed", "up", "!", ",", ":)", "#sohappy", "\n", "😭", "don’t"])


@given(st.lists(st.lists(WORDS | st.text(max_size=8), max_size=10).map(" ".join), min_size=1, max_size=4))
def test_bulk_scores_are_the_pipes_scores(fitted, texts):
    model = make_scoring_model(fitted)
    columns = dict(model.get_columns(model.score_batch(TextBatch.from_arrow(pa.array(["skipped", *texts])[1:]))))
    for row, doc in enumerate(fitted.pipe(texts)):
        expected = doc._.emotions | {"mood_probability": max(doc._.moods.values())}
        for name, values in columns.items():
            value = expected[name] if name in expected else doc._.get(name)
            assert values[row] == value or (math.isnan(values[row]) and math.isnan(value))


def test_every_row_and_column_stays(nlp, tmp_path):
    rows = [["007", "the", "a"], ["1234567890123456789", "", "b"], ["3", "so sad\nagain", "=1+1"]]
    with (tmp_path / "in.csv").open("w", newline="") as file:
        csv.writer(file).writerows([["id", "Text", "Emotion"], *rows])
    summary = annotate(Job(open_corpus(tmp_path / "in.csv")), make_scoring_model(nlp), tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(newline="", encoding="utf-8-sig") as file:
        written = list(csv.DictReader(file))
    rows[2][2] = "'=1+1"
    assert [list(row.values())[:3] for row in written] == rows and (summary.row_count, summary.guarded_count) == (3, 1)
    assert [row["moodlex_emotion"] for row in written] == ["", "", "sadness"]
    assert [row["valence"] for row in written[:2]] == ["", ""]
    assert float(written[2]["valence"]) == pytest.approx(nlp("so sad\nagain")._.valence)
