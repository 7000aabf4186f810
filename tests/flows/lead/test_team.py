"""Team settings, heartbeats and `ox team`."""

import json
import sys

import pytest

from core.repo import git as git_program
from tests.releases.pin import Released
from tests.releases.support import checked_out
from tests.support.parking import park
from tests.support.team import git

SETTINGS = ".ox/settings.toml"


def heartbeat_refs(team):
    return git(team.remote, "for-each-ref", "--format=%(refname)", "refs/ox-team").split()


def members(member):
    member.sync(status=None)
    return {each["name"]: each for each in member.ox("team", "--json").json["members"]}


def setting(member, name="team.heartbeat"):
    found = member.ox("config", "get", name, "--json").json
    return found["value"], found["source"]


def switch_on(lead, level="health"):
    lead.ox("config", "set", "--team", "team.heartbeat", level)
    lead.sync()


def test_a_team_setting_reaches_everyone_and_their_own_wins(ana, ben):
    switch_on(ana)
    ben.sync()
    assert setting(ben) == ("health", "team")
    ben.ox("config", "set", "team.heartbeat", "off")
    assert setting(ben) == ("off", "user")
    ana.ox("config", "unset", "--team", "team.heartbeat")
    ana.sync()
    assert setting(ana) == ("off", "default")


@pytest.mark.parametrize(("name", "value"), [("notify.command", "/bin/true"), ("sessions.record", "shared")])
def test_other_settings_are_refused_and_ignored(ana, name, value):
    assert "team.heartbeat" in ana.ox("config", "set", "--team", name, value, status=2).err
    ana.write(SETTINGS, f'{name} = "{value}"\nteam.heartbeat = "health"\n')
    ana.sync()
    assert (setting(ana, name)[1], setting(ana)) == ("default", ("health", "team"))
    assert "is not a team setting" in ana.ox("status", "--check").out


@pytest.mark.parametrize(
    ("content", "value"),
    [
        ('[team]\r\n\r\nheartbeat = "usage"\r\n'.encode("utf-16"), "usage"),
        ('[team]\nheartbeat = "usage"\n'.encode("utf-8-sig"), "usage"),
        (b"[team\n", "off"),
        (b"team = 3\n", "off"),
        (b"team.heartbeat = 3\n", "off"),
        (b"a = " + b"[" * 5000, "off"),
    ],
    ids=range(6),
)
def test_a_hand_written_file_stops_nothing(ana, content, value):
    ana.write(SETTINGS, content)
    ana.sync()
    assert setting(ana)[0] == value


def test_by_default_members_come_from_git_and_only_the_branch_is_pushed(team, ana, ben):
    ben.ox("config", "set", "team.heartbeat", "health")
    for member in (ana, ben):
        member.put(f"A fact by {member.name}")
        member.sync()
    found = members(ana)
    assert sorted(found) == ["Ana", "Ben"] and found["Ben"]["last_write"] and found["Ben"]["last_sync"] is None
    assert git(team.remote, "for-each-ref", "--format=%(refname)") == "refs/heads/main"


def test_a_member_is_told_once_can_see_what_is_sent_and_opt_out(team, ana, ben):
    switch_on(ana)
    ben.ox("sync", "--unattended")
    assert ["heartbeats are now on" in ben.ox("agent", "prime").out for _ in range(2)] == [True, False]
    assert ["Heartbeats are on" in ben.ox("sync").err for _ in range(2)] == [True, False]
    shown = ben.ox("team", "--heartbeat").json
    sent = json.loads(git(team.remote, "show", f"refs/ox-team/{shown['machine']}:heartbeat.json"))
    times = dict.fromkeys(("at", "last_sync"))
    assert sent | times == shown | times and "usage" not in sent
    ben.ox("config", "set", "team.heartbeat", "off")
    ben.sync()
    assert len(heartbeat_refs(team)) == 1 and "Ben" not in members(ana)


def test_an_idle_sync_makes_no_more_network_calls(ana, monkeypatch):
    calls, transfer = [], git_program.transfer
    monkeypatch.setattr(git_program, "transfer", lambda *given: calls.append(given[2]) or transfer(*given))

    def calls_of_a_sync():
        ana.sync()
        calls.clear()
        ana.sync()
        return list(calls)

    ana.put("A fact")
    without = calls_of_a_sync()
    switch_on(ana)
    assert calls_of_a_sync() == without


