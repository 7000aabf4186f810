"""`MEMORY.md` and the summaries as documents."""

import re
from collections.abc import Iterator, Mapping
from datetime import date

from core import text
from core.search import marks
from core.search.document import DISTILLED, Document

_MOST_IDS = 5  # on one line, so that no passage ends inside a mark
_FRONT_MATTER = re.compile(r"\A---\n.*?\n---\n", re.DOTALL)


def documents(unit: str, files: Mapping[str, bytes]) -> Iterator[Document]:
    source = marks.shortened(text.leniently(files[unit]), _MOST_IDS)
    body = _FRONT_MATTER.sub("", source).strip()
    if unit == "MEMORY.md":
        before, _, rest = body.partition(marks.BEGIN)
        block, _, after = rest.partition(marks.END)
        yield Document(id=unit, kind="guide", path=unit, title=unit, text=(before + after).strip())
        if block:
            block = re.sub("<!-- ox:state .*", "", block).strip()
            yield Document(id=f"{unit}#distilled", kind="guide", path=unit, title=unit, text=block, state=DISTILLED)
    else:
        name = unit.rpartition("/")[2].removesuffix(".md")
        state = DISTILLED if source.startswith("---\ngenerator: ox\n") else ""
        yield Document(id=name, kind="summary", path=unit, text=body.lstrip("# "), time=_start(name), state=state)


def _start(name: str) -> str:
    """When the day, week or month in a summary's name began."""
    found = re.match(r"(\d{4})-(?:W(\d\d)|(\d\d)(?:-(\d\d)(?=-|$))?)", name)
    try:
        year, week, month, day = (int(each or 0) for each in found.groups()) if found else (0, 0, 0, 0)
        return f"{date.fromisocalendar(year, week, 1) if week else date(year, month, day or 1)}T00:00:00Z"
    except ValueError:
        return ""
