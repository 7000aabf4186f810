"""Whether agents are shown a memory, and if not, why. The prompt hook loads this module."""

from core import clock

TYPE_CHECKING = False
if TYPE_CHECKING:
    from core.search.document import Document
    from teamctx.memories.model import Memory

NEWER_FORMAT = "written by a newer ox"
NEEDS_UPGRADE = f"it was {NEWER_FORMAT}: upgrade ox"


def has_expired(expires: str) -> bool:
    """`expires` is the last UTC day on which agents see it, or empty."""
    return bool(expires) and expires < clock.stamp()[:10]


def why_withdrawn(memory: "Memory") -> str:
    """Why no agent finds or reads it, whatever the day. Empty when they may. The index keeps this as `withdrawn`."""
    if memory.newer_format:
        return NEWER_FORMAT
    if memory.now.state == "retired":
        return "retired"
    if not memory.now.enabled:
        return "switched off"
    return ""


def why_hidden(memory: "Document") -> str:
    """Why no agent finds or reads it today. Empty when they may."""
    if has_expired(memory.until) and not memory.details.get("withdrawn"):
        return "expired"
    return str(memory.details.get("withdrawn") or memory.details.get("set_aside", ""))


def is_offered(memory: "Document") -> bool:
    """Whether one that a search finds may also be offered to an agent that did not ask."""
    return memory.details.get("shown") != "search"


def why_not_listed(withdrawn: str | None, state: str, expires: str, shown: str, files_changed: bool) -> str:
    """Why a new session's list leaves it out. It takes single fields, as priming goes through thousands."""
    if withdrawn == NEWER_FORMAT:
        return NEEDS_UPGRADE
    if withdrawn or state != "active":
        return f"it is {withdrawn or state}"
    if has_expired(expires):
        return f"it expired on {expires}"
    if shown == "search":
        return "it is shown only when searched"
    if shown == "files" and not files_changed:
        return "none of its files has changed"
    return ""
