"""Many conflicts at once: the list, globs, and stepping through them at a terminal."""

import re

import pytest

from tests.support import terminal
from tests.support.parking import page, park

PATHS = ("docs/a.md", "docs/b.md", "guides/c.md")
ASKS = "[q] quit ?"


@pytest.fixture
def backlog(ana, ben):
    files = {path: [page(f"{who} one", f"{who} two") for who in ("old", "ana", "ben")] for path in PATHS}
    return park(ana, ben, files)


def open_paths(member):
    return sorted(each["path"] for each in member.conflicts())


def test_the_list_has_a_line_for_each_under_its_folder(ana, backlog):
    rows = [re.sub(r"\s+", " ", line).strip() for line in ana.ox("conflicts", "list").out.splitlines()]
    a, b, c = (f"{backlog[path][-8:]} {path} Ana and Ben just now, 2 clashes" for path in PATHS)
    assert rows == ["team: docs/", a, b, "team: guides/", c]
    for flags in ((), ("--json",)):
        assert "3 conflicts wait" in ana.run("sync", *flags).err


def test_a_glob_takes_a_persons_side_in_one_commit(ana, backlog):
    command = ("conflicts", "resolve", "docs/*", "--take", "ben", "-m", "He ran the release")
    head = ana.git("rev-parse", "HEAD")
    assert "+ ben one" in ana.ox(*command, "--dry-run").out
    assert "--yes" in ana.ox(*command, status=2).err
    assert ana.git("rev-parse", "HEAD") == head and ana.git("status", "--porcelain") == ""

    rows = ana.ox(*command, "--yes", "--json").json["conflicts"]
    assert rows == [{"id": backlog[path], "path": path, "resolved": True} for path in PATHS[:2]]
    assert ana.git("rev-parse", "HEAD^") == head and ana.read("docs/b.md") == page("ben one", "ben two")
    assert (
        ana.ox("conflicts", "list", "--resolved").out.count("Ana, just now, took Ben's side (local): He ran the") == 2
    )

    ana.ox("conflicts", "reopen", "docs", "--yes")
    assert open_paths(ana) == [*PATHS] and ana.read("docs/b.md") == page("ana one", "ana two")


def test_one_that_does_not_fit_is_named_and_left_open(ana, backlog):
    ana.write("docs/b.md", page("a later one", "ana two"))
    ran = ana.ox("conflicts", "resolve", *backlog.values(), "--take", "local", "--yes", status=3)
    assert "Left open" in ran.err and "docs/b.md" in ran.err
    assert open_paths(ana) == ["docs/b.md"] and ana.read("docs/b.md") == page("a later one", "ana two")
    assert "between Ana and Ben" in ana.ox("conflicts", "resolve", "docs/b.md", "--take", "Cyd", status=2).err


def test_several_ask_first_at_a_terminal(ana, backlog):
    for answer, status, left in (("n", 2, [*PATHS]), ("y", 0, [])):
        with terminal.running(ana, "conflicts", "resolve", "*", "--take", "both") as screen:
            assert "guides/c.md: kept both" in screen.answer("Resolve 3 conflicts?", answer)
            screen.end(status)
        assert open_paths(ana) == left


def test_stepping_through_the_clashes(ana, backlog):
    editor = {"EDITOR": "echo 'my own' >"}
    with terminal.running(ana, "conflicts", "resolve", "-i", env=editor) as screen:
        first = screen.answer(ASKS, "r")
        assert "docs/a.md" in first and "ben one" in first and "[r] Ana's  [l] Ben's" in first
        assert "clash 2 of 2" in screen.answer(ASKS, "k")
        assert "clash 1 of 2" in screen.answer(ASKS, "?")
        for key in ("l", "b", "s", "l", "e", "r"):
            screen.answer(ASKS, key)
        assert "1 conflict stays open" in screen.end()
    assert ana.read("docs/a.md") == page("ben one", "ana two\nben two")
    assert ana.read("docs/b.md") == page("ana one", "ana two")
    assert ana.read("guides/c.md") == page("my own", "ana two")
    assert open_paths(ana) == ["docs/b.md"]


def test_quitting_keeps_the_finished_ones_that_are_still_as_shown(ana, backlog):
    with terminal.running(ana, "conflicts", "resolve", "-i") as screen:
        for key in "lllll":
            screen.answer(ASKS, key)
        ana.write("docs/a.md", page("written meanwhile", "ana two"))
        screen.answer(ASKS, "q")
        assert "has changed since you saw it" in screen.end(3)
    assert open_paths(ana) == ["docs/a.md", "guides/c.md"]
    assert "needs a terminal" in ana.ox("conflicts", "resolve", "-i", status=2).err
