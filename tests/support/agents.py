"""The real agent CLIs, run headless against a model on loopback that follows a script.

    with agents.serving(Shell("echo hi"), Mcp("search", {"query": "x"}), "Done.") as mock:
        ran = agents.run("codex", ana, mock, "Look around.")
    assert "hi" in mock.requests[1].text

Each gets a private HOME and a made-up key, with telemetry and update checks off.
`scripts/install-agents` installs them.
"""

import json
import os
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from unittest.mock import patch

import tomlkit

from tests.support import providers
from tests.support.providers import Failure
from tests.support.team import ROOT, Ran, need

KEY = "made-up"
HEADLESS = {
    "claude": ["-p", "--output-format", "json", "--allowedTools", "Bash,Write,Edit,mcp__ox"],
    # Codex's sandbox does not start in most containers, and only a test's own commands run.
    "codex": ["exec", "--json", "--dangerously-bypass-hook-trust", "-s", "danger-full-access"],
    "gemini": ["-m", "gemini-2.5-flash", "-o", "json", "--yolo"],
    "opencode": ["run", "--format", "json"],
    "copilot": ["--allow-all-tools", "--allow-all-paths", "--output-format", "json"],
}


@dataclass(frozen=True)
class Request:
    path: str
    headers: dict
    body: dict

    @property
    def text(self):
        """Every string in the body, as the model would read it."""
        return "\n".join(_strings(self.body))

    @property
    def tools(self):
        """The tools on offer, wherever the protocol lists them."""
        lists = [self.body, *(item for item in self.body.get("input", []) if item.get("type") == "additional_tools")]
        tools = [tool for each in lists for tool in each.get("tools") or []]
        return [declared for tool in tools for declared in tool.get("functionDeclarations", [tool]) if declared]


def _strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _strings(each)


class Mock(ThreadingHTTPServer):
    """Answers each request with the next of `steps`, and with "Done." when none is left.

    A step is a text, a `Shell`, `Mcp`, `Tool` or `Failure`, or a function from the `Request` to one of those.
    A `Failure` stays, so that a retry fails too.
    """

    def __init__(self, steps):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.steps = list(steps)
        self.requests = []

    def step(self, request):
        if request.path.endswith("/chat/completions") and not request.tools:
            return "A title"  # OpenCode names the session on the side
        self.requests.append(request)
        step = self.steps.pop(0) if self.steps else "Done."
        if isinstance(step, Failure):
            self.steps.insert(0, step)
        return step(request) if callable(step) else step


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        data = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        path = self.path.partition("?")[0]
        stream = next((each for ending, each in providers.STREAMS.items() if path.endswith(ending)), None)
        if stream is None:
            return self.do_GET()
        headers = {name.lower(): value for name, value in self.headers.items()}
        step = self.server.step(Request(path, headers, json.loads(data)))
        if isinstance(step, Failure):
            return self.reply(step.status, "application/json", step.body)
        return self.reply(200, "text/event-stream", stream(step))

    def do_GET(self):
        self.reply(404, "application/json", "{}")

    def reply(self, status, kind, text):
        with suppress(ConnectionError):
            self.send_response(status)
            self.send_header("Content-Type", kind)
            self.send_header("Content-Length", str(len(text.encode())))
            self.end_headers()
            self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


