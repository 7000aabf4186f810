"""Rulings: decisions about records, which are never rewritten. Each is a new file that names the ids that it acts on.

A ruling retracts or replaces records, settles a dispute, holds a record back from some readers, or undoes another
ruling. `core.search.standing` works out which of them hold.
"""

import json
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, NamedTuple

from core import clock, formats, ids, json_values
from core.search import standing
from core.search.document import RETRACTION, Document, Source
from core.search.standing import Effect

if TYPE_CHECKING:
    from core.repo.checkout import Checkout
    from core.repo.identity import Author
    from core.repo.pending import Write
    from core.repo.snapshot import Snapshot

FOLDER = "memory/.rulings"
SOURCE = Source("rulings", r"memory/\.rulings/.+\.json", lambda: index_rows)
_VERSION = 1
_LISTS = ("retracts", "compatible", "keeps", "replaces", "holds")


class Ruling(NamedTuple):
    # The first release knows only the first three fields. So what is replaced for everyone is in `retracts` too.
    retracts: tuple[str, ...] = ()
    compatible: tuple[str, ...] = ()
    reason: str = ""
    keeps: tuple[str, ...] = ()  # the side of a dispute that was found right
    replaces: tuple[str, ...] = ()
    successor: str = ""
    holds: tuple[str, ...] = ()
    condition: Mapping[str, object] = {}  # who sees the held ones: a `branch_work.Work`, or {"author": name}
    undoes: Mapping[str, list[str]] = {}  # by another ruling's id: the records for which that no longer counts
    session: str = ""


def undoing(effects: Iterable[Effect]) -> dict[str, list[str]]:
    """The `undoes` that takes these back."""
    undoes: dict[str, list[str]] = {}
    for ruling, name in sorted({(each.ruling, each.id) for each in effects}):
        undoes.setdefault(ruling.removeprefix(f"{FOLDER}/").removesuffix(".json"), []).append(name)
    return undoes


def is_for_review(hold: Effect) -> bool:
    """Otherwise it waits for a branch to be merged."""
    return "branch" not in json.loads(hold.other)


def parse(data: bytes) -> Ruling | None:
    """Returns None if it cannot be read. One of a newer format is read if it can be, so that its retractions hold."""
    fields = json_values.load(data)
    if fields is None:
        return None
    retracts, compatible, keeps, replaces, holds = lists = [fields.get(name, []) for name in _LISTS]
    undoes = json_values.table(fields, "undoes")
    successor = json_values.string(fields, "successor")
    if not all(map(_is_id_list, [*lists, *undoes.values(), [successor, *undoes]])):
        return None
    return Ruling(
        retracts=tuple(retracts),
        compatible=tuple(compatible),
        reason=str(fields.get("reason", "")),
        keeps=tuple(keeps),
        replaces=tuple(replaces),
        successor=successor,
        holds=tuple(holds),
        condition=json_values.table(fields, "condition"),
        undoes=undoes,
        session=json_values.string(fields, "session"),
    )


def _is_id_list(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(each, str) and each.isprintable() for each in value)


def every(snapshot: "Snapshot") -> dict[str, Ruling]:
    """By path. It reads every file."""
    parsed = ((path, parse(data)) for path, data in snapshot.files(FOLDER))
    return {path: ruling for path, ruling in parsed if ruling}


def malformed(snapshot: "Snapshot") -> Iterator[str]:
    for path, data in snapshot.files(FOLDER):
        if formats.is_newer(json_values.at(json_values.load(data), "schema_version"), _VERSION):
            yield f"{path}: {formats.NEWER}"
        elif parse(data) is None:
            yield f"{path}: it is not a ruling"


def new_file(ruling: Ruling, author: "Author") -> "Write":
    from core import secrets
    from core.repo.pending import Write

    secrets.refuse(ruling.reason, "The reason")
    fields = {"schema_version": _VERSION, "by": author.name, "at": clock.stamp(), **ruling._asdict()}
    return Write(f"{FOLDER}/{ids.new()}.json", _encode(json_values.filled(fields)))


def _encode(fields: Mapping[str, object]) -> bytes:
    return json.dumps(fields, indent=2).encode() + b"\n"


def record(checkout: "Checkout", ruling: Ruling, author: "Author", subject: str = "") -> None:
    from core.repo import store

    subject = subject or f"{'retract' if ruling.retracts else 'settle'}: observations"
    store.save(checkout, [new_file(ruling, author)], f"{subject}\n", author)


def rekey(data: bytes, old_keys: Iterable[str], new_key: str) -> bytes:
    """The file with `new_key` as the project of its branch, if one of `old_keys` was."""
    fields = json_values.load(data) or {}
    condition = json_values.table(fields, "condition")
    if json_values.string(condition, "project") not in set(old_keys) - {new_key}:
        return data
    return _encode(fields | {"condition": condition | {"project": new_key}})


def effects(path: str, ruling: Ruling) -> list[Effect]:
    said = [(name, standing.REPLACED, ruling.successor) for name in ruling.replaces]
    for name in set(ruling.retracts).difference(ruling.replaces):
        said += [(name, standing.LOST, kept) for kept in ruling.keeps] or [(name, standing.RETRACTED, "")]
    said += [(name, standing.HELD, json.dumps(ruling.condition)) for name in ruling.holds]
    for other, names in ruling.undoes.items():
        said += [(name, standing.UNDONE, f"{FOLDER}/{other}.json") for name in names]
    return [Effect(*each, path) for each in said]


def index_rows(unit: str, files: Mapping[str, bytes]) -> Iterator[Document]:
    for each in effects(unit, parse(files[unit]) or Ruling()):
        yield Document(id=each.id, kind=RETRACTION, path=unit, text="", details={"how": each.how, "other": each.other})
