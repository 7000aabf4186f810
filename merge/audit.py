"""The log of automatic resolutions: one trailer each, in the commit that holds the result."""

import json
import os
import re
from dataclasses import asdict, dataclass, replace

from core.repo import git
from core.repo.checkout import Checkout
from core.repo.history import blob_id

_TRAILER = "Ox-Resolved: "
LOST_FOLDER = ".ox/lost/"
NO_BASE = "0" * 40  # both sides made the file


@dataclass(frozen=True)
class Resolved:
    path: str
    tier: str
    lost: str | None = None  # the side whose change is not all in the result
    lost_blob: str | None = None  # that side's version; None when what lost was a deletion
    result_blob: str | None = None
    commit: str = ""
    author: str = ""
    time: str = ""
    base_blob: str | None = None  # the version that both sides started from; the first release did not record it

    @property
    def id(self) -> str:
        return blob_id(os.fsencode(f"{self.commit} {self.path} {self.lost_blob} {self.result_blob}"))[:10]


def with_trailers(message: str, resolutions: list[Resolved]) -> str:
    if not resolutions:
        return message
    lines = [_TRAILER + json.dumps({k: v for k, v in asdict(each).items() if v}) for each in resolutions]
    return message.rstrip("\n") + ("\n" if has_trailers(message) else "\n\n") + "\n".join(lines) + "\n"


def has_trailers(message: str) -> bool:
    return f"\n{_TRAILER}" in message


def log(checkout: Checkout) -> list[Resolved]:
    """Newest first."""
    head = checkout.head() if checkout.exists else None
    if head is None:
        return []
    layout = ("--format=%H%n%an%n%cI%n%B%x00", "--encoding=UTF-8")
    output = git.run(checkout.path, "rev-list", "--topo-order", f"--grep=^{_TRAILER}", *layout, head, "--")
    found = []
    for record in output.decode(errors="replace").split("\0")[:-1]:
        _, commit, author, time, *message = record.lstrip("\n").split("\n")
        parsed = filter(None, map(_parse, reversed(message)))
        found += [replace(each, commit=commit, author=author, time=time) for each in parsed]
    return found


def _parse(line: str) -> Resolved | None:
    try:
        fields = json.loads(line.removeprefix(_TRAILER)) if line.startswith(_TRAILER) else {}
        named = (str(fields.get(name)) for name in ("lost_blob", "result_blob", "base_blob"))
        lost, result, base = (each if re.fullmatch("[0-9a-f]{40}", each) else None for each in named)
        side = fields.get("lost") if fields.get("lost") in ("remote", "local") else None
        path = os.fsdecode(os.fsencode(str(fields["path"])))  # refuses what no file can be called
        return Resolved(path, str(fields["tier"]), side, lost, result, base_blob=base)
    except (ValueError, KeyError, AttributeError, RecursionError):
        return None
