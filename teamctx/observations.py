"""Observations as the team context stores them: one JSONL file for each put, a header and then its facts.

The format is SageOx's, with a `project` field added. A fact has no id of its own, so it is known by its file
and line. Reading needs only the standard library; writing loads the rest when it is asked to.
"""

import json
import os
import re
import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from core import clock, json_values
from core.search.document import Document

if TYPE_CHECKING:
    from core.repo.checkout import Checkout
    from core.repo.identity import Author

FOLDER = "memory/.observations"
CATEGORIES = (
    "decision",
    "learning",
    "open_question",
    "action_item",
    "context",
    "ship",
    "blocker",
    "direction_change",
)
SOURCE_TYPES = ("observation", "session", "discussion", "github")
# The optional fields that have the same name in a file, a Fact and an Observation.
DETAILS = ("summary", "rationale", "who", "source_ref", "source_url", "source_title", "category")

_SUBJECT_BYTES = 50
_BOM = b"\xef\xbb\xbf"


@dataclass(frozen=True, kw_only=True)
class Fact:
    """What someone asks to have recorded. An empty field was not given."""

    text: str
    time: str = ""
    who: str = ""
    category: str = ""
    summary: str = ""
    rationale: str = ""
    source_type: str = "observation"
    source_ref: str = ""
    source_url: str = ""
    source_title: str = ""


@dataclass(frozen=True, kw_only=True)
class Observation(Fact):
    """A fact as it was stored. `project` is empty in the files that SageOx wrote."""

    id: str
    path: str
    project: str = ""
    session: str = ""  # the agent's own id for the session that recorded it


def is_observation(path: str) -> bool:
    return path.startswith(FOLDER + "/") and path.endswith(".jsonl")


def _uuid7() -> str:
    """RFC 9562, with the fraction of the millisecond. Importing `uuid6` for it would be a fifth of a put's time."""
    milliseconds, rest = divmod(time.time_ns(), 10**6)
    digits = f"{milliseconds:012x}7{rest * 4096 // 10**6:03x}{1 << 63 | int.from_bytes(os.urandom(8)) >> 2:016x}"
    return "-".join(digits[start:end] for start, end in ((0, 8), (8, 12), (12, 16), (16, 20), (20, 32)))


def new_file(facts: Sequence[Fact], *, who: str, project: str, session: str = "") -> tuple[str, bytes, list[str]]:
    """The path and content of a new file that holds `facts`, and their ids."""
    name, now = _uuid7(), clock.stamp()
    lines = [_line({"_meta": {"schema_version": "2", "source_type": "observation", "recorded_at": now}})]
    for fact in facts:
        fields = {"headline": fact.text, "source_type": fact.source_type, "timestamp": fact.time or now}
        fields |= {key: getattr(fact, key) for key in DETAILS} | {"who": fact.who or who, "project": project}
        fields["session"] = session
        lines.append(_line({key: value for key, value in fields.items() if value}))
    ids = [f"{name}.{number}" for number in range(2, len(lines) + 1)]
    return f"{FOLDER}/{now[:10]}/{name}.jsonl", b"\n".join(lines) + b"\n", ids


def record(
    checkout: "Checkout", facts: Sequence[Fact], *, author: "Author", project: str, session: str = ""
) -> list[str]:
    """Stores `facts` as one new file, and returns their ids."""
    from core.repo import store
    from core.repo.pending import Write

    path, data, ids = new_file(facts, who=author.name, project=project, session=session)
    store.save(checkout, [Write(path, data)], subject(facts[0].text), author)
    return ids


def subject(text: str) -> str:
    """A commit subject: the start of the text, on one line."""
    words = re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", text).strip()
    return "observation: " + words.encode()[:_SUBJECT_BYTES].decode(errors="ignore").rstrip()


def parse(path: str, data: bytes) -> tuple[list[Observation], list[str]]:
    """The observations in a file of schema 1 or 2, and a note on each line that had to be skipped."""
    name = path.rpartition("/")[2].removesuffix(".jsonl")
    observations, problems, recorded_at = [], [], ""
    for number, line in enumerate(data.removeprefix(_BOM).split(b"\n"), 1):
        if not line.strip():
            continue
        fields = _fields(line)
        if fields is None:
            problems.append(f"{path}: line {number} is not a JSON object")
        elif (text := json_values.string(fields, "headline") or json_values.string(fields, "content")).strip():
            observations.append(
                Observation(
                    id=f"{name}.{number}",
                    path=path,
                    text=text,
                    time=json_values.time(fields, "timestamp") or recorded_at,
                    project=json_values.string(fields, "project"),
                    session=json_values.string(fields, "session"),
                    source_type=json_values.string(fields, "source_type") or "observation",
                    **{key: json_values.string(fields, key) for key in DETAILS},
                )
            )
        elif isinstance(header := fields.get("_meta", fields), dict) and "schema_version" in header:
            recorded_at = json_values.time(header, "recorded_at")
        else:
            problems.append(f"{path}: line {number} has no text")
    return observations, problems


def rekey(data: bytes, old_keys: Collection[str], new_key: str) -> bytes:
    """The file with `new_key` as the project wherever one of `old_keys` was. Lines keep their numbers."""
    lines = data.split(b"\n")
    for index, line in enumerate(lines):
        fields = _fields(line)
        if fields and (key := json_values.string(fields, "project")) and key != new_key and key in old_keys:
            lines[index] = _line(fields | {"project": new_key}) + line[len(line.rstrip(b"\r")) :]
    return b"\n".join(lines)


def _line(fields: dict[str, Any]) -> bytes:
    text = json.dumps(fields, ensure_ascii=False, separators=(",", ":"))
    # JSON allows these three unescaped, but many readers end a line at them.
    text = text.replace("\x85", "\\u0085").replace("\u2028", "\\u2028").replace("\u2029", "\\u2029")
    return text.encode(errors="backslashreplace")


def _fields(line: bytes) -> dict[str, Any] | None:
    try:
        fields = json.loads(line.removeprefix(_BOM).decode())
    except (ValueError, RecursionError):
        return None
    return fields if isinstance(fields, dict) else None


def index_rows(unit: str, files: Mapping[str, bytes]) -> Iterator[Document]:
    for each in parse(unit, files[unit])[0]:
        # What a shared session's end leaves. A fact that was learnt in a session is a record of its own.
        is_pointer = each.source_type == "session" and each.text == f"Session: {each.source_title}"
        yield Document(
            id=each.id,
            kind="observation",
            path=unit,
            text="\n".join(filter(None, (each.text, each.summary, each.rationale))),
            author=each.who,
            time=each.time,
            project=each.project,
            details={"points_to": each.source_ref} if is_pointer else None,
        )
