import pytest
from hypothesis import given
from hypothesis import strategies as st

from teamctx import manifest, policy


class Files(dict):
    read = dict.get


def with_rules(*rules):
    return policy.policy(Files({manifest.PATH: "\n".join(["version 1", *rules]).encode()}))


@pytest.mark.parametrize(
    ("rules", "path", "theirs"),
    [
        ([], "data/a.json", True),
        ([], "notes/a.json", False),
        (["resolve auto notes/"], "data/a.json", False),
        (["resolve auto data/", "resolve none data/contracts/"], "data/contracts/a", False),
        (["resolve none data/", "resolve auto data/cache/"], "data/cache/a", True),
        (["resolve auto data/", "resolve none data/"], "data/a", False),
        (["resolve auto data/", "resolve none ./data/x/"], "data/x/a", False),
        (["resolve auto d"], "data/a", False),
        (["resolve auto data/../memory/"], "data/a", True),
        (["RESOLVE Auto notes/"], "notes/a", True),
        (["resolve auto notes/ # no comments here"], "notes/a", False),
    ],
)
def test_resolve_rules(rules, path, theirs):
    assert with_rules(*rules).theirs(path) is theirs


@st.composite
def protected_path_and_rules(draw):
    root = draw(st.sampled_from(policy.PROTECTED))
    path = draw(st.sampled_from([str, str.upper, str.lower]))(root + ("x/y.json" if root.endswith("/") else ""))
    spellings = st.builds(
        lambda lead, cut, case: lead + case(path[:cut]),
        st.sampled_from(["", "/", "./", "//", "data/../"]),
        st.integers(0, len(path)),
        st.sampled_from([str, str.upper, str.lower]),
    )
    return path, draw(st.lists(spellings | st.text(max_size=4), max_size=4))


@given(protected_path_and_rules())
def test_no_rule_reaches_a_protected_path(case):
    path, prefixes = case
    assert not with_rules(*(f"resolve auto {prefix}" for prefix in prefixes)).theirs(path)


@given(st.permutations(["resolve auto data/", "resolve none data/a/", "resolve auto data/a/b/", "include x/"]))
def test_the_order_of_rules_does_not_matter(rules):
    assert [with_rules(*rules).theirs(path) for path in ("data/z", "data/a/z", "data/a/b/z")] == [True, False, True]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "latin-1"])
def test_a_manifest_reads_however_it_was_saved(encoding):
    saved = "# café\r\n\r\nversion 1\r\nresolve none data/\r\nsync_interval_minutes 15\r\n".encode(encoding)
    assert manifest.parse(saved) == manifest.Manifest((("data/", False),), 15)


def test_another_version_gets_the_defaults_and_a_warning():
    parsed = manifest.parse(b"version 2\nresolve auto notes/\n")
    assert parsed.rules == manifest.Manifest().rules and "version 1" in parsed.warnings[0]


WORDS = st.sampled_from(["version", "1", "resolve", "auto", "none", "sync_interval_minutes", "0", "²", "\n", "#"])


@given(st.binary() | st.lists(WORDS | st.text(max_size=3)).map(lambda words: " ".join(words).encode()))
def test_any_manifest_parses(data):
    assert manifest.parse(data).interval_minutes >= 1


@pytest.mark.parametrize(
    ("files", "path", "union"),
    [
        ({}, "AGENTS.md", True),
        ({}, "MEMORY.md", False),
        ({}, "data/plans/x/events.jsonl", True),
        ({}, "data/plans/x/y/events.jsonl", False),
        ({".gitattributes": b"*.log merge=union\n"}, "a/b.log", True),
        ({".gitattributes": b"/a/**/*.txt text merge=union\r\n"}, "a/b/c/d.txt", True),
        ({".gitattributes": b"README.md -merge\n"}, "README.md", False),
        ({".gitattributes": b"*.log merge=union\n", "a/.gitattributes": b"*.log merge=text\n"}, "a/b.log", False),
    ],
)
def test_union_paths(files, path, union):
    assert policy.policy(Files(files)).union(path) is union
