"""Corpus formats beyond plain tables."""

import bz2
import datetime
import gzip
import json
import lzma
import uuid
import zipfile
from compression import zstd

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest
import spacy
from spacy.tokens import Doc, DocBin

from spacy_moodlex.core.errors import MoodlexError, MoodlexWarning
from spacy_moodlex.io import open_corpus, read_dates

FRAME = pd.DataFrame({"text": ["so glad", "très triste"], "year": [2023, 2024]})
RECORDS = FRAME.to_dict("records")
ROWS = FRAME.to_numpy().tolist()
TWEETS = [{"tweet": {"full_text": text, "user": {"name": "ann"}}} for text in FRAME.text]
CHAT_ROWS = [
    ["Hope Lee", "note: so sad\n\nand tired"],
    ["+44 7700 900123", ""],
    ["Hope Lee", "look"],
    ["Hope Lee", "I <3 you"],
]


def write_archive(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("bz2", bz2), ("xz", lzma), ("zst", zstd)])
def test_compressed_files(save, read_rows, suffix, module):
    data = module.compress(FRAME.to_json(orient="records", lines=True).encode())
    assert read_rows(save(f"a.jsonl.{suffix}", data)) == ROWS
    assert read_rows(save(f"a.parquet.{suffix}", module.compress(FRAME.to_parquet()))) == ROWS
    for damaged in (data[:-9], b"text\n" * 9):
        with pytest.raises(MoodlexError, match="Cannot read"):
            read_rows(save(f"a.jsonl.{suffix}", damaged))


def test_a_reddit_dump_has_a_long_window_and_no_format_suffix(save, read_rows):
    compressor = zstd.ZstdCompressor(options={zstd.CompressionParameter.window_log: 28})
    data = compressor.compress(b'{"body": "glad"}\n') + compressor.flush()
    assert read_rows(save("RC_2024-01.zst", data), text="body") == [["glad"]]


def test_zip_archives(tmp_path, save, read_rows):
    shards = {"in/10.csv": "text\nb\n", "in/9.csv": "text\na\n", "__MACOSX/in/._9.csv": "x"}
    assert read_rows(write_archive(save("shards/a.zip", ""), shards)) == [["a"], ["b"]]
    assert read_rows(tmp_path / "shards") == read_rows(tmp_path / "shards/*.zip") == [["a"], ["b"]]
    assert read_rows(tmp_path / "shards/a.zip/in/10.csv") == [["b"]]
    assert read_rows(write_archive(tmp_path / "lines.zip", {"a.txt": "a\nb\n"})) == [["a"], ["b"]]
    posts = write_archive(tmp_path / "posts.zip", {"sad/1.txt": "a\r\nb", "2.txt": "café".encode("utf-16")})
    assert read_rows(posts) == [["2.txt", "", "café"], ["sad/1.txt", "sad", "a\nb"]]
    with pytest.raises(MoodlexError, match="Cannot read"):
        read_rows(save("damaged.zip", posts.read_bytes()[:-30]))


@pytest.mark.parametrize("orient", ["columns", "index", "split", "records"])
@pytest.mark.parametrize("indent", [None, 2])
def test_pandas_json(save, read_rows, orient, indent):
    assert read_rows(save("a.json", FRAME.to_json(orient=orient, indent=indent))) == ROWS


@pytest.mark.parametrize("orient", ["columns", "index", "split", "table"])
def test_pandas_json_keeps_an_index_of_ids(save, read_rows, orient):
    path = save("a.json", FRAME.set_axis(["x", "y"]).to_json(orient=orient))
    assert read_rows(path) == [["x", *ROWS[0]], ["y", *ROWS[1]]]


@pytest.mark.parametrize(
    "document",
    [
        {"name": "export", "messages": RECORDS},
        {"data": RECORDS, "users": [{"id": 1}, {"id": 2}]},
        {"response": {"count": 2, "items": RECORDS}},
        FRAME.to_dict("list"),
    ],
)
def test_records_inside_an_object(save, read_rows, document):
    assert read_rows(save("a.json", json.dumps(document, indent=1))) == ROWS


def test_one_record_and_several_arrays(save, read_rows):
    assert read_rows(save("a.jsonl", json.dumps({"text": "a", "replies": RECORDS}))) == [["a", RECORDS]]
    path = save("a.json", json.dumps({"train": RECORDS[:1], "test": RECORDS[1:]}))
    assert read_rows(path, sheet="test") == ROWS[1:]
    with pytest.raises(MoodlexError, match="'train', 'test'; pass `sheet=`"):
        read_rows(path)


