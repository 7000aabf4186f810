"""The real CLIs: what Ana recorded reaches Ben's agent, and that agent's session reaches Ana."""

import pytest

from tests.support import agents
from tests.support.providers import Shell, Tool

WRITES = {
    "claude": lambda path: Tool("Write", {"file_path": path, "content": "x"}),
    "codex": lambda path: Shell(f"apply_patch <<'E'\n*** Begin Patch\n*** Add File: {path}\n+x\n*** End Patch\nE"),
    "gemini": lambda path: Tool("write_file", {"file_path": path, "content": "x"}),
    "opencode": lambda path: Tool("write", {"filePath": path, "content": "x"}),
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
