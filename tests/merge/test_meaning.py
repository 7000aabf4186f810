"""What no tier may do, in files other than Markdown. `|` ends a line."""

import pytest

from merge.policy import Policy
from merge.tiers import llm
from merge.versions import Merged, Versions
from tests.merge.test_markdown import UNION, climb


@pytest.mark.parametrize(
    ("path", "base", "remote", "local"),
    [
        ("a.yaml", "p:|  h: 1|s:|  h: 2||c: 3", "p:|  h: 1||c: 3", "p:|  h: 1|s:|  h: 2||  open: 1|c: 3"),
        (
            "a.yaml",
            "p:|  a: 1|  b: 1|  c: 1|{{ x }",
            "p:|  a: 1|s:|  b: 1|  c: 1|{{ x }",
            "p:|  a: 1|  b: 1|  c: 1|  d: 1|{{ x }",
        ),
        ("a.yaml", "old: 1|a: 1|b: 1", "a: 1|b: 1", "a: 1|b: 1|old: 2"),
        ("a.toml", "[a]|x=1|y=1", "[b]|x=1|y=1", "[a]|x=1|y=1|z=1"),
        ("a.txt", "old|a|b", "a|b", "a|b|old"),
        ("a.jsonl", '{"id":1}|{"id":2}|{"id":3}', '{"id":2}|{"id":3}', '{"id":2}|{"id":3}|{"id":1,"v":2}'),
    ],
    ids=["a deleted mapping", "a template", "a deleted key", "a renamed table", "a deleted line", "a deleted row"],
)
def test_a_line_merge_that_moves_or_revives_is_refused(path, base, remote, local):
    assert not climb(base, remote, local, path=path).merged
    assert not climb(base, local, remote, path=path).merged


@pytest.mark.parametrize(
    ("path", "base", "remote", "local", "tier", "expected"),
    [
        ("a.yaml", "p:|  h: 1", "p:|  h: 1|d:|  h: 2", "p:|  h: 1|  n: 9", "structural", "p:|  h: 1|  n: 9|d:|  h: 2"),
        ("a.txt", "a", "a|b|c|x", "a|y|b|c", "union", "a|b|c|x|y"),
        (".gitignore", "old|a|b", "a|b|r", "a|b|l|old", "union", "a|b|r|l"),
        (".gitignore", "a", "a|s|r", "a|l|s", "union", "a|s|r|l"),
        ("a.txt", "a", "a|s:|  1|r:|  x", "a|s:|  1|l:|  x", "union", "a|s:|  1|r:|  x|l:|  x"),
        (
            "a.jsonl",
            '{"id":1}|{"id":1,"n":2}',
            '{"id":1}|{"id":1,"n":2}|{"id":1,"n":3}',
            '{"id":1}|{"id":1,"n":2}|{"id":1,"n":4}',
            "union",
            '{"id":1}|{"id":1,"n":2}|{"id":1,"n":3}|{"id":1,"n":4}',
        ),
        (
            "a.jsonl",
            '{"id":1}',
            '{"id":1}|{"id":2,"r":1}',
            '{"id":1}|{"id":2,"l":1}',
            "rows",
            '{"id":1}|{"id":2,"r":1,"l":1}',
        ),
    ],
    ids=["a key", "shared lines", "a moved line", "a shared line", "a shared block", "an event log", "one row twice"],
)
def test_on_a_union_path(path, base, remote, local, tier, expected):
    decision = climb(base, remote, local, policy=UNION, path=path)
    assert (decision.tier, decision.merged.content.decode()) == (tier, expected.replace("|", "\n") + "\n")


def test_accept_theirs_decides_only_the_clashing_value_of_a_row():
    texts = ('{"id":1,"v":0}', '{"id":1,"v":1}|{"id":2}', '{"id":1,"v":2}')
    decision = climb(*texts, policy=Policy(theirs=lambda _path: True), path="a.jsonl")
    assert decision.merged == Merged(b'{"id":1,"v":2}\n{"id":2}\n', lost="remote")


def by_model(path, *texts):
    base, remote, local, answer = (text.replace("|", "\n") + "\n" for text in texts)
    asked = []
    verdict = llm.merge(Versions(path, *map(str.encode, (base, remote, local))), lambda *_: asked.append(1) or answer)
    return isinstance(verdict, Merged), bool(asked)


@pytest.mark.parametrize("path", ["a.md", "a.txt"])
@pytest.mark.parametrize(
    ("remote", "local", "spliced"),
    [
        ("Do not|stop.", "Please|test.", "Please|Do not|test.|stop."),
        ("Do not|stop.", "Please|stop.", "Do not|Please|stop."),
        ("<!--|old|-->", "Back up.", "<!--|old|Back up.|-->"),
        ("Always:|- a", "Never:|- b", "Never:|Always:|- a|- b"),
    ],
)
def test_a_model_keeps_each_block_whole(path, remote, local, spliced):
    three = ("T|", f"T||{remote}", f"T||{local}")
    assert by_model(path, *three, f"T||{spliced}") == (False, True)
    assert by_model(path, *three, f"T||{remote}||{local}") == (True, True)


def test_a_model_is_not_asked_to_revive_a_line():
    assert by_model("a.txt", "a|skip|z", "a|z", "a|skip|tell|z", "a|skip|tell|z") == (False, False)
