"""Puts a project's own redaction rules in force: its team's `docs/REDACT.md`, and its `.sageox/REDACT.md`."""

import os
import time
from collections.abc import Callable, Iterable, Sequence

from core.own_rules import IN_FORCE, OF_THE_PROJECT, OF_THE_TEAM

TYPE_CHECKING = False
if TYPE_CHECKING:
    from core.redact_rules import Rule
    from core.workspace.workspace import Workspace

_FRESH_SECONDS = 1.0  # a server notices a new rule, and a long job does not read the files for each line
Files = list[tuple[str, str]]  # each one's path, and its name in a message


class Scope:
    """A `with` block. The files are looked for only when some text is scanned, since most commands scan none."""

    def __init__(self, files: Callable[[], Files]) -> None:
        self._files = files
        self._rules: list[Rule] = []
        self._read_at = float("-inf")

    def __enter__(self) -> None:
        self._token = IN_FORCE.set(self._current)

    def __exit__(self, *_: object) -> None:
        IN_FORCE.reset(self._token)

    def _current(self) -> "list[Rule]":
        if time.monotonic() - self._read_at > _FRESH_SECONDS:
            self._rules = _read(self._files())[0]
            self._read_at = time.monotonic()
        return self._rules


def of_projects(projects: "Sequence[Workspace]") -> Scope:
    return Scope(lambda: _files_of(projects))


def of_working_folder() -> Scope:
    def files() -> Files:
        from core.errors import OxError
        from core.workspace import workspace

        try:
            return _files_of([workspace.current()])
        except (OxError, OSError):
            return []  # whatever would write reports that itself

    return Scope(files)


def faults(projects: "Sequence[Workspace]") -> list[str]:
    return _read(_files_of(projects))[1]


def _files_of(projects: "Sequence[Workspace]") -> Files:
    return list(
        dict.fromkeys(file for here in projects for file in _files(str(here.checkout("team").path), str(here.root)))
    )


def _files(team: str, root: str) -> Files:
    return [(os.path.join(team, OF_THE_TEAM), OF_THE_TEAM), (os.path.join(root, OF_THE_PROJECT), OF_THE_PROJECT)]


def _read(files: Iterable[tuple[str, str]]) -> "tuple[list[Rule], list[str]]":
    rules: list[Rule] = []
    bad: list[str] = []
    for path, name in files:
        if os.path.isfile(path):
            from core import redact_rules

            with open(path, "rb") as file:
                found, file_faults = redact_rules.parse(file.read(redact_rules.LARGEST_FILE + 1), name)
            rules += found
            bad += file_faults
    return rules, bad
