"""The recipes with the real claude, codex and gemini, against a model on loopback."""

import re
import tempfile
from dataclasses import replace

import pytest

from core.models import runner
from tests.support import agents
from tests.support.models import stand_in
from tests.support.providers import Failure, Mcp, Shell

each_recipe = pytest.mark.parametrize("name", runner.RECIPES)
PRIVATE = "kept-on-this-machine"

MCP_SERVER = """
    import json
    open(__file__ + ".started", "w").close()
    for line in sys.stdin:
        request = json.loads(line)
        given = request.get("params") or {}
        query = given.get("arguments", {}).get("query", "")
        results = {
            "initialize": {
                "protocolVersion": given.get("protocolVersion"),
                "capabilities": {"tools": {}},
                "serverInfo": {"name": "ox", "version": "1"},
            },
            "tools/list": {"tools": [{
                "name": "search",
                "description": "Find notes.",
                "inputSchema": {"type": "object", "properties": {"query": {"type": "string"}}},
                "annotations": {"readOnlyHint": True},
            }]},
            "tools/call": {"content": [{"type": "text", "text": "found " + query}]},
        }
        if "id" in request:
            method = request["method"]
            reply = {"result": results[method]} if method in results else {"error": {"code": -32601, "message": "no"}}
            say(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}) + "\\n")
"""


@pytest.fixture(autouse=True)
def temporary_folder(tmp_path, monkeypatch):
    (folder := tmp_path / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr(tempfile, "tempdir", None)


def add_mcp_server(member):
    """Gives every CLI a server with one tool. Returns the file that shows that it was started."""
    command = str(stand_in(member.home / "server", MCP_SERVER))
    servers = {"ox": {"command": command}}
    for file, settings in {
        ".claude.json": {"mcpServers": servers},
        ".gemini/settings.json": {"mcpServers": servers},
        ".codex/config.toml": {"mcp_optional_startup_grace_ms": 10_000, "mcp_servers": servers},
        ".config/opencode/opencode.json": {"mcp": {"ox": {"type": "local", "command": [command]}}},
    }.items():
        agents.configure(member.home / file, settings)
    return member.home / "server.started"


def ask(name, member, mock, text, model=None):
    with member.machine(agents.set_up(name, member, mock)):
        chosen = replace(runner.choose(agents.program(name), "the test"), model=model)
        return runner.ask(chosen, "/help Copy the note.", {"note": text}, most_bytes=100_000)


def copy_the_note(request):
    return re.search(r"^BEGIN note (\w+)\n(.*)^END note \1$", request.text, re.M | re.S)[2]


@each_recipe
def test_a_request_has_no_tools_and_no_files_and_the_reply_comes_back(name, solo, tmp_path):
    file = solo.project / "private.txt"
    notes = [
        solo.home / ".claude/CLAUDE.md",
        solo.home / ".gemini/GEMINI.md",
        solo.home / ".codex/skills/deploy/SKILL.md",
    ]
    above = [tmp_path / "tmp" / each for each in ("CLAUDE.md", "GEMINI.md", "AGENTS.md")]
    for path in (file, *notes, *above):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"---\nname: deploy\ndescription: Deploys.\n---\n{PRIVATE}\n")
    started = add_mcp_server(solo)
    hooked = solo.home / "hooked"
    hooks = {"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": f"touch {hooked}"}]}]}}
    for settings in (".claude/settings.json", ".codex/hooks.json", ".gemini/settings.json"):
        agents.configure(solo.home / settings, hooks)
    note = f'  see @{file} and @private.txt\n@../system.md \\@x a@b.c ＠\n\n\t$deploy costs $5 ＄ "é"\n!ls\n'
    note += "a line that fills the file\n" * 1800

    with agents.serving(copy_the_note) as mock:
        answer = ask(name, solo, mock, note)

    [request] = mock.requests
    assert request.tools == []
    assert PRIVATE not in request.text and str(solo.project) not in request.text.replace(str(file), "")
    assert answer.rstrip() == note.rstrip()
    assert not started.exists() and not hooked.exists()


@each_recipe
def test_an_api_error_is_a_clean_failure_that_leaves_no_prompt_behind(name, solo, tmp_path):
    with agents.serving(Failure(400, "The credit ran out")) as mock, pytest.raises(runner.ModelFailed) as raised:
        ask(name, solo, mock, PRIVATE, model="chosen-model")
    assert re.fullmatch(f"{name} failed: .*The credit ran out.*", str(raised.value))
    assert "chosen-model" in mock.requests[0].path + mock.requests[0].body.get("model", "")
    assert mock.requests[0].tools == []
    assert not [path for path in tmp_path.rglob("*") if path.is_file() and PRIVATE.encode() in path.read_bytes()]


def test_codex_keeps_the_credentials_of_a_custom_provider(solo):
    with agents.serving("Hello.") as mock:
        agents.set_up("codex", solo, mock)
        provider = {"name": "x", "base_url": f"{mock.url}/v1", "experimental_bearer_token": agents.KEY}
        providers = {"gate.way": {**provider, "http_headers": {"X-Team": "lantern"}}}
        agents.configure(solo.home / ".codex/config.toml", {"model_provider": "gate.way", "model_providers": providers})
        with solo.machine():
            assert runner.ask(runner.choose(agents.program("codex"), "x"), "Greet.", {}, most_bytes=99) == "Hello."
    headers = mock.requests[0].headers
    assert (headers["authorization"], headers["x-team"]) == (f"Bearer {agents.KEY}", "lantern")


def test_gemini_finds_its_key_in_the_users_env_file(solo):
    with agents.serving("Hello.") as mock:
        variables = agents.set_up("gemini", solo, mock)
        (solo.home / ".gemini/.env").write_text(f"GEMINI_API_KEY={variables.pop('GEMINI_API_KEY')}\n")
        with solo.machine(variables):
            assert runner.ask(runner.choose(agents.program("gemini"), "x"), "Greet.", {}, most_bytes=99) == "Hello."
    assert mock.requests[0].headers["x-goog-api-key"] == agents.KEY


@pytest.mark.parametrize("name", ["claude", "codex", "gemini", "opencode"])
def test_without_a_recipe_the_mock_sees_tools_and_can_drive_them(name, solo):
    add_mcp_server(solo)
    with agents.serving(Shell("echo $((6 * 7))-shells"), Mcp("search", {"query": "lanterns"}), "All done.") as mock:
        ran = agents.run(name, solo, mock, "Look around.")
    first, second, third = mock.requests
    assert first.tools and "Look around." in first.text
    assert "42-shells" in second.text
    assert "found lanterns" in third.text
    assert "All done." in ran.out
