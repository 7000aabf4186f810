"""The MCP server's entry, the approvals and `/remember`, in each agent's settings and in the real programs."""

import json
import os
import pty
import tomllib

import pytest

from cli.agents import table
from cli.mcp.names import READS, WRITES
from core import log
from tests.cli.agents.test_install import files, settings, state
from tests.support import agents
from tests.support.providers import Mcp

TOML = '# mine\nmodel = "é"\n\n[mcp_servers.other]\ncommand = "x"  # kept\n\n[features]\napps = false'
# The flags of a headless run that allow no tool.
PLAIN = {"claude": ["-p", "--output-format", "json"], "codex": ["exec", "--json", "--dangerously-bypass-hook-trust"]}


@pytest.mark.parametrize("scope", [(), ("--user",)])
def test_a_refusal_stands_until_it_is_taken_back_and_uninstalling_leaves_nothing(solo, scope):
    before = files(solo.home)

    def approved(*flags):
        solo.ox("agent", "install", *table.NAMES, *scope, *flags)
        return [each["name"] for each in solo.ox("agent", "status", "--json").json["agents"] if each["approved"]]

    assert approved() == ["claude", "codex", "gemini", "opencode"]
    first = files(solo.home)
    assert approved("--no-approve") == approved() == []
    assert len(approved("--approve")) == 4 and files(solo.home) == first
    assert sum("commands/remember." in name for name in first) == 4
    for name, data in first.items():
        assert not name.endswith(".toml") or tomllib.loads(data.decode())
        if name.endswith("opencode.json"):
            asked = {f"ox_{tool}": "ask" if tool in WRITES else "allow" for tool in READS + WRITES}
            assert json.loads(data)["permission"] == asked
        elif "remember" not in name:
            assert not any(tool.encode() in data for tool in WRITES if tool != "murmur")
    approved("--no-approve")
    solo.ox("agent", "uninstall", *scope)
    assert files(solo.home) == before


@pytest.mark.parametrize(("typed", "approved"), [(b"\n", True), (b"n\n", False)])
def test_a_person_at_a_terminal_is_asked(solo, typed, approved):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, typed)
    with solo.spawn("agent", "install", "claude", stdin=terminal, stderr=terminal) as process:
        process.communicate(timeout=60)
    assert b"without asking?" in os.read(keyboard, 4096) and state(solo, "claude")["approved"] == approved
    os.close(keyboard)
    os.close(terminal)


@pytest.mark.parametrize("content", [TOML.encode(), f"{TOML}\n".replace("\n", "\r\n").encode("utf-8-sig")])
def test_codexs_settings_survive_to_the_byte(solo, content):
    path = settings(solo, content, ".codex/config.toml")
    solo.ox("agent", "install", "codex", "--no-approve")
    config = tomllib.loads(path.read_text("utf-8-sig"))
    assert "OX_HOME" in config["mcp_servers"]["ox"]["env_vars"] and config["mcp_optional_startup_grace_ms"]
    solo.ox("agent", "uninstall")
    assert path.read_bytes() == content


def test_an_adjusted_server_is_kept_by_install_and_removed_whole_by_uninstall(solo):
    ours = '[mcp_servers.ox]\ncommand = "/opt/ox"\nargs = ["mcp"]\n'
    path = settings(
        solo, f'{ours}[a]\nb = 1\n[mcp_servers.ox.tools.murmur]\napproval_mode = "approve"\n', ".codex/config.toml"
    )
    solo.ox("agent", "install", "codex")
    assert ours in path.read_text()
    solo.ox("agent", "uninstall")
    assert tomllib.loads(path.read_text()) == {"a": {"b": 1}}


def test_what_is_not_oxs_is_left_alone(solo):
    settings(solo, '{"mcpServers": {"ox": {"command": "oxen"}}}', ".mcp.json")
    settings(solo, 'mcp_servers = {other = {command = "x"}}', ".codex/config.toml")
    settings(solo, "My own command.", ".cursor/commands/remember.md")
    allowed = settings(solo, '{"mcpAllowlist": ["a:b"]}', ".cursor/permissions.json")
    before = files(solo.project)
    refused = solo.ox("agent", "install", "claude", "codex", "cursor", status=2).err
    assert "does not run `ox mcp`" in refused and "[mcp_servers.ox]" in refused and state(solo, "cursor")["installed"]
    assert json.loads(allowed.read_text())["mcpAllowlist"] == ["a:b", *(f"ox:{tool}" for tool in READS)]
    solo.ox("agent", "uninstall")
    assert files(solo.project) == before


def test_doctor_restores_a_lost_server_and_approves_nothing(solo):
    solo.ox("agent", "install", "claude", "--no-approve")
    (solo.project / ".mcp.json").unlink()
    assert state(solo, "claude")["scopes"] == {"project": "incomplete"}
    solo.ox("doctor", "--fix", status=None)
    assert state(solo, "claude")["installed"] and not state(solo, "claude")["approved"]


@pytest.mark.parametrize("name", PLAIN)
def test_a_real_agent_reads_unasked_and_writes_only_what_its_user_allows(name, team, tmp_path):
    ana = team.member("ana", bound=False)
    ana.env["OX_HOME"] = str(tmp_path / "elsewhere")  # which Codex must pass on
    ana.put("Tamarind jobs go through Postgres.")
    ana.ox("agent", "install", name)
    allow = {"mcp_servers": {"ox": {"tools": {"memory_write": {"approval_mode": "approve"}}}}}
    agents.configure(ana.project / ".codex/config.toml", allow)
    agents.configure(ana.project / ".claude/settings.local.json", {"permissions": {"allow": ["mcp__ox__memory_write"]}})
    steps = (
        Mcp("memory_search", {"query": "tamarind"}),
        Mcp("observation_put", {"text": "Nobody allowed this."}),
        Mcp("memory_write", {"text": "Quinces ripen late.", "tags": ["fruit"]}),
        Mcp("memory_read", {"id": "quinces-ripen-late"}),
    )
    with agents.serving(*steps) as mock:
        prompt, path = "/remember medlars" if name == "claude" else "Go.", agents.patient_ox(tmp_path / "bin")
        agents.run(name, ana, mock, prompt, env={"PATH": path}, flags=PLAIN[name])
    assert name != "claude" or "What to remember: medlars" in mock.requests[0].text
    assert "through Postgres" in mock.requests[1].text and 'text: "Quinces ripen late."' in mock.requests[-1].text
    with ana.machine():
        logged = [dict(each.split("=") for each in line.split()[1:]) for line in log.tail("mcp", 9)]
    assert [each["tool"] for each in logged] == ["memory_search", "memory_write", "memory_read"]
    assert all(each["agent"].startswith(name) for each in logged)
