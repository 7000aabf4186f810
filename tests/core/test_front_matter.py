import pytest

from core import front_matter

PRIVATE = [
    *(f"private: {word}" for word in ("on", "Y", "1", "True", "'yes'", '"true" # mine', "!!bool true", "&a on")),
    "private: !<tag:yaml.org,2002:bool> 'true'",
    "private:\n  # mine\n  true",
    "private: >-\n  yes",
    "mine: &m true\nprivate: *m",
    "{title: Pay, private: on}",
    "? private\n: true",
    '"priv\\x61te": true',
    "type: !!str user",
    "scope: |\n  personal",
    "private: false\nprivate: true",
]


@pytest.mark.parametrize("above", ["", "\n\n", "<!-- a\nb -->\n", "# A comment\n", "%YAML 1.2\n"])
@pytest.mark.parametrize("head", PRIVATE)
def test_every_spelling_of_private(above, head):
    page = front_matter.parse(f"{above}---\n{head}\n---\nText")
    assert (page.private, page.unread_mark) == (True, "")


@pytest.mark.parametrize("value", ["perhaps", "no idea", "[true]", "*lost", "", "\ntitle: no"])
def test_a_mark_that_cannot_be_read_counts_as_private(value):
    page = front_matter.parse(f"---\nprivate: {value}\n---\nText")
    assert (page.private, page.unread_mark) == (True, "private")


@pytest.mark.parametrize(
    "head",
    ["private: false", "private: 'No' # ours", "private: !!bool off", "a: {private: 0}", "title: Keys, private: how"],
)
def test_what_is_not_private_is_shared(head):
    assert not front_matter.parse(f"---\n{head}\n---\nprivate: true").private


def test_front_matter_follows_a_comment_but_a_rule_follows_a_heading():
    assert front_matter.parse("<!-- x -->\n---\ntitle: A\n---\nText") == front_matter.Page({"title": "A"}, "Text")
    ruled = "# Pump\n\n---\n\nNote: it leaks.\n\n---\nText"
    assert front_matter.parse(ruled) == front_matter.Page({}, ruled)
