"""Which of a team's and a project's own redaction rules hold for the work at hand.

Secrets are looked for deep inside every writer, and few of those know their project. So whoever starts the work says
here whose it is, through `core.workspace.house_rules`.
"""

from collections.abc import Callable, Sequence
from contextvars import ContextVar

TYPE_CHECKING = False
if TYPE_CHECKING:
    from core.redact_rules import Rule

OF_THE_TEAM = "docs/REDACT.md"
OF_THE_PROJECT = ".sageox/REDACT.md"
IN_FORCE: "ContextVar[Callable[[], Sequence[Rule]]]" = ContextVar("own rules", default=tuple)
