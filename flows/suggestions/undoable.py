"""A person's approval or rejection of a suggestion, with a function that takes it back and says what it did."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from core.workspace.workspace import Workspace
from flows.suggestions import review
from flows.suggestions.review import Waiting
from teamctx.memories import drafts, lookup, undo
from teamctx.memories.editor import Editor

Undo = Callable[[], str]


def approve(one: Waiting, edits: Mapping[str, Any] | None = None) -> Undo:
    here = one.here
    draft = review.draft_named(here, one.suggestion.id)
    if draft:
        return partial(_take_back, here, review.approve_draft(here, draft, edits))
    names = [each.memory for each in one.suggestion.changes]
    before = [lookup.by_id(here, name) for name in names]
    review.approve(here, one.suggestion.id, edits)
    after = [lookup.by_id(here, name) for name in names]
    changes = [undo.Change(old, new) for old, new in zip(before, after, strict=True) if new]
    return partial(undo.undo, Editor(here), changes)


def reject(one: Waiting) -> Undo:
    draft = review.draft_named(one.here, one.suggestion.id)
    if draft:
        return partial(_take_back, one.here, drafts.reject(one.here, draft))
    review.reject(one.here, one.suggestion.id)
    return partial(_reopen, one)


def _take_back(here: Workspace, decision: drafts.Decision) -> str:
    drafts.take_back(here, decision)
    return "What the agent wrote is waiting again."


def _reopen(one: Waiting) -> str:
    review.reopen(one.here, one.suggestion.id)
    return "What you rejected is waiting again."
