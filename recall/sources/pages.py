"""`MEMORY.md` and the summaries as documents."""

import re
from collections.abc import Iterator, Mapping
from datetime import date

from core import text
from recall.document import Document

_FRONT_MATTER = re.compile(r"\A---\n.*?\n---\n", re.DOTALL)


def documents(unit: str, files: Mapping[str, bytes]) -> Iterator[Document]:
    body = _FRONT_MATTER.sub("", text.leniently(files[unit])).strip()
    if unit == "MEMORY.md":
        yield Document(id=unit, kind="guide", path=unit, title=unit, text=body)
    else:
        name = unit.rpartition("/")[2].removesuffix(".md")
        yield Document(id=name, kind="summary", path=unit, text=body.lstrip("# "), time=_start(name))


def _start(name: str) -> str:
    """When the day, week or month in a summary's name began."""
    found = re.match(r"(\d{4})-(?:W(\d\d)|(\d\d)(?:-(\d\d)(?=-|$))?)", name)
    try:
        year, week, month, day = (int(each or 0) for each in found.groups()) if found else (0, 0, 0, 0)
        return f"{date.fromisocalendar(year, week, 1) if week else date(year, month, day or 1)}T00:00:00Z"
    except ValueError:
        return ""
