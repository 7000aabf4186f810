"""The plans of one commit, and finding one by what a person typed."""

from collections.abc import Iterator, Sequence

from core import wording
from core.errors import BadInput
from core.repo import snapshot as snapshots
from core.repo.snapshot import Snapshot
from ledger.plans import plan as plans
from ledger.plans import review
from ledger.plans.plan import EVENTS, FOLDER, META, TEXT, Plan


def every(snapshot: Snapshot) -> list[Plan]:
    """The last updated first."""
    folders: dict[str, dict[str, bytes]] = {}
    for path, entry in snapshot.walk(FOLDER):
        name, _, file = path.removeprefix(f"{FOLDER}/").partition("/")
        if file in (TEXT, META, EVENTS) or (file.startswith("feedback/") and file.endswith(".json")):
            folders.setdefault(name, {})[file] = snapshots.blob(snapshot.checkout, entry.id)
    found = (plans.parse(name, files) for name, files in folders.items())
    return sorted(found, key=lambda plan: (plan.updated, plan.name), reverse=True)


def match(saved: Sequence[Plan], typed: str) -> Plan | None:
    """By folder name, slug or plan id."""
    wanted = typed.strip().rstrip("/").lower()
    found = [plan for plan in saved if plan.name.lower() == wanted]
    found = found or [plan for plan in saved if wanted and wanted in (plan.slug.lower(), plan.id.lower())]
    if found[1:]:
        names = wording.some([plan.name for plan in found], 10)
        raise BadInput(f"{typed!r} fits more than one plan.", f"Give the folder's name instead: {names}.")
    return found[0] if found else None


def pick(saved: Sequence[Plan], typed: str) -> Plan:
    if plan := match(saved, typed):
        return plan
    from difflib import get_close_matches

    near = "".join(f"Did you mean {slug}? " for slug in get_close_matches(typed, [plan.slug for plan in saved], 1))
    raise BadInput(f"There is no plan {typed[:100]!r}.", f"{near}`ox plan list` shows them.")


def malformed(snapshot: Snapshot) -> Iterator[str]:
    for plan in every(snapshot):
        yield from plan.faults
        yield from (f"{path}: {why}" for path, why in review.fold(plan).failures.items())
