"""Makes one memory of several. ox joins the texts itself, so that no model can drop a part."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from core import ids
from core.errors import BadInput
from core.search.similarity import says_the_same
from flows.suggestions.suggestion import Change, change_of
from teamctx.memories.editor import Editor
from teamctx.memories.model import Memory


def fits(one: Memory, other: Memory) -> bool:
    """Whether one can go with no person's choice undone: a pin, or when and until when it is shown."""
    a, b = one.now, other.now
    return not (a.pinned and b.pinned) and (a.shown, a.paths, a.expires) == (b.shown, b.paths, b.expires)


def changes(editor: Editor, memories: Sequence[Memory]) -> tuple[Change, ...]:
    """The pinned one stays, else the oldest that is not stale. The others are retired, and point to it."""
    kept, *others = ordered = sorted(memories, key=lambda it: (not it.now.pinned, it.now.state != "active", it.id))
    if not all(fits(kept, each) for each in others):
        raise BadInput("Those memories are both pinned, or are shown at different times.")
    every = [each.now for each in ordered]
    title = next((each.title for each in every if each.title), "")
    text = _joined(each.text for each in every)
    titles = [each.title for each in every if not (says_the_same(each.title, title) or text.startswith(each.title))]
    first = change_of(
        kept,
        title=title,
        text=_joined([text, *(f"Also titled: {each}" for each in titles)]),
        rationale=_joined(each.rationale for each in every),
        alternatives=_joined(each.alternatives for each in every),
        tags=tuple(dict.fromkeys(tag for each in every for tag in each.tags)),
        citations=tuple(dict.fromkeys(cited for each in every for cited in each.citations)),
    )
    reason = f"merged into {ids.short(kept.id)}"
    rest = (change_of(each, state="retired", reason=reason, successor=kept.id) for each in others)
    return tuple(replace(each, after=editor.check(each.after, each.before)) for each in (first, *rest))


def _joined(texts: Iterable[str]) -> str:
    """Each text once. Only spacing, a first capital and a last full stop are too small a difference to keep."""
    distinct: dict[str, str] = {}
    for text in filter(None, texts):
        plain = " ".join(text.split()).removesuffix(".")
        distinct.setdefault(plain[:1].lower() + plain[1:], text)
    return "\n\n".join(distinct.values())
