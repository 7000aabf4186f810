"""The commands for curated memories, as one person and as two use them."""

import subprocess
from datetime import timedelta
from unittest import mock

import pytest

from cli import output
from core import clock
from tests.support.team import git


def remember(member, *arguments, **options):
    return member.ox("remember", *arguments, "--json", **options).json["id"]


def show(member, name, *flags):
    return member.ox("memory", "show", name, *flags, "--json").json


def listed(member, *flags):
    return [each["id"] for each in member.ox("memory", "list", *flags, "--json").json["memories"]]


def found(member, text):
    return [each["id"] for each in member.ox("query", text, "--json").json["local_results"]]


def later(days):
    return mock.patch.object(clock, "now", mock.Mock(return_value=clock.now() + timedelta(days)))


def exchange(ana, ben):
    for member in (ana, ben, ana):
        report = member.sync()
        assert report["conflicts"] == report["resolved"] == []


def test_a_decision_reaches_a_teammate_whole(ana, ben):
    git(ana.project, "commit", "--allow-empty", "-m", "Start")
    flags = ("--title", "Queue in Postgres", "--tag", "db,#queue", "--rationale", "One less service")
    name = remember(ana, "Decision:", "Jobs wait", "in a table", *flags, "--alternatives", "Redis")
    exchange(ana, ben)
    expected = {
        "id": name, "title": "Queue in Postgres", "text": "Jobs wait in a table", "state": "active", "forks": [],
        "category": "decision", "tags": ["db", "queue"], "scope": "project", "author": "Ana", "agent": "",
        "branch": "main", "commit": git(ana.project, "rev-parse", "HEAD"), "alternatives": "Redis",
    }  # fmt: skip
    for typed in (name, name[-8:].upper(), "queue-in-postgres", "[[Queue in Postgres]]"):
        assert show(ben, typed).items() >= expected.items()
    assert "Why: One less service" in ben.ox("memory", "show", name).out
    assert found(ben, "jobs table") == listed(ben, "--tag", "DB", "--category", "decision") == [name]
    assert listed(ben, "--category", "gotcha") == [] and ben.status()["ahead"] == 0


def test_piped_text_its_agent_and_its_repeats(solo):
    name = remember(solo, stdin="gotcha: The spool fills up\r\n".encode("utf-16"), env={"CLAUDECODE": "1"})
    assert [show(solo, name)[key] for key in ("text", "category", "agent")] == [
        "The spool fills up",
        "gotcha",
        "claude",
    ]
    again = solo.ox("remember", "The spool fills up.", "--json", env={"CODEX_HOME": "/anywhere"})
    assert name in again.err and show(solo, again.json["id"])["agent"] == ""
    assert "more than one" in solo.ox("memory", "show", "the-spool-fills-up", status=2).err
    assert show(solo, remember(solo, "Warning: no category"))["text"] == "Warning: no category"


def test_bad_input_saves_nothing(solo):
    for arguments, complaint in (
        (["gotcha:"], "needs some text"),
        (["x", "--scope", "world"], "project, team, personal"),
        (["x", "--scope", "team", "--global"], "--global"),
        (["x", "--category", "idea"], "gotcha"),
        (["x" * 100_001], "100,000"),
        (["x", "--rationale", "ghp_" + "aB3dE6gH9" * 4], "rationale"),
    ):
        assert complaint in solo.ox("remember", *arguments, status=2).err
    assert listed(solo, "--all") == []
    assert "no memory" in solo.ox("memory", "show", "../..", status=2).err


def test_history_diff_revert_and_the_past(solo):
    name = remember(solo, "The limit is 2 MB", "--tag", "printer")
    with later(10):
        solo.ox("memory", "edit", name, "--text", "The limit is 4 MB")
        assert not solo.ox("memory", "edit", name, "--text", "The limit is 4 MB", "--json").json["changed"]
        assert show(solo, name, "--at", "5d")["text"] == "The limit is 2 MB"
        assert "did not exist" in solo.ox("memory", "show", name, "--at", "2001-01-01", status=2).err
    assert show(solo, "the-limit-is-2-mb")["tags"] == ["printer"]
    assert "- The limit is 2 MB\n+ The limit is 4 MB" in solo.ox("memory", "diff", name).out
    solo.ox("memory", "revert", name, "1")
    solo.ox("memory", "revert", name, "9", status=2)
    versions = solo.ox("memory", "history", name, "--json").json["versions"]
    assert [(each["text"][-4:], each["changed"]) for each in versions] == [
        ("2 MB", []), ("4 MB", ["text"]), ("2 MB", ["text"]),
    ]  # fmt: skip


