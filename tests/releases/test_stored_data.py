"""What a release stored opens whole, and a teammate who is still on that release keeps working."""

import json
import shutil
import sys

import pytest

from core import clock
from tests.cli.ui.test_memories import form_of, undo
from tests.releases.pin import Released
from tests.releases.support import COMMITS, URLS, checked_out, route_urls, unpack_machine
from tests.support import agents, ui
from tests.support.parking import page, park
from tests.support.team import Member, git
from tests.support.told import AGENT

pytestmark = pytest.mark.parametrize("number", COMMITS)
UNSTABLE = ("score", "elapsed_ms")


@pytest.fixture
def upgraded(number, tmp_path, monkeypatch):
    """Ana, on today's code, with the machine that the release left her and the answers that it gave."""
    ana = Member(tmp_path, "ana")
    shutil.rmtree(ana.home)
    recorded = unpack_machine(number, tmp_path)
    monkeypatch.setattr(clock, "now", lambda: clock.parse(recorded["at"]))
    return ana, recorded["answers"]


def differences(old, new, place):
    """Where `new` lacks or changes something of `old`. It may have more keys."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old.keys() - set(UNSTABLE):
            yield from differences(old[key], new.get(key, "<missing>"), f"{place}.{key}")
    elif place == "config list.settings":  # later releases add settings
        yield from differences(*({each["name"]: each for each in rows} for rows in (old, new)), f"{place} by name")
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for at, pair in enumerate(zip(old, new, strict=True)):
            yield from differences(*pair, f"{place}[{at}]")
    elif old != new:
        yield f"{place}: {old!r} became {new!r}"


def test_every_record_reads_as_the_release_read_it(upgraded):
    ana, answers = upgraded
    found = []
    for each in answers:
        found += differences(each["answer"], ana.ox(*each["ask"], "--json").json, " ".join(each["ask"]))
    assert found == []
    problems = ana.ox("doctor", "--json", status=3).json["problems"]
    assert {each["kind"] for each in problems} <= {"conflict", "timer", "agent"}
    primed = ana.ox("agent", "prime").out
    assert "drops jobs over 2 MB" in primed and "Answer briefly" in primed and "Deploy on Fridays" not in primed


def test_what_the_release_left_waiting_can_be_finished(upgraded, tmp_path):
    ana, _ = upgraded
    (suggestion,) = ana.ox("suggestions", "list", "--json").json["suggestions"]
    ana.ox("suggestions", "approve", suggestion["id"])
    ana.ox("conflicts", "resolve", "docs/paper.md", "--take", "local")
    ana.sync()
    assert ana.conflicts() == []
    for text in ("not pushed before the upgrade", "Redis lost jobs"):
        assert git(tmp_path / "team.git", "grep", "-lF", text, "main")
    assert git(tmp_path / "team.git", "show", "main:docs/paper.md") == "Paper is grey"


@pytest.mark.slow
def test_a_teammate_on_the_release_shares_the_remote(number, upgraded, tmp_path):
    ana, _ = upgraded
    cat = Released(tmp_path, "cat")
    cat.command = [sys.executable, str(checked_out(number, tmp_path / "code") / "ox.py")]
    route_urls(cat.home, tmp_path)
    cat.ox("init", "--team", URLS["team"], "--ledger", URLS["ledger"])

    for member in (ana, cat):
        name = member.name
        member.put(f"An observation by {name}")
        member.ox("remember", f"A memory by {name}", "--title", f"From {name}")
        member.ox("murmur", f"A murmur by {name}")
        member.ox("plan", "save", "--file", "-", stdin=f"# A plan by {name}\n\nDo it.\n")
        member.ox("conversation", "add", discussion_of(member), f"An atom by {name}")
    sync_all(ana, cat)
    cat.ox("memory", "edit", "from-ana", "--text", "Edited by cat")
    ana.ox("memory", "edit", "from-cat", "--text", "Edited by ana")
    for member in (cat, ana):
        member.write("docs/hours.md", f"Open when {member.name} comes\n")
    cat.sync()
    ana.sync(status=3)
    cat.sync()
    cat.ox("conflicts", "resolve", "docs/hours.md", "--take", "local")
    ana.ox("conflicts", "resolve", "docs/paper.md", "--take", "remote")
    ana.ox("memory", "distill")
    sync_all(ana, cat)

    for kind in ("team", "ledger"):
        assert ana.git("rev-parse", "HEAD", kind=kind) == cat.git("rev-parse", "HEAD", kind=kind)
    for member in (ana, cat):
        assert member.conflicts() == [] and member.read("docs/hours.md") == "Open when ana comes\n"
        found = json.dumps(member.ox("query", "ana cat", "-k", "50", "--json").json)
        for name in ("ana", "cat"):
            for start in ("An observation", "A murmur", "A plan", "An atom"):
                assert f"{start} by {name}" in found
        assert member.ox("memory", "show", "from-ana", "--json").json["text"] == "Edited by cat"
        assert member.ox("memory", "show", "from-cat", "--json").json["text"] == "Edited by ana"
        problems = member.ox("doctor", "--json", status=None).json["problems"]
        assert [each for each in problems if each["kind"] == "malformed"] == []


@pytest.mark.slow
def test_the_hooks_that_the_release_installed_work_and_can_be_upgraded(number, tmp_path):
    names = ["claude", "codex", "gemini", "opencode", "cursor"]
    cat = Member(tmp_path, "cat")
    cat.run("agent", "install", *names, command=[sys.executable, str(checked_out(number, tmp_path / "code") / "ox.py")])
    cat.put("Refund webhooks need the quince key")
    path = {"PATH": agents.patient_ox(tmp_path / "bin")}
    (group,) = json.loads((cat.project / ".claude/settings.json").read_text())["hooks"]["UserPromptSubmit"]
    call = json.dumps({"prompt": "Add the refund webhook"})
    assert "quince" in cat.run(command=["sh", "-c", group["hooks"][0]["command"]], stdin=call, env=path).out

    def upgradable():
        assert [
            each["name"] for each in cat.ox("agent", "status", "--json").json["agents"] if each["installed"]
        ] == names
        return [each for each in cat.ox("doctor", "--json", env=path).json["advice"] if "upgrade" in each["message"]]

    assert len(upgradable()) == 4  # Gemini's are as they were
    cat.ox("doctor", "--fix", env=path)
    assert upgradable() == []
    hooks = json.loads((cat.project / ".cursor/hooks.json").read_text())["hooks"]
    assert all(len(entries) == 1 and entries[0]["command"].startswith("{") for entries in hooks.values())


def discussion_of(member):
    return member.ox("conversation", "list").json["data"]["conversations"][0]["recording_id"]


def sync_all(first, second):
    for member in (first, second, first):
        member.sync()


@pytest.mark.slow
def test_decisions_cross_between_a_release_and_today(number, team, ana, tmp_path):
    cat = Released(tmp_path, "cat")
    cat.command = [sys.executable, str(checked_out(number, tmp_path / "code") / "ox.py")]
    cat.ox("init", "--team", team.remote, "--ledger", team.ledger)
    park(ana, cat, {"a.md": [page("old", "x", "end"), page("ana", "x", "end"), page("cat", "x", "Cat's end")]})
    ana.write("a.md", page("ana", "later", "end"))

    def everyone_has(content, open_conflicts):
        for member in (ana, cat, ana, cat):
            member.sync(status=None)
        for member in (ana, cat):
            assert (member.read("a.md"), len(member.conflicts())) == (content, open_conflicts)

    everyone_has(page("ana", "later", "end"), 1)
    for decider in (ana, cat):
        decider.ox("conflicts", "resolve", "a.md", "--take", "local")
        everyone_has(page("cat", "later", "Cat's end"), 0)
        ana.ox("conflicts", "reopen", "a.md")
        everyone_has(page("ana", "later", "end"), 1)
    for decider in (cat, ana):
        decider.ox("conflicts", "resolve", "a.md", "--take", "both")
    everyone_has(page("ana\ncat", "later", "Cat's end"), 0)


@pytest.mark.slow
def test_a_release_keeps_working_beside_replacements_branch_facts_and_drafts(number, team, ana, tmp_path):
    cat = Released(tmp_path, "cat")
    cat.command = [sys.executable, str(checked_out(number, tmp_path / "code") / "ox.py")]
    cat.ox("init", "--team", team.remote, "--ledger", team.ledger)
    git(ana.project, "commit", "--allow-empty", "-m", "Code")
    git(ana.project, "switch", "-c", "work")
    ana.ox("memory", "put", "Kiln fact two", "--replaces", ana.put("Kiln fact one"))
    ana.ox("memory", "put", "Kiln fact three", "--branch-only")
    old = ana.ox("remember", "Kiln fact four", "--json").json["id"]
    new = ana.ox("remember", "Kiln fact five", "--replaces", old, "--json", env=AGENT).json["id"]
    ana.ox("config", "set", "--team", "review.required", "true")
    ana.ox("remember", "Kiln fact six", env=AGENT)
    ana.ox("memory", "edit", new, "--text", "Kiln fact seven", env=AGENT)
    sync_all(ana, cat)

    found = cat.ox("query", "kiln fact", "-k", "20", "--json").json["local_results"]
    assert {each["text"].split()[-1] for each in found} == {"two", "three", "five"}
    cat.ox("memory", "pin", new)
    cat.ox("memory", "distill")
    assert cat.ox("doctor", "--json").json["problems"] == []
    sync_all(cat, ana)
    ana.ox("suggestions", "approve", "--all")
    sync_all(ana, cat)
    shown = cat.ox("memory", "show", new, "--json").json
    assert (shown["text"], shown["pinned"], shown["forks"]) == ("Kiln fact seven", True, [])


@pytest.mark.slow
def test_a_release_reads_what_the_page_has_undone(number, team, ana, tmp_path):
    cat = Released(tmp_path, "cat")
    cat.command = [sys.executable, str(checked_out(number, tmp_path / "code") / "ox.py")]
    cat.ox("init", "--team", team.remote, "--ledger", team.ledger)
    slug = ana.ox("plan", "save", "--json", stdin="# Push jobs\n").json["slug"]
    name = ana.ox("remember", "Jobs wait 5 minutes", "--json").json["id"]
    with ui.serving(ana) as served:
        undo(served, served.post(f"browse/plans/{slug}/status", to="approved"))
        at = f"memories/{name}/edit"
        form = form_of(served.get(at))
        for minutes in (7, 9):
            served.post(at, **form | {"text": f"Jobs wait {minutes} minutes"})
        undo(served, served.post(at, **form_of(served.get(at)) | {"text": "Jobs wait 7 minutes"}))
    sync_all(ana, cat)
    assert sorted(cat.ox("memory", "show", name, "--json").json["forks"]) == [
        "Jobs wait 7 minutes",
        "Jobs wait 9 minutes",
    ]
    assert "draft" in cat.ox("plan", "list").out
    assert cat.ox("doctor", "--json").json["problems"] == []
