import subprocess
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from merge import choices, lines
from merge.tiers import clean, union
from merge.versions import Merged, Refused, Versions

BASE = [f"base {number}\n".encode() for number in range(8)]


@st.composite
def side(draw, name):
    """An edit of BASE in which every new line is unique, with the blocks that it added."""
    result, blocks = [], []
    for number in range(len(BASE) + 1):
        block = [f"{name} {number}.{n}\n".encode() for n in range(draw(st.sampled_from([0, 0, 0, 0, 1, 3])))]
        result += block
        blocks += [b"".join(block)] if block else []
        if number < len(BASE) and draw(st.integers(0, 5)):
            result.append(BASE[number])
    return b"".join(result), blocks


def merged(tier, path, *texts):
    verdict = tier(Versions(path, *(text and text.encode() for text in texts)))
    return verdict.content.decode() if isinstance(verdict, Merged) else None


@given(side("remote"), side("local"))
def test_clean_agrees_with_git(tmp_path_factory, remote, local):
    folder = tmp_path_factory.mktemp("merge")
    for name, data in (("base", b"".join(BASE)), ("remote", remote[0]), ("local", local[0])):
        (folder / name).write_bytes(data)
    git = subprocess.run(["git", "merge-file", "-p", "remote", "base", "local"], cwd=folder, capture_output=True)
    verdict = clean.merge(Versions("a.txt", b"".join(BASE), remote[0], local[0]))
    assert verdict == Merged(git.stdout) if git.returncode == 0 else isinstance(verdict, Refused)


@given(side("remote"), side("local"))
def test_union_keeps_each_added_block_whole_and_revives_nothing(remote, local):
    result = union.merge(Versions(".gitignore", b"".join(BASE), remote[0], local[0])).content
    assert all(result.count(block) == 1 for block in remote[1] + local[1])
    assert [line for line in lines.split(result) if line in BASE] == [
        line for line in BASE if line in remote[0] and line in local[0]
    ]
    assert set(Counter(lines.split(result)).values()) <= {1}


@given(side("remote"))
def test_union_of_one_change_or_the_same_change_is_that_change(edit):
    base = b"".join(BASE)
    for remote, local in ((edit[0], base), (base, edit[0]), (edit[0], edit[0])):
        assert union.merge(Versions("AGENTS.md", base, remote, local)) == Merged(edit[0])


@given(*[st.lists(st.sampled_from([b"a\n", b"b\r\n", b"\n", b"\r", b"\xff", b"c", b"\xef\xbb\xbf"])).map(b"".join)] * 3)
def test_any_bytes_give_a_result_or_a_refusal(base, remote, local):
    versions = Versions("a.md", base, remote, local)
    for verdict in (clean.merge(versions), union.merge(versions), choices.take(versions, "local")):
        assert isinstance(verdict, Merged | Refused)


@pytest.mark.parametrize(
    ("path", "base", "remote", "local", "expected"),
    [
        ("A.md", "a\n", "a\nr\n", "a\nl\n", "a\nr\nl\n"),
        ("A.md", "a", "a\nr", "a\nl", "a\nr\nl"),
        ("A.md", "a\n", "a\n## R\n- x\n", "a\n## L\n- x\n", "a\n## R\n- x\n## L\n- x\n"),
        ("A.md", "a\nold\n", "a\n", "a\nold\nl\n", "a\nl\n"),
        ("A.md", "old\na\nb\n", "a\nb\nr\n", "a\nb\nold\n", "a\nb\nr\n"),
        ("A.md", "a\n", "a\nsame\n", "a\nsame\nl\n", "a\nsame\nl\n"),
        ("A.md", "a\nb\n", "A\nb\n", "a\nB\n", "A\nB\n"),
        ("A.md", "use 2\n", "use 3\n", "use 4\n", None),
        ("A.md", "use two spaces here\na\nb\n", "use four spaces here\na\nb\n", "a\nb\nuse no spaces here\n", None),
        ("A.md", "a\n", "a\r\nr\r\n", "\ufeffa\nl\n", "\ufeffa\r\nr\r\nl\r\n"),
        ("A.md", None, "# T\n\nr\n", "# T\n\nl\n", "# T\n\nr\nl\n"),
        ("A.md", "a\n", None, "a\nl\n", None),
        ("A.md", "a\n", "a\n\0r\n", "a\nl\n", None),
        (".gitignore", "old\n", "r\n", "l\n", "r\nl\n"),
    ],
)
def test_union(path, base, remote, local, expected):
    assert merged(union.merge, path, base, remote, local) == expected


@pytest.mark.parametrize(
    ("was", "now", "chosen", "expected"),
    [
        ("r\n", "r\nlater\n", "l\n", "l\nlater\n"),
        ("r\nb\n", "r\nB\n", "l\nb\n", "l\nB\n"),
        ("r\nb\n", "r\nB\n", "l\nB\n", "l\nB\n"),
        ("r\n", "r\nlater\n", "r\nl\n", "r\nl\nlater\n"),
        ("r\n", "again\n", "l\n", None),
        ("r\n", "again\n", "r\n", "again\n"),
    ],
)
def test_a_choice_is_carried_onto_later_edits(was, now, chosen, expected):
    assert merged(lambda v: choices.carry(v.path, v.base, v.remote, v.local), "a.md", was, now, chosen) == expected
