"""Sessions as a ledger stores them, one folder each, whether ox or SageOx wrote it.

SageOx may leave an LFS pointer in the place of any file. A pointer reads as a file that is not there.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from core import json_values, text
from core.repo import lfs

if TYPE_CHECKING:
    from core.repo.snapshot import Snapshot

FOLDER = "sessions"
Reader = Callable[[str], bytes | None]  # a file's bytes, by its path in the repository


@dataclass(frozen=True, kw_only=True)
class Session:
    name: str  # of its folder
    id: str
    title: str
    summary: str
    page: str  # the name of the file that describes it best
    text: str
    author: str
    agent: str
    native: str  # the agent's own id for it
    model: str
    started: str
    stopped: str
    status: str  # "open", "ended", or "draft" for SageOx's placeholder
    entries: int
    files: tuple[str, ...]

    @property
    def folder(self) -> str:
        return f"{FOLDER}/{self.name}"


def content(read: Reader, name: str, file: str) -> bytes | None:
    data = read(f"{FOLDER}/{name}/{file}")
    return None if data is None or lfs.is_pointer(data) else data


def parse(read: Reader, name: str) -> Session | None:
    """None when nothing in the folder can be read."""
    meta, summary = (json_values.load(content(read, name, file)) or {} for file in ("meta.json", "summary.json"))
    pages = ((file, text.leniently(content(read, name, file) or b"").strip()) for file in ("summary.md", "session.md"))
    page, body = next((each for each in pages if each[1]), ("summary.json" if summary else "meta.json", ""))
    if not (meta or summary or body):
        return None
    failure = json_values.string(meta, "validation_error")

    def told(key: str) -> str:
        spellings = (json_values.string(each, key).strip() for each in (meta, summary))
        return next((each for each in spellings if each and not (failure and failure in each)), "")

    named = re.match(r"(\d{4}-\d\d-\d\dT\d\d)-(\d\d)-(?:(.+)-)?", name)
    touched = [{"path": each} for each in json_values.items(meta, "files_touched", of=str)]
    paths = (
        json_values.string(each, "path") for each in touched + json_values.items(summary, "files_changed", of=dict)
    )
    stopped, count = json_values.time(meta, "stopped_at"), meta.get("entry_count")
    # SageOx writes a session once it is over, and need not say when that was.
    status = "draft" if meta.get("draft") is True else "open" if "digest" in meta and not stopped else "ended"
    return Session(
        name=name,
        id=json_values.string(meta, "session_id") or name,
        title=told("title") or (body.partition("\n")[0].lstrip("# ")[:200] if body.startswith("#") else ""),
        summary=told("summary"),
        page=page,
        text=body or "\n".join([told("summary"), *_points(summary)]).strip(),
        author=json_values.string(meta, "username") or (named and named[3]) or "",
        agent=json_values.string(meta, "agent_type"),
        native=next(
            (json_values.string(each, "id") for each in json_values.items(meta, "native_sessions", of=dict)), ""
        ),
        model=json_values.string(meta, "model"),
        started=json_values.time(meta, "created_at")
        or json_values.time({"at": named and f"{named[1]}:{named[2]}"}, "at"),
        stopped=stopped,
        status=status,
        entries=count if type(count) is int else 0,
        files=tuple(dict.fromkeys(filter(None, paths))),
    )


def _points(summary: json_values.Record) -> Iterator[str]:
    """What SageOx's `summary.md` would have said, for when that is only a pointer."""
    yield from json_values.items(summary, "key_actions", of=str)
    for decision in json_values.items(json_values.table(summary, "agent_summary"), "decisions", of=dict):
        yield ": ".join(filter(None, (json_values.string(decision, key) for key in ("what", "why"))))
    yield ", ".join(json_values.items(summary, "topics_found", of=str))


def every(snapshot: "Snapshot") -> Iterator[Session]:
    return filter(None, (parse(snapshot.read, name) for name in snapshot.names(FOLDER)))


def malformed(snapshot: "Snapshot") -> Iterator[str]:
    for name in snapshot.names(FOLDER):
        for file in ("meta.json", "summary.json"):
            data = content(snapshot.read, name, file)
            if data is not None and json_values.load(data) is None:
                yield f"{FOLDER}/{name}/{file}: it is not a JSON object"
