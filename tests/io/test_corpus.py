import datetime
import gzip
import json
import pickle
import subprocess
import sys
import zipfile

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

from spacy_moodlex.core import limits
from spacy_moodlex.core.errors import MoodlexError, MoodlexWarning
from spacy_moodlex.io.corpus import open_corpus

CLEAN = 'id,text\n007,"Café, it’s ""fine""\nreally"\n1234567890123456789,sad\n'
ROWS = [["007", 'Café, it’s "fine"\nreally'], ["1234567890123456789", "sad"]]


def write_workbook(path, **sheets):
    with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd"}) as book:
        for name, table in sheets.items():
            sheet = book.add_worksheet(name)
            for i, row in enumerate(table):
                sheet.write_row(i, 0, row)
    return path


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_encodings(read_rows, save, encoding):
    assert read_rows(save("posts.csv", CLEAN, encoding)) == ROWS


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_first_accent_comes_late(read_rows, save, encoding):
    assert read_rows(save("posts.csv", "text\n" + ("plain " * 100 + "\n") * 4000 + "café\n", encoding))[-1] == ["café"]


def test_many_multibyte_characters(read_rows, save):
    assert read_rows(save("posts.csv", "text\n" + ("😀" * 1000 + "\n") * 400)) == [["😀" * 1000]] * 400


@pytest.mark.parametrize(
    ("encoding", "post"),
    [
        ("cp1251", "я очень рада тебя видеть"),
        ("cp1253", "είμαι πολύ χαρούμενη σήμερα"),
        ("cp1254", "bugün çok mutluyum, sınavı geçtiğime şaşırdım"),
        ("cp1255", "אני מאוד שמחה לראות אותך"),
        ("cp1256", "أنا سعيد جدا برؤيتك اليوم"),
        ("cp1250", "jestem bardzo szczęśliwa"),
        ("big5", "我今天非常開心，謝謝大家"),
        ("mac_roman", "Ich bin so müde und wütend, schön"),
        ("cp874", "วันนี้ฉันมีความสุขมาก"),
    ],
)
def test_legacy_encodings(read_rows, save, encoding, post):
    assert read_rows(save("posts.txt", f"{post}\n", encoding)) == [[post]]


@pytest.mark.parametrize("line_count", [1, 5, 20_000])
def test_a_stray_byte_in_utf8_is_an_error_that_names_its_line(read_rows, save, line_count):
    lines = "I’m so glad\n".encode() * line_count
    with pytest.raises(MoodlexError, match=rf"Line {line_count + 2} of .* is not valid utf-8\."):
        read_rows(save("posts.csv", b"text\n" + lines + b"caf\xe9\n" + lines))


def test_a_detected_legacy_encoding_is_logged(read_rows, save, caplog):
    with caplog.at_level("INFO", "spacy_moodlex"):
        read_rows(save("posts.csv", "text\njestem bardzo szczęśliwa\n", "cp1250"))
    assert "as Windows-1250" in caplog.text


@pytest.mark.parametrize(
    "content",
    [
        *(f'id{d}text\n007{d}"Café, it’s ""fine""\nreally"\n1234567890123456789{d}sad' for d in (";", "|", "\t", ", ")),
        CLEAN.replace("text\n", "text\r\n").replace('"\n1', '"\r\n1'),
        'My "text" survey, 2024\n\n' + CLEAN,
        "sep=,\n" + CLEAN,
        CLEAN.replace("id,text", "ID , Text ").replace("\n123", "\n\n,\n  \n123"),
        CLEAN.replace("text\n", "text,\n").replace("sad", "sad,").replace('y"\n', 'y",\n'),
    ],
)
def test_layouts(read_rows, save, content):
    assert read_rows(save("posts.CSV", content)) == ROWS


def test_one_column_keeps_commas_and_empty_texts(read_rows, save):
    assert read_rows(save("posts.csv", 'text\nsad, really\n""\n\nok\n')) == [["sad, really"], [""], ["ok"]]


@pytest.mark.parametrize("texts", [['"No" he said', "fine"], ['"open', 'shut"'], ['"never shut', "fine"]])
def test_stray_quotes_in_a_tsv_are_text(read_rows, save, texts):
    path = save("posts.tsv", "".join(f"{text}\t{i}\n" for i, text in enumerate(texts)))
    assert read_rows(path, header="text,id") == [[texts[0], "0"], [texts[1], "1"]]


