"""What can be done with a project's plans, for the command line and every other front end."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from core import json_values, locks, secrets
from core.errors import BadInput
from core.json_values import Record, filled, trimmed
from core.repo import store
from core.repo.pending import Write
from core.repo.snapshot import Snapshot
from core.workspace.workspace import Workspace
from ledger.plans import changes, copies, feedback, lookup, review, times
from ledger.plans import plan as plans
from ledger.plans.drafts import Draft
from ledger.plans.plan import TEXT, Plan


@dataclass(frozen=True)
class Outcome:
    plan: Plan  # as it stands afterwards
    changed: bool
    event: str = ""
    merge: str = ""  # with a revision that the saved copy lacked: "merged", or "waiting" for the next sync's tiers


def every(here: Workspace) -> list[Plan]:
    return lookup.every(Snapshot.of(here.checkout("ledger")))


def find(here: Workspace, typed: str) -> Plan:
    return lookup.pick(every(here), typed)


def view(here: Workspace, typed: str) -> Plan:
    """For someone who may edit the text and save it again."""
    plan = find(here, typed)
    copies.remember_shown(here.checkout("ledger"), plan)
    return plan


def conflicts(here: Workspace, plan: Plan) -> list[str]:
    """The ids of those that hold another version of the plan's text."""
    from merge.conflicts import still_open

    return [each.id for each in still_open(here.checkout("ledger")) if each.path == plan.path(TEXT)]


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
        "items": [
            item.mark
            | {"raised_at": times.stamp(item.raised), "open": item.is_open, "state": item.state}
            | {"resolution": item.resolution and _resolution_fields(item.resolution)}
            for item in folded.items
        ],
        "corrupt_rounds": folded.corrupt_rounds,
        "complete": not (folded.failures or folded.conflicts),
        "failures": [{"path": path, "reason": why} for path, why in folded.failures.items()],
        "conflicts": folded.conflicts,
    }


def _resolution_fields(resolution: Record) -> Record:
    return {name: trimmed(resolution, name) for name in ("state", "at", "commit", "note", "reviewer")}


@contextmanager
def _changing(here: Workspace) -> Iterator[list[Plan]]:
    """Agents on one machine take turns, so that each decides on what the one before it wrote."""
    with locks.held(here.open("ledger").own / "plans.lock", 60):
        yield every(here)


def _write(here: Workspace, plan: Plan, writes: Sequence[Write], event: str, body: str = "") -> Outcome:
    if writes:
        store.save(here.checkout("ledger"), writes, f"plan: {event} {plan.name}\n{body}", here.author)
    # Worked out and not read back: behind a busy lock the writes are safe, but not committed yet.
    files = dict(plan.files)
    for write in writes:
        name = write.path.removeprefix(f"{plan.path()}/")
        files[name] = (files.get(name, b"") + b"\n" if write.append else b"") + (write.data or b"")
    return Outcome(plans.parse(plan.name, files), bool(writes), event if writes else "unchanged")


def _who(here: Workspace, session: str = "") -> Record:
    session = feedback.checked_text(session, "The session")
    named = {"session_id" if session.startswith("ses_") else "session_name": session}
    return filled(author=here.author.name, **named, agent_id=os.environ.get("SAGEOX_AGENT_ID"))


def save(here: Workspace, draft: Draft, overwrite: bool = False) -> Outcome:
    """Creates a plan or revises an open one. Unless `overwrite`, a revision that the draft lacks is kept."""
    attached = {"plan.html": draft.page.encode()} if draft.page else {}
    if draft.annotations is not None:
        attached["annotations.json"] = json_values.dump(draft.annotations)
        secrets.refuse(attached["annotations.json"].decode(), "The annotations file")
    checkout, edited = here.checkout("ledger"), draft.text.encode()
    with _changing(here) as saved:
        plan = changes.target(saved, draft)
        current = plan.files.get(TEXT)
        base = current if overwrite else copies.origin(checkout, plan, edited)
        text, merge = _revision(plan, base, edited)
        if merge and draft.topic == plans.heading((base or b"").decode(errors="replace")):
            draft = replace(draft, topic=plan.topic)  # if it differs, it was the teammate who changed it
        read = Snapshot.of(checkout).read
        files = [Write(plan.path(name), data, replaces=read(plan.path(name))) for name, data in attached.items()]
        writes = [write for write in (text, *files) if write.data != write.replaces]
        if writes or draft.kind not in ("", plan.noted("kind") or "plan"):
            writes += changes.save_writes(plan, here.key, draft, _who(here))
        body = "\nMerged line by line with a revision that the saved copy lacked.\n" * (merge == "merged")
        outcome = _write(here, plan, writes, "revised" if plan.files else "created", body)
        copies.remember_saved(checkout, plan, edited)
    return replace(outcome, merge=merge)


def _revision(plan: Plan, base: bytes | None, edited: bytes) -> tuple[Write, str]:
    path, current = plan.path(TEXT), plan.files.get(TEXT)
    if current in (base, edited):
        return Write(path, edited, replaces=current), ""
    from merge import checks
    from merge.tiers import clean
    from merge.versions import Merged, Versions

    versions = Versions(path=path, base=base, remote=current, local=edited)
    if isinstance(verdict := checks.checked(versions, clean.merge(versions)), Merged):
        return Write(path, verdict.content, replaces=current), "merged"
    return Write(path, edited, replaces=base), "waiting"


def move(here: Workspace, typed: str, event: str, session: str = "", **details: str) -> Outcome:
    """`event` is approved, worked, realized (`produced`), abandoned (`reason`) or superseded (`superseded_by`)."""
    said = filled(**{name: feedback.checked_text(value, f"`{name}`") for name, value in details.items()})
    with _changing(here) as saved:
        plan = lookup.pick(saved, typed)
        if event == "superseded":
            successor = lookup.pick(saved, said.get("superseded_by", ""))
            if successor.name == plan.name:
                raise BadInput("A plan cannot supersede itself.", "Save its successor first, and name that with --by.")
            is_unique = Counter(each.slug for each in saved)[successor.slug] == 1
            said["superseded_by"] = successor.slug if is_unique else successor.name
        return _write(here, plan, changes.move_writes(plan, here.key, event, _who(here, session), said), event)


def apply(here: Workspace, typed: str, given: feedback.Round) -> Outcome:
    if not (typed or given.slug):
        raise BadInput("The feedback names no plan.", "Run `ox plan feedback apply SLUG`, or give it a `slug`.")
    with _changing(here) as saved:
        plan = lookup.pick(saved, typed or given.slug)
        if given.slug.lower() not in ("", plan.slug.lower(), plan.name.lower(), plan.id.lower()):
            raise BadInput(f"The feedback is for {given.slug!r}, not {plan.slug}.", "Mend or remove its `slug`.")
        return _write(here, plan, feedback.round_writes(plan, given, here.author.name), "feedback on")


def resolve(here: Workspace, typed: str, anchor: str, state: str, commit: str = "", note: str = "") -> Outcome:
    with _changing(here) as saved:
        plan = lookup.pick(saved, typed)
        writes = feedback.resolution_writes(plan, anchor, state, commit, note, here.author.name)
        return _write(here, plan, writes, "resolved feedback on")
