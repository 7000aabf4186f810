"""Observations as the team context stores them: one JSONL file for each put, a header and then its facts.

The format is SageOx's, with a `project` field added. A fact has no id of its own, so it is known by its file
and line. Reading needs only the standard library; writing loads the rest when it is asked to.
"""

import json
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from core import clock, formats, ids, json_values
from core.json_values import Record
from core.search.document import Document

if TYPE_CHECKING:
    from core.repo.checkout import Checkout
    from core.repo.identity import Author
    from core.repo.pending import Along
    from core.repo.snapshot import Snapshot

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

_VERSION = 2
_TEXT_FIELDS = ("headline", "content", "timestamp", "project", "session", "source_type", *DETAILS)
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


def new_file(facts: Sequence[Fact], *, who: str, project: str, session: str = "") -> tuple[str, bytes, list[str]]:
    """The path and content of a new file that holds `facts`, and their ids."""
    name = ids.new()
    now = clock.stamp()
    lines = [_encode({"_meta": {"schema_version": str(_VERSION), "source_type": "observation", "recorded_at": now}})]
    for fact in facts:
        fields = {"headline": fact.text, "source_type": fact.source_type, "timestamp": fact.time or now}
        fields |= {key: getattr(fact, key) for key in DETAILS}
        lines.append(_encode(json_values.filled(fields, who=fact.who or who, project=project, session=session)))
    fact_ids = [f"{name}.{number}" for number in range(2, len(lines) + 1)]
    return f"{FOLDER}/{now[:10]}/{name}.jsonl", b"\n".join(lines) + b"\n", fact_ids


def record(
    checkout: "Checkout",
    facts: Sequence[Fact],
    *,
    author: "Author",
    project: str,
    session: str = "",
    along: "Along | None" = None,
) -> list[str]:
    """Stores `facts` as one new file, and returns their ids."""
    from core.repo import store
    from core.repo.pending import Write

    path, data, fact_ids = new_file(facts, who=author.name, project=project, session=session)
    store.save(checkout, [Write(path, data), *(along(fact_ids) if along else ())], subject(facts[0].text), author)
    return fact_ids


def subject(text: str) -> str:
    """A commit subject: the start of the text, on one line."""
    words = re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", text).strip()
    return "observation: " + words.encode()[:_SUBJECT_BYTES].decode(errors="ignore").rstrip()


def parse(path: str, data: bytes) -> tuple[list[Observation], list[str]]:
    """Returns the observations in a file, and a note on each line that had to be skipped.

    A file of a newer format gives the lines that can still be read, and one note that says to upgrade.
    """
    name = path.rpartition("/")[2].removesuffix(".jsonl")
    found = []
    problems = []
    recorded_at = ""
    is_newer = False
    for number, fields in _lines(data):
        if fields is None:
            problems.append(f"{path}: line {number} is not a JSON object")
            continue
        text = json_values.string(fields, "headline") or json_values.string(fields, "content")
        header = json_values.table(fields.get("_meta", fields))
        if text.strip():
            time = json_values.time(fields, "timestamp") or recorded_at
            source_type = json_values.string(fields, "source_type") or "observation"
            rest = {key: json_values.string(fields, key) for key in ("project", "session", *DETAILS)}
            found.append(
                Observation(id=f"{name}.{number}", path=path, text=text, time=time, source_type=source_type, **rest)
            )
        elif "schema_version" in header:
            recorded_at = json_values.time(header, "recorded_at")
            is_newer |= formats.is_newer(header["schema_version"], _VERSION)
        else:
            problems.append(f"{path}: line {number} has no text")
    return found, [f"{path}: {formats.NEWER}"] if is_newer else problems


def malformed(snapshot: "Snapshot") -> Iterator[str]:
    """Names each file that cannot be read in full, with its first problem."""
    for path, data in snapshot.files(FOLDER):
        if is_observation(path):
            problems = parse(path, data)[1] or list(_odd_fields(path, data))
            if problems:
                more = f" (and {len(problems) - 1:,} more)" if len(problems) > 1 else ""
                yield problems[0] + more


def _odd_fields(path: str, data: bytes) -> Iterator[str]:
    """Names the fields that `parse` takes as missing."""
    for number, fields in _lines(data):
        for key, value in (fields or {}).items():
            if key in _TEXT_FIELDS and not isinstance(value, str | None):
                yield f"{path}: line {number} has a `{key}` that is not text"
            elif key == "timestamp" and value and not clock.parse(value):
                yield f"{path}: line {number} has a `timestamp` that is not a time"


def rekey(data: bytes, old_keys: Collection[str], new_key: str) -> bytes:
    """The file with `new_key` as the project wherever one of `old_keys` was. Lines keep their numbers."""
    lines = data.split(b"\n")
    for index, line in enumerate(lines):
        fields = _decode(line)
        key = json_values.string(fields, "project")
        if fields and key and key != new_key and key in old_keys:
            line_end = line.removeprefix(line.rstrip(b"\r"))
            lines[index] = _encode(fields | {"project": new_key}) + line_end
    return b"\n".join(lines)


def _encode(fields: Record) -> bytes:
    text = json.dumps(fields, ensure_ascii=False, separators=(",", ":"))
    # JSON allows these three unescaped, but many readers end a line at them.
    text = text.replace("\x85", "\\u0085").replace("\u2028", "\\u2028").replace("\u2029", "\\u2029")
    return text.encode(errors="backslashreplace")


def _lines(data: bytes) -> Iterator[tuple[int, Record | None]]:
    """Yields each line that is not blank, with its number. Bad UTF-8 spoils only its own line."""
    lines = enumerate(data.removeprefix(_BOM).split(b"\n"), 1)
    return ((number, _decode(line)) for number, line in lines if line.strip())


def _decode(line: bytes) -> Record | None:
    try:
        return json_values.load(line.removeprefix(_BOM).decode())
    except UnicodeDecodeError:
        return None


def index_rows(unit: str, files: Mapping[str, bytes]) -> Iterator[Document]:
    found, problems = parse(unit, files[unit])
    note = formats.NEWER if f"{unit}: {formats.NEWER}" in problems else ""
    for each in found:
        # A shared session leaves a pointer to itself when it ends. A fact that was learnt in a session is no pointer.
        is_pointer = each.source_type == "session" and each.text == f"Session: {each.source_title}"
        yield Document(
            id=each.id,
            kind="observation",
            path=unit,
            text="\n".join(filter(None, (each.text, each.summary, each.rationale))),
            author=each.who,
            time=each.time,
            project=each.project,
            note=note,
            details={"points_to": each.source_ref}
            if is_pointer
            else json_values.filled(agent=each.session, category=each.category),
        )
