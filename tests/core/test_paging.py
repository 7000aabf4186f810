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
