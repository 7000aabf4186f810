"""What the team has learnt since a given time. It reads the records and never their summaries, so each is said once."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from core import wording
from core.search import similarity
from core.search.document import Document
from core.search.index import Filters
from core.search.searcher import Searcher
from core.workspace import cache
from core.workspace.scope import View
from core.workspace.workspace import Workspace
from flows.corrections import disputes
from merge import conflicts
from recall.record_types import SOURCES

SECTIONS = {
    "decision": "Decisions",
    "memory": "Memories",
    "observation": "Observations",
    "plan": "Plans",
    "document": "Documents",
    "conflict": "Conflicts settled",
}
_LONGEST_TITLE = 240
_MARKUP = re.compile(r"[\\`*\[\]<>|~]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)|^[#+=-]|(?<=^\d)[.)]")


@dataclass(frozen=True)
class Entry:
    kind: str
    change: str
    id: str
    title: str
    author: str
    time: str
    project: str  # empty for the whole team
    section: str
    discussion: str = ""  # the folder of the one in which it was decided


def gather(here: Workspace, since: str) -> list[Entry]:
    """By project, with this one first; then by section, and the newest first. Personal memories are left out."""
    repos = [cache.repo_of(each) for each in here.checkouts()]
    with Searcher(View(here.key, str(here.root), repos, {}), SOURCES) as searcher:
        kinds = ("memory", "atom", "observation", "plan", "document")
        hits = searcher.each(lambda index: index.newest(Filters(kinds=kinds, since=since, superseded=True), -1))
    documents = sorted((hit.document for hit in hits), key=lambda each: (kinds.index(each.kind), each.time, each.id))
    entries = [*_each_once(documents, since, here.key), *_settled(here, since)]
    disputed = _disputed(here)
    entries = [replace(each, change="disputed") if each.id in disputed else each for each in entries]
    entries.sort(key=lambda each: (each.time, each.id), reverse=True)
    sections = list(SECTIONS)
    return sorted(entries, key=lambda it: (it.project != here.key, it.project, sections.index(it.section)))


def _disputed(here: Workspace) -> set[str]:
    """Empty while finding them would first take a minute."""
    if not disputes.are_ready(here):
        return set()
    return {name for sides in disputes.still_open(here) for side in sides for name in side.ids}


def _each_once(documents: Sequence[Document], since: str, project: str) -> list[Entry]:
    """A fact that several people recorded, or that became a memory, is one entry with all their names."""
    said: dict[tuple[str, str], Entry] = {}
    for document in documents:
        entry = _entry(document, since, project)
        if entry is None:
            continue
        key = (entry.project, similarity.normal_form(document.text))
        first = said.get(key)
        if first is None:
            said[key] = entry
        elif document.kind in ("observation", "atom"):
            authors = dict.fromkeys(filter(None, (*first.author.split(", "), entry.author)))
            said[key] = replace(first, author=", ".join(authors))
        else:
            said[entry.kind, entry.id] = entry
    return list(said.values())


def _entry(document: Document, since: str, project: str) -> Entry | None:
    details = document.details
    kind = section = document.kind
    change = "new"
    title = document.heading
    author = document.author
    if kind != "plan":
        project = document.project
    if "set_aside" in details or "branch_only" in details:
        return None
    if kind == "memory":
        title, author = details.get("heading", ""), details.get("edited_by", author)
        change = "new" if details.get("created", "") >= since else "changed"
        if details.get("state") in ("retired", "stale"):
            change = details["state"]
    elif kind == "plan":
        change = "new" if details.get("status") == "draft" else details.get("status", "changed")
    elif document.state or "points_to" in details or (kind == "atom" and details.get("category") != "decision"):
        return None
    if details.get("category") in ("decision", "direction_change"):
        section = "decision"
    title = wording.shortened(title, _LONGEST_TITLE)
    entry = Entry(kind, change, document.id, title, author, document.time, project, section)
    if kind == "atom":
        return replace(entry, kind="decision", discussion=document.path.split("/")[1])
    return entry


def _settled(here: Workspace, since: str) -> Iterator[Entry]:
    for checkout in here.checkouts():
        project = here.key if checkout.kind == "ledger" else ""
        for folder in conflicts.every(checkout):
            conflict = folder.conflict
            if not conflict.is_open and conflict.resolutions[-1].at >= since:
                last = conflict.resolutions[-1]
                title = f"{conflict.path}: {conflict.described(last.how)}" + (f". {last.why}" if last.why else "")
                title = wording.shortened(title, _LONGEST_TITLE)
                yield Entry("conflict", "settled", conflict.id, title, last.by, last.at, project, "conflict")


def grouped(entries: Sequence[Entry]) -> dict[str, dict[str, list[Entry]]]:
    """Under the headings of their projects, and then of their sections."""
    groups: dict[str, dict[str, list[Entry]]] = {}
    for entry in entries:
        sections = groups.setdefault(entry.project or "The whole team", {})
        sections.setdefault(SECTIONS[entry.section], []).append(entry)
    return groups


def markdown(entries: Sequence[Entry], since: str, limit: int) -> str:
    """`limit` is for each section, and 0 shows all."""
    lines = [f"# What the team learnt since {since[:10]}"]
    for project, sections in grouped(entries).items():
        lines += ["", f"## {_literal(project)}"]
        for section, rows in sections.items():
            lines += ["", f"**{section}**", "", *map(_row, rows[: limit or None])]
            if limit and rows[limit:]:
                lines.append(f"- and {len(rows) - limit:,} more")
    return "\n".join(lines if entries else [*lines, "", "Nothing new."])


def _row(entry: Entry) -> str:
    is_plain = entry.change == "settled" or (entry.change == "new" and entry.kind != "memory")
    remarks = ", ".join(filter(None, ("" if is_plain else entry.change, entry.author)))
    return f"- {_literal(entry.title)}" + (f" ({_literal(remarks)})" if remarks else "")


def _literal(text: str) -> str:
    """Text that a chat shows as it is. A word joiner keeps an @name from calling anyone."""
    escaped = _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))
    return re.sub(r"(?<!\w)@(?=\w)", "@\u2060", escaped)
