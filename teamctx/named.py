"""Finds the observation, memory or document that an id names. It reads git, so a write never waits for an index."""

from collections.abc import Iterator
from dataclasses import dataclass

from core import json_values
from core.errors import BadInput
from core.repo import git, history
from core.repo.checkout import Checkout
from core.search.records import SHORTEST_ID
from core.workspace.workspace import Workspace
from teamctx import observations
from teamctx.documents import rows as documents
from teamctx.memories import lookup
from teamctx.memories.lookup import Stored
from teamctx.memories.model import FOLDER
from teamctx.observations import Observation


@dataclass(frozen=True)
class Record:
    kind: str  # observation, memory or document
    id: str
    checkout: Checkout
    title: str
    project: str = ""
    stored: Stored | None = None  # for a memory
    observation: Observation | None = None


def of_memory(stored: Stored) -> Record:
    memory = stored.memory
    return Record("memory", memory.id, stored.checkout, memory.now.heading, memory.now.project, stored)


def find(here: Workspace, typed: str) -> Record:
    """By its id, or the start or the end of that. Only a memory's slug needs the index."""
    wanted = typed.strip().lower()
    found = [*_memories(here, wanted), *_observations(here, wanted), *_documents(here, wanted)]
    if len(found) > 1:
        raise BadInput(f"{typed!r} fits more than one record.", "Nothing was changed. Give more of the id.")
    if found:
        return found[0]
    try:
        return of_memory(lookup.find(here, typed))
    except BadInput as error:
        if not error.message.startswith("There is no"):
            raise
    raise BadInput(
        f"There is no observation, memory or document {typed!r}.", "Nothing was changed. `ox query` shows ids."
    )


def _fits(name: str, wanted: str) -> bool:
    name = name.lower()
    return name == wanted or (len(wanted) >= SHORTEST_ID and (name.startswith(wanted) or name.endswith(wanted)))


def _paths(checkout: Checkout, folder: str, *options: str) -> list[str]:
    head = checkout.head() if checkout.exists else None
    if not head:
        return []
    return git.text(checkout.path, "ls-tree", *options, "-z", "--name-only", head, "--", f"{folder}/").split("\0")[:-1]


def _memories(here: Workspace, wanted: str) -> Iterator[Record]:
    paths = (path for kind in lookup.KINDS for path in _paths(here.checkout(kind), FOLDER))
    for name in {name for path in paths if _fits(name := path.rpartition("/")[2], wanted)}:
        stored = lookup.by_id(here, name)
        if stored:
            yield of_memory(stored)


def _observations(here: Workspace, wanted: str) -> Iterator[Record]:
    """A file's id without a line will do where it holds one observation."""
    team = here.checkout("team")
    file, _, line = wanted.rpartition(".") if "." in wanted else (wanted, "", "")
    paths = [path for path in _paths(team, observations.FOLDER, "-r") if file in path.lower()]
    paths = [path for path in paths if _fits(path.rpartition("/")[2].removesuffix(".jsonl"), file)]
    for path, data in history.contents(team, team.head() if paths else None, paths[:10]).items():
        for each in observations.parse(path, data)[0]:
            if line in ("", each.id.rpartition(".")[2]):
                yield Record("observation", each.id, team, each.text, each.project, observation=each)


def _documents(here: Workspace, wanted: str) -> Iterator[Record]:
    team = here.checkout("team")
    wanted = wanted.removeprefix(f"{documents.FOLDER}/").removesuffix(f"/{documents.TEXT}").rstrip("/")
    for path in _paths(team, documents.FOLDER, "-r"):
        name = path.removeprefix(f"{documents.FOLDER}/").removesuffix(f"/{documents.METADATA}")
        if path.endswith(f"/{documents.METADATA}") and _fits(name, wanted):
            metadata = json_values.load(history.contents(team, team.head(), [path]).get(path))
            yield Record("document", name, team, json_values.trimmed(metadata, "title") or name)
