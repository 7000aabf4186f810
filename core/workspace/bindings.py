"""Which team and ledger each project is bound to. Only `ox init` and `ox leave` change this."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from core import durable, folders, locks
from core.errors import BadInput
from core.repo import urls
from core.workspace import project_file
from core.workspace.project import Project


@dataclass(frozen=True)
class Binding:
    key: str
    team: urls.Remote | None = None
    ledger: urls.Remote | None = None
    origins: tuple[str, ...] = ()
    places: tuple[str, ...] = ()
    root: str = ""  # where `ox init` last ran
    home: str = ""  # the identity that its local repositories are kept under


def path() -> Path:
    return folders.config() / "bindings.json"


def read() -> list[Binding]:
    try:
        return [
            Binding(
                key=row["key"],
                team=urls.parse(row["team"]) if row["team"] else None,
                ledger=urls.parse(row["ledger"]) if row["ledger"] else None,
                origins=tuple(row["origins"]),
                places=tuple(row["places"]),
                root=row["root"],
                home=row["home"],
            )
            for row in json.loads(path().read_bytes())["projects"]
        ]
    except FileNotFoundError:
        return []
    except (ValueError, KeyError, TypeError, AttributeError):
        raise BadInput(
            f"{path()} is damaged.", "Delete it and run `ox init` in each project; no record is lost."
        ) from None


def of(project: Project) -> Binding | None:
    known = read()
    for origin in project.origins:
        for binding in known:
            if origin in binding.origins:
                return binding
    for binding in known:
        if not set(project.places) & set(binding.places):
            continue
        # Another team's project may be cloned where this one was, so a folder alone proves little.
        has_no_origin = not (project.origin or binding.origins)
        if has_no_origin or project_file.leniently(project.root).key == binding.key:
            return binding
    return None


@contextmanager
def editing() -> Iterator[list[Binding]]:
    folders.config().mkdir(parents=True, exist_ok=True)
    with locks.held(folders.config() / "bindings.lock", 30):
        known = read()
        yield known
        rows = [
            {
                **vars(each),
                "team": each.team and each.team.spelled,
                "ledger": each.ledger and each.ledger.spelled,
            }
            for each in known
        ]
        durable.write_json(path(), {"version": 1, "projects": rows})
