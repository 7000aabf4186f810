"""What "needs check" shows, and what a person can do about it."""

import re

import pytest

from tests.support import terminal, ui
from tests.support.team import git
from tests.support.told import inbox

CODE = "import kiln\n\ndef limit():\n    size = 2\n    return size\n\nprint(limit())\n"
CHANGED = "# A new first line\n" + CODE.replace("size = 2", "size = 2\n    size *= 2").replace("print", "log")


def commit(member):
    git(member.project, "add", "src")
    git(member.project, "commit", "-m", "Code")


def cite_and_change(member, cited="src/a.py:3-5", committed=True):
    file = member.project / "src/a.py"
    file.parent.mkdir()
    file.write_text(CODE if committed else "")
    commit(member)
    file.write_text(CODE)
    name = member.ox("remember", "Jobs have at most 2 MB", "--cite", cited, "--json").json["id"]
    if not committed:
        commit(member)
    file.write_text(CHANGED)
    return name


@pytest.mark.parametrize(
    ("cited", "committed", "shown", "lines"),
    [
        ("src/a.py:3-5", True, "+     size *= 2", "4-7"),
        ("src/a.py:3-5", False, "+     size *= 2", "4-7"),
        ("src/a.py", True, "- print(limit())", ""),
        ("src", True, "~ src/a.py", ""),
    ],
)
def test_a_check_shows_the_change_and_confirming_follows_the_lines(solo, cited, committed, shown, lines):
    name = cite_and_change(solo, cited, committed)
    [item] = solo.ox("inbox", "--json").json["items"]
    for said in (solo.ox(*item["next"].split()[1:]).out, solo.ox("memory", "show", name).out):
        assert shown in said and ("log(" in said) == (cited == "src/a.py")
    solo.ox("memory", "confirm", name)
    assert inbox(solo) == [] and solo.ox("memory", "show", name, "--json").json["citations"][0]["lines"] == lines


def test_confirming_drops_a_citation_of_code_that_is_gone(solo):
    name = cite_and_change(solo)
    (solo.project / "src/a.py").unlink()
    assert "no longer cites src/a.py" in solo.ox("memory", "confirm", name).err and inbox(solo) == []


@pytest.mark.parametrize(
    ("typed", "text", "state"), [("t", "2 MB", "active"), ("e", "4 MB", "active"), ("r", "2 MB", "retired")]
)
def test_a_person_at_a_terminal_is_asked(solo, typed, text, state):
    name = cite_and_change(solo)
    with terminal.running(solo, "memory", "check", env={"EDITOR": "perl -pi -e s/2/4/"}) as screen:
        assert "size *= 2" in screen.answer("[q]uit?", typed)
        screen.end()
    shown = solo.ox("memory", "show", name, "--json").json
    assert text in shown["text"] and shown["state"] == state and inbox(solo) == []


def test_the_page_confirms_only_the_change_that_it_showed(solo):
    name = cite_and_change(solo)
    with ui.serving(solo) as page:

        def form():
            return dict(re.findall(r'name="(heads|cited)" value="([^"]*)"', page.get(f"memories/{name}")))

        assert "<ins>+     size *= 2</ins>" in page.get(f"memories/{name}")
        outdated = form()
        (solo.project / "src/a.py").write_text(CHANGED.replace("*= 2", "*= 3"))
        assert "changed again" in page.post(f"memories/{name}/confirm", status=400, **outdated)
        assert "Confirmed" in page.post(f"memories/{name}/confirm", **form())
    assert inbox(solo) == []
