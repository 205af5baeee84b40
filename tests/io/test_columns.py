import datetime

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_moodlex.core.errors import MoodlexError
from spacy_moodlex.io.dates import find_date_format, read_dates
from spacy_moodlex.io.tags import read_tags


def test_tags_in_cells():
    cells = [" Sad", None, "sad; Fed  Up|sad", "", "['sad', \"can't\"]", "4,27", "4.0", "NA", ";)", "[]"]
    expected = [["sad"], [], ["sad", "fed up"], [], ["sad", "can't"], ["4", "27"], ["4"], [], [";)"], []]
    assert read_tags(cells).to_lists() == expected


def test_tags_of_other_types():
    assert read_tags(pa.array([[9], [1, None, 1], None, [2]])[1:]).to_lists() == [["1"], [], ["2"]]
    assert read_tags(["Sad", ["sad", "tired"], 3]).to_lists() == [["sad"], ["sad", "tired"], ["3"]]
    assert read_tags([["a, b", "NA"]]).to_lists() == [["a, b"]]
    assert read_tags([]).to_lists() == []


@given(st.lists(st.lists(st.sampled_from(["sad", "fed up", "é"]), unique=True)), st.sampled_from([",", "; ", "|"]))
def test_tags_round_trip(posts, separator):
    assert read_tags(posts).to_lists() == posts
    assert read_tags([separator.join(tags).upper() for tags in posts]).to_lists() == posts


@pytest.mark.parametrize(
    "cell",
    [
        "2024-01-31 18:00",
        "2024-01-31T20:00:00+02:00",
        "2024/01/31 18:00",
        "31.01.2024 18:00",
        "1/31/24 6:00 PM",
        "31 Jan 2024, 18:00",
        "Wed Jan 31 18:00:00 +0000 2024",
        "Wed Jan 31 10:00:00 PST 2024",
        "Wed Jan 31 2024 20:00:00 GMT+0200",
        "Wed Jan 31 2024 19:00:00 GMT+0100 (Central European Standard Time)",
        "2024-01-31T19:00:00+01:00[Europe/Paris]",
        "31/01/24 18:00",
        "24-01-31 18:00",
        "1706724000",
        1706724000000,
        1706724000.0,
        "45322.75",
        "20240131180000",
    ],
)
def test_spellings_of_a_time(cell):
    assert read_dates([cell, None]).tolist() == [datetime.datetime(2024, 1, 31, 18), None]


@pytest.mark.parametrize(
    "cell",
    [
        "Apr-24",
        "april-2024",
        "Apr '24",
        "2024Q2",
        "Q2 2024",
        "2024-q2",
        "202404",
        202404,
        "2024-04",
        "4/2024",
        "2024M04",
        "2024.04",
    ],
)
def test_a_period_is_read_as_its_start(cell):
    assert read_dates([cell]).tolist() == [datetime.datetime(2024, 4, 1)]


def test_two_digit_years():
    with pytest.raises(MoodlexError, match=r"'24-01-15'.*`date_format=` day-first or year-first"):
        read_dates(["24-01-15", "24-02-16"])
    for date_format, year in (("year-first", 2024), ("day-first", 2015)):
        assert read_dates(["24-01-15"], date_format)[0].item().year == year
    assert find_date_format([["24-01-15"], ["99-01-15"]]) == "year-first"
    assert find_date_format([["24/01/15"], ["24/01/99"]]) == "day-first"
    assert read_dates(["03/03/03"])[0].item().year == 2003


@pytest.fixture(autouse=True)
def fixed_today(monkeypatch):
    """Whether a reading lies in the future depends on the current year."""
    today = classmethod(lambda cls: cls(2027, 1, 1))
    monkeypatch.setattr("spacy_moodlex.io.dates.date", type("FixedDate", (datetime.date,), {"today": today}))


def test_typed_times():
    times = pa.array([1706724000 * 10**9], pa.timestamp("ns", "Europe/Paris"))
    assert read_dates(times).tolist() == [datetime.datetime(2024, 1, 31, 18)]


def test_day_and_month():
    with pytest.raises(MoodlexError, match=r"01/02/2024.*`date_format=`"):
        read_dates(["01/02/2024", "03/03/2024"])
    assert find_date_format([["01/02/2024"], ["13/02/2024"]]) == "day-first"
    for date_format, month in (("day-first", 2), ("month-first", 1), ("%d/%m/%Y", 2)):
        assert read_dates(["01/02/2024"], date_format)[0].item().month == month
    assert read_dates(["2024/01/02"], "day-first")[0].item().month == 1


@pytest.mark.parametrize(
    "cells",
    [
        ["13/02/2024", "02/13/2024"],
        ["soon"],
        ["March 3"],
        ["12"],
        ["202413"],
        ["24-Jan"],
        ["Foo-24"],
        ["1 Jan 2024 9:00 XYZ"],
    ],
)
def test_unreadable_dates(cells):
    with pytest.raises(MoodlexError, match="`date_format=`"):
        read_dates(cells)