def test_x_archive(tmp_path, save, read_rows):
    script = f"window.YTD.tweets.part0 = {json.dumps(TWEETS, indent=2)}"
    expected = [[record["tweet"], record["tweet"]["full_text"]] for record in TWEETS]
    assert read_rows(save("tweets.js", script), text="tweet.full_text") == expected
    members = {"data/tweets.js": script, "data/like.js": "window.YTD.like.part0 = []", "data/README.txt": ""}
    assert read_rows(write_archive(tmp_path / "archive.zip", members)) == expected


@pytest.mark.parametrize("name", ["a.json", "a.parquet"])
def test_dotted_paths(tmp_path, save, name):
    save("a.json", json.dumps(TWEETS))
    pq.write_table(pa.Table.from_pylist(TWEETS), tmp_path / "a.parquet")
    corpus = open_corpus(tmp_path / name, text="tweet.fullText")
    (batch,) = corpus.iter_batches([corpus.resolve_column("tweet.user.Name", "by"), corpus.text])
    assert batch.to_pydict() == {"tweet.user.name": ["ann"] * 2, "tweet.full_text": list(FRAME.text)}
    with pytest.raises(MoodlexError, match=r"`text=` one of 'tweet\.full_text', 'tweet\.user\.name'"):
        open_corpus(tmp_path / name, text="tweet")
    with pytest.raises(MoodlexError, match=r"no column 'tweet\.age'"):
        corpus.resolve_column("tweet.age", "by")


def test_a_text_column_of_lists_is_rejected(save):
    with pytest.raises(MoodlexError, match="holds lists"):
        open_corpus(save("a.jsonl", '{"text": ["not", "glad"]}\n' * 2))


@pytest.mark.parametrize(
    "metadata",
    [
        'Début,"How was\nit?"\n"{""ImportId"":""startDate""}","{""ImportId"":""QID1""}"\n',
        "Start Date,How was it?\n",  # as in its xlsx export
        '"{""ImportId"":""startDate""}","{""ImportId"":""QID1""}"\n',
    ],
)
def test_qualtrics_metadata_rows_are_not_posts(save, read_rows, metadata):
    assert read_rows(save("a.csv", f"StartDate,Q1\n{metadata}2025-01-02,fine\n"), text="Q1") == [["2025-01-02", "fine"]]


@pytest.mark.parametrize(
    ("prefix", "media", "attachment"),
    [
        ("14/02/2025, 19:40 - ", "<Media omitted>", "IMG-20250214-WA0001.jpg (file attached)\nlook"),
        ("2/14/25, 7:40\u202fPM - ", "This message was deleted", "look <This message was edited>"),
        ("14.02.25, 19:40 - ", "<Medien ausgeschlossen>", "IMG-1.jpg (Datei angehängt)\nlook"),
        ("14/2/25 7:40 p.\u00a0m. - ", "<Multimedia omitido>", "look"),
        ("[14/02/2025, 19:40:00] ", "\u200eimage omitted", "look \u200e<attached: 01-PHOTO.jpg>"),
        ("2025/2/14 下午7:40 - ", "<省略影音內容>", "look"),
        ("[2/14/25, 7:40:00 PM] ", "my notes.pdf • \u200e3 pages \u200edocument omitted", "look"),
    ],
)
def test_whatsapp(tmp_path, save, read_rows, prefix, media, attachment):
    messages = ["Hope Lee created this group", "Hope Lee: note: so sad\n\nand tired", f"+44 7700 900123: {media}"]
    chat = "".join(f"{prefix}{message}\n" for message in [*messages, f"Hope Lee: {attachment}", "Hope Lee: I <3 you"])
    rows = read_rows(save("chat.txt", chat))
    assert [row[1:] for row in rows] == CHAT_ROWS
    assert set(read_dates([row[0] for row in rows]).tolist()) == {datetime.datetime(2025, 2, 14, 19, 40)}
    assert [row[1] for row in read_rows(save("chat.txt", chat.replace(" ", "\u00a0")))] == [row[1] for row in rows]
    save("chats/a.txt", chat)
    assert read_rows(save("chats/b.txt", chat).parent) == rows * 2
    with pytest.warns(MoodlexWarning, match="jpg"):
        assert read_rows(write_archive(tmp_path / "chat.zip", {"_chat.txt": chat, "1.jpg": "x"})) == rows


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.srt", "1\r\n00:00:01,500 --> 01:00:02,000\r\n<i>Not at all</i>\r\nglad & 2\r\n"),
        ("a.vtt", "WEBVTT\n\n00:01.500 --> 01:00:02.000 align:start\n<v Joy>Not at all\nglad &amp; 2\n"),
    ],
)
def test_subtitles(save, read_rows, name, content):
    assert read_rows(save(name, content)) == [["00:00:01.500", "01:00:02.000", "Not at all glad & 2"]]


