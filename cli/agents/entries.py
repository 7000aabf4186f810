"""The entries that several agents share: the hooks, the MCP server and the `/remember` command."""

from pathlib import Path

from cli.agents.agent import END, Agent
from cli.agents.edits import SIGNATURE, Edit, Hook, OwnFile, Server
from core.json_values import Record

REMEMBER = "Save a fact in the team's memory"


def mcp_server(path: Path, *arguments: str) -> Edit:
    """The server's entry, in the shape that Claude Code, Gemini CLI and Cursor share."""
    return Server(path, ("mcpServers", "ox"), {"command": "ox", "args": ["mcp", *arguments]})


def remember_prompt(given: str) -> str:
    return (
        "Save this in the team's memory. First look for it with ox's memory_search tool. If a memory covers it, bring\n"
        "that one up to date with memory_update; otherwise use memory_write. Word it so that it makes sense without\n"
        "this conversation, and cite the files that it rests on. If nothing is given, save the most useful lasting\n"
        f"fact from this conversation. Then tell me what you saved, and its id.\n\nWhat to remember: {given}\n"
    )


def remember_command(settings: Path, given: str = "$ARGUMENTS") -> Edit:
    content = f"---\n# {SIGNATURE}\ndescription: {REMEMBER}\n---\n{remember_prompt(given)}"
    return OwnFile(settings / "commands/remember.md", content, optional=True)


def hook_command(agent: Agent, event: str) -> str:
    return agent.hook_command(event)


def hook_groups(agent: Agent, path: Path, timeout: int = 10, end_timeout: int = 10) -> list[Edit]:
    """The agent's hooks, in the nested shape that Claude Code, Codex and Gemini CLI share."""

    def group(event: str) -> Record:
        limit = end_timeout if agent.events[event] == END else timeout
        return {"hooks": [{"type": "command", "command": hook_command(agent, event), "timeout": limit}]}

    return [Hook(path, event, group(event)) for event in agent.events]
