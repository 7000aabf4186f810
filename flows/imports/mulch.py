"""A mulch store, with a record on each line of `expertise/<domain>.jsonl` and of `archive/`."""

from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from core import front_matter, json_values, text
from core.errors import BadInput
from core.json_values import Record, strings, trimmed
from flows.imports.reading import Item, Reading
from flows.imports.source import Source
from teamctx.memories import rules
from teamctx.memories.model import Fields, Version

_CATEGORIES = {
    "convention": "pattern", "pattern": "pattern", "failure": "gotcha",
    "decision": "decision", "reference": "reference", "guide": "howto",
}  # fmt: skip
_STATES = {"deprecated": "stale", "archived": "retired"}
_KNOWN_KEYS = {
    "id", "type", "classification", "recorded_at", "tags", "files", "dir_anchors", "evidence", "relates_to",
    "supersedes", "owner", "status", "name", "title", "content", "description", "resolution", "rationale",
}  # fmt: skip
_LEFT_BEHIND = {"outcome", "outcomes", "archived_at", "archive_reason"}
_LINES_TO_RECOGNISE = 20


@dataclass(frozen=True)
class _Line:
    source: str
    domain: str
    is_archived: bool
    record: Record
    version: Version

    @property
    def id(self) -> str:
        return trimmed(self.record, "id")

    @property
    def key(self) -> str:
        """mulch derives an id from the name, so records with an empty name share one and only their texts differ."""
        fields = self.version.fields
        is_unique = self.id and self.record.get("name") != ""
        return f"{self.id} {fields.title}" if is_unique else f"{fields.title} {fields.text}"


def _files(source: Source) -> list[str]:
    return sorted(name for name in source.files if name.lower().endswith(".jsonl"))


def recognises(source: Source) -> bool:
    for name in _files(source):
        lines = text.leniently(source.data(name)).split("\n", _LINES_TO_RECOGNISE)[:_LINES_TO_RECOGNISE]
        records = filter(None, map(json_values.load, lines))
        if any("type" in each and ("recorded_at" in each or "classification" in each) for each in records):
            return True
    return source.name == ".mulch"


def read(source: Source) -> Reading:
    reading = Reading()
    lines = [line for name in _files(source) for line in _read_file(reading, source, name)]
    domains = {line.key: line.domain for line in lines if not line.is_archived}
    records = defaultdict(list)  # a union merge keeps every wording of a record
    for line in sorted(lines, key=lambda each: (each.version.at, each.is_archived)):
        domain = domains.get(line.key, line.domain) if line.is_archived else line.domain
        records[f"mulch {domain} {line.key}"].append(line)
    successors = {
        _bare_id(older): line.id or line.source for line in lines for older in strings(line.record, "supersedes")
    }
    reading.items.extend(_item(identity, wordings, successors) for identity, wordings in records.items())
    return reading


def _read_file(reading: Reading, source: Source, name: str) -> list[_Line]:
    path = PurePosixPath(source.folder_name, name)
    found = []
    with reading.skipping(name):
        for number, line in enumerate(text.decode(source.data(name), name).split("\n"), 1):
            where = f"{name}:{number}"
            if not line.strip() or line.startswith("#"):  # an archive opens with a comment
                continue
            with reading.skipping(where):
                record = json_values.load(line)
                if record is None:
                    raise BadInput("It is not a JSON object.")
                version = _version(reading, where, path.stem, record)
                found.append(_Line(where, path.stem, path.parent.name == "archive", record, version))
    return found


def _bare_id(reference: str) -> str:
    """A reference may name its domain, as in `cli:mx-1a2b3c`."""
    return reference.rpartition(":")[2]


def _version(reading: Reading, where: str, domain: str, record: Record) -> Version:
    kind = trimmed(record, "type")
    title = trimmed(record, "title") or trimmed(record, "name")
    evidence = json_values.table(record, "evidence")
    paths = [*strings(record, "files"), *strings(record, "dir_anchors"), *filter(None, [trimmed(evidence, "file")])]
    if len(paths) > rules.MOST["paths"]:
        reading.note_loss(where, f"Only its first {rules.MOST['paths']} files come along.")
    left = sorted((record.keys() & _LEFT_BEHIND) | (evidence.keys() - {"commit", "file"}))
    if left:
        reading.note_loss(where, f"ox has no field for {', '.join(left[:10])}.")
    status = trimmed(record, "status").lower()
    fields = Fields(
        text=_text(record, title),
        title=title,
        rationale=trimmed(record, "rationale"),
        category=_CATEGORIES.get(kind) or reading.category(where, kind),
        tags=tuple(filter(None, (*strings(record, "tags"), domain, trimmed(record, "classification")))),
        paths=tuple(paths[: rules.MOST["paths"]]),
        scope="personal" if reading.is_private(where, front_matter.of_record(record)) else "project",
        state=_STATES.get(status, "active"),
        reason=status if status in _STATES else "",
        unreviewed=status == "draft",
    )
    at = reading.time(where, record.get("recorded_at"))
    return Version("", fields, at=at, author=trimmed(record, "owner") or "mulch", commit=trimmed(evidence, "commit"))


def _text(record: Record, title: str) -> str:
    """A type that the project declared has fields of its own, which come along under their names."""
    paragraphs = [trimmed(record, "content"), trimmed(record, "description")]
    for key in ("resolution", *(key for key in record if key not in _KNOWN_KEYS | _LEFT_BEHIND)):
        value = record.get(key)
        said = str(value) if isinstance(value, int | float) else trimmed(value) or ", ".join(strings(value))
        paragraphs.append(said and f"{key.replace('_', ' ').capitalize()}: {said}")
    body = "\n\n".join(filter(None, paragraphs)) or title
    if not body:
        raise BadInput("It has no text.")
    related = ", ".join(f"[[{_bare_id(each)}]]" for each in strings(record, "relates_to"))
    return f"{body}\n\nRelated: {related}" if related else body


def _item(identity: str, wordings: list[_Line], successors: dict[str, str]) -> Item:
    """Being replaced or archived is a further version, so that a later import can add it."""
    last = wordings[-1]
    history = [each.version for each in wordings]
    now = last.version.fields
    successor = successors.get(last.id, "")
    if successor and successor != last.id:
        now = replace(now, state="retired" if now.state == "retired" else "stale", reason="superseded")
        now = replace(now, successor=successor)
    if last.is_archived:
        now = replace(now, state="retired", reason="archived")
    history.append(replace(last.version, fields=now))
    versions: list[Version] = []
    for version in history:
        if not versions or version.fields != versions[-1].fields:
            replaces = tuple(each.id for each in versions[-1:])
            versions.append(replace(version, id=str(len(versions)), replaces=replaces))
    return Item(last.source, tuple(versions), identity, names=(last.id or last.source,))
