"""Markdown through the whole ladder. `|` ends a line, except in a table's texts."""

import pytest

from merge import ladder, rewording
from merge.markdown import blocks
from merge.policy import Policy
from merge.versions import Versions

UNION = Policy(union=lambda _path: True)


def climb(*texts, policy=None, path="a.md"):
    spelled = (text if text is None or "\n" in text else text.replace("|", "\n") + "\n" for text in texts)
    return ladder.climb(Versions(path, *(text and text.encode() for text in spelled)), policy or Policy())


TABLE = "| a | b |\n|---|---|\n| 1 | 2 |\n"
MERGED = {
    "two bullets": ("# T||- a", "# T||- a|- r", "# T||- a|- l", "# T||- a|- r|- l"),
    "two first bullets": ("# T", "# T||- r", "# T||- l", "# T||- r|- l"),
    "two bullets at the top": ("# T||- a", "# T||- r|- a", "# T||- l|- a", "# T||- r|- l|- a"),
    "a loose list": ("- a||- b", "- a||- b||- r", "- a||- b||- l", "- a||- b||- r||- l"),
    "two paragraphs": ("A.", "A.||R.", "A.||L.", "A.||R.||L."),
    "a bullet stays out of a new section": (
        "## Do|- a",
        "## Do|- a||## Never|- r",
        "## Do|- a|- l",
        "## Do|- a|- l||## Never|- r",
    ),
    "and out of a new list": ("Do:|- a", "Do:|- a||Never:|- r", "Do:|- a|- l", "Do:|- a|- l||Never:|- r"),
    "whatever introduces it": ("- a", "- a||Avoid these.||- r", "- a|- l", "- a|- l||Avoid these.||- r"),
    "a child stays with its item": ("- a", "- a|- r", "- a|  - l", "- a|  - l|- r"),
    "a subsection stays in its section": ("## A|a", "## A|a||## R|r", "## A|a||### L|l", "## A|a||### L|l||## R|r"),
    "bullets and sections on both sides": (
        "## A|- a",
        "## A|- a|- r||## R",
        "## A|- a|- l||## L",
        "## A|- a|- r|- l||## R||## L",
    ),
    "the same bullet once": ("- a", "- a|- s|- r", "- a|- l|- s", "- a|- l|- s|- r"),
    "even in two places": ("- a|- b|- c", "- s|- a|- b|- c", "- a|- b|- c|- s", "- s|- a|- b|- c"),
    "the same heading once": ("# T", "# T||## N||- r", "# T||## N||- l", "# T||## N||- r|- l"),
    "equal bullets in two sections": ("# T", "# T||## R|- x", "# T||## L|- x", "# T||## R|- x||## L|- x"),
    "entries between rules": ("A.", "A.||---||## R|r", "A.||---||## L|l", "A.||---||## R|r||---||## L|l"),
    "neighbouring edits": ("- a 1|- b 1", "- a 2|- b 1", "- a 1|- b 2", "- a 2|- b 2"),
    "a deletion beside an addition": ("- a|- b", "- a", "- a|- b|- l", "- a|- l"),
    "a move and an edit": ("- a 1|- b|- c", "- b|- c|- a 1", "- a 2|- b|- c", "- b|- c|- a 2"),
    "a move and a deletion": ("- a|- b|- c", "- b|- c|- a", "- b|- c", "- b|- c"),
    "a heading respelled": ("## Styl|- a", "## Style guide|- a", "## Styl|- l|- a", "## Style guide|- l|- a"),
    "an edit under a renamed heading": ("## Setup|- a 1", "## Install|- a 1", "## Setup|- a 2", "## Install|- a 2"),
    "a list commented out": (
        "- a|- b|- c|- d",
        "<!--|- a|- b|- c|- d|-->",
        "- a|- b|- l|- c|- d",
        "- l||<!--|- a|- b|- c|- d|-->",
    ),
    "a list fenced": (
        "- a|- b|- c|- d",
        "```|- a|- b|- c|- d|```",
        "- a|- b|- l|- c|- d",
        "- l||```|- a|- b|- c|- d|```",
    ),
    "a remark stays with its subject": ("D", "D||R.||Avoid it.", "D||L.||Avoid it.", "D||R.||Avoid it.||L.||Avoid it."),
    "tags stay in pairs": ("D", "D||<div>||r||</div>", "D||<div>||l||</div>", "D||<div>||r||</div>||<div>||l||</div>"),
    "one step under two numbers": ("1. a", "1. a|2. lint", "1. a|2. tag|3. lint", "1. a|2. tag|2. lint"),
    "two fences": ("T", "T||```sh|cd x|r|```", "T||```sh|cd x|l|```", "T||```sh|cd x|r|```||```sh|cd x|l|```"),
    "table rows": (TABLE, TABLE + "| r | r |\n", TABLE + "| l | l |\n", TABLE + "| r | r |\n| l | l |\n"),
    "links": ("[a]: /a", "[a]: /a|[r]: /r", "[a]: /a|[l]: /l", "[a]: /a|[r]: /r|[l]: /l"),
    "front matter": (
        "---|t: [a]|---|x",
        "---|t: [a, r]|---|x",
        "---|t: [a, l]|n: 1|---|x",
        "---|t: [a, r, l]|n: 1|---|x",
    ),
    "new front matter": ("x", "R.||x", "---|n: 1|---|x", "---|n: 1|---||R.||x"),
    "both create it": (None, "# T||- r", "# T||- l", "# T||- r|- l"),
    "saved on Windows": ("- a", "\ufeff- a\r\n- r", "- a|- l", "\ufeff- a\r\n- r\r\n- l"),
}
REFUSED = {
    "two edits of an item": ("## H|- use 2", "## H|- use 3", "## H|- use 4", "line 2, '- use 2', under '## H'"),
    "two rewrites": ("## H|- tabs", "## H|- two|- spaces", "## H|- any|- thing", "both sides changed the list item"),
    "an addition to a deleted section": (
        "## A|- a||## Never|- n",
        "## A|- a",
        "## A|- a||## Never|- n|- l",
        "under '## Never', which the remote side deleted",
    ),
    "a heading turned around": ("## Do|- a|- b", "## Do not|- a|- b", "## Do|- a|- b|- l", "under '## Do not'"),
    "a heading put above": ("## Do|- a|- b|- c", "## Do|- a|## Never|- b|- c", "## Do|- a|- b|- c|- l", "'## Never'"),
    "a lead-in put above": ("T||- a|- b", "T||Never:|- a|- b", "T||- a|- b|- l", "'Never:'"),
    "one label for two links": ("x", "x||[1]: /r", "x||[1]: /l", "both sides defined '[1]'"),
    "two moves of an item": (
        "## A|- x|- y|## B|- z|## C|- w",
        "## A|- y|## B|- z|- x|## C|- w",
        "## A|- y|## B|- z|## C|- w|- x",
        "both sides moved",
    ),
    "one key of the front matter": ("---|n: 1|---", "---|n: 2|---", "---|n: 3|---", "front matter"),
}


