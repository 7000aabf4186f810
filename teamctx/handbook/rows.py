"""The team's `AGENTS.md`, rules and docs as rows of the index."""

import re
from collections.abc import Iterator, Mapping

from core import front_matter, json_values, text
from core.search.document import SUPERSEDED, Document

AGENTS = "AGENTS.md"
CLAUDE = "CLAUDE.md"
_INSTRUCTIONS = (AGENTS, CLAUDE, f"coworkers/ai/claude/{CLAUDE}", f"coworkers/{AGENTS}", f"coworkers/{CLAUDE}")


def documents(unit: str, files: Mapping[str, bytes]) -> Iterator[Document]:
    """The key `primed` says what a new session gets of a page: its `text`, or its `title`."""
    page = front_matter.parse(text.leniently(files[unit]))
    if not page.body.strip():
        return
    visibility = _plain_word(page.word("visibility"))
    is_withdrawn = _plain_word(page.word("status")).startswith(("draft", "superseded"))
    keys = [("primed", "text" if unit in _INSTRUCTIONS or visibility == "always" else "title")]
    heading = re.match(r"\s*#+ +(.+)", page.body)
    title = page.word("title", "name") or (heading[1] if heading else unit)
    details = json_values.filled(
        credit_last_commit=True,
        heading=title[:200],
        about=page.word("description", "when")[:300],
        repos=front_matter.words(page.values.get("repos")),
        shown="search" if visibility == "hidden" else "",
    )
    yield Document(
        id=unit,
        kind="guide",
        path=unit,
        title=title[:200],
        text=page.body.removeprefix(heading[0]).strip() if heading and heading[1] == title else page.body,
        state=SUPERSEDED if is_withdrawn else "",
        details=details,
        keys=[] if is_withdrawn or visibility == "hidden" else keys,
    )


def _plain_word(value: str) -> str:
    return value.partition("#")[0].strip().lower()
