"""Lists plans, and finds one by what a person typed. The search index picks them, so that only those are read."""

from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches

from core import wording
from core.errors import BadInput
from core.repo import git, history
from core.repo.snapshot import Snapshot, blob
from core.search import records
from core.workspace.workspace import Workspace
from ledger.checks import one_of
from ledger.listing import Page
from ledger.plans import copies, review
from ledger.plans.plan import EVENTS, FOLDER, META, STATUSES, TEXT, Plan, parse
from ledger.plans.source import SOURCE


def _load(snapshot: Snapshot, names: Iterable[str]) -> Iterator[Plan]:
    """The plans in these folders. A folder with none of a plan's files is skipped."""
    for name in names:
        files = {}
        for path, entry in snapshot.walk(f"{FOLDER}/{name}"):
            file = path.removeprefix(f"{FOLDER}/{name}/")
            if file in (TEXT, META, EVENTS) or (file.startswith("feedback/") and file.endswith(".json")):
                files[file] = blob(snapshot.checkout, entry.id)
        if files:
            yield parse(name, files)


def every(snapshot: Snapshot) -> list[Plan]:
    """Reads them all. The last updated comes first."""
    return sorted(_load(snapshot, snapshot.names(FOLDER)), key=lambda plan: (plan.updated, plan.name), reverse=True)


def listed(here: Workspace, statuses: Sequence[str] = (), limit: int = 0) -> Page[Plan]:
    """The last updated first."""
    names = newest(here, statuses, limit)
    return Page(load(here, names), names.total)


def newest(here: Workspace, statuses: Sequence[str] = (), limit: int = 0) -> Page[str]:
    """As `listed`, but only their folders' names."""
    wanted = [one_of(STATUSES, each, "status") for each in statuses]
    query = records.Query("plan", {"status": wanted} if wanted else {})
    with records.opened(here, SOURCE, "ledger") as searcher:
        return Page(records.ids(searcher, query, "order", limit), records.count(searcher, query))


def load(here: Workspace, names: Iterable[str]) -> list[Plan]:
    return list(_load(Snapshot.of(here.checkout("ledger")), names))


def candidates(here: Workspace, typed: str) -> list[Plan]:
    """The plans that have this folder name, slug or plan id."""
    wanted = typed.strip().rstrip("/").lower()
    with records.opened(here, SOURCE, "ledger") as searcher:
        names = records.ids(searcher, records.Query("plan", {"name": [wanted]}))
    if wanted and wanted.isprintable() and "/" not in wanted and wanted not in names:
        names.append(wanted)  # the index leaves out a folder that holds only LFS pointers
    return load(here, names)


def match(saved: Sequence[Plan], typed: str) -> Plan | None:
    """By folder name, or else by slug or plan id."""
    wanted = typed.strip().rstrip("/").lower()
    found = [plan for plan in saved if plan.name.lower() == wanted]
    found = found or [plan for plan in saved if wanted and wanted in (plan.slug.lower(), plan.id.lower())]
    if len(found) > 1:
        names = wording.some([plan.name for plan in found], 10)
        raise BadInput(f"{typed!r} fits more than one plan.", f"Give the folder's name instead: {names}.")
    return found[0] if found else None


def pick(saved: Sequence[Plan], typed: str, slugs: Sequence[str] = ()) -> Plan:
    """As `match`, but refuses a name that fits none, and suggests the nearest of `slugs` or of their own."""
    plan = match(saved, typed)
    if plan:
        return plan
    near = get_close_matches(typed, [*slugs, *(each.slug for each in saved)], 1)
    suggestion = f"Did you mean {near[0]}? " if near else ""
    raise BadInput(f"There is no plan {typed[:100]!r}.", f"{suggestion}`ox plan list` shows them.")


def find(here: Workspace, typed: str) -> Plan:
    saved = candidates(here, typed)
    if saved:
        return pick(saved, typed)
    with records.opened(here, SOURCE, "ledger") as searcher:
        return pick([], typed, records.key_values(searcher, "plan", "slug"))


def view(here: Workspace, typed: str) -> Plan:
    """As `find`, and remembers the text, since the reader may edit it and save it again."""
    plan = find(here, typed)
    copies.remember_shown(here.checkout("ledger"), plan)
    return plan


def earlier_text(here: Workspace, plan: Plan) -> bytes | None:
    """Its text before the last revision. None for a plan that was never revised."""
    ledger = here.checkout("ledger")
    head = ledger.head() if plan.revisions[1:] else None
    if head is None:
        return None
    path = plan.path(TEXT)
    commits = git.text(ledger.path, "rev-list", "-2", head, "--", path).split()
    return history.contents(ledger, commits[1], [path]).get(path) if commits[1:] else None


def conflicts(here: Workspace, plan: Plan) -> list[str]:
    """The ids of the open conflicts that hold another version of the plan's text."""
    from merge.conflicts import still_open

    return [each.id for each in still_open(here.checkout("ledger")) if each.path == plan.path(TEXT)]


def malformed(snapshot: Snapshot) -> Iterator[str]:
    for plan in every(snapshot):
        yield from plan.faults
        if not plan.is_newer:
            yield from (f"{path}: {why}" for path, why in review.fold(plan).failures.items())
