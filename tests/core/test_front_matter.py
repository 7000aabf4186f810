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
    *(f"tags: {value}" for value in ("private # mine", "&t [private]", "work private", "#private", "[a, 'Private'")),
    *(f"tags:\n{value}" for value in ("- a\n\n- private # mine", "  [a, # one\n  private]", "  - private/pay")),
    "mine: &m [private]\ntags: *m",
    "{tags: [private], title: x}",
    'tags = ["a",\n"private"]',
    "visibility: [private]",
    "type: [user]",
    "scope:\n  - personal",
]


@pytest.mark.parametrize(
    "above", ["", "\n\n", "<!-- a\nb -->\n", "# A comment\n", "%YAML 1.2\n", "[//]: # (comment)\n", "{/* c */}\n"]
)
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


@pytest.mark.parametrize(
    "head",
    [
        "tags: [private-api]",
        "tags: work # not private",
        "tags:\n- work\ntitle: private",
        "{tags: work, title: private}",
        "type: [user guide]",
        "project:\n  name: global",
    ],
)
def test_a_word_near_a_mark_is_no_mark(head):
    assert not front_matter.parse(f"---\n{head}\n---\nText").private


@pytest.mark.parametrize("value", ["*lost", "[" + "work, " * 200 + "private]"])
def test_tags_that_cannot_be_read_count_as_private(value):
    page = front_matter.parse(f"---\ntags: {value}\n---\nText")
    assert (page.private, page.unread_mark) == (True, "tags")


def test_toml_tags():
    assert front_matter.parse('+++\ntags = ["private"]\n+++\nText').private
