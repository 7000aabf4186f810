"""The tools that write. `Editor(limited=True)` decides what an agent may change."""

import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Annotated

from pydantic import Field

from cli import writing, written
from cli.mcp.call import CURRENT, Call, heads
from cli.mcp.reading import Id, Path
from core import ids
from core.errors import BadInput
from core.search import quoting
from flows.corrections import replacing
from flows.corrections.writing import put, remember
from ledger.murmurs import send
from ledger.murmurs.murmur import IMPORTANCES
from teamctx import named, observations, put_input
from teamctx.memories import quota, rules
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
_REPLACES = Field(max_length=300, description="The id of an observation, memory or document that this makes untrue.")
_BRANCH_ONLY = Field(description="It is true only of this branch's work. Others get it once that is merged.")
_HOW_TO_REPLACE = 'memory_update(id="{}", replaces=ID)'


def memory_write(
    text: Annotated[str, _TEXT],
    title: Annotated[str, _TITLE] = "",
    category: Annotated[str, _CATEGORY] = "note",
    tags: Sequence[str] = (),
    cite: Annotated[Sequence[Path], _CITE] = (),
    rationale: Annotated[str, _RATIONALE] = "",
    alternatives: Annotated[str, _ALTERNATIVES] = "",
    replaces: Annotated[str, _REPLACES] = "",
    branch_only: Annotated[bool, _BRANCH_ONLY] = False,
) -> str:
    """Save one lasting fact about this project as a curated memory, which the whole team and its agents will see.

    Save what the next agent could not learn from the code: a decision and its reason, a trap, a convention, the cause
    of a hard bug. Search first, and prefer memory_update to a repeat. Never save secrets or the progress of a task.
    """
    call = CURRENT.get()
    editor = call.editor
    fields = Fields(text, title, category=category, tags=tuple(tags), rationale=rationale, alternatives=alternatives)
    fields = editor.check(replace(fields, citations=editor.cite(cite)))
    write = partial(
        remember, editor, fields, replaces=_as_seen(call, replaces), branch_only=branch_only, by_meaning=True
    )
    stored, done = quota.within_allowance(call.here.key, write)
    lines = [_report_saved(call, "Saved", stored), *written.lines(done, call.here.key, _HOW_TO_REPLACE)]
    if done.twin:
        repeated = f"{quoting.inert(ids.short(done.twin.id))}, {quoting.quoted(done.twin.heading, 200)}"
        lines.append(f"It nearly repeats memory {repeated}. If they say the same, retire one.")
    elif done.namesake:
        lines.append(quoting.inert(written.warning(done)))
    return "\n".join(lines)


def memory_update(
    id: Id,
    text: Annotated[str | None, _TEXT] = None,
    title: Annotated[str | None, _TITLE] = None,
    category: Annotated[str | None, _CATEGORY] = None,
    tags: Sequence[str] | None = None,
    cite: Annotated[Sequence[Path] | None, _CITE] = None,
    rationale: Annotated[str | None, _RATIONALE] = None,
    alternatives: Annotated[str | None, _ALTERNATIVES] = None,
    still_true: Annotated[
        bool, Field(description='You have checked it against the code: clear "needs check".')
    ] = False,
    replaces: Annotated[str, _REPLACES] = "",
) -> str:
    """Correct or extend one of this project's curated memories. Read it first. Earlier versions are kept.

    Each argument that you give replaces that field whole, and the others stay. When a memory "needs check",
    memory_read shows what changed in its code. Give `still_true`, with a new text if it needs one. With only
    `replaces`, `id` may be an observation's too.
    """
    is_edit = still_true or any(
        each is not None for each in (text, title, category, tags, cite, rationale, alternatives)
    )
    if replaces.strip() and is_edit:
        raise BadInput("`replaces` goes in a call of its own.", "Nothing was changed.")
    if replaces.strip():
        return _replace(replaces, id)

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
        if still_true:
            return editor.confirm(editor.change(stored, "edit", **changes))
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


def _replace(typed: str, successor: str) -> str:
    call = CURRENT.get()
    write = partial(replacing.replace_by, call.editor, _as_seen(call, typed), successor)
    replaced, _ = quota.within_allowance(call.here.key, write)
    call.subject = replaced[0].id
    return _finish(call, "team", "\n".join(written.replaced_lines(replaced)))


def _as_seen(call: Call, typed: str) -> list[str]:
    """The id of the record to replace, if one is named. A memory must not have changed since the agent read it."""
    if not typed.strip():
        return []
    record = named.find(call.here, typed)
    if record.stored:
        rules.check_agent_has_read(record.stored.memory, call.seen.get(record.id))
    return [record.id]


def observation_put(
    text: Annotated[str, Field(description="One self-contained fact, in a sentence or two.")],
    category: Annotated[str, Field(description=f"One of {', '.join(observations.CATEGORIES)}, if any fits.")] = "",
    replaces: Annotated[str, _REPLACES] = "",
    branch_only: Annotated[bool, _BRANCH_ONLY] = False,
) -> str:
    """Record something that you noticed or did in the team's raw log, where search will find it.

    An observation cannot be edited, and is not listed at the start of a session. For a fact that every later agent
    should know, use memory_write.
    """
    call = CURRENT.get()
    given = {"content": text, "category": category} if category else {"content": text}
    facts = put_input.parse(json.dumps(given))
    old = _as_seen(call, replaces)
    write = partial(
        put,
        call.here,
        facts,
        agent=call.agent,
        session=call.session,
        replaces=old,
        branch_only=branch_only,
        by_meaning=True,
    )
    done = quota.within_allowance(call.here.key, write) if old else write()
    (call.subject,) = done.ids
    answer = _finish(call, "team", f"Recorded observation {call.subject}.")
    return "\n".join([answer, *written.lines(done, call.here.key, _HOW_TO_REPLACE)])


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
        after = edit(call.editor, before)
        return after if heads(after) != heads(before) else None

    stored = quota.within_allowance(call.here.key, write, bool)
    return _report_saved(call, verb, stored) if stored else "The memory says that already, so nothing was changed."


def _report_saved(call: Call, verb: str, stored: Stored) -> str:
    call.subject = stored.memory.id
    call.seen[call.subject] = heads(stored)
    waits = " Teammates' agents get that once a person has approved it." if stored.memory.drafts else ""
    return _finish(call, "team", f"{verb}: memory {quoting.inert(call.subject)}.{waits}")


def _finish(call: Call, kind: str, answer: str) -> str:
    """Pushes if OX_SYNC asks for it. A failed push is no error, or the agent would write it again."""
    if writing.always_syncs():
        from cli import syncing

        failure = syncing.publish(call.here, kind)
        if failure:
            answer += f"\nIt is kept here but not pushed, so do not write it again: {quoting.quoted(failure, 500)}"
    notice = call.here.notice
    return f"{answer}\nTell your user that it is {notice}." if notice else answer
