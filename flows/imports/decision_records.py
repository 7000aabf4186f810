"""Decision records, each of which stays one memory, with its status, date and successor."""

import posixpath
import re
from dataclasses import replace

from core import front_matter
from core.errors import BadInput
from flows.imports.reading import Item, Reading
from flows.imports.source import Source
from teamctx.project_docs import decisions

KEYS = ("deciders", "decision-makers", "superseded_by", "superseded-by", "supersededby")
_FOLDERS = {"adr", "adrs", "decisions"}
_IN_FORCE = ("accepted", "approved", "adopted", "implemented")
_TEMPLATE = re.compile(r"(?i)[\dx_-]*(?:adr[-_]?)?[\dx_-]*template\.md")
_DECISION_HEADING = re.compile(r"(?im)^#{2,3} +decision\b")


def is_record(source: Source, name: str, content: str) -> bool:
    """Outside a folder for them, it takes a status, and a number or a section on the decision."""
    *folders, base = f"{source.folder_name}/{name}".lower().split("/")
    if base in ("readme.md", "index.md"):
        return False
    if _FOLDERS.intersection(folders):
        return True
    if decisions.number_of(name) is None and not _DECISION_HEADING.search(content):
        return False
    decision = decisions.parse(name, content)
    return decision.has_ended or decision.status in (*_IN_FORCE, "proposed")


def adapted(reading: Reading, note: Item, content: str) -> Item:
    name = note.source
    if _TEMPLATE.fullmatch(posixpath.basename(name)):
        raise BadInput("It is the template for decision records.")
    decision = decisions.parse(name, content)
    version = note.versions[0]
    fields = replace(version.fields, category="decision")
    if fields.title == posixpath.basename(name).rpartition(".")[0]:
        fields = replace(fields, title=decision.title)
    if decision.status not in _IN_FORCE and front_matter.parse(content).word("status"):
        fields = replace(fields, text=f"Status: {decision.status_text}\n\n{fields.text}")
    if decision.has_ended:
        state = "retired" if fields.state == "retired" else "stale"
        fields = replace(fields, state=state, reason=decision.status, successor=_successor(name, decision))
    if decision.unread_date:
        reading.note_loss(name, decision.unread_date)
    version = replace(version, fields=fields, at=decision.date or version.at, author=decision.author)
    number = decisions.number_of(name)
    names = note.names if number is None else (*note.names, _numbered(name, number))
    return replace(note, versions=(version,), names=names)


def _numbered(neighbour: str, number: int) -> str:
    return posixpath.join(posixpath.dirname(neighbour), f"ADR {number}")


def _successor(name: str, decision: decisions.Decision) -> str:
    """What the successor is called among the source's files. A link that leaves the source may still end in one."""
    path = decision.successor_path
    if path:
        return posixpath.basename(path) if path.startswith(("/", "../")) else path
    return "" if decision.successor_number is None else _numbered(name, decision.successor_number)