def test_short_rows_are_kept_with_a_warning(read_rows, save):
    with pytest.warns(MoodlexWarning, match="line 3"):
        assert read_rows(save("posts.csv", "id,text\n1,a\n2\n")) == [["1", "a"], ["2", ""]]


def test_skipped_rows_that_look_like_data_are_reported(read_rows, save):
    with pytest.warns(MoodlexWarning, match="`header=`"):
        read_rows(save("posts.csv", "1,hello\n2,text\n3,me\n"))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", 'text,mood\n"open,sad\nshe said "no",sad\n', "line 3.*`quoted=False`"),
        ("a.csv", "text,mood\nwell, then,sad\n", "Line 2.*3 cells"),
        ("a.csv", "post,mood\na,sad\n", "`text=` one of 'post', 'mood'"),
        ("a.csv", "id,type,body\n1,text,a\n2,photo,b\n", "`text=` one of 'id', 'type', 'body'"),
        ("a.csv", "text,Text\na,b\n", "'text', 'Text'.*`text=`"),
        ("a.csv", "\n\n", "empty"),
        ("a.csv.gz", gzip.compress(CLEAN.encode())[:-12], "Cannot read"),
        ("a.jsonl", '{"text": "a"}\n{"text": \n', "Line 2"),
        ("a.jsonl", '"a"\n', "no object"),
        ("a.parquet", "text\na\n", "Cannot read"),
        ("a.xlsx", "text\na\n", "Cannot read"),
        ("a.spacy", "text\na\n", "Cannot read"),
        ("a.xml", "<livejournal><entry><event>a</event>", "Cannot read"),
        ("a.xml", '<!DOCTYPE a [<!ENTITY b "c">]><livejournal>&b;</livejournal>', "entities"),
        ("a.pdf", "text\na\n", "format"),
    ],
)
def test_refusals(read_rows, save, name, content, message):
    with pytest.raises(MoodlexError, match=message) as error:
        read_rows(save(name, content))
    assert "\n" not in str(error.value)


def test_missing_file(tmp_path):
    with pytest.raises(MoodlexError, match="no file"):
        open_corpus(tmp_path / "*.csv")


def test_columns_in_any_spelling(save):
    corpus = open_corpus(save("a.csv", "Post Text,Current_Mood,x,x\na,b,c,d\n"), text="post_text")
    assert (corpus.text, corpus.resolve_column("current mood", "label")) == ("Post Text", "Current_Mood")
    assert corpus.columns[2:] == ["x", "x_4"]
    with pytest.raises(MoodlexError, match="`label=` one of 'Post Text'"):
        corpus.resolve_column("tag", "label")