def test_retire_delete_and_restore(solo):
    name = remember(solo, "The spool fills up", "--tag", "printer")
    solo.ox("memory", "retire", name, "--reason", "Fixed")
    assert listed(solo) == found(solo, "spool") == [] and listed(solo, "--all") == [name]
    assert "Retired: Fixed" in solo.ox("memory", "show", name).out
    solo.ox("memory", "restore", name)
    assert "git history keeps" in solo.ox("memory", "delete", name, status=3).err
    assert listed(solo) == found(solo, "spool") == [name]
    with mock.patch.object(output, "has_terminal", lambda: True):
        solo.ox("memory", "delete", name, stdin="y\n")
    assert listed(solo, "--all") == [] and "deleted" in solo.ox("memory", "show", name, status=2).err
    assert "The spool fills up" in solo.ox("memory", "history", name).out
    solo.ox("memory", "restore", name[-8:])
    assert (show(solo, name)["tags"], listed(solo)) == (["printer"], [name])


def test_stale_never_outranks_its_successor(solo):
    old = remember(solo, "Redis queue: the queue lives in Redis")
    new = remember(solo, "Since the outage in March, each waiting job of the queue is a row of a Postgres table")
    solo.ox("memory", "stale", old, "--successor", old, status=2)
    solo.ox("memory", "stale", old, "--successor", new[-8:], "--reason", "We left Redis")
    hits = solo.ox("query", "redis queue", "--json").json["local_results"]
    assert [each["id"] for each in hits] == [new, old] and "We left Redis" in hits[1]["note"]
    assert (listed(solo), listed(solo, "--state", "stale")) == ([new], [old])


def test_links_backlinks_and_related(solo):
    target = remember(solo, "Jobs wait in a table", "--title", "The queue", "--tag", "db")
    linking = remember(solo, "See [[the-queue]], [[nothing]] and `[[code]]`")
    tagged, _ = remember(solo, "Vacuum on Sundays", "--tag", "DB"), remember(solo, "Lunch is at noon")
    solo.ox("memory", "edit", target, "--title", "Renamed")
    assert [(each["link"], each["id"]) for each in show(solo, linking)["links"]] == [
        ("the-queue", target), ("nothing", None),
    ]  # fmt: skip
    assert [each["id"] for each in show(solo, target)["backlinks"]] == [linking]
    related = solo.ox("memory", "related", target, "--json").json["memories"]
    assert [(each["id"], each["ties"]) for each in related] == [(linking, ["links here"]), (tagged, ["same tag"])]


def test_concurrent_edits_stay_until_one_settles_them(ana, ben):
    name = remember(ana, "Deploy on Monday")
    exchange(ana, ben)
    ana.ox("memory", "edit", name, "--text", "Deploy on Tuesday")
    ben.ox("memory", "edit", name, "--text", "Deploy on Friday", "--tag", "release")
    exchange(ana, ben)
    ana.ox("memory", "pin", name)
    seen = show(ana, name)
    assert sorted(seen["forks"]) == ["Deploy on Friday", "Deploy on Tuesday"]
    assert seen["pinned"] and seen["tags"] == ["release"] and listed(ana, "--forked") == [name]
    for said in (ana.ox("memory", "show", name).out, ana.ox("agent", "prime").out):
        assert "Tuesday" in said and "Friday" in said and "two ways at once" in said
    assert "still there" in ana.ox("memory", "edit", name, env={"EDITOR": "true"}, status=2).err
    ana.ox("memory", "edit", name, env={"EDITOR": "sed -i.old -e /ox:/d -e /^$/d"})
    exchange(ana, ben)
    seen = show(ben, name)
    assert seen["forks"] == [] and sorted(seen["text"].splitlines()) == ["Deploy on Friday", "Deploy on Tuesday"]


def test_undoing_a_deletion_does_not_clash_with_an_edit(ana, ben):
    name = remember(ana, "Deploy on Monday")
    exchange(ana, ben)
    ana.ox("memory", "delete", name, "--yes")
    ana.ox("memory", "restore", name)
    ben.ox("memory", "edit", name, "--text", "Deploy on Friday")
    exchange(ana, ben)
    assert (show(ana, name)["text"], show(ana, name)["forks"]) == ("Deploy on Friday", [])


def everything_in(remote):
    command = ["git", "-C", remote, "cat-file", "--batch-all-objects", "--batch"]
    return subprocess.run(command, capture_output=True, check=True).stdout.lower()


