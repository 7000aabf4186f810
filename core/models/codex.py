"""Codex as a text model. Flags alone leave it some tools, so it also gets a catalog in which its model has none."""

import json
import os
import tomllib
from pathlib import Path
from typing import Any

from core.models.recipe import SYSTEM, Call, NoAnswer, Recipe, json_object, no_answer, only_in_shell

_FLAGS = ("--ignore-user-config", "--ignore-rules", "--ephemeral", "--skip-git-repo-check", "-s", "read-only", "--json")
_FEATURES = (
    "hooks", "plugins", "apps", "shell_tool", "view_image", "goals", "sleep_tool", "multi_agent",
    "image_generation", "tool_suggest", "unbounded_connection_retries",
)  # fmt: skip
_SETTINGS = {
    "approval_policy": "never",
    "web_search": "disabled",
    "project_doc_max_bytes": 0,
    "skills.include_instructions": False,
    "tools.experimental_request_user_input.enabled": False,
    "analytics.enabled": False,
    "check_for_update_on_startup": False,
    **{f"features.{name}": False for name in _FEATURES},
}
_NO_TOOLS: dict[str, object] = {
    "tool_mode": None,
    "multi_agent_version": None,
    "apply_patch_tool_type": None,
    "experimental_supported_tools": [],
    "supports_search_tool": False,
    "shell_type": "disabled",
}
# The settings that say where a request goes. Without them, text meant for a company's gateway would go to OpenAI.
_ROUTE = ("model_provider", "openai_base_url", "chatgpt_base_url", "cli_auth_credentials_store")


def _answer(call: Call) -> str:
    config = _user_config()
    entry = _catalog_entry(call, call.model or config.get("model"))
    route, variables = _route(config)
    files = {
        "model_catalog_json": call.file("catalog.json", json.dumps({"models": [entry]})),
        "model_instructions_file": call.file("system.md", SYSTEM),
    }
    settings = [word for key, value in (_SETTINGS | route | files).items() for word in ("-c", f"{key}={_toml(value)}")]
    done = call.run(["exec", *_FLAGS, f"--model={entry['slug']}", *settings, "-"], call.prompt, variables)
    text = cause = None
    for event in map(json_object, done.stdout.splitlines()):
        match event:
            case {"type": "item.completed", "item": {"type": "agent_message", "text": str(said)}}:
                text = said
            case {"type": "turn.failed", "error": {"message": said}}:
                cause = said
    if done.returncode or cause or text is None:
        raise no_answer(done, cause)
    return text


def _catalog_entry(call: Call, model: str | None) -> dict[str, Any]:
    done = call.run(["debug", "models", "--bundled"], "", {})
    match json_object(done.stdout):
        case {"models": [{"slug": _} as first, *_] as entries}:
            entry = next((each for each in entries if each.get("slug") == model), first)
            return {**entry, **_NO_TOOLS, "slug": model or entry["slug"]}
    raise NoAnswer(f"it did not list its models, so its tools cannot be turned off ({no_answer(done)})")


def _user_config() -> dict[str, Any]:
    path = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex", "config.toml")
    try:
        return tomllib.loads(path.read_text("utf-8-sig"))
    except FileNotFoundError:
        return {}
    except (OSError, ValueError) as error:
        raise NoAnswer(f"{path} cannot be read: {error}") from None


def _provider(config: dict[str, Any]) -> dict[str, Any]:
    match config:
        case {"model_provider": str(name), "model_providers": dict(all_)} if isinstance(all_.get(name), dict):
            return dict(all_[name])
    return {}


def _route(config: dict[str, Any]) -> tuple[dict[str, Any], dict[str, str]]:
    """Settings and variables for the user's provider. Credentials go in variables, which `ps` does not show."""
    settings = {key: config[key] for key in _ROUTE if key in config}
    variables = {}
    if provider := _provider(config):
        if token := provider.pop("experimental_bearer_token", None):
            variables[provider.setdefault("env_key", "OX_CODEX_KEY")] = str(token)
        for number, (header, value) in enumerate(provider.pop("http_headers", {}).items()):
            name = f"OX_CODEX_HEADER_{number}"
            variables[name] = str(value)
            provider["env_http_headers"] = {header: name, **provider.get("env_http_headers", {})}
        settings["model_providers"] = {config["model_provider"]: provider}
    return settings, variables


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_toml(key)} = {_toml(each)}" for key, each in value.items()) + "}"
    return json.dumps(value, ensure_ascii=False, default=str)


def _unattended() -> str | None:
    try:
        key = _provider(_user_config()).get("env_key")
    except NoAnswer as error:
        return f"{error}."
    if key:
        return f"{key} will not reach it. Give the provider its key in ~/.codex/config.toml."
    return only_in_shell(("CODEX_API_KEY", "OPENAI_API_KEY"), "Run `codex login`, if you have not.")


# `$name` in a prompt adds the user's skill of that name to the request.
RECIPE = Recipe(_answer, active="$＄﹩", home="CODEX_HOME", unattended=_unattended)
