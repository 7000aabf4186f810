"""The writes that create a plan, revise it or move it on. Nothing here touches a repository."""

import hashlib
import itertools
import re
import uuid
from collections.abc import Sequence

from core import clock, json_values
from core.json_values import Record, filled, trimmed
from core.repo.pending import Write
from ledger.plans import drafts, lookup, times
from ledger.plans import plan as plans
from ledger.plans.drafts import Draft
from ledger.plans.plan import CLOSED, EVENTS, META, STATUSES, Plan


def target(saved: Sequence[Plan], draft: Draft) -> Plan:
    """The open plan that a draft revises, or else a new one, which has no files yet."""
    stem = draft.slug or drafts.slug_of(draft.topic)
    if (named := lookup.match(saved, stem)) and named.status in CLOSED:
        stem = named.slug if drafts.SLUG.fullmatch(named.slug) else stem
    elif named and draft.slug:
        return named
    today = clock.stamp()[:10]
    for number in itertools.count(1):
        slug = stem if number == 1 else f"{stem}-{number}"
        plan = lookup.match(saved, slug) or lookup.match(saved, f"{today}-{slug}")
        if plan is None:
            break
        if plan.status not in CLOSED and (draft.slug or _same_topic(plan.topic, draft.topic)):
            return plan
    return plans.parse(f"{today}-{slug}", {})


def _same_topic(one: str, other: str) -> bool:
    """Four words make a slug, and "Add retries to the printer" must not replace "Add retries to the scanner"."""
    return all(
        a == b
        for a, b in zip(*(re.findall(r"\w+", drafts.one_line(each).casefold()) for each in (one, other)), strict=False)
    )


def _identifier(plan: Plan, project: str) -> str:
    """A UUIDv7 that follows from the folder, so that two people who start one plan write one id on every line."""
    day = max(0, int(times.time({"day": plan.name[:10]}, "day").timestamp())) * 1000
    data = bytearray(day.to_bytes(6) + hashlib.sha256(json_values.dump([project, plan.name])).digest()[:10])
    data[6], data[8] = data[6] & 0x0F | 0x70, data[8] & 0x3F | 0x80
    return f"pln_{uuid.UUID(bytes=bytes(data))}"


def logged(plan: Plan, project: str, event: Record, meta: Record) -> list[Write]:
    """Appends the event, and brings meta.json in line. A field of `meta` that is None is removed."""
    identifier, now = plan.id or _identifier(plan, project), clock.now()
    lines = [{"ts": times.exact(now), "plan_id": identifier, **event}]
    if plan.files and not plan.events:
        # The log outranks meta.json from its first line on, so an older plan's status has to move into it.
        first = filled(event="created", status=plan.status, author=next(iter(plan.authors), ""))
        lines.insert(0, {"ts": times.shown(plan.created) or clock.stamp(now), "plan_id": identifier, **first})
    writes = [Write(plan.path(EVENTS), b"".join(json_values.dump(line, None) for line in lines), append=True)]
    if plan.meta is None:
        return writes  # a person may still mend it
    created = times.shown(plan.created) if plan.files else clock.stamp(now)
    required = filled(schema_version="v1", topic=plan.topic, slug=plan.slug, created_at=created)
    fields = (plan.meta or required) | meta | {"status": event.get("status", plan.status)}
    fields = {name: value for name, value in fields.items() if value is not None or name not in meta}
    if fields != plan.meta:
        writes.append(Write(plan.path(META), json_values.dump(fields), replaces=plan.files.get(META)))
    return writes


def saving(plan: Plan, project: str, draft: Draft, who: Record) -> list[Write]:
    event = {"event": "revised"} if plan.files else {"event": "created", "status": "draft"}
    meta = filled(topic=draft.topic, kind=draft.kind, source_plan_path=draft.source)
    meta |= {"authors": list(dict.fromkeys([*plan.authors, who["author"]])), "primary": "html" if draft.page else None}
    # Left out when it stays, so that it cannot undo a teammate's new topic.
    topic = filled(topic=draft.topic if draft.topic != plan.topic or not plan.files else "")
    return logged(plan, project, event | who | topic, meta)


def moving(plan: Plan, project: str, event: str, who: Record, details: Record) -> list[Write]:
    """No writes when the event would change nothing."""
    if event in STATUSES:
        same = plan.status == event and all(plan.detail(name) == value for name, value in details.items())
    else:
        fields = ("author", "session_id", "session_name")
        mine = (each for each in plan.events if all(trimmed(each, name) == trimmed(who, name) for name in fields))
        same = any(each["event"] == event for each in mine)
    status = filled(status=event if event in STATUSES else "")
    return [] if same else logged(plan, project, {"event": event} | status | who | details, {})
