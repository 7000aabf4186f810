"""The agents that ox knows. Each has a module here, whose `AGENT` holds all that is particular to it."""

from cli.agents.agent import Agent
from core.errors import BadInput

NAMES = ("claude", "codex", "gemini", "opencode", "cursor", "copilot")


def named(name: str) -> Agent:
    """Loads only that agent's module, since the prompt hook has little time."""
    match name.lower():
        case "claude" | "claude-code":
            from cli.agents.claude import AGENT
        case "codex":
            from cli.agents.codex import AGENT
        case "gemini" | "gemini-cli":
            from cli.agents.gemini import AGENT
        case "opencode":
            from cli.agents.opencode import AGENT
        case "cursor":
            from cli.agents.cursor import AGENT
        case "copilot" | "copilot-cli":
            from cli.agents.copilot import AGENT
        case _:
            raise BadInput(f"ox knows no agent called {name!r}.", f"Choose from {', '.join(NAMES)}.")
    return AGENT


def every() -> list[Agent]:
    return [named(name) for name in NAMES]
