"""Rows for the table of old names, and the released functions that ox itself no longer calls."""

MODULES = {
    "flows.murmuring": "ledger.murmurs.send",
    "flows.plans": "ledger.plans.edit",
    "ledger.murmurs": "ledger.murmurs.murmur",
    "ledger.murmurs.actions": "ledger.murmurs.send",
    "ledger.murmurs.model": "ledger.murmurs.murmur",
    "ledger.plans.records": "ledger.plans.times",
}
NAMES = {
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
    "teamctx.discussions.edit.import_document": "teamctx.documents.import_document",
    "teamctx.fields.typed": "teamctx.fields.checked_line",
    "teamctx.discussions.cues.spelt": "teamctx.discussions.cues.format_time",
}
