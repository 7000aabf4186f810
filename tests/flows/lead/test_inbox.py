"""The inbox, and being told of it."""

import shlex

import pytest

from flows.lead import notify
from tests.support import ui
from tests.support.parking import park

CLASH = ["old\n", "remote\n", "local\n"]


def items(member, *flags):
    return member.ox("inbox", "--json", *flags).json["items"]


def test_everything_that_waits_is_there_until_it_is_dealt_with(team, ana, ben):
    assert "Nothing waits" in ana.ox("inbox", "--check").out
    (ana.project / "pool.py").write_text("size = 8\n")
    ana.ox("remember", "The pool has eight connections", "--cite", "pool.py")
    forked = ana.ox("remember", "Deploy on Mondays", "--json").json["id"]
    conflict = park(ana, ben, {"a.md": CLASH})["a.md"]
    for member in (ben, ana):
        member.ox("memory", "edit", forked, "--text", f"Deploy when {member.name} says")
        member.put(f"The spooler retries {len(member.name) + (member is ana)} times before it gives up")
        member.sync()
    ana.ox("plan", "save", "--file", "-", stdin="# Push print jobs\n\nDo it.\n")
    (ana.project / "pool.py").write_text("size = 9\n")
    ana.write("docs/b.md", "<<<<<<< ours\na\n=======\nb\n>>>>>>> theirs\n")
    team.ledger.rename(team.root / "away")
    ana.sync(status=1)

    found = items(ana)
    assert [each["kind"] for each in found] == ["sync", "conflict", "held-back", "dispute", "fork", "check", "plan"]
    assert found[1]["id"] == conflict and all(each["since"] and each["next"].startswith("ox ") for each in found)
    assert "a.md (Ana and Ben)" in ana.ox("inbox", "--check", status=3).out
    assert [each["id"] for each in items(ana, "--all")] == [each["id"] for each in found]
    with ui.serving(ana) as served:
        for page in (served.get(), served.get("attention")):
            assert all(word in page for word in ("Push print jobs", "a.md (Ana and Ben)", "Failing sync"))
        assert "Deploy when" in served.get("digest")

    ana.ox(*shlex.split(found[-1]["next"])[1:])
    ana.ox("conflicts", "resolve", conflict, "--take", "both")
    ana.ox("memory", "settle", found[3]["id"], "--both")
    ana.ox("memory", "edit", forked, "--text", "Deploy on Fridays")
    (ana.project / "pool.py").write_text("size = 8\n")
    (ana.path() / "docs/b.md").unlink()
    (team.root / "away").rename(team.ledger)
    ana.sync()
    assert items(ana, "--check") == []


def test_a_large_group_is_folded(ana, ben):
    park(ana, ben, {f"docs/{number}.md": CLASH for number in range(8)})
    shown = ana.ox("inbox").out
    assert "Conflicts (8)" in shown and shown.count("ox conflicts resolve") == 5 and "and 3 more" in shown
    assert len(items(ana)) == 8


@pytest.fixture
def notifier(ana):
    """A program that appends what it is told to a file, after running the script `before`."""
    program = ana.home / "tell"
    program.write_text(f"#!/bin/sh\n. {ana.home}/before\ncat >> {ana.home}/told\n")
    program.chmod(0o755)
    for name in ("before", "told"):
        (ana.home / name).touch()
    ana.ox("config", "set", "notify.command", program)

    def timer(before=""):
        (ana.home / "before").write_text(before)
        (ana.home / "told").write_text("")
        ana.ox("sync", "--all", "--unattended")
        return (ana.home / "told").read_text()

    return timer


def test_the_timer_tells_of_each_item_once(ana, ben, notifier):
    assert notifier() == ""
    park(ana, ben, {"a.md": CLASH, "b\x1b[2J.md": CLASH})
    told = notifier()
    assert told.startswith("ox: 2 new items wait") and "a.md" in told and "\x1b" not in told
    assert notifier() == ""
    ana.ox("conflicts", "resolve", "a.md", "--take", "local")
    ana.ox("conflicts", "reopen", "a.md")
    told = notifier()
    assert "1 new item" in told and "a.md" in told


def test_a_failing_or_slow_program_is_tried_again(ana, ben, notifier, monkeypatch):
    monkeypatch.setattr(notify, "SECONDS", 1)
    park(ana, ben, {"a.md": CLASH})
    assert notifier("exit 7") == notifier("sleep 600") == ""
    assert "exited with status 7" in (ana.home / ".local/state/ox/sync.log").read_text()
    assert "not being notified" in ana.ox("doctor", status=3).out
    assert "a.md" in notifier() and "not being notified" not in ana.ox("inbox").err


def test_the_desktop_notifier_gets_text(ana, ben, notifier, tmp_path, monkeypatch):
    (tmp_path / "bin").mkdir()
    for name in ("notify-send", "osascript"):
        (tmp_path / "bin" / name).write_text(f'#!/bin/sh\necho "$@" >> {ana.home}/told\n')
        (tmp_path / "bin" / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=":")
    assert "absolute" in ana.ox("config", "set", "notify.command", "tell --loud", status=2).err
    ana.ox("config", "set", "notify.command", "desktop")
    park(ana, ben, {"a.md": CLASH})
    assert "a.md" in notifier()
