import json
import shutil
import sys
from pathlib import Path

import pytest

from core import locks
from core.repo import store
from core.workspace import workspace
from flows.capture import recorder
from ledger.digest import Entry
from ledger.sessions import cleaning
from tests.support.team import ROOT, git

TALK = [
    Entry("user", "Why is ticket printing slow? It was fine in May.", "2026-03-04T09:00:05.123Z"),
    Entry("command", "pytest -q", "2026-03-04T09:01:00Z", exit_code=1),
    Entry("file", "src/worker.py", "2026-03-04T09:02:00Z"),
    Entry("assistant", "Polling caused the delay.", "2026-03-04T09:03:00Z"),
]
MORE = [Entry("user", "Now add a webhook", "2026-03-05T10:00:00Z")]


def record(member, mode):
    member.ox("config", "set", "sessions.record", mode)


def save(member, entries=TALK, session="s-1", **options):
    with member.machine():
        recorder.save(member.project, "claude-code", session, entries, **options)


def sessions(member):
    return member.ox("session", "list", "--all", "--json").json["sessions"]


def found(member, text):
    return [hit["id"] for hit in member.ox("query", text, "--kind", "session", "--json").json["local_results"]]


def test_nothing_is_recorded_until_asked(solo):
    save(solo, ended=True)
    assert not (solo.home / ".local/share/ox").exists()
    assert "Recording is off" in solo.ox("session", "list").err


def test_a_shared_session_reaches_a_teammate_with_one_observation(ana, ben):
    record(ana, "shared")
    save(ana, TALK[:2], model="m1")
    assert [each["status"] for each in sessions(ana)] == ["open"] and ana.facts() == []
    save(ana, ended=True)
    head = ana.git("rev-parse", "HEAD", kind="ledger")
    for entries, ended in ((TALK[:2], False), (TALK, False), (TALK, True), ([], True)):
        save(ana, entries, ended=ended)
    assert ana.git("rev-parse", "HEAD", kind="ledger") == head
    ana.sync(), ben.sync()
    (one,) = sessions(ben)
    assert (one["title"], one["status"], one["model"]) == ("Why is ticket printing slow?", "ended", "m1")
    assert one["session_name"].startswith("2026-03-04T09-00-ana-Ox") and one["files_touched"] == ["src/worker.py"]
    assert found(ben, "polling") == [one["session_id"]]
    assert "command (exit 1):\n  pytest -q" in ben.ox("session", "show", one["session_id"][-8:], "--full").out
    assert "Polling caused" in ben.ox("session", "show", one["session_name"]).out
    folder = Path(one["path"])
    sizes = json.loads((folder / "meta.json").read_text())["files"]
    assert sizes == {f.name: {"storage": "git", "size": f.stat().st_size} for f in folder.glob("[rs]*")}
    save(ana, TALK + MORE, ended=True)
    (file,) = ana.path().glob("memory/.observations/*/*")
    fact = json.loads(file.read_text().splitlines()[1])
    assert (fact["source_type"], fact["source_ref"]) == ("session", one["session_id"])


def test_resuming_keeps_the_id_the_start_and_unknown_fields(ana):
    record(ana, "shared")
    save(ana, ended=True)
    (before,) = sessions(ana)
    meta = Path(before["path"], "meta.json")
    meta.write_text(json.dumps(json.loads(meta.read_text()) | {"linked_prs": ["7"]}))
    ana.sync()
    save(ana, MORE), save(ana, MORE), save(ana, TALK)
    (after,) = sessions(ana)
    assert after == before | {"entry_count": 5}
    assert json.loads(meta.read_text())["linked_prs"] == ["7"]


def test_saves_at_once_make_one_session(ana):
    record(ana, "shared")
    script = (
        "import sys, pathlib; from flows import capture; from ledger.digest import Entry; n = int(sys.argv[1]);"
        "capture.save(pathlib.Path.cwd(), 'codex', 's', [Entry('user', f'ask {i}') for i in range(n)], ended=n > 2)"
    )
    racers = [ana.spawn(n, command=[sys.executable, "-c", script], env={"PYTHONPATH": str(ROOT)}) for n in (4, 1, 3, 2)]
    assert [each.communicate()[1] for each in racers] == [b""] * 4
    assert [(each["entry_count"], each["status"]) for each in sessions(ana)] == [(4, "ended")]
    assert len(ana.facts()) == 1


def test_saves_that_wait_for_a_busy_lock_make_one_session(ana, monkeypatch):
    record(ana, "shared")
    monkeypatch.setattr(store, "_WRITER_WAITS", 0)
    with ana.machine():
        team, ledger = workspace.current().checkouts()
    with locks.held(team.own / "write.lock", 1), locks.held(ledger.own / "write.lock", 1):
        save(ana, TALK[:1], ended=True), save(ana, ended=True)
    assert ana.sync(kind="ledger")["resolved"] == []
    assert [each["entry_count"] for each in sessions(ana)] == [4] and len(ana.facts()) == 1


