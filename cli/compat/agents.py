"""Rows for the table of old names, and the released functions that ox itself no longer calls."""

MODULES = {"cli.agents.fields": "cli.agents.agent"}
_ENTRIES = ("REMEMBER", "mcp_server", "remember_prompt", "remember_command", "hook_command", "hook_groups")
NAMES = {
    "cli.agents.agent.prose": "cli.agents.agent.message_text",
    **{f"cli.agents.edits.{name}": f"cli.agents.entries.{name}" for name in _ENTRIES},
}
