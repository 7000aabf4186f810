"""A Memorise store, in which each file is one version, and Memorise's JSON export."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from core.errors import BadInput
from flows.imports import front_matter
from flows.imports.front_matter import Page
from flows.imports.reading import Item, Reading, Remark, reason_of
from flows.imports.source import Source
from teamctx.memories import files
from teamctx.memories.model import Fields, Version

_FILE = re.compile(r"(?i)(?!(?:[^/]+/)?proposals/)(?:.*/)?([0-7][0-9A-HJKMNP-TV-Z]{25})\.md")
_SHOWN = {"listed": "always", "manual": "search"}
_RENAMED = {"subject": "title", "until": "expires", "status": "state", "pinned": "pinned", "enabled": "enabled"}


def recognises(source: Source) -> bool:
    """By the names, and a field that another tool which names files by ULID would not have."""
    named = (name for name in source.notes if _FILE.fullmatch(name) and source.files[name] is not None)
    return any(b"supersedes" in source.data(name).replace(b"\0", b"") for name in named)


def read(source: Source) -> Reading:
    reading, pages = Reading(), dict[str, tuple[str, Page]]()
    for name in source.notes:
        with reading.skipping(name):
            if found := _FILE.fullmatch(name):
                page = front_matter.parse(source.note(name))
                pages[(page.word("id") or found[1]).upper()] = name, page
            elif re.match(r"(?:[^/]+/)?(?:global|repos)/", name):
                raise BadInput("It is not named by an id, as Memorise's files are.")
    older = {name: page.word("supersedes").upper() for name, (_, page) in pages.items()}
    for root, chain in _chains(older).items():
        versions, faults = [], {}
        for each in chain:
            name, page = pages[each]
            try:
                version = _version(reading, name, page)
            except ValueError as error:
                version, faults[each] = Version("", Fields()), reason_of(error)
            versions.append(replace(version, id=each, replaces=(older[each],) if older[each] in pages else ()))
        name, page = pages[max(set(chain) - {older[each] for each in chain})]
        project = "" if _is_global(name, page) else page.word("repokey")
        reading.items.append(Item(name, tuple(versions), f"memorise {root}", project, tuple(chain), faults=faults))
        if root not in pages:
            reading.lost.append(Remark(name, f"Its earlier version {root[:40]} is missing."))
    if any(page.word("lastused") for _, page in pages.values()):
        reading.lost.append(Remark(source.name, "Times of last use stay behind: each machine counts for itself."))
    return reading


def _chains(older: dict[str, str]) -> dict[str, list[str]]:
    """Versions by the first of their line, even a missing one. A loop is cut at its oldest, in `older` too."""
    roots: dict[str, str] = {}
    chains = defaultdict(list)
    for start in sorted(older):
        trail: dict[str, None] = {}
        at = start
        while at not in roots and older.get(at):
            if at in trail:
                at = min(list(trail)[list(trail).index(at) :])
                older[at] = ""
            else:
                trail[at], at = None, older[at]
        roots.update(dict.fromkeys((*trail, start), roots.get(at, at)))
        chains[roots[start]].append(start)
    return chains


def _is_global(name: str, page: Page) -> bool:
    return page.private or (not page.word("repokey") and "global" in name.split("/"))


def _fields(reading: Reading, source: str, page: Page, private: bool, **more: object) -> Fields:
    activation = page.word("activation").lower() or "listed"
    data = {new: page.values.get(old) for old, new in _RENAMED.items()} | {
        "text": page.body,
        "category": reading.category(source, page.word("type"), "reference"),
        "scope": "personal" if private else "project",
        "shown": _SHOWN.get(activation, activation),
        "paths": page.values.get("paths"),
    }
    return files.from_data("", data | more).fields


def _version(reading: Reading, name: str, page: Page) -> Version:
    made, cited = page.inner("source"), page.values.get("citations") or []
    if not isinstance(cited, list) or not all(isinstance(each, dict) for each in cited):
        raise ValueError("`citations` is not a list of files")
    if any(each.get("hash") for each in cited):
        reading.lost.append(Remark(name, "A citation made outside git comes without its hash, and needs a check."))
    citations = [
        {key: each.get(key) for key in ("path", "lines", "commit") if each.get(key) != "null"} for each in cited
    ]
    by = made.word("by").lower()
    return Version(
        "",
        _fields(reading, name, page, _is_global(name, page), citations=citations, unreviewed=by == "auto"),
        at=reading.time(name, page.word("created", "modified")),
        author="Memorise",
        agent="" if by in ("", "user") else made.word("provider") or "agent",
        branch=made.word("branch"),
        commit=made.word("commit"),
    )


def read_export(document: Mapping[str, Any] | list[Any]) -> Reading:
    reading = Reading()
    whole: Mapping[str, Any]
    whole = document if isinstance(document, Mapping) else {"memorise": 1, "facts": document}
    if whole["memorise"] not in (1, "1") or not isinstance(whole.get("facts"), list):
        raise BadInput("This is not version 1 of Memorise's export, with a list of `facts`.", "Import the store.")
    private = "repoKey" in whole and whole["repoKey"] in (None, "", "global")
    for number, fact in enumerate(whole["facts"], 1):
        with reading.skipping(source := f"fact {number}"):
            if not isinstance(fact, dict) or not isinstance(fact.get("body"), str):
                raise ValueError("it has no `body`")
            fields = _fields(reading, source, Page(fact, fact["body"]), private or fact.get("scope") == "global")
            version = Version("0", fields, author="Memorise")
            reading.items.append(Item(source, (version,), project=str(whole.get("repoKey") or "")))
    return reading
