"""Which agents are in use, and whether ox is wired into them. `ox agent status` and `ox doctor` both ask here."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal

from cli.agents import installer, table
from cli.agents.agent import Agent
from cli.agents.edits import Edit
from core import programs
from core.errors import OxError
from core.workspace import project
from flows.doctor.findings import Finding, Needs

OFF_PATH = (
    "`ox` is not on PATH, so the agents' hooks do nothing. Add its folder to PATH, or link to it from one that is."
)


@dataclass(frozen=True)
class Wiring:
    """One agent's settings: a project's, or with no `root` the user's."""

    agent: Agent
    root: Path | None

    @property
    def scope(self) -> str:
        return "project" if self.root else "user"

    @property
    def command(self) -> str:
        return f"ox agent install {self.agent.name}{'' if self.root else ' --user'}"

    @property
    def trust(self) -> list[str]:
        return [*(self.agent.project_trust if self.root else ()), *self.agent.trust]

    @property
    def _needed(self) -> list[Edit]:
        return [*self.agent.edits(self.root), *self.agent.tools(self.root)]

    @property
    def _everything(self) -> list[Edit]:
        return [*self._needed, *self.agent.approvals(self.root), *self.agent.refusals(self.root)]

    def approved(self) -> bool | None:
        """Whether the read tools are pre-approved. None if there is no server, so that nobody has chosen yet."""
        approvals, refusals = self.agent.approvals(self.root), self.agent.refusals(self.root)
        try:
            if not installer.plan(remove=self.agent.tools(self.root)[:1]):
                return None
            return not installer.plan(remove=refusals) if refusals else bool(installer.plan(remove=approvals))
        except OxError:
            return None

    def install(self, approve: bool | None = None) -> list[Path]:
        """Returns the files that this changed. With no answer the earlier one stands, and none counts as a no."""
        if approve is None and self.approved() is not None:
            return self._apply(installer.plan(add=self._needed))
        yes, no = self.agent.approvals(self.root), self.agent.refusals(self.root)
        return self._apply(
            installer.plan(add=[*self._needed, *(yes if approve else no)], remove=no if approve else yes)
        )

    def uninstall(self) -> list[Path]:
        return self._apply(installer.plan(remove=self._everything))

    def _apply(self, changes: list[installer.Change]) -> list[Path]:
        installer.apply(changes, self.agent.settings(self.root), private=self.root is None)
        return [each.path for each in changes]

    def state(self) -> tuple[Literal["absent", "installed", "incomplete", "unreadable"], list[str]]:
        """With what keeps the hooks from running, each with its remedy."""
        try:
            if not installer.plan(remove=self._everything):
                return "absent", []
            if installer.plan(add=self._needed):
                return "incomplete", [f"Some of ox's entries are missing or out of date. Run `{self.command}`."]
        except OxError as error:
            return "unreadable", [f"{error.message} Mend it, then run `{self.command}`."]
        return "installed", list(self.agent.obstacles(self.root))


def in_use(agent: Agent, root: Path) -> bool:
    places = (agent.home(), *(root / sign for sign in agent.signs))
    return any(place.exists() for place in places) or any(map(programs.find, agent.programs))


def scopes(agent: Agent, root: Path) -> list[Wiring]:
    """In the home folder, the project's settings are the user's."""
    user = Wiring(agent, None)
    return [user] if agent.settings(root) == agent.home() else [Wiring(agent, root), user]


def check() -> Iterator[Finding]:
    """For `ox doctor`. A step that only the agent can confirm is advice."""
    try:
        root = project.find().root
    except OxError:  # `--all` needs no working folder
        return
    wired = False
    for agent in table.every():
        states = {each: each.state() for each in scopes(agent, root)}
        for wiring, (state, problems) in states.items():
            needs = Needs.NOTHING if state == "installed" else Needs.PERSON
            mend = partial(_complete, wiring) if state == "incomplete" else None
            yield from (Finding("agent", f"{agent.title}: {problem}", needs, mend) for problem in problems)
        if any(state != "absent" for state, _ in states.values()):
            wired = True
        elif in_use(agent, root):
            advice = f"{agent.title} does not read the memory here. Run `{Wiring(agent, root).command}`."
            yield Finding("agent", advice, Needs.NOTHING)
    if wired and not programs.find("ox"):
        yield Finding("agent", OFF_PATH)


def _complete(wiring: Wiring) -> str:
    return f"Wrote {', '.join(map(str, wiring.install()))}."
