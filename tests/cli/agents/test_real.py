"""The real CLIs: what Ana recorded reaches Ben's agent, and that agent's session reaches Ana."""

import tempfile
from pathlib import Path

import pytest

from tests.support import agents
from tests.support.providers import Shell, Tool
from tests.support.team import Member

WRITES = {
    "claude": lambda path: Tool("Write", {"file_path": path, "content": "x"}),
    "codex": lambda path: Shell(f"apply_patch <<'E'\n*** Begin Patch\n*** Add File: {path}\n+x\n*** End Patch\nE"),
    "gemini": lambda path: Tool("write_file", {"file_path": path, "content": "x"}),
    "opencode": lambda path: Tool("write", {"filePath": path, "content": "x"}),
    "copilot": lambda path: Tool("create", {"path": path, "file_text": "x"}),
}
READS = {
    "claude": lambda path: Tool("Read", {"file_path": path}),
    "codex": lambda path: Shell(f"sed -n 1,20p {path}"),
    "gemini": lambda path: Tool("read_file", {"file_path": path}),
    "opencode": lambda path: Tool("read", {"filePath": path}),
    "copilot": lambda path: Tool("view", {"path": path}),
}
SUBAGENTS = {
    "claude": Tool(
        "Agent",
        {
            "description": "Look",
            "prompt": "Look around.",
            "subagent_type": "general-purpose",
            "run_in_background": False,
        },
    ),
    "opencode": Tool("task", {"description": "Look", "prompt": "Look around.", "subagent_type": "general"}),
    "copilot": Tool(
        "task", {"description": "Look", "prompt": "Look around.", "agent_type": "general-purpose", "name": "look"}
    ),
}
QUESTION = "Why did we move the billing queue to Postgres?"
COMMAND = "echo out$((40+2))put; (exit 3)"


@pytest.mark.parametrize("name", WRITES)
def test_a_fact_reaches_a_teammates_agent_and_the_session_comes_back(name, team, ana, ben, tmp_path):
    ana.put("We moved the billing queue to Postgres because Redis dropped tamarind jobs.")
    ana.write("MEMORY.md", "Releases are cut on quince days.\n")
    ana.sync()
    ben.sync()
    ben.ox("config", "set", "sessions.record", "shared")
    ben.ox("agent", "install", name)

    def meanwhile(_):
        ana.ox("murmur", "I am rewriting the medlar ledger.", "--importance", "critical")
        ana.sync()
        agents.eventually(lambda: ben.sync() and "medlar" in ben.ox("murmur", "list").out)
        return Shell(COMMAND)

    env = {"PATH": agents.patient_ox(tmp_path / "bin"), "OX_BACKGROUND": "1"}
    with agents.serving(meanwhile, WRITES[name](str(ben.project / "notes.txt")), "It lost jobs.") as mock:
        agents.run(name, ben, mock, QUESTION, env=env)
    first, last = mock.requests[0].text, mock.requests[-1].text
    assert "quince days" in first and "tamarind jobs" in first
    assert "out42put" in last and last.count("medlar ledger") == 1

    def ended():
        ana.sync()
        return [each for each in ana.ox("session", "list", "--json").json["sessions"] if each["status"] == "ended"]

    (session,) = agents.eventually(ended)
    shown = ana.ox("session", "show", session["session_id"], "--json").json
    assert [(each["type"], each["text"].strip('"'), each["exit_code"]) for each in shown["entries"]] == [
        ("user", QUESTION, None),
        ("command", COMMAND, 3),
        ("file", "notes.txt", None),
        ("assistant", "It lost jobs.", None),
    ]
    assert ben.ox("agent", "status", "--json").json["recent_failures"] == []


@pytest.mark.parametrize(("name", "installed"), [*((each, each) for each in READS), ("copilot", "claude")])
def test_a_note_is_in_the_request_after_an_order_a_file_and_a_failure(name, installed, ana, tmp_path):
    notes = {
        "quince": "Refund webhooks need the quince key.",
        "medlar": "In kiln.py the medlar constant is wrong.",
        "sloe": "When connection slots are reserved, restart the sloe pooler.",
    }
    for note in notes.values():
        ana.put(note)
    ana.ox("agent", "install", installed)
    (ana.project / "kiln.py").write_text("x = 1\n")
    error = "seq 299; echo 'FATAL: connection slots are reserved'"
    steps = READS[name](str(ana.project / "kiln.py")), Shell(error), Shell(f"{error}; (exit 3)")
    with agents.serving(*steps) as mock:
        agents.run(name, ana, mock, "Add the refund webhook.", env={"PATH": agents.patient_ox(tmp_path / "bin")})
    counts = [[request.text.count(note) for note in notes.values()] for request in mock.requests]
    assert counts == [[1, 0, 0], [1, 1, 0], [1, 1, 0], [1, 1, 1]]
    assert ana.ox("agent", "status", "--json").json["recent_failures"] == []


@pytest.mark.parametrize("name", SUBAGENTS)
def test_a_subagent_is_primed(name, ana, tmp_path):
    ana.ox("remember", "Releases are cut on quince days.")
    ana.ox("agent", "install", name)
    with agents.serving(SUBAGENTS[name]) as mock:
        agents.run(name, ana, mock, "Delegate this.", env={"PATH": agents.patient_ox(tmp_path / "bin")})
    subagents = mock.requests[1].text
    assert "Delegate this." not in subagents and subagents.count("quince days") == 1


@pytest.fixture
def on_disk():
    """Codex's sandbox hides the RAM disk, where the other tests keep their files."""
    with tempfile.TemporaryDirectory(dir="/var/tmp") as folder:
        yield Path(folder)


def test_codex_can_record_from_its_sandbox(on_disk):
    ana = Member(on_disk, "ana")
    ana.ox("agent", "install", "codex")
    path = agents.patient_ox(on_disk / "bin")
    (ana.home / ".bash_profile").write_text(f"PATH={path}\n")
    strict = [f"-csandbox_workspace_write.exclude_{each}=true" for each in ("slash_tmp", "tmpdir_env_var")]
    flags = ["exec", "--json", "--dangerously-bypass-hook-trust", "-s", "workspace-write", *strict]
    with agents.serving(Shell("ox memory put 'The kiln is hot'"), Shell("ox remember 'Not from here'")) as mock:
        agents.run("codex", ana, mock, "Note it.", env={"PATH": path}, flags=flags)
    assert ana.facts() == ["The kiln is hot"]
    assert ana.ox("memory", "list", "--json").json["memories"] == []
    refusal = mock.requests[-1].body["input"][-1]["output"]
    assert "MCP tools instead" in refusal or "bwrap" in refusal, refusal  # some machines cannot start its sandbox


@pytest.mark.parametrize("scope", [(), ("--user",)])
def test_copilot_calls_the_tools(scope, ana, tmp_path):
    ana.ox("agent", "install", "copilot", *scope)
    with agents.serving(Tool("ox-observation_put", {"text": "The kiln is hot"})) as mock:
        agents.run("copilot", ana, mock, "Note it.", env={"PATH": agents.patient_ox(tmp_path / "bin")})
    assert ana.facts() == ["The kiln is hot"] and "<ox-memory>" in mock.requests[0].text
