"""Writing and editing a memory. The form names the versions that it was opened from, and replaces only those."""

from typing import Any

from starlette.responses import Response

from cli import written
from cli.ui import memory_text
from cli.ui.pages.memories import changed, titles
from cli.ui.pages.memory import cited, named, require_code_as_shown
from cli.ui.request import Note, Routes, Visit, refusal
from core.errors import BadInput, OxError
from flows.corrections import writing
from teamctx.memories import lookup, rules, undo
from teamctx.memories.editor import Editor
from teamctx.memories.lookup import Stored
from teamctx.memories.model import CATEGORIES, GONE, PROSE, Fields, Memory

_TEXTS = ("text", "title", "category", "scope", "rationale", "alternatives", "shown", "expires")
_LISTS = {"tags": ", ", "paths": "\n", "citations": "\n"}
_SWITCHES = ("pinned", "enabled")
_AUDIENCES = {"project": "everyone on the project", "team": "the whole team", "personal": "you alone"}


def _form_values(fields: Fields) -> dict[str, str]:
    """As the form's controls hold them."""
    return (
        {name: getattr(fields, name) for name in _TEXTS}
        | {name: gap.join(map(str, getattr(fields, name))) for name, gap in _LISTS.items()}
        | {name: "on" if getattr(fields, name) else "" for name in _SWITCHES}
    )


def _shown(memory: Memory) -> dict[str, str]:
    """Rival texts stand one below the other."""
    return _form_values(memory.now) | {name: memory.said(name, "\n\n") for name in PROSE}


def _typed(visit: Visit) -> dict[str, str]:
    return {name: visit.get(name) for name in _form_values(Fields())}


def _touched(visit: Visit, shown: dict[str, str]) -> dict[str, str]:
    return {name: value for name, value in _typed(visit).items() if value != shown[name]}


def _changes(visit: Visit, writer: Editor, before: Fields, shown: dict[str, str]) -> dict[str, Any]:
    """Only what the person touched, so that a teammate's edit of another field does not clash."""
    typed = _typed(visit)
    renew = visit.get("renew")
    changes: dict[str, Any] = _touched(visit, shown)
    changes |= {"citations": typed["citations"]} if renew else {}
    for name in changes.keys() & _SWITCHES:
        changes[name] = bool(changes[name])
    for name in changes.keys() & _LISTS.keys():
        separator = _LISTS[name].strip(" ")
        changes[name] = tuple(each.strip() for each in changes[name].split(separator) if each.strip())
    if "citations" in changes:
        kept = {str(each): each for each in before.citations}
        citations = tuple(kept.get(each) or writer.cite([each])[0] for each in changes["citations"])
        changes["citations"] = writer.renewed(citations) if renew else citations
    return changes


def _prose(visit: Visit, typed: dict[str, str]) -> object:
    texts: dict[str, Any] = {name: typed[name][: rules.LONGEST[name]] for name in PROSE}
    return memory_text.prose(visit, Fields(**texts))


def _form(
    visit: Visit, opened: Stored | None, typed: dict[str, str], error: OxError | None = None, since: str = ""
) -> Response:
    memory = opened and opened.memory
    return visit.page(
        "memories/editor.html",
        refusal(error) if error else None,
        memory=memory,
        heads=memory.head_ids if memory else [],
        sides=memory_text.sides(memory) if memory else [],
        typed=typed,
        cited=cited(visit, memory) if memory else "",
        since=since,
        prose=_prose(visit, typed),
        categories=CATEGORIES,
    )


def new(visit: Visit) -> Response:
    return _form(visit, None, _form_values(Fields()))


def edit(visit: Visit) -> Response:
    stored = named(visit)
    memory = stored.memory
    if memory.now.state in GONE:
        return visit.then(visit.url("memories", memory.id), Note("It is deleted, so restore it first.", "warn"))
    return _form(visit, stored, _shown(memory))


def preview(visit: Visit) -> Response:
    return visit.page("memories/prose.html", prose=_prose(visit, _typed(visit)))


