import pytest
from hypothesis import given
from hypothesis import strategies as st

from core import paging


@pytest.mark.parametrize(
    ("rows", "second_page"),
    [
        ("abcdefghi", "efgh"),
        ("XYabcdefgh", "XYef"),
        ("aefgh", "efgh"),
        ("efgh", "efgh"),
        ("dabcefgh", "efgh"),
        ("iabcdefgh", "iefg"),
        ("abcd", "abcd"),
    ],
    ids=["as it was", "new rows", "some gone", "all gone", "one moved up", "a later one moved up", "nothing follows"],
)
def test_a_page_has_the_first_rows_that_were_not_shown(rows, second_page):
    page = paging.window(rows, 2, 4, frozenset("abcd"))
    assert "".join(rows[position] for position in page.positions) == second_page


def test_a_page_that_was_opened_by_its_number_leads_on():
    page = paging.window("abcdefg", 2, 3, frozenset())
    assert list(page.positions) == [3, 4, 5]
    assert list(paging.window("abcdefg", 3, 3, page.shown).positions) == [6]


@given(st.lists(st.lists(st.integers(0, 20), unique=True), min_size=8, max_size=8))
def test_no_row_comes_twice_and_none_of_the_last_list_is_missed(lists):
    seen, shown = [], frozenset()
    for number, rows in enumerate(lists, 1):
        if shown.issuperset(rows):
            break
        page = paging.window(rows[: paging.needed(number, 3, shown)], number, 3, shown)
        seen += [rows[position] for position in page.positions]
        shown = page.shown
        if not page.more:
            break
    assert len(seen) == len(set(seen)) and set(rows) <= set(seen)
