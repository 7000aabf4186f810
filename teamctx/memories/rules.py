"""What a memory may hold, and who may change it. `teamctx.memories.editor` holds every write to these rules."""

from collections.abc import Collection, Iterable
from dataclasses import replace

from core import dates, formats, ids, secrets, strings, text
from core.errors import BadInput
from teamctx.memories.model import CHOICES, GONE, PEOPLE_ONLY, Fields, Memory

LONGEST = {"text": 100_000, "title": 200, "rationale": 20_000, "alternatives": 20_000, "reason": 2000}  # characters
MOST = {"tags": 50, "paths": 50, "citations": 50}
_LONGEST_ITEM = 500


def _distinct(values: Iterable[str]) -> tuple[str, ...]:
    one_line = (" ".join(value.split()) for value in values)
    return tuple(dict.fromkeys(filter(None, one_line)))


def chosen(name: str, typed: str) -> str:
    """The category, scope, state or `shown` that was typed, or BadInput."""
    value = typed.strip().lower()
    if value not in CHOICES[name]:
        raise BadInput(f"{typed[:40]!r} is no {name} of a memory.", f"Choose from {', '.join(CHOICES[name])}.")
    return value


def checked(fields: Fields, before: Fields | None = None) -> Fields:
    """The fields tidied, or BadInput. Only those that differ from `before` are checked."""
    tidy = replace(
        fields,
        text=text.normalise(fields.text).strip("\n").rstrip(),
        title=" ".join(fields.title.split()),
        category=fields.category.strip().lower(),
        scope=fields.scope.strip().lower(),
        shown=fields.shown.strip().lower(),
        tags=_distinct(each.lstrip("#") for each in fields.tags),
        paths=_distinct(fields.paths),
    )
    changed = {name: value for name, value in vars(tidy).items() if not before or value != getattr(before, name)}
    if "text" in changed and not tidy.text.strip():
        raise BadInput("A memory needs some text.", "Nothing was saved.")
    for name, value in changed.items():
        if name in CHOICES:
            chosen(name, value)
        if name in LONGEST or name in MOST:
            _check_content(name, value)
    if changed.get("expires"):
        tidy = replace(tidy, expires=dates.parse(tidy.expires, "The expiry date").date().isoformat())
    return replace(tidy, project=tidy.project if tidy.scope == "project" else "")


def _check_content(name: str, value: str | tuple[object, ...]) -> None:
    limit, unit = (LONGEST[name], "characters") if name in LONGEST else (MOST[name], "items")
    if len(value) > limit:
        raise BadInput(f"A memory's {name} may have {limit:,} {unit} at most.", "Nothing was saved. Shorten it.")
    for item in [value] if isinstance(value, str) else map(str, value):
        if name in MOST and len(item) > _LONGEST_ITEM:
            raise BadInput(f"One of the {name} is longer than {_LONGEST_ITEM} characters.", "Nothing was saved.")
        if "\0" in item or strings.encodable(item) != item:
            raise BadInput(f"The memory's {name} is not valid text.", "Nothing was saved. Give it as UTF-8.")
        secrets.refuse(item, f"The memory's {name}")


def check_format(memory: Memory) -> None:
    """Refuses to show or change a memory of which this ox cannot read the whole."""
    if memory.newer_format:
        raise BadInput(f"The memory {ids.short(memory.id)} cannot be opened: {formats.NEWER}.", "Nothing was changed.")


def check_can_be_shown(after: Fields, before: Fields) -> None:
    is_changed = (after.shown, after.paths) != (before.shown, before.paths)
    if is_changed and after.shown == "files" and not (after.paths or after.citations):
        raise BadInput("It names no files, so it would never be shown.", "Name some files, or set it to `always`.")


def check_agent_has_read(memory: Memory, seen: Collection[str] | None) -> None:
    """`seen` holds the heads that the agent last read or wrote, and is None if it has done neither."""
    if seen is not None and set(seen) != set(memory.head_ids):
        raise BadInput("That memory has changed since you read it.", "Nothing was saved. Call memory_read again.")
    if seen is None and memory.forks:
        raise BadInput("That memory was edited two ways at once.", "Nothing was saved. See both with memory_read.")


def check_agent_may_change(after: Fields, before: Fields, project: str) -> None:
    if (before.scope, before.project) != ("project", project):
        raise BadInput("An agent may change only its own project's memories.", "Ask your user to change this one.")
    for name in PEOPLE_ONLY:
        if getattr(after, name) != getattr(before, name):
            raise BadInput(f"Only a person can set a memory's `{name}`.", "Nothing was saved.")
    if before.state in GONE or after.state in GONE or not before.enabled:
        raise BadInput("That memory is deleted or switched off, which only a person can undo.", "Nothing was saved.")
    if before.pinned and after.state != before.state:
        raise BadInput("That memory is pinned, so only a person can retire it.", "Tell your user why it should go.")
