"""Claude Code as a text model: no tools, hooks, MCP servers, commands or saved session."""

from core.models.recipe import SYSTEM, Call, Recipe, json_object, no_answer, only_in_shell

_FLAGS = (
    "-p", "--safe-mode", "--tools", "", "--strict-mcp-config", "--disable-slash-commands",
    "--no-session-persistence", "--system-prompt", SYSTEM, "--output-format", "json",
    "--setting-sources", "user",  # where a key may be kept
)  # fmt: skip
_VARIABLES = {
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",  # or `@/any/path` in the prompt uploads that file, even with no tools
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "CLAUDE_CODE_MAX_RETRIES": "0",
}
_ACCESS = (
    "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN", "ANTHROPIC_BASE_URL",
    "CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX",
)  # fmt: skip


def _answer(call: Call) -> str:
    done = call.run([*_FLAGS, *([f"--model={call.model}"] if call.model else [])], call.prompt, _VARIABLES)
    reply = json_object(done.stdout)
    text = reply.get("result")
    if done.returncode or reply.get("is_error") or not isinstance(text, str):
        raise no_answer(done, text)
    return text


def _unattended() -> str | None:
    return only_in_shell(_ACCESS, "Log in to claude, or use `env` in ~/.claude/settings.json.")


RECIPE = Recipe(_answer, home="CLAUDE_CONFIG_DIR", unattended=_unattended)
