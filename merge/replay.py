"""Builds the local commits again on upstream, as a plan says.

It makes objects only and never touches the index or the work tree, so there is no half-done rebase to be
stuck in: aborting is dropping the result. Each commit keeps its author, date and message.
"""

from collections import defaultdict
from dataclasses import replace

from core.errors import OxError
from core.repo import history
from core.repo.history import Commit, Entry
from merge import audit
from merge.audit import Resolved
from merge.plan import ReplayPlan, Span


def replay(span: Span, plan: ReplayPlan) -> str | None:
    """Writes the replayed commits, and returns the new tip."""
    checkout = span.checkout
    if span.local is None or not (plan.files or plan.beside or plan.resolved):
        return span.upstream
    originals = history.commits(checkout, span.local, [span.fork, span.upstream, *span.pushed])
    originals = originals or [Commit(checkout.author(), "replay: local changes\n")]
    # A change that no ordinary commit made came from a merge commit, and goes into the last one.
    last_commit: dict[str, int] = defaultdict(lambda: len(originals) - 1)
    files: list[dict[str, Entry | None]] = [{} for _ in originals]
    for number, commit in enumerate(originals):
        for path, entry in commit.files.items():
            last_commit[path] = number
            if path in plan.files and path not in plan.merged and not plan.final_only:
                files[number][path] = entry
    for path, entry in plan.files.items():
        files[last_commit[path]][path] = entry
    for path, records in plan.beside.items():
        files[last_commit[path]].update(records)
    resolved: dict[int, list[Resolved]] = defaultdict(list)
    for each in plan.resolved:
        resolved[last_commit[each.path]].append(each)

    series = [
        replace(commit, files=files[number], message=audit.with_trailers(commit.message, resolved[number]))
        for number, commit in enumerate(originals)
    ]
    series = [commit for commit in series if commit.files or audit.has_trailers(commit.message)]
    tip = history.write(checkout, span.upstream, series, plan.blobs, committer=checkout.author())
    _verify(span, plan, tip)
    return tip


def _verify(span: Span, plan: ReplayPlan, tip: str | None) -> None:
    """The last guard before the team sees it: the result differs from upstream by the plan and no more."""
    wanted = plan.files | {path: entry for records in plan.beside.values() for path, entry in records.items()}
    found = history.difference(span.checkout, span.upstream, tip)
    stray = [path for path, change in found.items() if path not in wanted or wanted[path] != change.new]
    if stray:
        raise OxError(
            f"Replaying would have changed {stray[0]} by mistake, so nothing was changed.",
            f"Your work is safe in {span.checkout.path}. Rename that file there and sync again.",
        )
