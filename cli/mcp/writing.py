"""The tools that write. `Editor(limited=True)` decides what an agent may change."""

import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Annotated

from pydantic import Field

from cli import writing
from cli.mcp.call import CURRENT, Call, heads
from cli.mcp.reading import Id, Path
from core import ids
from core.errors import BadInput
from core.search import quoting
from ledger.murmurs import send
from ledger.murmurs.murmur import IMPORTANCES
from teamctx import observations, put_input
from teamctx.memories import lookup, quota, rules
from teamctx.memories.editor import Editor
from teamctx.memories.lookup import Stored
from teamctx.memories.model import CATEGORIES, Fields

_TEXT = Field(description="Markdown that makes sense without this conversation. [[id]] links to another memory.")
_TITLE = Field(description="The fact in one line. Later agents see it first.")
_CATEGORY = Field(description=f"One of {', '.join(CATEGORIES)}.")
_CITE = Field(
    max_length=50,
    description="The code that it rests on: `src/a.py`, `src/a.py:10-20` or a glob, from the project's root. "
    "The memory is flagged when that code changes.",
)
_RATIONALE = Field(description="For a decision: why.")
_ALTERNATIVES = Field(description="For a decision: what was rejected, and why.")


def memory_write(
    text: Annotated[str, _TEXT],
    title: Annotated[str, _TITLE] = "",
    category: Annotated[str, _CATEGORY] = "note",
    tags: Sequence[str] = (),
    cite: Annotated[Sequence[Path], _CITE] = (),
    rationale: Annotated[str, _RATIONALE] = "",
    alternatives: Annotated[str, _ALTERNATIVES] = "",
) -> str:
    """Save one lasting fact about this project as a curated memory, which the whole team and its agents will see.

    Save what the next agent could not learn from the code: a decision and its reason, a trap, a convention, the cause
    of a hard bug. Search first, and prefer memory_update to a repeat. Never save secrets or the progress of a task.
    """
    call = CURRENT.get()
    editor = Editor(call.here, call.agent, limited=True)
    fields = Fields(text, title, category=category, tags=tuple(tags), rationale=rationale, alternatives=alternatives)
    fields = editor.check(replace(fields, citations=editor.cite(cite)))
    twin = lookup.near_duplicate(call.here, fields.text)
    stored = quota.within_allowance(call.here.key, lambda: editor.create(fields))
    answer = _report_saved(call, "Saved", stored)
    if twin:
        repeated = f"{quoting.inert(ids.short(twin.id))}, {quoting.quoted(twin.heading, 200)}"
        answer += f"\nIt nearly repeats memory {repeated}. If they say the same, retire one."
    return answer


def memory_update(
    id: Id,
    text: Annotated[str | None, _TEXT] = None,
    title: Annotated[str | None, _TITLE] = None,
    category: Annotated[str | None, _CATEGORY] = None,
    tags: Sequence[str] | None = None,
    cite: Annotated[Sequence[Path] | None, _CITE] = None,
    rationale: Annotated[str | None, _RATIONALE] = None,
    alternatives: Annotated[str | None, _ALTERNATIVES] = None,
) -> str:
    """Correct or extend one of this project's curated memories. Read it first. Earlier versions are kept.

    Each argument that you give replaces that field whole, and the others stay. When a memory "needs check" and you have
    found it still true, give `cite` again to clear the flag.
    """

    def edit(editor: Editor, stored: Stored) -> Stored:
        given = {
            "text": text,
            "title": title,
            "category": category,
            "tags": None if tags is None else tuple(tags),
            "citations": None if cite is None else editor.cite(cite),
            "rationale": rationale,
            "alternatives": alternatives,
        }
        changes = {name: value for name, value in given.items() if value is not None}
        if not changes:
            raise BadInput("There is nothing to change.", "Give the new text, or another field.")
        return editor.change(stored, "edit", **changes)

    return _change(id, "Updated", edit)


def memory_retire(
    id: Id,
    reason: Annotated[str, Field(description="Why it no longer holds.")] = "",
    replaced_by: Annotated[str, Field(max_length=300, description="The id of the memory that holds now.")] = "",
) -> str:
    """Take one of this project's curated memories out of use because it is wrong or obsolete.

    It is hidden from agents, and a person can restore it. With `replaced_by` it is marked stale instead: it can still
    be found as history, and points to its successor. If only a detail is wrong, use memory_update.
    """
    if not replaced_by:
        return _change(id, "Retired", lambda editor, stored: editor.retire(stored, reason))
    successor = CURRENT.get().find(replaced_by)
    return _change(id, "Marked as stale", lambda editor, stored: editor.mark_stale(stored, reason, successor))


def observation_put(
    text: Annotated[str, Field(description="One self-contained fact, in a sentence or two.")],
    category: Annotated[str, Field(description=f"One of {', '.join(observations.CATEGORIES)}, if any fits.")] = "",
) -> str:
    """Record something that you noticed or did in the team's raw log, where search will find it.

    An observation cannot be edited, and is not listed at the start of a session. For a fact that every later agent
    should know, use memory_write.
    """
    call = CURRENT.get()
    given = {"content": text, "category": category} if category else {"content": text}
    facts = put_input.parse(json.dumps(given))
    (call.subject,) = observations.record(call.here.open("team"), facts, author=call.here.author, project=call.here.key)
    return _finish(call, "team", f"Recorded observation {call.subject}.")


def murmur(
    text: Annotated[str, Field(description="What you are doing now, in at most 500 bytes.")],
    files: Annotated[Sequence[Path], Field(max_length=50, description="The files, folders or globs concerned.")] = (),
    topic: Annotated[str, Field(description="One word.")] = "",
    importance: Annotated[str, Field(description=f"One of {', '.join(IMPORTANCES)}.")] = "normal",
) -> str:
    """Tell the agents that teammates are running in this project what you are working on, so that you do not collide.

    Use it when you start a change that others may run into. It is short-lived, so it is no place for a lasting fact.
    """
    call = CURRENT.get()
    content = json.dumps({"content": text})  # so that a text which looks like JSON stays text
    note = send.compose(call.here, content, topic=topic, importance=importance, files=files, agent=call.agent)
    send.publish(call.here, note, sync=not writing.always_syncs())
    call.subject = note.id
    return _finish(call, note.scope, f"Published murmur {note.id}.")


def _change(typed: str, verb: str, edit: Callable[[Editor, Stored], Stored]) -> str:
    call = CURRENT.get()

    def write() -> Stored | None:
        before = call.find(typed)
        rules.check_agent_has_read(before.memory, call.seen.get(before.memory.id))
        after = edit(Editor(call.here, call.agent, limited=True), before)
        return after if heads(after) != heads(before) else None

    stored = quota.within_allowance(call.here.key, write, bool)
    return _report_saved(call, verb, stored) if stored else "The memory says that already, so nothing was changed."


def _report_saved(call: Call, verb: str, stored: Stored) -> str:
    call.subject = stored.memory.id
    call.seen[call.subject] = heads(stored)
    return _finish(call, "team", f"{verb}: memory {quoting.inert(call.subject)}.")


def _finish(call: Call, kind: str, answer: str) -> str:
    """Pushes if OX_SYNC asks for it. A failed push is no error, or the agent would write it again."""
    if writing.always_syncs():
        from cli import syncing

        failure = syncing.publish(call.here, kind)
        if failure:
            answer += f"\nIt is kept here but not pushed, so do not write it again: {quoting.quoted(failure, 500)}"
    notice = call.here.notice
    return f"{answer}\nTell your user that it is {notice}." if notice else answer
