"""Where suggestions are kept: in machine state, one file each, where no search, hook or commit looks."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from core import durable, folders, locks
from core.errors import OxError
from core.workspace import project, workspace
from core.workspace.workspace import Workspace

if TYPE_CHECKING:
    from flows.suggestions.suggestion import Suggestion

WAITING, DECIDED = "waiting", "decided"


def root() -> Path:
    return folders.state() / "suggestions"


def folder(here: Workspace) -> Path:
    """Named by the project's home, which outlives a change of its key."""
    return root() / project.short_name(here.binding.home)


@contextmanager
def locked(place: Path, name: str = "shelf", seconds: float = 60) -> Iterator[None]:
    place.mkdir(parents=True, exist_ok=True, mode=0o700)
    with locks.held(place / f"{name}.lock", seconds):
        yield


def names(here: Workspace, part: str = WAITING) -> list[str]:
    """The ids, oldest first."""
    try:
        return sorted(name.removesuffix(".json") for name in os.listdir(folder(here) / part) if name.endswith(".json"))
    except OSError:
        return []


def _file(here: Workspace, part: str, name: str) -> Path:
    return folder(here) / part / f"{name}.json"


def read(here: Workspace, part: str, name: str) -> "Suggestion | None":
    from flows.suggestions import suggestion  # `ox status` only counts

    found = suggestion.from_data(durable.read_state(_file(here, part, name)))
    return found if found and found.id == name else None


def every(here: Workspace, part: str = WAITING) -> list["Suggestion"]:
    return [found for name in names(here, part) if (found := read(here, part, name))]


def put(here: Workspace, one: "Suggestion") -> None:
    from flows.suggestions import suggestion

    part = WAITING if one.state == WAITING else DECIDED
    durable.write_json(_file(here, part, one.id), suggestion.as_data(one))


def drop(here: Workspace, name: str, part: str = WAITING) -> None:
    _file(here, part, name).unlink(missing_ok=True)


def decide(here: Workspace, one: "Suggestion", state: str) -> None:
    put(here, replace(one, state=state))
    drop(here, one.id)


def sweep(here: Workspace) -> None:
    """Drops what cannot be read, so that `ox status` does not count it for ever."""
    for name in names(here):
        if not read(here, WAITING, name):
            drop(here, name)


def note_place(here: Workspace) -> None:
    """Records the project's folder, so that `projects` finds one that never ran `ox init`."""
    file = folder(here) / "project.json"
    place = {"root": str(here.root)}
    if durable.read_state(file) != place:
        durable.write_json(file, place)


def project_at(place: Path, shelf: Path) -> Workspace | None:
    """The project in that place, if it is still the one whose suggestions are in the folder `shelf`."""
    with suppress(OxError):
        here = workspace.current(place) if os.path.isdir(place) else None
        if here and folder(here) == shelf:
            return here
    return None


def projects() -> list[Workspace]:
    """Every project on this machine that is bound, or has had suggestions."""
    found = {folder(each): each for each in reversed(list(workspace.every()))}
    for file in sorted(root().glob("*/project.json")):
        place = durable.read_state(file).get("root")
        here = project_at(Path(place), file.parent) if file.parent not in found and isinstance(place, str) else None
        if here:
            found[file.parent] = here
    return sorted(found.values(), key=lambda each: each.key)
