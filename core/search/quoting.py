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
    title = hit.document.title
    text = hit.document.text.strip()
    if len(text) > length:
        sentences = re.split(r"\n+|(?<=[.!?])\s+", text)
        starts = [stem[:-1] if len(stem) > 4 else stem for stem in hit.counts]  # a stem's end may be respelled
        matches = [sum(start in sentence.casefold() for start in starts) for sentence in sentences]
        best = matches.index(max(matches))
        text = " ".join(sentences[best:])
        if best:
            title = title or sentences[0][:80]
            text = f"… {text}"
    if title in text[: len(title) + 10]:
        return text
    return f"{title}: {text}".removesuffix(": ")


def origin(hit: Hit, project: str) -> str:
    """Its kind, author and age, and whatever else a reader should know before trusting it."""
    document = hit.document
    facts = [f"{document.kind} {document.id[-8:]}" if document.details.get("curated") else document.kind]
    if document.author:
        facts.append(f"by {document.author}")
    if document.time:
        facts.append(clock.ago(document.time))
    if document.project not in ("", project):
        facts.append(f"in project {document.project}")
    if hit.repeats:
        facts.append(f"and {len(hit.repeats)} more like it")
    if document.note:
        facts.append(document.note)
    return ", ".join(cut(inert(fact), 160) for fact in facts)


def item(hit: Hit, project: str, length: int = 500) -> str:
    return f"- ({origin(hit, project)}) {quoted(excerpt(hit, length), length + 100)} — {cut(inert(file(hit)), 500)}"
