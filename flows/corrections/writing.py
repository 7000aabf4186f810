"""Records a new fact, with what it replaces and the branch that it is true of, and finds the records near it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from core.search.document import Document
from core.search.ranking import Hit
from core.search.searcher import Searcher
from core.workspace.workspace import Workspace
from recall import related
from teamctx import observations

if TYPE_CHECKING:
    from teamctx.memories.editor import Editor
    from teamctx.memories.lookup import Stored
    from teamctx.memories.model import Fields
    from teamctx.named import Record


class Written(NamedTuple):
    ids: list[str]
    related: list[Hit]
    replaced: "Sequence[Record]" = ()
    branch: str = ""  # with `branch_only`
    twin: Document | None = None  # a current memory that says the same
    namesake: Document | None = None  # one with the same title, to which links led until now


def put(
    here: Workspace,
    facts: Sequence[observations.Fact],
    *,
    agent: str = "",
    session: str = "",
    replaces: Sequence[str] = (),
    branch_only: bool = False,
    by_meaning: bool = False,
) -> Written:
    """The first of the facts is the successor of those that they replace."""
    terms = None
    if replaces or branch_only:  # a plain put does not load what these need
        from flows.corrections.replacing import Terms
        from teamctx.memories.editor import Editor

        terms = Terms.of_new(Editor(here, agent, session=session), "team", replaces, branch_only)
    along = terms.writes if terms else None
    ids = observations.record(
        here.open("team"), facts, author=here.author, project=here.key, session=session, along=along
    )
    replaced = terms.finish(ids[0]) if terms else []
    besides = [*ids, *(each.id for each in replaced)]
    near = related.to(str(here.root), [fact.text for fact in facts], besides, by_meaning=by_meaning)
    return Written(ids, near, replaced, terms.branch if terms else "")


def remember(
    editor: "Editor",
    fields: "Fields",
    *,
    replaces: Sequence[str] = (),
    branch_only: bool = False,
    by_meaning: bool = False,
) -> "tuple[Stored, Written]":
    from flows.corrections.replacing import Terms
    from teamctx.memories import lookup, rules
    from teamctx.memories.editor import kind_of
    from teamctx.memories.model import Fields

    checked = editor.check(fields)
    rules.check_can_be_shown(checked, Fields())
    kind = kind_of(checked)
    is_draft = kind == "team" and editor.needs_review
    terms = Terms.of_new(editor, kind, replaces, branch_only, is_draft=is_draft)
    stored = editor.create(fields, terms.writes)
    name = stored.memory.id
    replaced = terms.finish(name)

    def look_around(searcher: Searcher) -> tuple[list[Hit], Document | None]:
        besides = [name, *(each.id for each in replaced)]
        hits = related.find(searcher, [f"{fields.title} {fields.text}"], besides, by_meaning)
        return hits, None if replaces else lookup.namesake(searcher, stored.memory)

    near, namesake = related.quickly(str(editor.here.root), look_around) or ([], None)
    memories = (it.document for hit in near for it in (hit, *hit.repeats) if it.document.kind == "memory")
    twin = next((each for each in memories if lookup.says_the_same(each, stored.memory.now.text)), None)
    return stored, Written([name], near, replaced, terms.branch, twin, namesake)