def test_limits(read_rows, save, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 100_000)
    with zipfile.ZipFile(tmp_path / "a.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("sheet", "a" * 1_000_000)
    for path in (save("a.csv.gz", gzip.compress(b"text\n" * 200_000)), tmp_path / "a.xlsx"):
        with pytest.raises(MoodlexError, match="unpacks"):
            read_rows(path)
    assert len(read_rows(save("a.csv", "text\n" + "a" * 1_000_000))[0][0]) == 1_000_000
    monkeypatch.setattr(limits, "MAX_TEXT_LENGTH", 10)
    with pytest.raises(MoodlexError, match="over 10 characters"):
        read_rows(save("a.txt", "a" * 11))


def test_batches_are_bounded_and_in_order(save):
    corpus = open_corpus(save("a.csv", "id,text\n" + "".join(f"{i},{'a' * 5000}\n" for i in range(2000))))
    assert max(batch.nbytes for batch in corpus.iter_batches()) < 5_000_000
    assert [i for batch in corpus.iter_batches(["id"]) for i in batch["id"].to_pylist()] == list(map(str, range(2000)))


def test_jsonl_keeps_types_that_vary(read_rows, save):
    records = [
        {"text": "cut \ud83d", "id": 1234567890123456789, "n": 1, "tags": ["a"], "any": "7"},
        {"text": 5, "id": None, "n": 0.5, "any": 7, "late": {"a": [1]}},
        {"any": 2**70},
    ]
    expected = [
        ["cut \ufffd", 1234567890123456789, 1, ["a"], "7", None],
        ["5", None, 0.5, None, 7, {"a": [1]}],
        [None, None, None, None, 2**70, None],
    ]
    assert read_rows(save("a.jsonl", "\n\n".join(map(json.dumps, records)))) == expected
    assert read_rows(save("a.json", json.dumps(records, indent=1))) == expected


def test_parquet(read_rows, tmp_path):
    text = pa.array(["a", None]).dictionary_encode()
    pq.write_table(pa.table({"Text": text, "day": [datetime.date(2024, 1, 2)] * 2}), tmp_path / "a.parquet")
    assert read_rows(tmp_path / "a.parquet") == [["a", datetime.date(2024, 1, 2)], [None, datetime.date(2024, 1, 2)]]


def test_xlsx(read_rows, tmp_path):
    posts = [
        [],
        ["", "Survey"],
        ["", "text", "id", "day"],
        ["", True, 7, datetime.date(2024, 1, 2)],
        [],
        ["", "a", "007"],
    ]
    path = write_workbook(tmp_path / "a.xlsx", notes=[["Read me"]], blank=[], posts=posts)
    assert read_rows(path) == [["TRUE", "7", "2024-01-02"], ["a", "007", ""]]
    write_workbook(path, old=posts, new=[["text"], ["b"]])
    assert read_rows(path, sheet="New") == [["b"]]
    with pytest.raises(MoodlexError, match="`sheet=`"):
        read_rows(path)


def test_shards_are_one_corpus(read_rows, save, tmp_path):
    save("part-10.jsonl", '{"text": "c", "id": 3, "mood": "sad"}')
    save("part-2.csv.gz", gzip.compress(b"ID,Text\n2,b\n"))
    save("part-1.csv", "text,id\na,1\n")
    save("part-3.jsonl", "")
    assert (
        read_rows(tmp_path / "part-*") == read_rows(tmp_path) == [["a", "1", None], ["b", "2", None], ["c", 3, "sad"]]
    )
    corpus = open_corpus(tmp_path)
    assert list(pickle.loads(pickle.dumps(corpus)).iter_batches()) == list(corpus.iter_batches())


def test_text_files(read_rows, save, tmp_path):
    assert read_rows(save("posts/sad/1.txt", 'a, text\r\n\r\n"b\r\n')) == [["a, text"], ['"b']]
    save("posts/2.txt", "café", "cp1252")
    save("posts/.DS_Store", "x")
    assert read_rows(tmp_path / "posts") == [["2.txt", "", "café"], ["sad/1.txt", "sad", 'a, text\n\n"b']]
    save("posts/3.docx", "x")
    with pytest.warns(MoodlexWarning, match=r"3\.docx"):
        read_rows(tmp_path / "posts")
    assert read_rows(save("sheet.txt", "id\ttext\r\n1\ta\r\n", "utf-16")) == [["1", "a"]]


def test_semeval_with_a_bare_ampersand(read_rows, save):
    xml = '<corpus task="a">\n<instance id="1">Q&A &amp; tea</instance>\n</corpus>'
    assert read_rows(save("a.xml", xml)) == [["1", "Q&A & tea"]]


def test_goemotions(read_rows, data_dir):
    assert len(read_rows(data_dir / "goemotions/dev.tsv", header="text,labels,id")) == 5426


def test_pandas_is_not_imported(save, tmp_path):
    save("in/a.csv", "text,mood\n=a,sad\n")
    save("in/b.jsonl", '{"text": "a", "mood": ["sad"], "n": 1.5}')
    script = """
import sys
from spacy_moodlex.io import corpus, output, tags
for name in ("out.csv", "out.jsonl", "out.parquet"):
    with output.open_writer(name) as writer:
        for batch in corpus.open_corpus("in").iter_batches():
            writer.write(writer.encode(batch))
            tags.read_tags(batch["mood"])
sys.exit("pandas" in sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)


def test_a_header_cell_with_a_line_break(read_rows, save):
    assert read_rows(save("a.csv", 'id,"How do\nyou feel",text\n1,x,glad\n')) == [["1", "x", "glad"]]


def test_a_pandas_index_of_ids_and_a_null_text_are_kept(read_rows, tmp_path):
    pd.DataFrame({"text": ["a", None]}, pd.RangeIndex(101, 105, 2, name="id")).to_parquet(tmp_path / "a.parquet")
    assert read_rows(tmp_path / "a.parquet") == [["a", 101], [None, 103]]
