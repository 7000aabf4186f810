"""A Memorise store, in which each file is one version, and Memorise's JSON export."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from core import front_matter
from core.errors import BadInput
from core.front_matter import Page
from flows.imports.reading import Item, Reading, reason_of
from flows.imports.source import Source
from teamctx.memories import files
from teamctx.memories.model import Fields, Version

_VERSION_FILE = re.compile(r"(?i)(?!(?:[^/]+/)?proposals/)(?:.*/)?([0-7][0-9A-HJKMNP-TV-Z]{25})\.md")
_SHOWN = {"listed": "always", "manual": "search"}
_FIELD_NAMES = {"subject": "title", "until": "expires", "status": "state", "pinned": "pinned", "enabled": "enabled"}


def recognises(source: Source) -> bool:
    """Looks for files named by ULID that hold `supersedes`, which other tools with such names do not write."""
    named = (name for name in source.notes if _VERSION_FILE.fullmatch(name) and source.files[name] is not None)
    return any(b"supersedes" in source.data(name).replace(b"\0", b"") for name in named)


def read(source: Source) -> Reading:
    reading = Reading()
    pages: dict[str, tuple[str, Page]] = {}  # a version's id: its file's name and content
    for name in source.notes:
        with reading.skipping(name):
            named = _VERSION_FILE.fullmatch(name)
            if named:
                page = front_matter.parse(source.note(name))
                reading.is_private(name, page)
                pages[(page.word("id") or named[1]).upper()] = name, page
            elif re.match(r"(?:[^/]+/)?(?:global|repos)/", name):
                raise BadInput("It is not named by an id, as Memorise's files are.")
    previous = {key: page.word("supersedes").upper() for key, (_, page) in pages.items()}
    for root, chain in _chains(previous).items():
        versions, faults = [], {}
        for key in chain:
            try:
                version = _version(reading, *pages[key])
            except ValueError as error:
                version = Version("", Fields())
                faults[key] = reason_of(error)
            replaces = (previous[key],) if previous[key] in pages else ()
            versions.append(replace(version, id=key, replaces=replaces))
        newest = max(set(chain) - {previous[key] for key in chain})
        name, page = pages[newest]
        project = "" if _is_global(name, page) else page.word("repokey")
        reading.items.append(Item(name, tuple(versions), f"memorise {root}", project, tuple(chain), faults=faults))
        if root not in pages:
            reading.note_loss(name, f"Its earlier version {root[:40]} is missing.")
    if any(page.word("lastused") for _, page in pages.values()):
        reading.note_loss(source.name, "Times of last use stay behind: each machine counts for itself.")
    return reading


def _chains(previous: dict[str, str]) -> dict[str, list[str]]:
    """Groups versions by their first ancestor, even a missing one. Cuts a loop at its oldest, in `previous` too."""
    roots: dict[str, str] = {}
    chains = defaultdict(list)
    for start in sorted(previous):
        visited: dict[str, int] = {}  # a version: its place on the way from `start`
        current = start
        while current not in roots and previous.get(current):
            if current in visited:
                current = min(list(visited)[visited[current] :])
                previous[current] = ""
            else:
                visited[current] = len(visited)
                current = previous[current]
        root = roots.get(current, current)
        roots.update(dict.fromkeys((*visited, start), root))
        chains[root].append(start)
    return chains


def _is_global(name: str, page: Page) -> bool:
    return page.private or (not page.word("repokey") and "global" in name.split("/"))


def _fields(reading: Reading, source: str, page: Page, private: bool, **more: object) -> Fields:
    activation = page.word("activation").lower() or "listed"
    data = {new: page.values.get(old) for old, new in _FIELD_NAMES.items()} | {
        "text": page.body,
        "category": reading.category(source, page.word("type"), "reference"),
        "scope": "personal" if private else "project",
        "shown": _SHOWN.get(activation, activation),
        "paths": page.values.get("paths"),
    }
    return files.from_data("", data | more).fields


def _version(reading: Reading, name: str, page: Page) -> Version:
    cited = page.values.get("citations") or []
    if not isinstance(cited, list) or not all(isinstance(each, dict) for each in cited):
        raise ValueError("`citations` is not a list of files")
    if any(each.get("hash") for each in cited):
        reading.note_loss(name, "A citation made outside git comes without its hash, and needs a check.")
    keys = ("path", "lines", "commit")
    citations = [{key: each.get(key) for key in keys if each.get(key) != "null"} for each in cited]
    origin = page.inner("source")
    writer = origin.word("by").lower()
    return Version(
        "",
        _fields(reading, name, page, _is_global(name, page), citations=citations, unreviewed=writer == "auto"),
        at=reading.time(name, page.word("created", "modified")),
        author="Memorise",
        agent="" if writer in ("", "user") else origin.word("provider") or "agent",
        branch=origin.word("branch"),
        commit=origin.word("commit"),
    )


def read_export(document: Mapping[str, Any] | list[Any]) -> Reading:
    reading = Reading()
    if isinstance(document, list):
        document = {"memorise": 1, "facts": document}
    if document["memorise"] not in (1, "1") or not isinstance(document.get("facts"), list):
        raise BadInput("This is not version 1 of Memorise's export, with a list of `facts`.", "Import the store.")
    private = "repoKey" in document and document["repoKey"] in (None, "", "global")
    for number, fact in enumerate(document["facts"], 1):
        source = f"fact {number}"
        with reading.skipping(source):
            if not isinstance(fact, dict) or not isinstance(fact.get("body"), str):
                raise ValueError("it has no `body`")
            is_marked = reading.is_private(source, front_matter.of_record(fact))
            fields = _fields(reading, source, Page(fact, fact["body"]), private or is_marked)
            version = Version("0", fields, author="Memorise")
            reading.items.append(Item(source, (version,), project=str(document.get("repoKey") or "")))
    return reading
