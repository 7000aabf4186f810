"""One tool call: who makes it, in which project, and which memories an agent may see."""

from contextvars import ContextVar
from dataclasses import dataclass
from functools import cached_property

from core import ids
from core.errors import BadInput
from core.search.document import Document
from core.workspace import workspace
from core.workspace.scope import View
from teamctx.memories import lookup, rules, visibility
from teamctx.memories.editor import Editor
from teamctx.memories.lookup import Stored


@dataclass
class Call:
    agent: str
    view: View
    seen: dict[str, set[str]]  # the versions of each memory that this connection last read or wrote
    subject: str = ""  # the id of the record that it touched, for the log
    session: str = ""

    @cached_property
    def here(self) -> workspace.Workspace:
        return workspace.current()

    @cached_property
    def editor(self) -> Editor:
        return Editor(self.here, self.agent, limited=True, session=self.session)

    def find(self, typed: str) -> Stored:
        stored = lookup.find(self.here, typed)
        self.subject = stored.memory.id
        rules.check_format(stored.memory)
        how = visibility.why_hidden(lookup.row(self.here, stored.memory))
        if how:
            raise BadInput(
                f"The memory {ids.short(self.subject)} is {how}.",
                "Do not rely on it: only your user can bring it back. memory_search finds the current ones.",
            )
        return stored


# The SDK turns each of a tool's parameters into an argument for the model, so the call comes this way.
CURRENT: ContextVar[Call] = ContextVar("call")


def is_hidden(memory: Document) -> bool:
    return bool(visibility.why_hidden(memory))


def heads(stored: Stored) -> set[str]:
    return set(stored.memory.head_ids)