@contextmanager
def serving(*steps):
    with Mock(steps) as mock:
        threading.Thread(target=mock.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield mock
        finally:
            mock.shutdown()


def program(name):
    """The pinned CLI, never one that happens to be on PATH."""
    with patch.dict(os.environ, PATH=str(ROOT / ".tools/agents/node_modules/.bin")):
        return need(name, "run scripts/install-agents")


def configure(path, settings):
    """Adds settings to a JSON or TOML file, and keeps what a test or ox has put there."""
    syntax = tomlkit if path.suffix == ".toml" else json
    document = syntax.loads(path.read_text()) if path.exists() else {}
    _add(document, settings)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(syntax.dumps(document))


def _add(document, settings):
    for key, value in settings.items():
        if isinstance(value, dict) and key in document:
            _add(document[key], value)
        else:
            document[key] = value


def _claude(member, url):
    configure(member.home / ".claude.json", {"projects": {str(member.project): {"hasTrustDialogAccepted": True}}})
    off = ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_AUTOUPDATER", "DISABLE_TELEMETRY")
    return {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": KEY, **dict.fromkeys(off, "1")}


def _codex(member, url):
    provider = {"name": "mock", "base_url": f"{url}/v1", "env_key": "MOCK_KEY", "wire_api": "responses"}
    settings = {
        "model_provider": "mock",
        "check_for_update_on_startup": False,
        "analytics": {"enabled": False},
        "feedback": {"enabled": False},
        "features": {"plugins": False, "apps": False},
        "projects": {str(member.project): {"trust_level": "trusted"}},
        "model_providers": {"mock": {**provider, "request_max_retries": 0, "stream_max_retries": 0}},
    }
    configure(member.home / ".codex/config.toml", settings)
    return {"MOCK_KEY": KEY}


def _gemini(member, url):
    settings = {
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "privacy": {"usageStatisticsEnabled": False},
        "telemetry": {"enabled": False},
        "general": {"maxAttempts": 1, "enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    }
    configure(member.home / ".gemini/settings.json", settings)
    return {"GOOGLE_GEMINI_BASE_URL": url, "GEMINI_API_KEY": KEY, "GEMINI_CLI_TRUST_WORKSPACE": "true"}


def _opencode(member, url):
    provider = {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": f"{url}/v1", "apiKey": KEY}}
    settings = {
        "autoupdate": False,
        "share": "disabled",
        "enabled_providers": ["mock"],
        "model": "mock/m",
        "provider": {"mock": {**provider, "models": {"m": {}}}},
    }
    configure(member.home / ".config/opencode/opencode.json", settings)
    off = ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "SHARE")
    # It installs a package at each start, and the mock's 404 ends that at once.
    return {"npm_config_registry": url, "npm_config_fetch_retries": "0", **{f"OPENCODE_DISABLE_{x}": "1" for x in off}}


def _copilot(member, url):
    provider = {"COPILOT_PROVIDER_BASE_URL": f"{url}/v1", "COPILOT_PROVIDER_API_KEY": KEY, "COPILOT_MODEL": "mock"}
    # Offline, it sends no telemetry and looks for no update. ALLOW_ALL trusts the folder.
    return {**provider, "COPILOT_OFFLINE": "true", "COPILOT_AUTO_UPDATE": "false", "COPILOT_ALLOW_ALL": "true"}


_SET_UP = {"claude": _claude, "codex": _codex, "gemini": _gemini, "opencode": _opencode, "copilot": _copilot}


def set_up(name, member, mock):
    """Points the member's CLI at the mock, and returns the variables that it must run with."""
    return {**member.env, **_SET_UP[name](member, mock.url)}


def run(name, member, mock, prompt, *arguments, env=None, status=0, flags=None):
    """One headless turn in the member's project, with shell commands and ox's MCP tools allowed, or with `flags`."""
    variables = {**set_up(name, member, mock), "PWD": str(member.project), **(env or {})}
    command = [program(name), *(flags or HEADLESS[name])]
    with member.spawn(*arguments, command=command, env=variables, stdin=subprocess.PIPE, process_group=0) as process:
        try:
            out, err = process.communicate(prompt.encode(), timeout=120)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, 9)
    ran = Ran(process.returncode, out.decode(), err.decode())
    assert status is None or ran.status == status, ran
    return ran


def patient_ox(folder):
    """Writes an `ox` whose hooks wait for a busy machine, and returns a PATH that finds it."""
    folder.mkdir(exist_ok=True)
    (folder / "ox").write_text(
        f"#!{sys.executable}\nimport sys\nsys.path.insert(0, {str(ROOT)!r})\n"
        "import ox, recall.hook\nrecall.hook.SECONDS = 60\nsys.exit(ox.main())\n"
    )
    (folder / "ox").chmod(0o755)
    return f"{folder}{os.pathsep}{os.environ['PATH']}"


def eventually(look, seconds=90):
    """Waits for a detached process to make `look` return something."""
    deadline = time.monotonic() + seconds
    while not (found := look()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.3)
    return found
