"""The agents that ox knows. Each name is also a module here, whose `AGENT` holds all that is particular to it."""

from cli.agents.agent import Agent
from core.errors import BadInput

NAMES = ("claude", "codex", "gemini", "opencode", "cursor")
_SPELLINGS = {"claude-code": "claude", "gemini-cli": "gemini"}


def named(name: str) -> Agent:
    module = _SPELLINGS.get(name.lower(), name.lower())
    if module not in NAMES:
        raise BadInput(f"ox knows no agent called {name!r}.", f"Choose from {', '.join(NAMES)}.")
    agent: Agent = __import__(f"cli.agents.{module}", fromlist=["AGENT"]).AGENT
    return agent


def every() -> list[Agent]:
    return [named(name) for name in NAMES]