def create(visit: Visit) -> Response:
    if visit.get("preview"):
        return _form(visit, None, _typed(visit))
    writer = Editor(visit.here)
    try:
        fields = Fields(**_changes(visit, writer, Fields(), _form_values(Fields())))
        stored, done = writing.remember(writer, fields)
    except OxError as error:
        return _form(visit, None, _typed(visit), error)
    repeat = written.warning(done)
    said = " ".join(filter(None, (f"Remembered {titles([stored.memory.now.heading])}.", repeat)))
    address = visit.url("memories", stored.memory.id)
    return changed(visit, address, said, [undo.Change(None, stored)], "warn" if repeat else "good")


def _shown_again(visit: Visit, opened: Stored, stored: Stored) -> Response:
    """A move cannot stand beside another change, so the person sees that first, with their own on top of it."""
    current = stored.memory
    if current.now.state in GONE:
        error = BadInput("It was deleted meanwhile, so it cannot be moved.", "Save it where it was to bring it back.")
        return _form(visit, opened, _typed(visit), error)
    what = "It was moved" if current.now.scope != opened.memory.now.scope else "It has changed"
    error = BadInput(f"{what} while you were editing. Nothing was saved.", "Check it, and save again.")
    typed = _shown(current) | _touched(visit, _shown(opened.memory))
    return _form(visit, stored, typed, error, memory_text.difference(opened.memory.now, current.now))


def save(visit: Visit) -> Response:
    stored = named(visit)
    writer = Editor(visit.here)
    typed = _typed(visit)
    homes = lookup.homes(visit.here, stored.memory.id)
    opened = next(filter(None, (undo.as_opened(each, visit.all("heads")) for each in homes)), None)
    if not opened:
        moved = BadInput("It was moved while you were editing. Nothing was saved.", "Check the scope, and save again.")
        return _form(visit, stored, typed | {"scope": stored.memory.now.scope}, moved)
    if visit.get("preview"):
        return _form(visit, opened, typed)
    has_changed = opened.memory.heads != stored.memory.heads
    is_moving = len({typed["scope"], opened.memory.now.scope, stored.memory.now.scope}) > 1
    if has_changed and is_moving:
        return _shown_again(visit, opened, stored)
    try:
        if visit.get("renew") and visit.all("cited"):
            require_code_as_shown(visit, opened.memory)
        changes = _changes(visit, writer, opened.memory.now, _shown(opened.memory))
        # To change only a setting is not to choose between rival texts.
        is_settling = bool(opened.memory.forks) and (not changes or not changes.keys().isdisjoint(PROSE))
        after = writer.change(opened, **changes | ({name: typed[name] for name in PROSE} if is_settling else {}))
    except OxError as error:
        return _form(visit, opened, typed, error)
    if after is opened:
        return visit.then(visit.url("memories", stored.memory.id), Note("Nothing had changed."))
    return _saved(visit, opened, after, stored.memory, is_settling)


def _saved(visit: Visit, opened: Stored, saved: Stored, found: Memory, is_settling: bool) -> Response:
    """`found` is the memory as it stood just before the save, which may be newer than what was opened."""
    before = opened.memory
    after = saved.memory
    current = (lookup.by_id(visit.here, after.id) or saved).memory
    has_changed = before.heads != found.heads
    address = visit.url("memories", after.id)
    said = f"Saved {titles([after.now.heading if current.forks else current.now.heading])}."
    if after.now.scope != before.now.scope:
        said += f" It is now seen by {_AUDIENCES[after.now.scope]}."
    if current.forks:
        why = "It had changed meanwhile." if has_changed else "It is still edited two ways."
        return visit.wrote(address, Note(f"{said} {why} Both edits are kept below.", "warn"))
    if found.now.state in GONE:
        return visit.wrote(address, Note(f"{said} It had been deleted meanwhile, and is back now.", "warn"))
    if is_settling:
        said += " This text replaces both of the concurrent edits."
    if has_changed:
        said += " It had changed meanwhile, and both edits are in it."
    if found.now.state != before.now.state:
        said += f" It is {found.now.state} now."
    return changed(visit, address, said, [undo.Change(opened, saved)])


ROUTES: Routes = (
    ("GET", "memories/new", new),
    ("POST", "memories/new", create),
    ("POST", "memories/preview", preview),
    ("GET", "memories/{id}/edit", edit),
    ("POST", "memories/{id}/edit", save),
)
