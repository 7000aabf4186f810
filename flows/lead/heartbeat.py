"""A heartbeat: how one machine's syncs are going, as a parentless commit outside the team's branch.

A machine whose sync is aborted or refused pushes no commit, so nobody else could see that it is stuck. Those that
come from teammates are untrusted: each is limited in size, and only its known fields are read.
"""

import re
from dataclasses import asdict, dataclass, field

from core import json_values
from core.repo import git
from core.repo.checkout import Checkout
from core.repo.transport import HEARTBEAT_COPIES

FILE = "heartbeat.json"
LARGEST = 256 * 1024  # bytes
MOST_MACHINES = 2000
MOST_PROBLEMS = 10
LONGEST_TEXT = 500  # characters
_LARGEST_COUNT = 10**9


@dataclass(frozen=True)
class Trouble:
    kind: str
    text: str
    since: str = ""


@dataclass(frozen=True)
class Heartbeat:
    machine: str
    name: str
    version: str
    at: str
    last_sync: str
    branch: str = ""  # one remote may hold several teams
    unpushed: int = 0  # commits and writes
    problems: list[Trouble] = field(default_factory=list)
    usage: dict[str, int] | None = None  # by a memory's id, how often agents were given it

    def encoded(self) -> bytes:
        fields = {name: value for name, value in asdict(self).items() if value is not None}
        return json_values.dump({"schema_version": 1, **fields})


def received(checkout: Checkout) -> tuple[list[Heartbeat], list[str]]:
    """Those that the last fetch brought, and the machines whose heartbeat cannot be read."""
    refs = dict(list(checkout.refs(HEARTBEAT_COPIES).items())[:MOST_MACHINES]) if checkout.exists else {}
    if not refs:
        return [], []
    asked = "".join(f"{commit}:{FILE}\n" for commit in refs.values()).encode()
    rows = git.text(checkout.path, "cat-file", "--batch-check", stdin=asked).splitlines()
    readable, unreadable = [], []
    for ref, row in zip(refs, rows, strict=True):
        machine = ref.removeprefix(HEARTBEAT_COPIES)[:64]
        blob = re.fullmatch(r"(\w+) blob (\d+)", row)
        fits = blob is not None and int(blob[2]) <= LARGEST
        beat = parse(machine, checkout.repository[blob[1]].read_raw()) if blob and fits else None
        if beat is None:
            unreadable.append(machine)
        elif beat.branch in ("", checkout.branch):
            readable.append(beat)
    return readable, unreadable


def parse(machine: str, data: bytes) -> Heartbeat | None:
    fields = json_values.load(data)
    name = _text(fields, "name", 100)
    if not (fields and name):
        return None
    problems = json_values.items(fields, "problems", of=dict)[:MOST_PROBLEMS]
    usage = fields.get("usage")
    return Heartbeat(
        machine=machine,
        name=name,
        version=_text(fields, "version", 40),
        at=json_values.time(fields, "at"),
        last_sync=json_values.time(fields, "last_sync"),
        branch=_text(fields, "branch"),
        unpushed=_count(fields.get("unpushed")),
        problems=[
            Trouble(_text(each, "kind", 40), _text(each, "text"), json_values.time(each, "since")) for each in problems
        ],
        usage={name: _count(count) for name, count in usage.items()} if isinstance(usage, dict) else None,
    )


def _text(fields: object, key: str, most: int = LONGEST_TEXT) -> str:
    return " ".join(json_values.string(fields, key)[:most].split())


def _count(value: object) -> int:
    return min(max(value, 0), _LARGEST_COUNT) if type(value) is int else 0
