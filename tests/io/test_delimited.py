"""Arrow's parser must give the result of the csv module, or leave the block to it."""

import warnings
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_moodlex.core.errors import MoodlexError
from spacy_moodlex.io import delimited
from spacy_moodlex.io.table import Table

PIECES = st.sampled_from(['"', '""', ",", "\n", "\r", "\r\n", " ", "a", "é", "\ufeff", "\x1f", "\u00a0", "\0"])
CELLS = st.lists(PIECES, max_size=4).map("".join)
QUOTED_CELLS = CELLS.map(lambda cell: '"' + cell.replace('"', '""') + '"')
LINES = st.lists(st.one_of(QUOTED_CELLS, QUOTED_CELLS, st.just("a"), CELLS), min_size=2, max_size=2).map(",".join)


@settings(max_examples=200)
@given(st.lists(LINES, max_size=6), st.sampled_from(["id,text", "text"]), st.integers(4, 60), st.booleans())
def test_both_parsers_agree(tmp_path_factory, read_rows, lines, header, block_size, quoted):
    path = tmp_path_factory.getbasetemp() / "parsers.csv"
    path.write_bytes("\n".join([header, *lines]).encode())

    def get_outcome():
        with warnings.catch_warnings(record=True, action="always") as caught:
            try:
                return read_rows(path, encoding="utf-8", quoted=quoted), len(caught)
            except MoodlexError as error:
                return str(error)

    with mock.patch.object(delimited.DelimitedFile, "iter_arrow_tables", side_effect=delimited.IrregularBlockError):
        expected = get_outcome()
    with mock.patch.object(delimited, "_BLOCK_BYTES", block_size):
        assert get_outcome() == expected


@pytest.mark.parametrize("prefix", ["", "id,"])
def test_regular_files_never_need_the_csv_module(save, read_rows, monkeypatch, prefix):
    monkeypatch.setattr(delimited, "_BLOCK_BYTES", 47)
    monkeypatch.setattr(Table, "iter_rows", lambda *_, **options: (row for row in () if options["ragged"]))
    path = save("a.csv", f"{prefix}text\r\n" + f'{prefix}"a\n""b"",\nc"\r\n\r\n{prefix}é\r\n' * 50)
    assert [row[-1] for row in read_rows(path)] == ['a\n"b",\nc', "é"] * 50