@pytest.mark.parametrize("texts", MERGED.values(), ids=MERGED)
def test_merged(texts):
    *three, expected = texts
    decision = climb(*three)
    assert decision.merged, decision.reason
    assert decision.merged.content.decode() == (expected if "\n" in expected else expected.replace("|", "\n") + "\n")
    assert climb(three[0], three[2], three[1]).merged


@pytest.mark.parametrize("policy", [None, UNION], ids=["plain", "union"])
@pytest.mark.parametrize("texts", REFUSED.values(), ids=REFUSED)
def test_refused(texts, policy):
    base, remote, local, reason = texts
    assert reason in climb(base, remote, local, policy=policy).reason
    assert not climb(base, local, remote, policy=policy).merged


def test_an_edit_of_what_was_deleted():
    reason = climb("## H|- a|- b 1", "## H|- a", "## H|- a|- b 2").reason
    assert reason.endswith("at line 3, '- b 1', under '## H', which the remote side deleted")


def test_a_wrapped_sentence_is_one_block():
    assert "the paragraph at line 1" in climb("Do not|push.", "Do|push.", "Do not|pull.").reason


@pytest.mark.parametrize(
    "name",
    [
        name
        for name in MERGED
        if "stays out" in name or "child" in name or "subsection" in name or "new list" in name or "once" in name
    ],
)
def test_where_union_would_move_or_double_a_line_markdown_has_its_turn(name):
    *three, _ = MERGED[name]
    decision = climb(*three, policy=UNION)
    assert (decision.tier, decision.merged) == ("markdown", climb(*three).merged)


def test_union_keeps_new_lines_that_equal_deleted_ones():
    base = "## Build|```|cd x|old|```||## Style|- tabs"
    decision = climb(base, "## Style|- tabs|- r", "## Style|- tabs||## New|```|cd x|new|```", policy=UNION)
    assert decision.merged.content == b"## Style\n- tabs\n- r\n\n## New\n```\ncd x\nnew\n```\n"


def test_utf_16():
    versions = Versions("a.md", *(text.encode("utf-16") for text in ("- a\n", "- a\n- r\n", "- a\n- l\n")))
    assert ladder.climb(versions, Policy()).merged.content.decode("utf-16") == "- a\n- r\n- l\n"


@pytest.mark.parametrize(
    ("text", "reason"),
    [("x" * blocks.LARGEST, "larger than 1,024 KB"), ("x\n" * 40_001, "40,000 lines"), ("> " * 70 + "x", "nested")],
    ids=["size", "lines", "nesting"],
)
def test_past_a_limit_it_says_so(text, reason):
    assert reason in climb(f"{text}\n", f"r\n\n{text}\n", f"{text}\n\nl\n").reason


@pytest.mark.parametrize(
    ("old", "new", "is_light"),
    [
        ("## Deploymnet", "## 2. Deployment", True),
        ("- [ ] Move the queue to Redis", "- [x] Move the queue to Kafka", False),
        ("- [ ] Move the queue", "- [x] Move the queue first", True),
        ("## Release 1.1.0", "## Release 1.1.1", False),
        ("## Commands that agents may run", "## Commands that agents cannot run", False),
        ("| cmd | allowed | denied |", "| cmd | denied | allowed |", False),
        ("| host | owner |", "| host | port | owner |", False),
        ("## Always", "## Never", False),
        ("## Safe commands for the shell", "## Unsafe commands for the shell", False),
        ("Enable these in the build:", "Disable these in the build:", False),
        ("## Deploy to staging", "## Deploy to production", False),
        ("## [Unreleased]", "## [1.2.0]", False),
    ],
)
def test_a_light_rewording(old, new, is_light):
    assert rewording.is_light(old, new) == rewording.is_light(new, old) == is_light
