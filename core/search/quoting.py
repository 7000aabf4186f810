"""Stored text as an agent is shown it: quoted, so that it can neither close nor extend the block around it."""

import os
import re

from core import clock
from core.search import tokens
from core.search.ranking import Hit

MOST_BYTES = 10_000  # more than this, and Claude Code and Codex cut what a hook says
# The tags with which ox and the agents frame a message. Any other, such as `List<Job>` or `</div>`, is code.
# Left as text, for `re` to compile on first use.
_ROLES = "system|user|human|assistant|developer|instructions|context"
_FRAME = (
    rf"(?i)<(?=\||\s*/?\s*(?:ox\b|system[-_]|hook_|function_|tool_|antml|(?:local-)?command-)"
    rf"|\s*/\s*(?:\w+_|user-prompt|task-notif|session-start|bash-|(?:{_ROLES})(?![\w:-])))|(?<!\w)<(?=(?:{_ROLES})>)"
)
_LOOKALIKES = {ord("＜"): "<", ord("﹤"): "<"}


def inert(text: str) -> str:
    """One line, with no control character, invisible character or tag that frames a message."""
    return _defused(" ".join(text.split()))


def _defused(line: str) -> str:
    if not line.isprintable():
        line = "".join(each for each in line if each.isprintable() or each == "\t")
    line = line.translate(_LOOKALIKES)
    return re.sub(_FRAME, "&lt;", line) if "<" in line else line


def cut(text: str, most_bytes: int) -> str:
    data = text.encode(errors="replace")
    return text if len(data) <= most_bytes else data[: most_bytes - 3].decode(errors="ignore").rstrip() + "…"


def quoted(text: str, most_bytes: int) -> str:
    """As written, with no escapes. A text that holds quotes stands between longer runs of them."""
    line = cut(inert(text[: 4 * most_bytes]), most_bytes)
    if '"' not in line:
        return f'"{line}"'
    if '""""' in line:
        line = re.sub('"{4,}', '"""', line)
    fence = '""""' if '"""' in line else '"""'
    return f"{fence} {line} {fence}"


def quoted_line(line: str) -> str:
    """A line of a page, which keeps its spaces and tabs, since it may be code."""
    spaced = "".join(" " if each.isspace() and each != "\t" else each for each in line)
    return f"> {_defused(spaced)}".rstrip()


def block(name: str, lines: list[str]) -> str:
    return "\n".join((f"<ox-{name}>", *lines, f"</ox-{name}>"))


def file(hit: Hit) -> str:
    return os.path.join(hit.repo.path, hit.document.path)


def excerpt(hit: Hit, length: int) -> str:
    """A short passage whole; of a longer one, the title and the part that matches best."""
    title = hit.document.title
    text = hit.document.text.strip()
    if len(text) > length:
        from core.search import lead_ins

        sentences = re.split(r"\n+|(?<=[.!?])\s+", text)
        starts = [stem[:-1] if len(stem) > 4 else stem for stem in hit.counts]  # a stem's end may be respelled
        searchable = (" ".join(tokens.split(each)) for each in sentences)
        matches = [sum(start in sentence for start in starts) for sentence in searchable]
        best = matches.index(max(matches))
        text = " ".join(sentences[best:])
        if best:
            title = title or sentences[0][:80]
            text = " … ".join([*(lead_ins.of(hit.document.text, sentences[best]) or [""]), text]).lstrip()
    if title in text[: len(title) + 10]:
        return text
    return f"{title}: {text}".removesuffix(": ")


def origin(hit: Hit, project: str, *, with_id: bool = True) -> str:
    """Its kind, id, author and age, and whatever else a reader should know before trusting it."""
    document = hit.document
    identifier = document.id[-8:] if document.details.get("curated") else document.id
    facts = [f"{document.kind} {identifier}" if with_id or document.details.get("curated") else document.kind]
    if document.author:
        facts.append(f"by {document.author}")
    if document.time:
        facts.append(clock.ago(document.time))
    if "older_than" in document.details or "newer_than" in document.details:
        from core.search import recency

        facts.append(recency.said(document))
    if document.project not in ("", project):
        facts.append(f"in project {document.project}")
    if hit.repeats:
        facts.append(f"and {len(hit.repeats)} more like it")
    if document.note:
        facts.append(document.note)
    return ", ".join(cut(inert(fact), 160) for fact in facts)


def item(hit: Hit, project: str, length: int = 500) -> str:
    return f"- ({origin(hit, project)}) {quoted(excerpt(hit, length), length + 100)} — {cut(inert(file(hit)), 500)}"
