"""The writes that create a plan, revise it or move it on. Nothing here touches a repository."""

import hashlib
import itertools
import re
from collections.abc import Callable

from core import clock, ids, json_values
from core.json_values import Record, filled, trimmed
from core.repo.pending import Write
from ledger.plans import drafts, times
from ledger.plans.drafts import Draft
from ledger.plans.plan import CLOSED, EVENTS, META, STATUSES, Plan, parse


def choose_target(find: Callable[[str], Plan | None], draft: Draft) -> Plan:
    """The open plan that a draft revises, or else a new one with no files. `find` looks a plan up by name."""
    stem = draft.slug or drafts.slug_of(draft.topic)
    earlier_stem = draft.slug or drafts.first_slug_of(draft.topic)
    earlier = _target_from(find, draft, earlier_stem) if earlier_stem != stem else None
    return earlier if earlier and find(earlier.name) else _target_from(find, draft, stem)


def _target_from(find: Callable[[str], Plan | None], draft: Draft, stem: str) -> Plan:
    named = find(stem)
    if named and named.status in CLOSED:
        stem = named.slug if drafts.SLUG.fullmatch(named.slug) else stem
    elif named and draft.slug:
        return named
    today = clock.stamp()[:10]
    for number in itertools.count(1):
        slug = stem if number == 1 else f"{stem}-{number}"
        plan = find(slug) or find(f"{today}-{slug}")
        if plan is None:
            break
        if plan.status not in CLOSED and (draft.slug or _same_topic(plan.topic, draft.topic)):
            return plan
    return parse(f"{today}-{slug}", {})


def _same_topic(one: str, other: str) -> bool:
    """Whether one topic starts with the other. "Add retries to the printer" and "… the scanner" share only a slug."""
    # Signs count: "Port to C++" is not "Port to C#".
    first, second = (
        re.findall(r"(?<!\w)-\d+|[\w\u0900-\u0963\u0980-\u0eff]+|[+#<>=%]", drafts.one_line(topic).casefold())
        for topic in (one, other)
    )
    return first[: len(second)] == second[: len(first)]


def _derived_id(plan: Plan, project: str) -> str:
    """A UUIDv7 that follows from the folder, so that two people who start one plan write one id on every line."""
    day = clock.parse(plan.name[:10]) or times.NEVER
    milliseconds = max(0, int(day.timestamp())) * 1000
    digest = hashlib.sha256(json_values.dump([project, plan.name])).digest()
    return f"pln_{ids.from_bytes(milliseconds.to_bytes(6) + digest)}"


def event_writes(plan: Plan, project: str, event: Record, meta: Record) -> list[Write]:
    """Appends the event, and brings meta.json in line. A field of `meta` that is None is removed."""
    identifier = plan.id or _derived_id(plan, project)
    now = clock.now()
    lines = [{"ts": times.exact(now), "plan_id": identifier, **event}]
    if plan.files and not plan.events:
        # The log outranks meta.json from its first line on, so an older plan's status has to move into it.
        first = filled(event="created", status=plan.status, author=next(iter(plan.authors), ""))
        lines.insert(0, {"ts": times.stamp(plan.created) or clock.stamp(now), "plan_id": identifier, **first})
    writes = [Write(plan.path(EVENTS), b"".join(map(json_values.line, lines)), append=True)]
    if plan.meta is None:
        return writes  # an unreadable meta.json is left for a person to mend
    created = times.stamp(plan.created) if plan.files else clock.stamp(now)
    required = filled(schema_version="v1", topic=plan.topic, slug=plan.slug, created_at=created)
    fields = (plan.meta or required) | meta | {"status": event.get("status", plan.status)}
    fields = {name: value for name, value in fields.items() if value is not None or name not in meta}
    if fields != plan.meta:
        writes.append(Write(plan.path(META), json_values.dump(fields), replaces=plan.files.get(META)))
    return writes


def save_writes(plan: Plan, project: str, draft: Draft, who: Record) -> list[Write]:
    event = {"event": "revised"} if plan.files else {"event": "created", "status": "draft"}
    meta = filled(topic=draft.topic, kind=draft.kind, source_plan_path=draft.source)
    meta |= {"authors": list(dict.fromkeys([*plan.authors, who["author"]])), "primary": "html" if draft.page else None}
    event |= who
    # An unchanged topic is left out, so that it cannot undo a teammate's new one.
    if draft.topic != plan.topic or not plan.files:
        event |= filled(topic=draft.topic)
    return event_writes(plan, project, event, meta)


def move_writes(plan: Plan, project: str, event: str, who: Record, details: Record) -> list[Write]:
    """No writes when the event would change nothing."""
    line = {"event": event}
    if event in STATUSES:
        line["status"] = event
        is_repeat = plan.status == event and all(plan.detail(name) == value for name, value in details.items())
    else:
        is_repeat = any(each["event"] == event and _actor(each) == _actor(who) for each in plan.events)
    return [] if is_repeat else event_writes(plan, project, line | who | details, {})


def _actor(event: Record) -> list[str]:
    return [trimmed(event, name) for name in ("author", "session_id", "session_name")]
