"""What priming takes from the team's pages, and what it says when something is missing."""

import json
import shutil
import signal
import time

from flows.sync import first_fetch
from recall import session_start
from tests.cli.commands.test_memory import remember
from tests.recall.test_select import many
from tests.support.team import git


def prime(member, **options):
    text = member.ox("agent", "prime", **options).out
    assert len(text.encode()) <= 10_001
    return text


def test_the_handbook_is_primed_listed_and_searched(ana):
    ana.write("AGENTS.md", "# Agents\n\nNever force-push.\n")
    pages = {
        "agents/rules/go/errors.md": ("visibility: Always # for all", "Wrap every error."),
        "agents/rules/mine.md": ("visibility: always\nrepos:\n  - acme/lantern", "Lanterns need wicks."),
        "agents/rules/theirs.md": ('visibility: always\nrepos: ["acme/ferry"]', "Ferries need ropes."),
        "agents/rules/old.md": ("visibility: always\nstatus: superseded-by:errors", "Ignore errors."),
        "agents/rules/sql.md": ("description: Use when: writing SQL", "Quote identifiers."),
        "docs/kiln.md": ("title: Firing", "The kiln cools overnight."),
        "docs/private.md": ("visibility: hidden", "Salaries are elsewhere."),
    }
    for path, (front, body) in pages.items():
        ana.write(path, f"\ufeff---\n{front}\n---\n{body}\n".replace("\n", "\r\n"))
    ana.sync()
    text = prime(ana)
    assert all(each in text for each in ("force-push", "Wrap every", "wicks", "writing SQL", "docs/kiln.md Firing"))
    assert not any(each in text for each in ("ropes", "theirs.md", "old.md", "Quote identifiers", "private.md"))
    (hit,) = ana.ox("query", "kiln cools", "--json").json["local_results"]
    assert (hit["id"], hit["author"]) == ("docs/kiln.md", "Ana") and hit["created_at"]


def test_every_part_gets_room_and_a_rule_comes_whole_or_is_named(ana):
    many(ana, 12, "Pinned " * 40, pinned=True)
    many(ana, 200)
    ana.write("AGENTS.md", "An instruction that goes on for a while.\n" * 400)
    ana.write("MEMORY.md", "A fact that goes on for a while.\n" * 400)
    ana.write("agents/rules/a.md", "---\nvisibility: always\n---\n" + "Deploy on Fridays\n" * 300 + "is forbidden.\n")
    ana.write("agents/rules/b.md", "---\nvisibility: always\n---\nWrap every error.\n")
    for number in range(100):
        ana.write(f"docs/page-{number}.md", "Words.\n")
    ana.sync()
    text = prime(ana)
    assert text.count(", pinned)") == 12 and all(each in text for each in ("An instruction", "A fact", "Wrap every"))
    assert "Fridays" not in text and "open them: agents/rules/a.md" in text and "more pages" in text


def test_code_in_a_rule_keeps_its_spaces_and_tabs(ana):
    ana.write("AGENTS.md", '```\nall:\n\techo "a    b"\n```\n')
    ana.sync()
    assert '> \techo "a    b"' in prime(ana)


def test_a_pin_outranks_when_a_memory_is_shown(solo):
    memory = remember(solo, "Never deploy on Fridays")
    solo.ox("memory", "edit", memory, "--files", "deploy/", "--shown", "files")
    assert "Fridays" not in prime(solo)
    solo.ox("memory", "pin", memory)
    assert "Fridays" in prime(solo)


def test_another_projects_facts_stay_out(ana):
    lines = [{"headline": "Ferries need ropes", "project": "example.com/acme/ferry"}, {"headline": "Lunch is at noon"}]
    ana.write("memory/.observations/2026-03-04/a.jsonl", "".join(f"{json.dumps(each)}\n" for each in lines))
    ana.put("Lanterns need wicks")
    ana.sync()
    ana.ox("memory", "distill")
    text = prime(ana)
    assert "ropes" in ana.read("MEMORY.md") and "ferry" not in text.lower() and "wicks" in text and "noon" in text


def test_without_an_index_the_pinned_memories_are_still_there(ana, monkeypatch):
    ana.ox("memory", "pin", remember(ana, "Never deploy on Friday"))
    for number in range(4):
        remember(ana, f"Later {number}")
    ana.write("AGENTS.md", "Never force-push.\n")
    ana.sync()
    shutil.rmtree(ana.home / ".cache/ox")
    monkeypatch.setattr(session_start, "_MOST_INDEXED", 1)
    monkeypatch.setattr(session_start, "_READ_WITHOUT_INDEX", 2)
    text = prime(ana)
    assert all(each in text for each in ("Friday", "force-push", "Later 3", "being built")) and "Later 1" not in text


def test_a_memory_of_a_newer_format_is_not_left_out_silently(ana):
    ana.write("memory/notes/a/b.md", "---\nschema_version: 2\nscope: team\n---\nNever force-push\n")
    ana.sync()
    assert "upgrade ox" in prime(ana) and "force-push" not in prime(ana)


def test_a_rewritten_remote_is_named_until_someone_decides(team, ana, ben):
    ana.put("first")
    ana.sync()
    before = git(team.remote, "rev-parse", "main")
    remember(ana, "Kilns cool overnight")
    ana.sync()
    ben.sync()
    git(team.remote, "update-ref", "refs/heads/main", before)
    ben.ox("sync", "--unattended", status=None)
    assert "rewritten" in prime(ben) and "Kilns" not in prime(ben)
    ben.ox("doctor", "--restore", status=None)
    assert "rewritten" not in prime(ben) and "Kilns" in prime(ben)


def test_a_throwaway_machine_starts_out_knowing(team, ana, solo, monkeypatch):
    monkeypatch.setattr(first_fetch, "SECONDS", 60)
    remember(ana, "Kilns cool overnight")
    ana.sync()
    said = solo.ox("agent", "hook", "SessionStart", stdin="{}", env={"OX_TEAM_URL": str(team.remote)}).out
    assert "Kilns cool" in said and "Tell your user" not in said


def test_a_remote_that_hangs_does_not_hold_up_the_first_session(solo, monkeypatch, request):
    monkeypatch.setattr(first_fetch, "SECONDS", 3)
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)  # as in a shell's background job
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, handler))
    started = time.monotonic()
    text = prime(solo, env={"OX_TEAM_URL": "git@example.com:acme/memory.git", "GIT_SSH_COMMAND": "sleep 100 #"})
    assert "has not been fetched yet" in text and time.monotonic() - started < 25
