"""Which agents are in use, and whether ox is installed in them, for `ox agent` and `ox doctor`."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal

from cli.agents import installer, table
from cli.agents.agent import Agent
from cli.agents.edits import Edit, Hook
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
    def _required_edits(self) -> list[Edit]:
        return [*self.agent.edits(self.root), *self.agent.tools(self.root), *self.agent.extras(self.root)]

    def _is_only_older(self) -> bool:
        """Whether all that an earlier release installed is there, if in its older form."""
        newer = self.agent.extras(self.root)
        for edit in self._required_edits:
            is_newer = edit in newer or (isinstance(edit, Hook) and edit.event in self.agent.newer_events)
            if not is_newer and installer.plan(add=[edit]) and not _any_present([edit]):
                return False
        return True

    @property
    def upgrade_advice(self) -> str:
        return f"Its hooks work, but newer ones do more. To upgrade them, run `{self.command}`."

    @property
    def _all_edits(self) -> list[Edit]:
        return [*self._required_edits, *self.agent.approvals(self.root), *self.agent.refusals(self.root)]

    def approved(self) -> bool | None:
        """Whether the read tools are pre-approved. None if there is no server, so that nobody has chosen yet."""
        server, *_ = self.agent.tools(self.root)
        refusals = self.agent.refusals(self.root)
        try:
            if not _any_present([server]):
                return None
            return not _any_present(refusals) if refusals else _any_present(self.agent.approvals(self.root))
        except OxError:
            return None

    def install(self, approve: bool | None = None) -> list[Path]:
        """Returns the changed files. `approve=None` keeps an earlier choice, or else approves nothing."""
        if approve is None and self.approved() is not None:
            return self._apply(add=self._required_edits, remove=[])
        approvals = self.agent.approvals(self.root)
        refusals = self.agent.refusals(self.root)
        if approve:
            return self._apply(add=self._required_edits + approvals, remove=refusals)
        return self._apply(add=self._required_edits + refusals, remove=approvals)

    def uninstall(self) -> list[Path]:
        return self._apply(add=[], remove=self._all_edits)

    def _apply(self, add: list[Edit], remove: list[Edit]) -> list[Path]:
        changes = installer.plan(add=add, remove=remove)
        installer.apply(changes, self.agent.settings(self.root), private=self.root is None)
        return [each.path for each in changes]

    def state(self) -> tuple[Literal["absent", "installed", "incomplete", "unreadable"], list[str]]:
        """The state, and the problems that keep the hooks from running, each with its remedy."""
        try:
            if not _any_present(self._all_edits):
                return "absent", []
            is_current = not installer.plan(add=self._required_edits)
            if not (is_current or self._is_only_older()):
                return "incomplete", [f"Some of ox's entries are missing. Run `{self.command}`."]
        except OxError as error:
            return "unreadable", [f"{error.message} Mend it, then run `{self.command}`."]
        return "installed", [*self.agent.obstacles(self.root), *([] if is_current else [self.upgrade_advice])]


def _any_present(edits: list[Edit]) -> bool:
    return bool(installer.plan(remove=edits))


def in_use(agent: Agent, root: Path) -> bool:
    places = (agent.home(), *(root / sign for sign in agent.signs))
    return any(place.exists() for place in places) or any(map(programs.find, agent.programs))


def scopes(agent: Agent, root: Path) -> list[Wiring]:
    """The project's settings and the user's. In the home folder those are the same, and are listed once."""
    user = Wiring(agent, None)
    return [user] if agent.settings(root) == agent.home() else [Wiring(agent, root), user]


@dataclass(frozen=True)
class Status:
    """One agent's row in `ox agent status --json`."""

    name: str
    in_use: bool
    installed: bool
    scopes: dict[str, str]  # the state of each scope that has entries of ox's
    problems: list[str]
    approved: bool


def status(agent: Agent, root: Path) -> Status:
    states = {each.scope: each.state() for each in scopes(agent, root)}
    present: dict[str, str] = {scope: state for scope, (state, _) in states.items() if state != "absent"}
    problems = [problem for _, found in states.values() for problem in found]
    approved = any(each.approved() for each in scopes(agent, root))
    return Status(agent.name, in_use(agent, root), "installed" in present.values(), present, problems, approved)


def install_warnings(agents: list[Agent], root: Path) -> list[str]:
    warnings = [] if programs.find("ox") else [OFF_PATH]
    for agent in agents:
        if status(agent, root).scopes == {"project": "installed", "user": "installed"}:
            twice = f"{agent.title} has the hooks in both the project's settings and yours, and may run them twice."
            warnings.append(f"{twice} `ox agent uninstall {agent.name} --user` removes yours.")
    return warnings


def check() -> Iterator[Finding]:
    """The findings for `ox doctor`. A step that only the agent can confirm is reported as advice."""
    try:
        root = project.find().root
    except OxError:  # `--all` needs no working folder
        return
    any_installed = False
    for agent in table.every():
        states = {each: each.state() for each in scopes(agent, root)}
        for wiring, (state, problems) in states.items():
            needs = Needs.NOTHING if state == "installed" else Needs.PERSON
            for problem in problems:
                can_mend = state == "incomplete" or problem == wiring.upgrade_advice
                mend = partial(_complete, wiring) if can_mend else None
                yield Finding("agent", f"{agent.title}: {problem}", needs, mend)
        if any(state != "absent" for state, _ in states.values()):
            any_installed = True
        elif in_use(agent, root):
            advice = f"{agent.title} does not read the memory here. Run `{Wiring(agent, root).command}`."
            yield Finding("agent", advice, Needs.NOTHING)
    if any_installed and not programs.find("ox"):
        yield Finding("agent", OFF_PATH)


def _complete(wiring: Wiring) -> str:
    return f"Wrote {', '.join(map(str, wiring.install()))}."
