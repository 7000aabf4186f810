import json
import time

import pytest

from core import clock
from core.repo.snapshot import Snapshot
from core.workspace import workspace
from ledger.murmurs.murmur import malformed
from recall import hook


def listed(member, *flags):
    return [each["content"] for each in member.ox("murmur", "list", "--json", *flags).json["murmurs"]]


def test_a_murmur_reaches_a_teammates_list_search_and_agent(ana, ben, monkeypatch):
    flags = ("--topic", "printing", "--files", f"{ana.project}/src/worker.py, docs/", "--importance", "Critical")
    name = ana.ox("murmur", "Reworking the worker", *flags).out.removeprefix("Murmur published: ").strip()
    ana.sync(), ben.sync()
    (file,) = ben.path("ledger").glob(f"data/murmurs/????-??-??/??/{name}.json")
    stored = json.loads(file.read_text())
    assert stored["metadata"] == {"files": "src/worker.py,docs/"}
    assert (stored["importance"], stored["principal_id"], stored["scope"]) == ("critical", "Ana", "ledger")
    assert "Ana [printing, critical]: Reworking the worker" in ben.ox("murmur", "list").out
    assert [hit["id"] for hit in ben.ox("query", "printing", "--json").json["local_results"]] == [name]
    monkeypatch.setattr(hook, "SECONDS", 60)
    with ben.machine():
        assert "Reworking the worker" in hook.on_prompt(str(ben.project), "s1", "go on", time.monotonic())


def test_filters_and_json_input(ana):
    ana.ox("murmur", "--topic", "db", '{"content": "one", "topic": "overridden", "files": ["a.py"]}')
    ana.ox("murmur", "list of two", "--scope", "team", env={"SAGEOX_AGENT_ID": "Ox1"})
    assert listed(ana) == ["list of two", "one"]
    assert listed(ana, "DB") == listed(ana, "--scope", "ledger") == ["one"]
    assert listed(ana, "--agent-id", "Ox1") == listed(ana, "--limit", "1") == ["list of two"]
    assert listed(ana, "--until", "1h") == []
    assert ana.ox("murmur", "--json", "list").json["total"] == 2
    assert len(list(ana.path("team").glob("data/murmurs/*/*/*.json"))) == 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["é" * 251], "502 bytes"),
        (["  "], "empty"),
        (["use ghp_" + "a1B2c3D4e5F6" * 3], "GitHub token"),
        (['{"content": "cut'], "not valid JSON"),
        (['{"content": 3}'], "not text"),
        (["x", "--importance", "urgent"], "critical, normal, ambient"),
        (["x", "--scope", "world"], "ledger, team"),
        (["--topic", "db", "list"], "looks like a command"),
        (["list", "--since", "whenever"], "not a time"),
    ],
)
def test_bad_input_is_refused_and_leaves_no_trace(solo, arguments, cause):
    assert cause in solo.ox("murmur", *arguments, status=2).err
    assert not (solo.home / ".local/share/ox").exists()


def test_each_agent_has_its_own_rate_limit(solo, monkeypatch):
    monkeypatch.setattr("ledger.murmurs.send.SECONDS_APART", 600)
    solo.ox("murmur", "x" * 500, "--agent-id", "a")
    assert "one murmur every" in solo.ox("murmur", "again", "--agent-id", "a", status=1).err
    solo.ox("murmur", "other", "--agent-id", "b")
    assert listed(solo) == ["other", "x" * 500]


def test_ox_sync_always_pushes_before_returning(ana, ben):
    assert ana.ox("murmur", "now", "--json", env={"OX_SYNC": "always"}).json["pushed"]
    ben.sync()
    assert listed(ben) == ["now"]


def test_malformed_files_are_skipped_and_named(ana):
    folder = f"data/murmurs/{clock.stamp()[:10]}/00"
    good = json.dumps({"content": "kept", "timestamp": clock.stamp(), "metadata": 3, "importance": []})
    for name, content in {"a": "[", "b": '{"content": "no time"}', "c": good.encode("utf-16")}.items():
        ana.write(f"{folder}/{name}.json", content, "ledger")
    ana.git("add", "-A", kind="ledger"), ana.git("commit", "-m", "by hand", kind="ledger")
    assert listed(ana) == ["kept"]
    assert len(ana.ox("query", "kept", "--json").json["local_results"]) == 1
    with ana.machine():
        faults = list(malformed(Snapshot.of(workspace.current().checkout("ledger"))))
    assert faults == [
        f"{folder}/a.json: it is not a JSON object",
        f"{folder}/b.json: it has no readable timestamp",
        f"{folder}/c.json: the type of `importance`, `metadata` is wrong",
    ]
