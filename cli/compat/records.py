"""Rows for the table of old names, and the released functions that ox itself no longer calls."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from core.repo.snapshot import Snapshot
    from ledger.murmurs.murmur import Murmur
    from ledger.plans.drafts import Draft
    from ledger.plans.plan import Plan
    from ledger.sessions.reading import Session

MODULES = {
    "flows.murmuring": "ledger.murmurs.send",
    "flows.plans": "ledger.plans.edit",
    "ledger.murmurs": "ledger.murmurs.murmur",
    "ledger.murmurs.actions": "ledger.murmurs.send",
    "ledger.murmurs.model": "ledger.murmurs.murmur",
    "ledger.plans.records": "ledger.plans.times",
    "recall.sources.documents": "teamctx.documents.rows",
    "teamctx.documents": "teamctx.documents.edit",
}
NAMES = {
    "ledger.murmurs.murmur.between": "cli.compat.records.murmurs_between",
    "ledger.murmurs.send.listed": "ledger.murmurs.lookup.listed",
    "ledger.plans.changes.target": "cli.compat.records.plan_target",
    "ledger.plans.edit.conflicts": "ledger.plans.lookup.conflicts",
    "ledger.plans.edit.every": "ledger.plans.lookup.listed",
    "ledger.plans.edit.feedback_fields": "ledger.plans.render.feedback_fields",
    "ledger.plans.edit.fields": "ledger.plans.render.fields",
    "ledger.plans.edit.find": "ledger.plans.lookup.find",
    "ledger.plans.edit.view": "ledger.plans.lookup.view",
    "ledger.sessions.reading.every": "cli.compat.records.every_session",
    "ledger.plans.times.shown": "ledger.plans.times.stamp",
    "ledger.plans.times.time": "ledger.plans.times.read",
    "ledger.plans.copies.shown": "ledger.plans.copies.remember_shown",
    "ledger.plans.copies.saved": "ledger.plans.copies.remember_saved",
    "ledger.plans.changes.logged": "ledger.plans.changes.event_writes",
    "ledger.plans.changes.saving": "ledger.plans.changes.save_writes",
    "ledger.plans.changes.moving": "ledger.plans.changes.move_writes",
    "ledger.plans.feedback.applying": "ledger.plans.feedback.round_writes",
    "ledger.plans.feedback.resolving": "ledger.plans.feedback.resolution_writes",
    "cli.commands.plan.common.line": "cli.commands.plan.common.one_line",
    "teamctx.discussions.read.said": "teamctx.discussions.read.cues_of",
    "teamctx.discussions.read.one_of": "teamctx.discussions.read.pick",
    "teamctx.discussions.read.folded": "teamctx.discussions.read.distillation_of",
    "teamctx.discussions.edit.import_document": "teamctx.documents.edit.import_document",
    "teamctx.documents.edit.malformed": "teamctx.documents.rows.malformed",
    "teamctx.fields.typed": "teamctx.fields.checked_line",
    "teamctx.discussions.cues.spelt": "teamctx.discussions.cues.format_time",
}


def murmurs_between(snapshot: "Snapshot", since: str, until: str) -> "Iterator[Murmur]":
    from ledger.murmurs.murmur import FOLDER, Murmur, parse

    parsed = (parse(path, data) for path, data in snapshot.files(FOLDER) if path.endswith(".json"))
    return (each for each in parsed if isinstance(each, Murmur) and since <= each.time <= (until or "9999"))


def plan_target(saved: "Sequence[Plan]", draft: "Draft") -> "Plan":
    from ledger.plans import changes, lookup

    return changes.choose_target(lambda name: lookup.match(saved, name), draft)


def every_session(snapshot: "Snapshot") -> "Iterator[Session]":
    from ledger.sessions.reading import FOLDER, parse

    return filter(None, (parse(snapshot.read, name) for name in snapshot.names(FOLDER)))
