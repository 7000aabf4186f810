"""What follows when curated memories are found: they are counted, and checked against the code that they cite.

The prompt hook loads this module, and most hits are no memory, so it imports the rest late.
"""

from collections.abc import Iterable, Sequence

from core.search.document import Document
from core.search.ranking import Hit
from core.workspace.scope import View

TYPE_CHECKING = False
if TYPE_CHECKING:
    from teamctx.memories.citations import ProjectTree


def count_and_check(view: View, hits: Sequence[Hit], *, counted: bool = True) -> None:
    memories = [hit.document for hit in hits if hit.document.kind == "memory"]
    if memories and counted:
        from core.search import usage

        usage.count([each.id for each in memories], read=False)
    if any("citations" in each.details for each in memories):
        mark_doubts(code_of(view), memories)


def code_of(view: View) -> "ProjectTree":
    from pathlib import Path

    from teamctx.memories.citations import ProjectTree

    return ProjectTree(Path(view.root), view.key)


def mark_doubts(code: "ProjectTree", memories: Iterable[Document]) -> None:
    """Adds "needs check" to the note of each whose cited code has changed, and the reasons to its details."""
    for memory in memories:
        if "citations" not in memory.details:
            continue
        from teamctx.memories.model import Citation

        doubts = code.doubts(Citation(**cited) for cited in memory.details["citations"])
        if doubts:
            memory.details = {**memory.details, "doubts": doubts}
            memory.note = "; ".join(filter(None, (f"needs check: {doubts[0]}", memory.note)))
