"""Which module turns which files into documents.

A unit is what is indexed together: one file, or a folder, which ends in `/`. When a file changes, its unit is
read again. A source is imported only when one of its units has changed.
"""

import re
from collections.abc import Mapping
from importlib import import_module

from core.search.document import Document

# module in recall.sources: the files that it reads, with the unit as the first group, or else the whole path
_SOURCES = {
    "observations": r"memory/\.observations/.+\.jsonl",
    "rulings": r"memory/\.rulings/.+\.json",
    "pages": r"MEMORY\.md|memory/(?:daily|weekly|monthly)/[^/]+\.md",
    "memories": r"(memory/notes/[^/]+/)[^/]+\.md",
    "murmurs": r"data/murmurs/.+\.json",
    "plans": r"(data/plans/[^/]+/)(?:(?:plan\.md|meta\.json|events\.jsonl|feedback/.+\.json))",
    "sessions": r"(sessions/[^/]+/)(?:meta\.json|summary\.json|summary\.md|session\.md)",
    "discussions": r"(discussions/[^/]+/)(?:metadata\.json|summary\.(?:json|md)|distillation/\w+\.jsonl)",
    "documents": r"(data/docs/(?:[^/]+/)+)(?:metadata\.json|extracted\.md)",
}
_MODULES = {name: f"teamctx.{name}" for name in ("observations", "rulings", "documents")}
_MODULES |= {name: f"teamctx.{name}.rows" for name in ("memories", "discussions")}
_MODULES |= {name: f"ledger.{name}.rows" for name in ("murmurs", "plans", "sessions")}
_MODULES["pages"] = "teamctx.distill.rows"
KINDS = (
    "observation", "memory", "guide", "summary", "murmur", "plan", "feedback", "session",
    "discussion", "atom", "document",
)  # fmt: skip
_PATTERNS = {name: re.compile(pattern) for name, pattern in _SOURCES.items()}


def _match(path: str) -> tuple[str, re.Match[str]] | None:
    return next(((name, found) for name, pattern in _PATTERNS.items() if (found := pattern.fullmatch(path))), None)


def unit_of(path: str) -> str | None:
    """None for a file that no source reads."""
    found = _match(path)
    return found and found[1][found[1].lastindex or 0]


def documents(unit: str, files: Mapping[str, bytes]) -> list[Document]:
    """`files` are by their whole path. A source's own `documents` skips what is malformed, and never raises."""
    found = _match(next(iter(files)))
    return list(import_module(_MODULES[found[0]]).documents(unit, files)) if found else []
