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


def count_use(hits: Sequence[Hit]) -> None:
    memories = [hit.document.id for hit in hits if hit.document.kind == "memory"]
    if memories:
        from core.search import usage

        usage.count(memories, read=False)


def count_and_check(view: View, hits: Sequence[Hit], *, counted: bool = True) -> None:
    if counted:
        count_use(hits)
    if any("citations" in hit.document.details for hit in hits):
        mark_doubts(code_of(view), (hit.document for hit in hits))


def code_of(view: View) -> "ProjectTree":
    from pathlib import Path

    from teamctx.memories.citations import ProjectTree

    return ProjectTree(Path(view.root), view.key)


def mark_doubts(code: "ProjectTree", memories: Iterable[Document]) -> None:
    """Adds "needs check" to the note of each whose cited code has changed, and the reasons to its details."""
    for memory in memories:
        found = doubts(code, memory)
        if found:
            memory.details = {**memory.details, "doubts": found}
            memory.note = with_doubts(memory.note, found)


def doubts(code: "ProjectTree", memory: Document) -> list[str]:
    if "citations" not in memory.details:
        return []
    from teamctx.memories.model import Citation

    return code.doubts(Citation(**cited) for cited in memory.details["citations"])


def with_doubts(note: str, found: Sequence[str]) -> str:
    return f"needs check: {found[0]}; {note}".removesuffix("; ") if found else note