def test_what_is_personal_never_reaches_the_team(team, ana, ben):
    kept, shared = remember(ana, "--global", "Private: brief answers"), remember(ana, "--global", "Private grumble")
    ana.ox("memory", "edit", shared, "--text", "Reviews take a day")
    ana.ox("memory", "move", shared, "team")
    exchange(ana, ben)
    assert listed(ben) == [shared] and set(listed(ana)) == {kept, shared}
    assert "Private grumble" in ana.ox("memory", "history", shared).out

    # Ben's edit keeps the team's copy alive, and Ana's next edit must not land on it.
    ana.ox("memory", "move", shared, "personal")
    ben.ox("memory", "edit", shared, "--text", "Reviews take two days")
    exchange(ana, ben)
    ana.ox("memory", "edit", shared, "--text", "Private afterthought")
    exchange(ana, ben)
    assert b"two days" in everything_in(team.remote)
    assert b"private" not in everything_in(team.remote) + everything_in(team.ledger)


def test_scopes_across_projects(team, ana):
    other = team.member("cyd", origin="git@example.com:acme/other.git")
    own, common = remember(ana, "Only for lantern"), remember(ana, "For everyone", "--scope", "team")
    exchange(ana, other)
    assert listed(other) == [common] and set(listed(other, "--all-projects")) == {own, common}
    other.ox("memory", "move", own, "project")
    ana.ox("memory", "move", common, "personal")
    exchange(ana, other)
    assert (listed(ana), listed(other)) == ([common], [own])
    other.ox("memory", "restore", common)
    assert show(other, common)["text"] == "For everyone"


@pytest.mark.parametrize("command", ["show", "list", "history"])
def test_text_cannot_redraw_a_terminal(solo, command):
    name = remember(solo, "Red \x1b[31m alert")
    said = solo.ox("memory", command, *([] if command == "list" else [name])).out
    assert "alert" in said and "\x1b" not in said


def test_reverting_does_not_publish_what_was_personal(ana):
    name = remember(ana, "Away for surgery in May", "--global")
    ana.ox("memory", "edit", name, "--text", "Away in May")
    ana.ox("memory", "move", name, "team")
    ana.ox("memory", "revert", name, "1", status=2)
    assert show(ana, name)["text"] == "Away in May"
    assert "surgery" not in ana.git("log", "--all", "--patch")


def clash(ana, ben, *flags, **fields):
    """A memory whose fields the two changed at once, each to a value of their own."""
    name = remember(ana, "Queue in Postgres", *flags)
    exchange(ana, ben)
    for side, member in enumerate((ana, ben)):
        member.ox("memory", "edit", name, *(f"--{field}={values[side]}" for field, values in fields.items()))
    exchange(ana, ben)
    return name


def test_a_rival_rationale_is_found_exported_and_outlives_new_text(ana, ben, tmp_path):
    name = clash(ana, ben, text=("One", "Two"), rationale=("cheaper", "simpler"))
    assert found(ana, "cheaper") == found(ana, "simpler") == [name]
    ana.ox("memory", "export", "--format", "markdown", tmp_path / "vault")
    note = (tmp_path / "vault/queue-in-postgres.md").read_text()
    assert all(each in note for each in ("One", "Two", "cheaper", "simpler"))
    ana.ox("memory", "edit", name, "--text", "Two")
    after = show(ana, name)
    assert (after["text"], list(after["forked_fields"])) == ("Two", ["rationale"])
    ana.ox("memory", "edit", name, "--rationale", "simpler")
    assert show(ana, name)["forks"] == []


def test_restoring_a_deleted_memory_brings_back_both_its_texts(ana, ben):
    name = clash(ana, ben, text=("One", "Two"))
    ana.ox("memory", "delete", name, "--yes")
    ana.ox("memory", "restore", name)
    after = show(ana, name)
    assert (after["state"], sorted(after["forks"]), list(after["forked_fields"])) == (
        "active",
        ["One", "Two"],
        ["text"],
    )


def test_a_retirement_beats_a_concurrent_stale_mark(ana, ben):
    name = remember(ana, "Queue in Redis")
    exchange(ana, ben)
    ana.ox("memory", "retire", name)
    ben.ox("memory", "stale", name)
    exchange(ana, ben)
    assert (show(ben, name)["state"], found(ben, "Redis")) == ("retired", [])


def test_a_short_list_checks_only_the_citations_that_it_shows(solo, monkeypatch):
    (solo.project / "kiln.py").write_text("x")
    for number in range(3):
        remember(solo, f"Fact {number}", "--cite", "kiln.py")
    checked = []
    monkeypatch.setattr("teamctx.memories.citations.ProjectTree.doubts", lambda _, cited: checked.append(cited))
    assert len(solo.ox("memory", "list", "--limit", "1", "--json").json["memories"]) == len(checked) == 1
