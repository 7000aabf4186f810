"""A record as search sees it.

The prompt hook has about 25 ms of its own, so the modules that it loads (this one, `view`, `words`, `index`,
`ranking`, `search`, `showing`, `prompts`) import neither `typing`, `dataclasses` nor `pathlib`.
"""

from collections.abc import Mapping, Sequence

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

SUPERSEDED = "superseded"  # found only on request
STALE = "stale"  # found, but never above its successor
DISTILLED = "distilled"  # it repeats observations, so it ranks below them and is never offered unasked
RETRACTION = "retraction"  # a kind that is never found, and hides the record with its id


class Document:
    def __init__(
        self,
        *,
        id: str,
        kind: str,
        path: str,
        text: str,
        title: str = "",
        author: str = "",
        time: str = "",
        project: str = "",
        files: Sequence[str] = (),
        state: str = "",
        note: str = "",
        until: str = "",
        details: "Mapping[str, Any] | None" = None,
    ) -> None:
        self.id = id
        self.kind = kind
        self.path = path  # inside its repository
        self.text = text
        self.title = title  # empty when the first line of the text is the title
        self.author = author
        self.time = time  # as `clock.stamp` spells it
        self.project = project  # empty when it belongs to every project that sees the repository
        self.files = files  # paths or globs in the project's code
        self.state = state
        self.note = note  # shown with it, such as "superseded by push-jobs"
        self.until = until  # the last day on which it is current, if it has one
        self.details = details or {}  # what else its kind needs, as JSON; `successor` and `points_to` are ids

    @property
    def heading(self) -> str:
        return self.title or self.text.strip().partition("\n")[0]
