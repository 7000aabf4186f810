"""A plan and its feedback as the fields that `--json` prints."""

from core.json_values import Record, trimmed
from core.workspace.workspace import Workspace
from ledger.plans import review, times
from ledger.plans.plan import Plan


def fields(here: Workspace, plan: Plan) -> Record:
    return {
        "plan_id": plan.id,
        "slug": plan.slug,
        "name": plan.name,
        "dir": str(here.checkout("ledger").path / plan.path()),
        "topic": plan.topic,
        "kind": plan.noted("kind") or "plan",
        "status": plan.status,
        "authors": plan.authors,
        "created_at": times.stamp(plan.created) or None,
        "updated_at": times.stamp(plan.updated) or None,
        "visibility": plan.last("visibility") or "private",
        "revisions": len(plan.revisions),
        "sessions": plan.sessions,
        "open_feedback": review.fold(plan).open,
        **{name: plan.detail(name) or None for name in ("superseded_by", "reason", "produced")},
    }


def feedback_fields(plan: Plan) -> Record:
    folded = review.fold(plan)
    return {
        "items": [_item_fields(item) for item in folded.items],
        "corrupt_rounds": folded.corrupt_rounds,
        "complete": not (folded.failures or folded.conflicts),
        "failures": [{"path": path, "reason": why} for path, why in folded.failures.items()],
        "conflicts": folded.conflicts,
    }


def _item_fields(item: review.Item) -> Record:
    resolution = {name: trimmed(item.resolution, name) for name in ("state", "at", "commit", "note", "reviewer")}
    state = {"raised_at": times.stamp(item.raised), "open": item.is_open, "state": item.state}
    return item.mark | state | {"resolution": resolution if item.resolution else None}