@pytest.mark.parametrize(("name", "write"), [("a.sav", pyreadstat.write_sav), ("a.dta", pyreadstat.write_dta)])
def test_spss_and_stata(tmp_path, save, read_rows, name, write):
    frame = FRAME.assign(arm=[1, 2], rating=[3, None], day=[datetime.date(2024, 1, 2)] * 2)
    write(frame, tmp_path / name, variable_value_labels={"arm": {1: "control", 2: "treated"}, "rating": {1: "low"}})
    assert read_rows(tmp_path / name) == [
        [*ROWS[0], "control", 3, "2024-01-02"],
        [*ROWS[1], "treated", None, "2024-01-02"],
    ]
    with pytest.raises(MoodlexError, match="Cannot read"):
        read_rows(save(name, "text\na\n"))


def test_parquet_partition_columns(tmp_path, read_rows):
    FRAME.assign(site=["a/b c", None]).to_parquet(tmp_path / "posts", partition_cols=["year", "site"])
    expected = [[*ROWS[0], "a/b c"], [*ROWS[1], None]]
    assert read_rows(tmp_path / "posts") == read_rows(tmp_path / "posts/**/*.parquet") == expected


@pytest.mark.parametrize("frequency", ["D", "W", "M", "Q", "Y", "h"])
def test_pandas_periods(tmp_path, read_rows, frequency):
    FRAME.assign(year=pd.PeriodIndex(["2024-01-01", None], freq=frequency)).to_parquet(tmp_path / "a.parquet")
    dates = read_dates([row[1] for row in read_rows(tmp_path / "a.parquet")])
    assert dates.tolist() == [datetime.datetime(2024, 1, 1), None]


def test_parquet_uuids_keep_their_type(tmp_path, read_rows):
    identifier = uuid.UUID(int=7)
    pq.write_table(pa.table({"text": ["a"], "id": pa.array([identifier.bytes], pa.uuid())}), tmp_path / "a.parquet")
    assert read_rows(tmp_path / "a.parquet") == [["a", identifier]]


def test_docbin_texts_equal_spacys_and_no_doc_is_built(tmp_path, read_rows, monkeypatch):
    nlp = spacy.blank("en")
    docs = [*nlp.pipe(["So  sad.", "", " root ADJ 😀\n", "x" * 9]), Doc(nlp.vocab, words=["no", "spaces"])]
    docs[0].cats = {"sadness": 1.0, "joy": 0.0}
    DocBin(docs=docs).to_disk(tmp_path / "a.spacy")
    texts = [doc.text for doc in DocBin().from_disk(tmp_path / "a.spacy").get_docs(nlp.vocab)]
    monkeypatch.delattr(DocBin, "get_docs")
    monkeypatch.setattr("spacy_moodlex.io.sources.docbin.BATCH_BYTES", 50)
    assert read_rows(tmp_path / "a.spacy") == [[text, None if i else ["sadness"]] for i, text in enumerate(texts)]
    DocBin(docs=docs[3:4]).to_disk(tmp_path / "a.spacy")
    assert read_rows(tmp_path / "a.spacy") == [texts[3:4]]
    DocBin().to_disk(tmp_path / "a.spacy")
    with pytest.raises(MoodlexError, match="no posts"):
        read_rows(tmp_path / "a.spacy")


def test_a_journal_export_keeps_its_html_and_gains_a_text_column(save, read_rows):
    html, text = (
        "I <3 <b>un</b>happy<br>R&amp;B<style>p {}</style> if a<b and c>d x<y",
        "I <3 unhappy\nR&B if a<b and c>d x<y",
    )
    xml = f"<livejournal><entry><event><![CDATA[{html}]]></event></entry><entry><event>a &lt;i&gt;b</event></entry>"
    assert read_rows(save("a.xml", f"{xml}</livejournal>")) == [[html, text], ["a <i>b", "a b"]]
    assert read_rows(save("a.csv", f"event,current_mood\n{html},sad\n")) == [[html, "sad", text]]
    assert read_rows(save("a.csv", f"event,subject\n{html},<b>\n")) == [[html, "<b>"]]


def test_private_and_friends_only_entries_are_not_quotable(tmp_path, save):
    levels = ["public", "private", "usemask", "", "Friends-only"]
    save("a.csv", "event,security\n" + "".join(f"{i},{level}\n" for i, level in enumerate(levels)))
    docs = [spacy.blank("xx")(str(i)) for i in range(len(levels))]
    for doc, level in zip(docs, levels, strict=True):
        doc.user_data |= {"security": level} if level else {}
    DocBin(docs=docs, store_user_data=True).to_disk(tmp_path / "a.spacy")
    for corpus in map(open_corpus, [tmp_path / "a.csv", tmp_path / "a.spacy"]):
        assert [batch.to_pydict() for batch in corpus.iter_batches(["text"], quotable_only=True)] == [
            {"text": ["0", "3"]}
        ]
        assert sum(map(len, corpus.iter_batches())) == len(levels)
