"""A memory as JSON values, as plain text and as labelled values: all that the commands, tools and pages show of it.

The text is not escaped: each caller quotes it for where it goes.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from core import clock, ids
from core.search import quoting
from core.search.document import Document
from core.workspace.workspace import Workspace
from teamctx.memories import code_changes, lookup
from teamctx.memories.citations import ProjectTree
from teamctx.memories.model import GONE, NAMES, Fields, Memory, Version

Data = dict[str, Any]
_SHOWN = {"files": "shown when its files change", "title": "shown by title", "search": "shown only when searched"}
_PROSE = {"text": "", "rationale": "Why: ", "alternatives": "Alternatives: "}
_INTERNAL = ("slug", "origin", "extra")  # left out of histories and diffs
_FIELD_OF_LABEL = {"cites": "citations", "replaced by": "successor"}


def _value(fields: Fields, name: str) -> Any:
    value = getattr(fields, name)
    return [str(each) for each in value] if isinstance(value, tuple) else value


def _fields(fields: Fields) -> Data:
    cited = [{name: getattr(each, name) for name in ("path", "lines", "commit")} for each in fields.citations]
    data = {name: _value(fields, name) for name in NAMES if name != "extra"}
    return data | {"title": fields.heading, "citations": cited}


def _writer(version: Version) -> Data:
    return {name: getattr(version, name) for name in ("author", "agent", "session", "branch", "commit")}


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
    standing = lookup.row(here, memory).details
    citations = () if "set_aside" in standing else memory.now.citations  # another branch's code is not here
    changes = code_changes.of(ProjectTree(here.root, here.key), citations)
    data = {
        "id": memory.id,
        **_fields(memory.now),
        **_writer(memory.versions[0]),
        "created_at": memory.versions[0].at,
        "edited_at": memory.edited,
        "version": memory.heads[-1].id,
        "forks": memory.forked_texts,
        "forked_fields": clashes,
        "needs_check": [each.doubt for each in changes],
        "code_changes": [each._asdict() for each in changes],
        "waits_for_review": bool(memory.drafts),
        "branch_only": standing.get("branch_only"),
        "superseded_by": standing.get("superseded_by"),
        "links": [{"link": link, **_reference(target)} for link, target in lookup.links(here, memory).items()],
        "backlinks": [_reference(source) for source in lookup.backlinks(here, memory)],
    }
    if memory.faults:
        data["faults"] = memory.faults
    return data


def _reference(found: Document | None) -> Data:
    return {"id": found.id, "title": found.details.get("heading")} if found else {"id": None, "title": None}


def history(versions: Sequence[Version]) -> list[Data]:
    """Oldest first, numbered from 1. `changed` names the fields in which one differs from those that it replaces."""
    by_id = {version.id: version.fields for version in versions}
    rows = []
    for number, version in enumerate(versions, 1):
        older = [by_id[each] for each in version.replaces if each in by_id]
        differing = {name for fields in older for name in fields.differences(version.fields)}
        if any(fields.state in GONE for fields in (version.fields, *older)):
            differing &= {"state"}
        changed = [name for name in NAMES if name in differing]
        row = {"number": number, "id": version.id, "replaces": list(version.replaces), "at": version.at}
        row |= {"changed": changed, **_writer(version), **_fields(version.fields)}
        if version.fault:
            row["fault"] = version.fault
        rows.append(row)
    return rows


def _joined(parts: Iterable[object], gap: str = ", ") -> str:
    """Empty parts are left out."""
    return gap.join(str(part) for part in parts if part)


def _as_text(value: object) -> str:
    return _joined(value) if isinstance(value, list) else str(value)


def _by(data: Mapping[str, Any]) -> str:
    author = data["author"] or "someone"
    return f"{author} ({data['agent']})" if data["agent"] else author


def _settings(data: Mapping[str, Any]) -> Iterator[str]:
    if data["pinned"]:
        yield "pinned"
    yield _SHOWN.get(data["shown"], "")
    if data["expires"]:
        verb = "expired" if data["expires"] < clock.stamp()[:10] else "expires"
        yield f"{verb} on {data['expires']}"


def line(row: Mapping[str, Any]) -> str:
    """One line for a `summary`."""
    scope = "" if row["scope"] == "project" else row["scope"]
    marks = _joined((row["category"], scope, *_settings(row), row["note"]))
    return " ".join(f"{ids.short(row['id'])} {row['title']} ({marks})".split())


def text(data: Mapping[str, Any]) -> str:
    """A page for what `whole` returns."""
    forked = data["forked_fields"]
    sections = ["\n".join((*_header(data), *_warnings(data)))]
    sections += [label + data[name] for name, label in _PROSE.items() if data[name] and name not in forked]
    for name, rivals in forked.items():
        sections += [f"--- {name}, as {_by(rival)} has it:\n{_as_text(rival['value'])}" for rival in rivals]
    lists = {
        "Tags": data["tags"],
        "Files": data["paths"],
        "Cites": [_joined((each["path"], each["lines"]), ":") for each in data["citations"]],
        "Links": [f"[[{each['link']}]] {_target(each)}" for each in data["links"]],
        "Linked from": [_target(each) for each in data["backlinks"]],
    }
    sections.append("\n".join(f"{label}: {_joined(items, '; ')}" for label, items in lists.items() if items))
    return _joined(sections, "\n\n")


def _header(data: Mapping[str, Any]) -> Iterator[str]:
    if data["title"] and data["title"] != data["text"]:
        yield data["title"]
    yield _joined((ids.short(data["id"]), data["slug"], data["category"], data["scope"], *_settings(data)))
    place = _joined((data["branch"], data["commit"][:8]), " at ")
    written = _joined((f"By {_by(data)}", data["created_at"][:10], f"on {place}" if place else ""))
    written += f", in session {data['session']}" if data["session"] else ""
    is_edited = data["edited_at"] and data["edited_at"] != data["created_at"]
    yield f"{written}; edited {clock.ago(data['edited_at'])}" if is_edited else written


def _warnings(data: Mapping[str, Any]) -> Iterator[str]:
    short = ids.short(data["id"])
    if data["state"] != "active":
        state = _joined((data["state"].capitalize(), data["reason"]), ": ")
        yield f"{state}, see {ids.short(data['successor'])}" if data["successor"] else state
    elif data["superseded_by"]:
        yield f"Replaced by {data['superseded_by']}"
    if data["branch_only"]:
        yield f"True only of the branch {data['branch_only']}, until that is merged"
    if data["waits_for_review"]:
        yield "Waiting for review: only your own agents read it this way"
    if not data["enabled"]:
        yield "Switched off: agents are not shown it"
    if data["unreviewed"]:
        yield "Not reviewed by a person"
    for change in data["code_changes"]:
        yield f"Needs check: {change['doubt']}"
        yield from (f"  {row}" for row in change["diff"])
    if data["needs_check"]:
        yield f"If it is still true: ox memory confirm {short}. If not: ox memory edit {short}, or retire {short}."
    if data["forks"]:
        prose = [name for name in _PROSE if name in data["forked_fields"]]
        # With no flag the editor opens, which holds only the text.
        flags = "" if prose == ["text"] else "".join(f" --{name} TEXT" for name in prose)
        yield f"Edited two ways at once. To settle it: ox memory edit {short}{flags}"
    if "faults" in data:
        yield from (f"Malformed: {fault}" for fault in data["faults"])
        yield f"What follows may be incomplete or out of date. Edit it, or remove it with: ox memory delete {short}"


def _target(link: Mapping[str, Any]) -> str:
    return f"{ids.short(link['id'])} {link['title']}" if link["id"] else "(leads to no single memory)"


def history_text(rows: Iterable[Mapping[str, Any]]) -> str:
    """A page for what `history` returns. A text is given where it changed."""
    lines = []
    for row in rows:
        lines.append(f"{row['number']}  {ids.short(row['id'])}  {row['at']}  {_by(row)}  {_what_changed(row)}")
        if "text" in row["changed"] or "state" in row["changed"] or not row["replaces"]:
            lines += [f"    {each}" for each in row["text"].splitlines()]
    return "\n".join(lines)


def _what_changed(row: Mapping[str, Any]) -> str:
    if "fault" in row:
        return f"cannot be read whole: {row['fault']}"
    if not row["replaces"]:
        return f"written ({row['scope']})"
    changes = []
    for name in row["changed"]:
        if name in _PROSE:
            changes.append(name)
        elif name not in (*_INTERNAL, "citations"):
            changes.append(f"{name}: {_as_text(row[name]) or 'none'}")
    if "citations" in row["changed"]:
        changes.append("citations")
    return "; ".join(changes) or "no change"


def comparable(fields: Fields) -> str:
    """One version as lines, for a diff."""
    names = [name for name in fields.differences(Fields()) if name not in (*_INTERNAL, "text")]
    return "".join(f"{name}: {_as_text(_value(fields, name))}\n" for name in names) + f"\n{fields.text}\n"


def signature(version: Version) -> str:
    """When it was written and by whom, quoted for an agent."""
    through = f" through {version.agent}" if version.agent else ""
    session = f" in session {version.session}" if version.session else ""
    return quoting.quoted(f"{version.at} by {version.author or 'someone'}{through}{session}", 300)


def labelled(here: Workspace, memory: Memory) -> Iterator[tuple[str, str]]:
    """What an agent reads of a memory: its warnings, then its fields, with each rival value of one that clashes."""
    yield "malformed, so it may be incomplete or out of date", "; ".join(memory.faults)
    changes = code_changes.of(ProjectTree(here.root, here.key), memory.now.citations)
    yield "needs check", "; ".join(each.doubt for each in changes)
    yield "what changed", "\n".join(row for each in changes if each.diff for row in (each.doubt, *each.diff))
    if changes:
        yield "next", "memory_update with still_true or with a new text, or memory_retire"
    yield "waiting for review", "only your user's agents read it this way" if memory.drafts else ""
    for label, value in _labelled_fields(memory.now).items():
        clash = memory.forks.get(_FIELD_OF_LABEL.get(label, label), ())
        rivals = {_labelled_fields(version.fields)[label]: version for version in clash}
        if not rivals:
            yield label, value
        for rival_value, version in rivals.items():
            yield f"{label} of {signature(version)}", rival_value


def labelled_changes(memory: Memory, version: Version) -> dict[str, str]:
    """What an agent reads of one version: the new value of each field that it changed."""
    older = {each.id: each.fields for each in memory.versions}
    before = next((_labelled_fields(older[each]) for each in version.replaces if each in older), {})
    after = {"state": version.fields.state} if version.fields.state in GONE else _labelled_fields(version.fields)
    return {label: value for label, value in after.items() if value != before.get(label, "")}


def _labelled_fields(fields: Fields) -> dict[str, str]:
    marks = {"pinned": fields.pinned, "not reviewed by a person": fields.unreviewed}
    return {
        "title": fields.heading,
        "category": fields.category,
        "scope": f"{fields.scope} {fields.project}".strip(),
        "state": ", ".join([fields.state, *(mark for mark, applies in marks.items() if applies)]),
        "reason": fields.reason,
        "replaced by": fields.successor,
        "expires": fields.expires,
        "tags": ", ".join(fields.tags),
        "cites": ", ".join(map(str, fields.citations)),
        **{name: getattr(fields, name) for name in _PROSE},
    }
