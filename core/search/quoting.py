"""Stored text as an agent is shown it: quoted, so that it can neither close nor extend the block around it."""

import os
import re

from core import clock
from core.search.ranking import Hit

MOST_BYTES = 10_000  # more than this, and Claude Code and Codex cut what a hook says
_TAG = re.compile(r"<(?=\s*/|[^\W\d]|[!|?])")
_LOOKALIKES = {ord("＜"): "<", ord("﹤"): "<"}


def inert(text: str) -> str:
    """One line, with no tag, control character or invisible character."""
    line = " ".join(text.split())
    if not line.isprintable():
        line = "".join(filter(str.isprintable, line))
    return _TAG.sub("&lt;", line.translate(_LOOKALIKES))


def cut(text: str, most_bytes: int) -> str:
    data = text.encode(errors="replace")
    return text if len(data) <= most_bytes else data[: most_bytes - 3].decode(errors="ignore").rstrip() + "…"


def quoted(text: str, most_bytes: int) -> str:
    return '"' + cut(inert(text[: 4 * most_bytes]).replace("\\", "\\\\").replace('"', '\\"'), most_bytes) + '"'


def quoted_line(line: str) -> str:
    """A line of a page, which keeps its indentation."""
    return f"> {' ' * min(len(line) - len(line.lstrip()), 16)}{inert(line)}".rstrip()


def block(name: str, lines: list[str]) -> str:
    return "\n".join((f"<ox-{name}>", *lines, f"</ox-{name}>"))


def file(hit: Hit) -> str:
    return os.path.join(hit.repo.path, hit.document.path)


def excerpt(hit: Hit, length: int) -> str:
    """A short passage whole; of a longer one, the title and the part that matches best."""
    title, text = hit.document.title, hit.document.text.strip()
    if len(text) > length:
        pieces = re.split(r"\n+|(?<=[.!?])\s+", text)
        starts = [stem[:-1] if len(stem) > 4 else stem for stem in hit.counts]  # a stem's end may be respelled
        best = max(range(len(pieces)), key=lambda at: sum(start in pieces[at].casefold() for start in starts))
        title = title or (pieces[0][:80] if best else "")
        text = ("… " if best else "") + " ".join(pieces[best:])
    return text if title in text[: len(title) + 10] else f"{title}: {text}".removesuffix(": ")


def origin(hit: Hit, project: str) -> str:
    """Its kind, author and age, and whatever else a reader should know before trusting it."""
    document = hit.document
    facts = (
        f"memory {document.id[-8:]}" if document.kind == "memory" else document.kind,
        document.author and f"by {document.author}",
        document.time and clock.ago(document.time),
        document.project not in ("", project) and f"in project {document.project}",
        hit.repeats and f"and {len(hit.repeats)} more like it",
        document.note,
    )
    return ", ".join(cut(inert(str(fact)), 160) for fact in facts if fact)


def item(hit: Hit, project: str, length: int = 500) -> str:
    return f"- ({origin(hit, project)}) {quoted(excerpt(hit, length), length + 100)} — {cut(inert(file(hit)), 500)}"
