import pytest

from core import markdown


@pytest.mark.parametrize(
    ("text", "front", "rest"),
    [
        ("---\na: 1\n---\nText\n---\n", "a: 1\n", "Text\n---\n"),
        ("\ufeff--- \r\na: 1\r\n---\t\r\nText", "a: 1\r\n", "Text"),
        ("---\n---\nText", "", "Text"),
        ("---\na: ---\n----\n---", "a: ---\n----\n", ""),
        ("---\nnever closed\n", None, "---\nnever closed\n"),
        ("Text\n---\na\n---\n", None, "Text\n---\na\n---\n"),
    ],
)
def test_front_matter(text, front, rest):
    assert markdown.split_front_matter(text) == (front, rest)


def test_front_matter_may_have_another_closer():
    assert markdown.split_front_matter("---\nabc\n...\nText", ("---", "...")) == ("abc\n", "Text")


def test_headings_and_fences_are_numbered_by_line_feeds():
    text = (
        "a\rb\r\n# One `x` #\r\n````\n```\n# code\n````\r\nTwo\r\n===\r\n- item\n  ~~~\n  # code\n  ~~~\n<p>\n## Three"
    )
    assert markdown.headings(text) == [(1, "#", "One `x`"), (6, "=", "Two"), (13, "##", "Three")]
    assert markdown.fences(text) == [range(2, 6), range(9, 12)]


def test_code_is_told_from_prose_and_nothing_is_lost():
    text = "a `b` c\n```\nd\n```\ne ` f\n~~~\nnever closed"
    assert "".join(piece for piece, _ in markdown.split_code(text)) == text
    assert markdown.without_code(text) == "a  c\ne ` f\n"
