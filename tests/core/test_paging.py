import pytest

from core import paging


@pytest.mark.parametrize(
    ("rows", "second_page"),
    [
        ("abcdefgh", "efgh"),
        ("XYabcdefgh", "efgh"),
        ("bcdefgh", "efgh"),
        ("abcefgh", "efgh"),
        ("dabcefgh", "efgh"),
        ("abcd", "abcd"),
    ],
    ids=["as it was", "new rows", "one gone", "the last one gone", "the last one edited", "nothing follows"],
)
def test_a_page_follows_the_last_row_of_the_one_before(rows, second_page):
    _, shown = paging.window(len(rows), 2, 4, list(rows), after="d")
    assert rows[shown] == second_page


def test_the_keys_may_be_only_those_near_the_page():
    rows = "XYabcdefghijklmnop"
    _, shown = paging.window(len(rows), 3, 4, list(rows[4:14]), after="h", first=4)
    assert rows[shown] == "ijkl"
