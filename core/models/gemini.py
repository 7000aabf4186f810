"""Gemini CLI as a text model. No flag turns its tools off, so it runs from a home of its own, with an API key."""

import os
from contextlib import suppress
from pathlib import Path

from core.models.recipe import SYSTEM, Call, Recipe, json_object, no_answer, only_in_shell

# Left to choose, the CLI first sends the prompt to a routing model as well.
_DEFAULT_MODEL = "flash"
# Its loop detection would cut off an answer with many lines alike, and still report success.
_SETTINGS = """{
  "security": {"auth": {"selectedType": "gemini-api-key"}},
  "tools": {"core": []},
  "model": {"disableLoopDetection": true},
  "hooksConfig": {"enabled": false},
  "skills": {"enabled": false},
  "context": {"includeDirectoryTree": false},
  "privacy": {"usageStatisticsEnabled": false},
  "telemetry": {"enabled": false},
  "general": {"maxAttempts": 1, "enableAutoUpdate": false, "enableAutoUpdateNotification": false}
}"""


def _saved_variables() -> str:
    """The user's ~/.gemini/.env, which is where the CLI looks for a key."""
    with suppress(OSError):
        return Path(os.environ.get("GEMINI_CLI_HOME") or Path.home(), ".gemini/.env").read_text("utf-8-sig", "replace")
    return ""


def _answer(call: Call) -> str:
    call.file(".gemini/settings.json", _SETTINGS)
    # Written even when empty: the CLI takes the nearest .env above its folder, and anyone can write /tmp/.env.
    call.file(".gemini/.env", _saved_variables())
    variables = {
        "GEMINI_CLI_HOME": str(call.scratch),
        "GEMINI_SYSTEM_MD": call.file("system.md", SYSTEM),
        "GEMINI_CLI_TRUST_WORKSPACE": "true",
        "TMPDIR": str(call.scratch),  # on an API error it saves a report there, prompt included
    }
    model = call.model or os.environ.get("GEMINI_MODEL") or _DEFAULT_MODEL
    done = call.run([f"--model={model}", "-e", "none", "-o", "json"], call.prompt, variables)
    reply = json_object(done.stdout)
    text = reply.get("response")
    if done.returncode or reply.get("error") or not isinstance(text, str):
        error = reply.get("error") or json_object(b"{" + (b"\n" + done.stderr).rpartition(b"\n{")[2]).get("error")
        raise no_answer(done, error.get("message") if isinstance(error, dict) else error)
    return text


def _unattended() -> str | None:
    way_out = "Set it in ~/.gemini/.env."
    saved = _saved_variables()
    if "GEMINI_API_KEY" not in saved:
        return f"GEMINI_API_KEY will not reach it. {way_out}"
    return only_in_shell({"GOOGLE_GEMINI_BASE_URL"} - {line.partition("=")[0] for line in saved.split()}, way_out)


RECIPE = Recipe(_answer, active="@＠﹫", home="GEMINI_CLI_HOME", unattended=_unattended)
