"""Saves a plan, changes its status, and gives and resolves feedback, for every front end."""

import os
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace

from core import formats, json_values, locks, secrets
from core.errors import BadInput, NeedsPerson, OxError
from core.json_values import Record, filled
from core.repo import store
from core.repo.pending import Write
from core.repo.snapshot import Snapshot
from core.workspace.workspace import Workspace
from ledger.plans import changes, copies, feedback, lookup
from ledger.plans.drafts import Draft
from ledger.plans.plan import TEXT, Plan, heading, parse


@dataclass(frozen=True)
class Outcome:
    plan: Plan  # as it stands afterwards
    changed: bool
    event: str = ""
    merge: str = ""  # with a revision that the saved copy lacked: "merged", or "waiting" for the next sync's tiers


def _lock(here: Workspace) -> AbstractContextManager[object]:
    """Agents on one machine take turns, so that each decides on what the one before it wrote."""
    return locks.held(here.open("ledger").own / "plans.lock", 60)


def _writable(plan: Plan) -> Plan:
    if plan.is_newer:
        raise OxError(f"The plan {plan.slug} cannot be changed: {formats.NEWER}.", "Nothing was stored.")
    return plan


def target(here: Workspace, draft: Draft) -> Plan:
    """The open plan that a draft revises, or else a new one, which has no files yet."""
    return changes.choose_target(lambda name: lookup.match(lookup.candidates(here, name), name), draft)


def _write(here: Workspace, plan: Plan, writes: Sequence[Write], event: str, body: str = "") -> Outcome:
    if writes:
        store.save(here.checkout("ledger"), writes, f"plan: {event} {plan.name}\n{body}", here.author)
    # The result is computed, not read back: behind a busy lock the writes are safe, but not committed yet.
    files = dict(plan.files)
    for write in writes:
        name = write.path.removeprefix(f"{plan.path()}/")
        kept = files.get(name, b"") + b"\n" if write.append else b""
        files[name] = kept + (write.data or b"")
    return Outcome(parse(plan.name, files), bool(writes), event if writes else "unchanged")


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
    checkout = here.checkout("ledger")
    edited = draft.text.encode()
    with _lock(here):
        plan = _writable(target(here, draft))
        base = plan.files.get(TEXT) if overwrite else copies.origin(checkout, plan, edited)
        text, merge = _revision(plan, base, edited)
        if merge and draft.topic == heading((base or b"").decode(errors="replace")):
            draft = replace(draft, topic=plan.topic)  # if it differs, it was the teammate who changed it
        read = Snapshot.of(checkout).read
        files = [Write(plan.path(name), data, replaces=read(plan.path(name))) for name, data in attached.items()]
        writes = [write for write in (text, *files) if write.data != write.replaces]
        if writes or draft.kind not in ("", plan.noted("kind") or "plan"):
            writes += changes.save_writes(plan, here.key, draft, _who(here))
        body = "\nMerged line by line with a revision that the saved copy lacked.\n" if merge == "merged" else ""
        outcome = _write(here, plan, writes, "revised" if plan.files else "created", body)
        copies.remember_saved(checkout, plan, edited)
    return replace(outcome, merge=merge)


def _revision(plan: Plan, base: bytes | None, edited: bytes) -> tuple[Write, str]:
    """The write of the plan's text, and the value for `Outcome.merge`."""
    path = plan.path(TEXT)
    current = plan.files.get(TEXT)
    if current in (base, edited):
        return Write(path, edited, replaces=current), ""
    from merge import checks
    from merge.tiers import clean
    from merge.versions import Merged, Versions

    versions = Versions(path=path, base=base, remote=current, local=edited)
    verdict = checks.checked(versions, clean.merge(versions))
    if isinstance(verdict, Merged):
        return Write(path, verdict.content, replaces=current), "merged"
    return Write(path, edited, replaces=base), "waiting"


def move(here: Workspace, typed: str, event: str, session: str = "", **details: str) -> Outcome:
    """`event` is approved, worked, realized (`produced`), abandoned (`reason`) or superseded (`superseded_by`)."""
    checked = filled(**{name: feedback.checked_text(value, f"`{name}`") for name, value in details.items()})
    with _lock(here):
        plan = _writable(lookup.find(here, typed))
        if event == "superseded":
            successor = lookup.find(here, checked.get("superseded_by", ""))
            if successor.name == plan.name:
                raise BadInput("A plan cannot supersede itself.", "Save its successor first, and name that with --by.")
            is_unique = sum(each.slug == successor.slug for each in lookup.candidates(here, successor.slug)) == 1
            checked["superseded_by"] = successor.slug if is_unique else successor.name
        return _write(here, plan, changes.move_writes(plan, here.key, event, _who(here, session), checked), event)


def move_back(here: Workspace, before: Plan, after: Plan) -> Outcome:
    """Gives a plan the status that it had before a move, unless it has moved again."""
    with _lock(here):
        plan = _writable(lookup.find(here, after.name))
        if plan.standing != after.standing:
            raise NeedsPerson(f"The plan is {plan.standing} by now.", "Nothing was undone.")
        details = filled(**{name: before.detail(name) for name in ("produced", "reason", "superseded_by")})
        event = "reopened" if before.status == "draft" else before.status
        line = {"event": event, "status": before.status} | _who(here) | details
        return _write(here, plan, changes.event_writes(plan, here.key, line, {}), event)


def apply(here: Workspace, typed: str, given: feedback.Round) -> Outcome:
    if not (typed or given.slug):
        raise BadInput("The feedback names no plan.", "Run `ox plan feedback apply SLUG`, or give it a `slug`.")
    with _lock(here):
        plan = _writable(lookup.find(here, typed or given.slug))
        if given.slug.lower() not in ("", plan.slug.lower(), plan.name.lower(), plan.id.lower()):
            raise BadInput(f"The feedback is for {given.slug!r}, not {plan.slug}.", "Mend or remove its `slug`.")
        return _write(here, plan, feedback.round_writes(plan, given, here.author.name), "feedback on")


def resolve(here: Workspace, typed: str, anchor: str, state: str, commit: str = "", note: str = "") -> Outcome:
    with _lock(here):
        plan = _writable(lookup.find(here, typed))
        writes = feedback.resolution_writes(plan, anchor, state, commit, note, here.author.name)
        return _write(here, plan, writes, "resolved feedback on")
