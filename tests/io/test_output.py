import csv
import datetime
import json
import pickle
import uuid
import zipfile

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from spacy_moodlex.core.errors import MoodlexError
from spacy_moodlex.io import arrays
from spacy_moodlex.io.corpus import open_corpus
from spacy_moodlex.io.csv_encoding import encode_csv
from spacy_moodlex.io.output import open_writer, write_table

FORMULAS = ["=1+1", "@you", "-a", " +A1", "\tx", "\u00a0=1", "\u3000@a", "＝1", "\n-a"]
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(),
    lambda values: st.lists(values, max_size=2) | st.dictionaries(st.text(max_size=2), values, max_size=2),
    max_leaves=3,
)


def read_column(path, name, **options):
    return [value for batch in open_corpus(path, **options).iter_batches() for value in arrays.to_python(batch[name])]


@pytest.mark.parametrize(
    "suffix", ["csv", "tsv", "csv.gz", "csv.xz", "tsv.bz2", "jsonl", "jsonl.zst", "parquet", "xlsx"]
)
@given(st.lists(st.text(), min_size=1, max_size=5))
@example(["<r>a</r>", "_x0041_", "a\r\nb", " a ", "=1", "007", "a\tb\nc\td"])
def test_any_text_comes_back(tmp_path_factory, suffix, texts):
    path = tmp_path_factory.getbasetemp() / f"texts.{suffix}"
    with open_writer(path, verbatim=True) as writer:
        encode = pickle.loads(pickle.dumps(writer.encode))
        for text in texts:
            writer.write(pickle.loads(pickle.dumps(encode({"id": ["007"], "text": [text]}))))
    assert writer.row_count == len(texts)
    # A tiny file of control characters does not look like text, so its encoding is given.
    assert read_column(path, "text", encoding="utf-8") == texts


@given(st.lists(st.fixed_dictionaries({"text": st.just("a")}, optional={"x": VALUES, "y": VALUES}), min_size=1))
def test_jsonl_values_come_back(tmp_path_factory, records):
    path = tmp_path_factory.getbasetemp() / "values.jsonl"
    path.write_text("\n".join(map(json.dumps, records)))
    corpus = open_corpus(path)
    with open_writer(path.with_stem("copy")) as writer:
        for batch in corpus.iter_batches():
            writer.write(writer.encode(batch))
    written = [json.loads(line) for line in path.with_stem("copy").read_bytes().splitlines()]
    assert written == [dict.fromkeys(corpus.columns) | record for record in records]


def test_floats_are_short_and_nan_is_empty(tmp_path):
    columns = {"text": ["a", "b", "c"], "x": np.array([0.1, np.nan, 5], np.float32)}
    for name in ("a.csv", "a.jsonl", "a.xlsx", "a.parquet"):
        write_table(tmp_path / name, columns)
    assert read_column(tmp_path / "a.csv", "x") == read_column(tmp_path / "a.xlsx", "x") == ["0.1", "", "5"]
    assert list(map(repr, read_column(tmp_path / "a.jsonl", "x"))) == ["0.1", "None", "5.0"]
    assert read_column(tmp_path / "a.parquet", "x")[1] is None


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl", "a.xlsx"])
def test_ids_dates_and_bytes(tmp_path, name):
    write_table(tmp_path / name, {"text": [1234567890123456789], "day": pa.array([datetime.date(2024, 1, 2)])})
    assert read_column(tmp_path / name, "text") + read_column(tmp_path / name, "day") == [
        "1234567890123456789",
        "2024-01-02",
    ]
    with pytest.raises(MoodlexError, match="'image'"):
        write_table(tmp_path / name, {"image": pa.array([b"\xff"])})


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl", "a.xlsx"])
def test_uuids_have_no_quotes(tmp_path, name):
    write_table(tmp_path / name, {"text": pa.array([uuid.UUID(int=7).bytes], pa.uuid())})
    assert read_column(tmp_path / name, "text") == [str(uuid.UUID(int=7))]


def test_nan_in_a_list_or_an_object_is_null(tmp_path):
    write_table(tmp_path / "a.jsonl", {"x": pa.array([[1.5, np.nan]]), "y": [{"z": [np.inf]}]})
    assert (tmp_path / "a.jsonl").read_text() == '{"x": [1.5, null], "y": {"z": [null]}}\n'


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@given(
    st.lists(st.tuples(st.none() | st.text(), st.integers(-17_000_000, 17_000_000), st.floats(width=32), st.booleans()))
)
@example([("a", millionths, 1.0, False) for millionths in (1, -1, 10, 0, 1_000_000, 10_500_000, -15_999_999)])
def test_csv_equals_that_of_arrows_writer(dtype, rows):
    texts, millionths, floats, is_nan = ([row[index] for row in rows] for index in range(4))
    scores = np.where(is_nan, np.nan, np.array(millionths) / 1e6).astype(dtype)
    columns = [
        pa.array(texts, pa.string()),
        pa.array(scores),
        pa.array(np.array(floats, dtype) + 0),
        pa.array(millionths, pa.int64()),
    ]
    expected = pa.BufferOutputStream()
    table = pa.table(list(map(arrays.replace_nan, columns)), names=list("abcd"))
    pyarrow.csv.write_csv(table[1:], expected, pyarrow.csv.WriteOptions(include_header=False))
    assert encode_csv(pa.record_batch(columns, names=list("abcd"))[1:], ",", True) == (
        expected.getvalue().to_pybytes(),
        0,
    )


def test_formulas_are_guarded_and_counted(tmp_path):
    safe = ["-5", "+1.5e3", "-0,5", "a=b", ""]
    assert write_table(tmp_path / "a.csv", {"=name": [*FORMULAS, *safe, None]}) == len(FORMULAS) + 1
    with (tmp_path / "a.csv").open(newline="") as file:
        assert [row[0] for row in csv.reader(file)] == ["'=name", *("'" + text for text in FORMULAS), *safe, ""]


def test_xlsx_holds_no_formula(tmp_path):
    assert write_table(tmp_path / "a.xlsx", {"text": [*FORMULAS, "{=1}"]}) == 0
    assert b"<f" not in zipfile.ZipFile(tmp_path / "a.xlsx").read("xl/worksheets/sheet1.xml")


@pytest.mark.parametrize(
    ("name", "values", "message"),
    [
        ("a.xlsx", ["a" * 40_000], "32,767"),
        ("a.xlsx", ["😀" * 20_000], "40,000 UTF-16"),
        ("a.xlsx", np.zeros(1_048_576), "1,048,576"),
        ("a.doc", ["a"], "format"),
    ],
)
def test_refusals_leave_nothing(tmp_path, name, values, message):
    with pytest.raises(MoodlexError, match=message):
        write_table(tmp_path / name, {"text": values})
    assert not list(tmp_path.iterdir())


def test_no_rows_still_gives_a_header(tmp_path):
    write_table(tmp_path / "a.csv", {"text": [], "x": np.zeros(0)})
    assert open_corpus(tmp_path / "a.csv").columns == ["text", "x"]
