"""A memory as JSON values and as plain text, the same for the commands, the MCP tools and a page.

The text is not escaped: each caller quotes it for where it goes.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from core import clock, ids
from core.search.document import Document
from core.workspace.workspace import Workspace
from teamctx.memories import lookup
from teamctx.memories.citations import ProjectTree
from teamctx.memories.model import GONE, NAMES, Fields, Memory, Version

Data = dict[str, Any]
_SHOWN = {"files": "shown when its files change", "title": "shown by title", "search": "shown only when searched"}
_PROSE = {"text": "", "rationale": "Why: ", "alternatives": "Alternatives: "}
_UNSAID = ("slug", "origin", "extra")


def _value(fields: Fields, name: str) -> Any:
    value = getattr(fields, name)
    return [str(each) for each in value] if isinstance(value, tuple) else value


def _fields(fields: Fields) -> Data:
    cited = [{name: getattr(each, name) for name in ("path", "lines", "commit")} for each in fields.citations]
    data = {name: _value(fields, name) for name in NAMES if name != "extra"}
    return data | {"title": fields.heading, "citations": cited}


def _writer(version: Version) -> Data:
    return {name: getattr(version, name) for name in ("author", "agent", "branch", "commit")}


def summary(found: Document) -> Data:
    """A row of a list. `needs_check` is filled once `teamctx.memories.freshness.mark_doubts` has seen the document."""
    details = found.details
    return {
        "id": found.id,
        "title": details.get("heading", ""),
        **{name: details.get(name, "") for name in ("slug", "category", "scope", "state", "shown")},
        **{name: bool(details.get(name)) for name in ("pinned", "forked", "by_agent")},
        "enabled": not details.get("off"),
        "expires": found.until,
        "tags": details.get("tags", []),
        "project": found.project,
        "author": found.author,
        "edited_at": found.time,
        "needs_check": details.get("doubts", []),
        "note": found.note,
    }


def whole(here: Workspace, memory: Memory) -> Data:
    """All about one memory. It does not count as a use: `core.search.usage.count` does that."""
    clashes = {
        name: [{"version": each.id, **_writer(each), "value": _value(each.fields, name)} for each in rivals]
        for name, rivals in memory.forks.items()
    }
    return {
        "id": memory.id,
        **_fields(memory.now),
        **_writer(memory.versions[0]),
        "created_at": memory.versions[0].at,
        "edited_at": memory.edited,
        "version": memory.heads[-1].id,
        "forks": memory.forked_texts,
        "forked_fields": clashes,
        "needs_check": ProjectTree(here.root, here.key).doubts(memory.now.citations),
        "links": [
            {"link": link, "id": found and found.id, "title": found and found.details.get("heading")}
            for link, found in lookup.links(here, memory).items()
        ],
        "backlinks": [{"id": each.id, "title": each.details.get("heading")} for each in lookup.backlinks(here, memory)],
    }


def history(versions: Sequence[Version]) -> list[Data]:
    """Oldest first, numbered from 1. `changed` names the fields in which one differs from those that it replaces."""
    by_id = {each.id: each.fields for each in versions}

    def changed(version: Version) -> list[str]:
        older = [by_id[each] for each in version.replaces if each in by_id]
        names = ["state"] if any(each.state in GONE for each in (version.fields, *older)) else NAMES
        return [name for name in names if any(getattr(it, name) != getattr(version.fields, name) for it in older)]

    return [
        {"number": number, "id": each.id, "replaces": list(each.replaces), "at": each.at, "changed": changed(each)}
        | _writer(each)
        | _fields(each.fields)
        for number, each in enumerate(versions, 1)
    ]


def _joined(parts: Iterable[object], gap: str = ", ") -> str:
    return gap.join(str(part) for part in parts if part)


def _by(data: Mapping[str, Any]) -> str:
    return (data["author"] or "someone") + (f" ({data['agent']})" if data["agent"] else "")


def _settings(data: Mapping[str, Any]) -> list[object]:
    expiry = "expired on" if data["expires"] < clock.stamp()[:10] else "expires on"
    return [data["pinned"] and "pinned", _SHOWN.get(data["shown"]), data["expires"] and f"{expiry} {data['expires']}"]


def line(row: Mapping[str, Any]) -> str:
    """One line for a `summary`."""
    marks = _joined((row["category"], row["scope"] != "project" and row["scope"], *_settings(row), row["note"]))
    return " ".join(f"{ids.short(row['id'])} {row['title']} ({marks})".split())


def text(data: Mapping[str, Any]) -> str:
    """A page for what `whole` returns."""
    place = _joined((data["branch"], data["commit"][:8]), " at ")
    state = _joined((data["state"].capitalize(), data["reason"]), ": ")
    forked = data["forked_fields"]
    flags = (
        "".join(f" --{name} TEXT" for name in _PROSE if name in forked)
        if forked.keys() & {"rationale", "alternatives"}
        else ""
    )
    head = (
        data["title"] != data["text"] and data["title"],
        _joined((ids.short(data["id"]), data["slug"], data["category"], data["scope"], *_settings(data))),
        _joined((f"By {_by(data)}", data["created_at"][:10], place and f"on {place}"))
        + (f"; edited {clock.ago(data['edited_at'])}" if data["edited_at"] != data["created_at"] else ""),
        data["state"] != "active" and _joined((state, data["successor"] and f"see {ids.short(data['successor'])}")),
        not data["enabled"] and "Switched off: agents are not shown it",
        data["unreviewed"] and "Not reviewed by a person",
        *(f"Needs check: {each}" for each in data["needs_check"]),
        data["forks"] and f"Edited two ways at once. To settle it: ox memory edit {ids.short(data['id'])}{flags}",
    )
    prose = (data[name] and label + data[name] for name, label in _PROSE.items() if name not in forked)
    rivals = (
        f"--- {name}, as {_by(each)} has it:\n{_spelled(each['value'])}" for name in forked for each in forked[name]
    )
    lists = {
        "Tags": data["tags"],
        "Files": data["paths"],
        "Cites": [_joined((each["path"], each["lines"]), ":") for each in data["citations"]],
        "Links": [f"[[{each['link']}]] {_target(each)}" for each in data["links"]],
        "Linked from": [_target(each) for each in data["backlinks"]],
    }
    foot = (f"{label}: {_joined(items, '; ')}" for label, items in lists.items() if items)
    return _joined((_joined(head, "\n"), *prose, *rivals, _joined(foot, "\n")), "\n\n")


def _target(link: Mapping[str, Any]) -> str:
    return f"{ids.short(link['id'])} {link['title']}" if link["id"] else "(leads to no single memory)"


def _spelled(value: object) -> str:
    return _joined(value) if isinstance(value, list) else str(value)


def history_text(rows: Iterable[Mapping[str, Any]]) -> str:
    """A page for what `history` returns. A text is given where it changed."""
    lines = []
    for row in rows:
        changes = (
            name if name in _PROSE else f"{name}: {_spelled(row[name]) or 'none'}"
            for name in row["changed"]
            if name not in (*_UNSAID, "citations")
        )
        what = _joined((*changes, "citations" in row["changed"] and "citations"), "; ")
        what = (what or "no change") if row["replaces"] else f"written ({row['scope']})"
        lines.append(f"{row['number']}  {ids.short(row['id'])}  {row['at']}  {_by(row)}  {what}")
        if "text" in row["changed"] or "state" in row["changed"] or not row["replaces"]:
            lines += [f"    {each}" for each in row["text"].splitlines()]
    return "\n".join(lines)


def comparable(fields: Fields) -> str:
    """One version as lines, for a diff."""
    blank = Fields()
    named = (name for name in NAMES if name not in (*_UNSAID, "text") and getattr(fields, name) != getattr(blank, name))
    return "".join(f"{name}: {_spelled(_value(fields, name))}\n" for name in named) + f"\n{fields.text}\n"
