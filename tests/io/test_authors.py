import pytest

from spacy_moodlex.io import find_author_column


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        (["id", "text", "author"], "author"),
        (["text", "User Name"], "User Name"),
        (["username", "text", "user_id"], "user_id"),
        (["text", "user.screen_name"], "user.screen_name"),
        (["authorId", "author"], "authorId"),
        (["text", "participant"], "participant"),
        (["id", "name", "text", "user_timezone", "author_flair", "in_reply_to_user_id"], None),
    ],
)
def test_author_column_is_found_by_name(columns, expected):
    assert find_author_column(columns) == expected
