"""Reads a model's reply. One fault refuses all of it: a model that broke a rule may be obeying its data."""

import json
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from core import ids, secrets
from core.errors import BadInput
from core.models import runner
from flows.suggestions import merging
from flows.suggestions.request import LONGEST_TEXT, MOST_SUGGESTIONS, Request
from flows.suggestions.suggestion import Change, Suggestion, change_of
from teamctx.memories.editor import Editor
from teamctx.memories.model import Citation, Fields, Memory

LARGEST = 64_000  # bytes
_MOST_ITEMS = 10
# A model reads these, and a screen shows nothing. An emoji or a script needs only one or two in a row.
_INVISIBLE = re.compile("[\U000e0000-\U000e01ef]|[\u200b-\u200f\u2060-\u2064\ufe00-\ufe0f\ufeff]{3}")
_LISTS = ("tags", "cites", "memories")
_WORDS = ("title", "text", "category", "tags")
# action: the keys that it must have, and those that it may have
_KEYS = {
    "add": ({"text"}, {*_WORDS, "cites"}),
    "edit": ({"memory", "text"}, {*_WORDS, "cites"}),
    "merge": ({"memories"}, set()),
    "retire": ({"memory", "reason"}, set()),
}


def read(answer: str, request: Request, editor: Editor) -> list[Suggestion]:
    """BadInput names the fault."""
    secrets.refuse(answer, "It")
    try:
        reply = json.loads(runner.unfenced(answer))
    except (ValueError, RecursionError):
        raise BadInput("It is not JSON.") from None
    if not isinstance(reply, dict) or reply.keys() != {"suggestions"} or not isinstance(reply["suggestions"], list):
        raise BadInput("It is not an object with a list of `suggestions`.")
    if len(reply["suggestions"]) > MOST_SUGGESTIONS:
        raise BadInput(f"It has more than {MOST_SUGGESTIONS} suggestions.")
    unnamed = {each.id: each for each in request.memories}
    found = []
    for item in (_checked(each, request) for each in reply["suggestions"]):
        names = [item["memory"]] if "memory" in item else item.get("memories", [])
        memories = [memory for name in names if (memory := unnamed.pop(name, None))]
        if len(memories) != len(names):
            raise BadInput("It names a memory that was not in the request, or names one twice.")
        changes = _changes(item, memories, request, editor)
        if any(each.after != each.before for each in changes):
            reason = " ".join(item.get("reason", "").split())
            found.append(Suggestion(request.source, item["action"], changes, reason, request.origin, editor.agent))
    return found


def _checked(given: object, request: Request) -> dict[str, Any]:
    if not isinstance(given, dict) or given.get("action") not in request.actions:
        raise BadInput(f"It asks for something other than {', '.join(request.actions)}.")
    needed, optional = _KEYS[given["action"]]
    if given.keys() - needed - optional - {"action", "reason"}:
        raise BadInput("It sets something that a suggestion may not.")
    item = {name: value for name, value in given.items() if value not in (None, "", [])}
    if missing := needed - item.keys():
        raise BadInput(f"A suggestion has no `{min(missing)}`.")
    for name, value in item.items():
        parts = value if name in _LISTS else [value]
        if not isinstance(parts, list) or not all(isinstance(each, str) for each in parts):
            raise BadInput(f"A suggestion's `{name}` has the wrong type.")
        if len(parts) > _MOST_ITEMS or any(len(each) > LONGEST_TEXT for each in parts):
            raise BadInput(f"A suggestion's `{name}` is too long.")
        secrets.refuse("\n".join(parts), "It")  # again, now that JSON's escapes are undone
        if any(map(_INVISIBLE.search, parts)):
            raise BadInput(f"A suggestion's `{name}` holds text that a reviewer could not see.")
    return item


def _changes(item: Mapping[str, Any], memories: list[Memory], request: Request, editor: Editor) -> tuple[Change, ...]:
    if item["action"] == "merge":
        if len(memories) < 2:
            raise BadInput("It merges a memory with nothing.")
        return merging.changes(editor, memories)
    said: dict[str, Any] = {
        name: tuple(item[name]) if name in _LISTS else item[name] for name in _WORDS if name in item
    }
    cited = _cited(item, request, editor)
    if item["action"] == "add":
        change = Change(ids.new(), Fields(**said, citations=cited))
    elif item["action"] == "retire":
        change = change_of(memories[0], state="retired", reason=item["reason"])
    else:
        now, paths = memories[0].now, {each.path for each in cited}
        said["tags"] = (*now.tags, *said.get("tags", ()))
        others = tuple(each for each in now.citations if each.path not in paths)
        change = change_of(memories[0], **said, citations=others + cited)
    return (replace(change, after=editor.check(change.after, change.before)),)


def _cited(item: Mapping[str, Any], request: Request, editor: Editor) -> tuple[Citation, ...]:
    cited = editor.cite(item.get("cites", ()))
    if request.citable is not None and not cited:
        raise BadInput("A suggestion cites no file.")
    if cited and not {each.path for each in cited} <= set(request.citable or editor.code.files):
        raise BadInput("It cites a file that it was not given, or that git ignores.")
    return cited
