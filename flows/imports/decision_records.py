"""Decision records, each of which stays one memory, with its status, date and successor."""

import posixpath
import re
from dataclasses import replace

from core import front_matter, markdown
from core.errors import BadInput
from flows.imports import first_release
from flows.imports.reading import Item, Reading
from flows.imports.source import Source
from teamctx.project_docs import decisions

KEYS = ("deciders", "decision-makers", "superseded_by", "superseded-by", "supersededby")
_FOLDERS = {"adr", "adrs", "decisions"}
_IN_FORCE = ("accepted", "approved", "adopted", "implemented")
_TEMPLATE = re.compile(r"(?i)[\dx_-]*(?:adr[-_]?)?[\dx_-]*template\.md")
_DECISION_HEADING = re.compile(r"(?im)^#{2,3} +decision\b")
_STATUS_WORDS = r"status|date|(?:last[ -])?(?:updated|modified)"
_STATUS_LABEL = re.compile(rf"(?i)[\W\d_]*(?:{_STATUS_WORDS})[\W_]*")
_STATUS_LINE = re.compile(
    rf"(?i)[\W_]*(?:(?:{_STATUS_WORDS})[*_ ]*[:|]|(?:note\W+)?(?:supers[ec]ded|replaced|amended)[ -]by\b)"
)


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
    identity = f"decision {number} {fields.title} {' '.join(without_status(fields.text).split())}"
    old_body = first_release.page_of(content).body
    lasting = [each for _, each in first_release.fragments(without_status(old_body))]
    fragments = tuple(each for each in note.fragments if each in lasting)
    record = replace(note, versions=(version,), names=names, identity=identity, fragments=fragments)
    return replace(record, is_decision_record=True)


def without_status(text: str) -> str:
    """A record without the lines that change when its status does. Memories' ids are derived from it."""
    lines = text.split("\n")
    headings = markdown.headings(text)
    dropped = {number for number, line in enumerate(lines) if _STATUS_LINE.match(line)}
    ends = [*(each.line for each in headings[1:]), len(lines)]
    for heading, end in zip(headings, ends, strict=False):
        if _STATUS_LABEL.fullmatch(heading.text):
            dropped.update(range(heading.line, end))
    filled = [number for number, line in enumerate(lines) if line.strip()]
    for position, number in enumerate(filled):
        line = lines[number]
        cells = line.strip(" |").split("|")
        if len(cells) > 2 and any(map(_STATUS_LABEL.fullmatch, cells)):  # a table's head, rule and row
            dropped.update(filled[position : position + 3])
        elif _STATUS_LABEL.fullmatch(line) and not line.startswith("#"):  # a label above its value
            dropped.update(filled[position : position + 2])
    return "\n".join(line for number, line in enumerate(lines) if number not in dropped)


def _numbered(neighbour: str, number: int) -> str:
    return posixpath.join(posixpath.dirname(neighbour), f"ADR {number}")


def _successor(name: str, decision: decisions.Decision) -> str:
    """What the successor is called among the source's files. A link that leaves the source may still end in one."""
    path = decision.successor_path
    if path:
        return posixpath.basename(path) if path.startswith(("/", "../")) else path
    return "" if decision.successor_number is None else _numbered(name, decision.successor_number)