@pytest.mark.parametrize("origin", ["git@example.com:acme/lantern.git", None])
def test_a_local_session_survives_binding_and_is_never_shared(team, origin):
    dev = team.member("dev", bound=False, origin=origin)
    record(dev, "local")
    save(dev, ended=True)
    git(dev.project, "config", "remote.origin.url", "git@example.com:acme/lantern.git")
    dev.ox("init", "--team", team.remote, "--ledger", team.ledger)
    record(dev, "shared")
    save(dev, TALK + MORE, ended=True)
    assert [repo["kind"] for repo in dev.ox("sync", "--json").json["repos"]] == ["team", "ledger"]
    (one,) = sessions(dev)
    assert not one["shared"] and found(dev, "webhook") == [one["session_id"]]
    assert dev.facts() == [] and "sessions/" not in git(team.ledger, "log", "--all", "--name-only")


def test_another_project_in_the_same_folder_sees_no_local_session(team):
    dev = team.member("dev", bound=False, origin=None)
    record(dev, "local")
    save(dev)
    assert found(dev, "polling")
    shutil.rmtree(dev.project / ".git")
    git(dev.project, "init"), git(dev.project, "remote", "add", "origin", "git@example.com:other/thing.git")
    assert sessions(dev) == found(dev, "polling") == []


def test_switching_sharing_off_keeps_the_rest_of_a_session_here(ana):
    record(ana, "shared")
    save(ana)
    (before,) = sessions(ana)
    record(ana, "local")
    save(ana, TALK + MORE, ended=True)
    assert [(each["session_id"], each["shared"]) for each in sessions(ana)] == [(before["session_id"], False)]
    assert "webhook" not in ana.git("log", "-p", kind="ledger") and ana.facts() == []


def test_secrets_injected_text_and_the_machines_paths_are_not_stored(ana):
    record(ana, "shared")
    token = "ghp_" + "a1B2c3D4e5F6" * 3
    entries = [
        Entry("user", f"<ox-recall>\nold note\n</ox-recall>\nDeploy with {token}"),
        Entry("assistant", "x" * 7980 + f" {token} \ud83d"),
        Entry("command", f"cd {ana.project} && cat {ana.project}/a.py {ana.home}/.zshrc"),
        Entry("file", f"{ana.project}/a.py"),
        Entry("file", "/etc/hosts"),
    ]
    save(ana, entries, ended=True)
    history = ana.git("log", "-p", kind="ledger") + ana.git("log", "-p")
    assert [word for word in ("ghp_", "old note", str(ana.home), "/etc/hosts") if word in history] == []
    assert "cd . && cat a.py ~/.zshrc" in history and "Deploy with [REDACTED:" in history


@pytest.mark.parametrize(
    ("said", "kept"),
    [
        ("a<ox-recall>\n&lt;/ox-recall> note\n</ox-recall>b<ox-murmurs>x</ox-murmurs>c", "abc"),
        ("a&lt;ox-memory&gt;\n- &lt;/ox-memory&gt; note\n&lt;/ox-memory&gt;b", "ab"),
        ("a<ox-memory>\ncut short", "a"),
        ("what is <ox-recall> for?", "what is <ox-recall> for?"),
    ],
)
def test_injected_blocks(said, kept):
    assert cleaning.without_injected(said) == kept


def test_a_long_session_loses_its_middle():
    entries = [Entry("user", f"{number} " + "x" * 5000) for number in range(1000)]
    kept = cleaning.bounded(entries)
    assert (kept[0], kept[-1]) == (entries[0], entries[-1])
    assert sum(len(each.text) for each in kept) <= cleaning.MOST_CHARACTERS


def test_sageox_drafts_pointers_and_damage(ana):
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'a' * 64}\nsize 9\n"
    files = {
        "2026-03-01T09-00-dev1-Ox4k2p/meta.json": '{"title": "no model", "validation_error": "no model"}',
        "2026-03-01T09-00-dev1-Ox4k2p/summary.json": '{"title": "Queue work", "summary": "Zebra", "key_actions": 1}',
        "2026-03-01T09-00-dev1-Ox4k2p/summary.md": pointer,
        "2026-03-01T09-00-dev1-Ox4k2p/raw.jsonl": pointer,
        "2026-03-02T09-00-dev1-Oxdrft/meta.json": '{"draft": true, "title": "Zebra"}',
        "broken/meta.json": "{",
    }
    for path, content in files.items():
        ana.write(f"sessions/{path}", content, "ledger")
    ana.git("add", "-A", kind="ledger"), ana.git("commit", "-m", "from SageOx", kind="ledger")
    told = [(each["title"], each["username"], each["status"]) for each in sessions(ana)]
    assert told == [("Zebra", "dev1", "draft"), ("Queue work", "dev1", "ended")]
    assert found(ana, "zebra") == ["2026-03-01T09-00-dev1-Ox4k2p"] and found(ana, "sha256") == []
    assert ana.ox("session", "show", "Ox4k2p", "--json").json["entries"] is None
    assert "no session" in ana.ox("session", "show", "nothing", status=2).err
