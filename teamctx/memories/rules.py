"""What a memory may hold. Every way of writing one goes through `checked`."""

from collections.abc import Iterable
from dataclasses import replace

from core import dates, secrets, text
from core.errors import BadInput
from teamctx.memories.model import CHOICES, Fields

LONGEST = {"text": 100_000, "title": 200, "rationale": 20_000, "alternatives": 20_000, "reason": 2000}  # characters
MOST = {"tags": 50, "paths": 50, "citations": 50}
_LONGEST_ITEM = 500


def _items(values: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, (" ".join(each.split()) for each in values))))


def chosen(name: str, typed: str) -> str:
    if (value := typed.strip().lower()) not in CHOICES[name]:
        raise BadInput(f"{typed[:40]!r} is no {name} of a memory.", f"Choose from {', '.join(CHOICES[name])}.")
    return value


def checked(fields: Fields, before: Fields | None = None) -> Fields:
    """The fields tidied, or BadInput. What is as it was `before` is not held against an edit."""
    tidy = replace(
        fields,
        text=text.normalise(fields.text).strip("\n").rstrip(),
        title=" ".join(fields.title.split()),
        category=fields.category.strip().lower(),
        scope=fields.scope.strip().lower(),
        shown=fields.shown.strip().lower(),
        tags=_items(each.lstrip("#") for each in fields.tags),
        paths=_items(fields.paths),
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
        if "\0" in item or item.encode(errors="replace").decode() != item:
            raise BadInput(f"The memory's {name} is not valid text.", "Nothing was saved. Give it as UTF-8.")
        secrets.refuse(item, f"The memory's {name}")
