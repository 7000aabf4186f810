"""What follows when curated memories are found: they are counted, and checked against the code that they cite."""

from collections.abc import Iterable, Sequence

from core.search.document import Document
from core.search.ranking import Hit
from core.workspace.scope import View

TYPE_CHECKING = False
if TYPE_CHECKING:
    from teamctx.memories.citations import Code


def note(view: View, hits: Sequence[Hit], *, counted: bool = True) -> None:
    if memories := [hit.document for hit in hits if hit.document.kind == "memory"]:
        from core.search import usage

        usage.count([each.id for each in memories if counted], read=False)
        if any(each.details.get("citations") for each in memories):
            mark_doubts(code_of(view), memories)


def code_of(view: View) -> "Code":
    from pathlib import Path

    from teamctx.memories.citations import Code

    return Code(Path(view.root), view.key)


def mark_doubts(code: "Code", memories: Iterable[Document]) -> None:
    """Adds "needs check" to the note, and the reasons to the details as `doubts`."""
    from teamctx.memories.model import Citation

    for each in memories:
        if doubts := code.doubts(Citation(**cited) for cited in each.details.get("citations", ())):
            each.details = {**each.details, "doubts": doubts}
            each.note = "; ".join(filter(None, (f"needs check: {doubts[0]}", each.note)))
