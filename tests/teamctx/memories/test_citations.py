"""A memory needs checking when the code that it cites has changed, and only then."""

import shutil

import pytest

from teamctx.memories.citations import ProjectTree
from teamctx.memories.model import Citation
from tests.cli.commands.test_memory import listed, remember, show
from tests.support.team import git

SOURCE = "import os\n\ndef retry():\n    return 3\n\nEND = 1\n"


@pytest.fixture
def file(solo):
    (solo.project / "src").mkdir()
    (path := solo.project / "src/worker.py").write_text(SOURCE)
    git(solo.project, "add", ".")
    git(solo.project, "commit", "-m", "Start")
    return path


def doubts(member, name):
    return show(member, name)["needs_check"]


def test_only_a_change_to_the_cited_lines_counts(solo, file):
    name = remember(solo, "We retry three times", "--cite", "worker.py:3-4", cwd=file.parent)
    commit = git(solo.project, "rev-parse", "HEAD")
    assert show(solo, name)["citations"] == [{"path": "src/worker.py", "lines": "3-4", "commit": commit}]
    file.write_bytes(("# moved\n\n" + SOURCE.replace("END = 1", "END = 2")).replace("\n", "\r\n").encode())
    assert doubts(solo, name) == []
    file.write_text(SOURCE.replace("3", "5"))
    assert doubts(solo, name) == ["src/worker.py:3-4 has changed"]
    git(solo.project, "commit", "-am", "Retry more")
    assert listed(solo, "--needs-check") == [name]
    for command in (("query", "retry"), ("agent", "prime"), ("memory", "show", name)):
        assert "needs check" in solo.ox(*command).out.lower()

    solo.ox("memory", "edit", name, "--text", "We retry five times")
    assert doubts(solo, name) == ["src/worker.py:3-4 has changed"]
    solo.ox("memory", "edit", name, "--cite", "src/worker.py:3-4")
    assert doubts(solo, name) == []
    file.unlink()
    assert doubts(solo, name) == ["src/worker.py:3-4 is gone"]
    solo.ox("memory", "edit", name, "--cite", "")
    assert show(solo, name)["citations"] == []


@pytest.mark.parametrize("in_git", [True, False])
def test_files_and_globs(solo, file, in_git):
    if not in_git:
        shutil.rmtree(solo.project / ".git")
    whole, glob = (remember(solo, f"About {each}", "--cite", each) for each in ("src/worker.py", "src/**/*.py"))
    assert bool(show(solo, whole)["citations"][0]["commit"]) == in_git
    file.with_name("notes.txt").write_text("no code")
    assert listed(solo, "--needs-check") == []
    file.with_name("new.py").write_text("x = 1\n")
    assert listed(solo, "--needs-check") == [glob]
    file.write_text(SOURCE + "MORE = 1\n")
    assert doubts(solo, whole) == ["src/worker.py has changed"]


def test_nothing_outside_the_project_is_cited_or_read(solo, file):
    (outside := solo.home / "diary.txt").write_text("mine\n")
    (solo.project / "link.txt").symlink_to(outside)
    for path in ("../diary.txt", outside, "link.txt", ".git/config", "missing.py", "src/worker.py:5-99", "src:1"):
        solo.ox("remember", "A fact", "--cite", path, status=2)
    assert listed(solo) == []
    theirs = [Citation(path, hash="0") for path in ("../diary.txt", str(outside), "link.txt")]
    assert ProjectTree(solo.project, "").doubts(theirs) == [f"{each} is gone" for each in theirs]
