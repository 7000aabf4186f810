"""`MEMORY.md` and the summaries as rows of the index."""

import re
from collections.abc import Iterator, Mapping
from datetime import date

from core import markdown, text
from core.search import marks
from core.search.document import DISTILLED, Document

_MOST_IDS = 5  # on one line, so that no passage ends inside a mark


def documents(unit: str, files: Mapping[str, bytes]) -> Iterator[Document]:
    source = marks.shortened(text.leniently(files[unit]), _MOST_IDS)
    body = markdown.without_front_matter(source).strip()
    if unit != "MEMORY.md":
        name = unit.rpartition("/")[2].removesuffix(".md")
        state = DISTILLED if source.startswith("---\ngenerator: ox\n") else ""
        yield Document(id=name, kind="summary", path=unit, text=body.lstrip("# "), time=_start(name), state=state)
        return
    before, _, rest = body.partition(marks.BEGIN)
    block, _, after = rest.partition(marks.END)
    yield _guide(unit, before + after, "")
    if block:
        yield _guide(f"{unit}#distilled", re.sub("<!-- ox:state .*", "", block), DISTILLED)


def _guide(name: str, body: str, state: str) -> Document:
    path = "MEMORY.md"
    details = {"credit_last_commit": True}
    return Document(id=name, kind="guide", path=path, title=path, text=body.strip(), state=state, details=details)


def _start(name: str) -> str:
    """When the day, week or month in a summary's name began."""
    match = re.match(r"(\d{4})-(?:W(\d\d)|(\d\d)(?:-(\d\d)(?=-|$))?)", name)
    if not match:
        return ""
    year, week, month, day = map(int, match.groups("0"))
    try:
        first_day = date.fromisocalendar(year, week, 1) if week else date(year, month, day or 1)
    except ValueError:
        return ""
    return f"{first_day}T00:00:00Z"