def test_usage_is_summed_and_holds_only_the_teams_memories(team, ana, ben):
    listed = ana.ox("remember", "The pool has eight connections", "--json").json["id"]
    never = ana.ox("remember", "Zebras are striped", "--json").json["id"]
    ana.ox("memory", "edit", never, "--shown", "search")
    personal = ben.ox("remember", "I like tea", "--scope", "personal", "--json").json["id"]
    for member in (ana, ben):
        member.sync()
        member.ox("agent", "prime")
    switch_on(ana, "usage")
    ben.sync()
    ana.sync()
    usage = ana.ox("team", "--json").json["usage"]
    assert [(each["id"], each["count"]) for each in usage["given"] + usage["never"]] == [(listed, 2), (never, 0)]
    assert personal not in ben.ox("team", "--heartbeat").out


def test_a_teammates_heartbeat_is_untrusted(team, ana):
    switch_on(ana)
    odd = {"name": "Eve\x1b[2J", "at": 7, "unpushed": "x", "problems": [{"text": "a\n" * 9000}, 3], "usage": {"a": []}}
    for number, content in enumerate((json.dumps(odd), "[", json.dumps({"name": "Big", "pad": "x" * 300_000}))):
        blob = git(team.remote, "hash-object", "-w", "--stdin", input=content)
        tree = git(team.remote, "mktree", input=f"100644 blob {blob}\theartbeat.json\n")
        git(team.remote, "update-ref", f"refs/ox-team/{number}", git(team.remote, "commit-tree", "-m", "x", tree))
    git(team.remote, "update-ref", "refs/ox-team/blob", blob)
    ana.sync()
    ran = ana.ox("team")
    assert "Eve" in ran.out and "\x1b" not in ran.out and len(ran.out) < 1500 and "1, 2, blob" in ran.err


@pytest.mark.slow
def test_a_team_of_twelve(team, ana, ben, tmp_path):
    """Ben is stuck, Cat is on the first release, the host refuses Dev's heartbeats, and all of Eli's commits."""
    cat = Released(tmp_path, "cat")
    cat.command = [sys.executable, str(checked_out("1", tmp_path / "code") / "ox.py")]
    cat.ox("init", "--team", team.remote, "--ledger", team.ledger)
    dev, eli, *others = (team.member(name) for name in ("dev", "eli", "fay", "gus", "hal", "ivy", "jo", "kim", "lee"))
    hook = team.remote / "hooks/update"
    hook.parent.mkdir()
    hook.write_text(
        '#!/bin/sh\ncase "$1 $(git log -1 --format=%an "$3")" in refs/ox-team/*Dev | refs/heads/*Eli) exit 1 ;; esac\n'
    )
    hook.chmod(0o755)
    git(team.remote, "config", "core.hooksPath", hook.parent)
    ben.ox("config", "set", "sync.park", "false")
    park(ana, ben, {"a.md": ["old\n", "remote\n", "local\n"]})
    switch_on(ana)
    for member in (ben, cat, dev, eli, *others):
        member.put(f"A fact by {member.name}")
        member.sync(status={ben: 3, eli: 1}.get(member, 0))

    found = members(ana)
    assert len(found) == 12 and {name for name in found if not found[name]["last_sync"]} == {"Cat", "Dev", "Eli"}
    assert {name for name in found if found[name]["problems"]} == {"Ben", "Eli"}
    assert "aborted by a conflict in a.md" in found["Ben"]["problems"][0] and "refused" in found["Eli"]["problems"][0]
    assert [each["kind"] for each in ana.ox("inbox", "--json").json["items"]] == ["teammate"] * 2
    assert "heartbeat was not sent" in dev.ox("team").err
    assert cat.sync()["outcome"] == "synced" and cat.ox("status", "--check")

    ben.ox("conflicts", "resolve", "a.md", "--take", "local")
    ben.sync()
    assert members(ana)["Ben"]["problems"] == []
