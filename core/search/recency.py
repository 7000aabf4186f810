"""Says which is newer, where two current records that are shown together are on one subject.

Their ages do not tell: "3 days ago" fits both, and a list of memories gives no age at all.
"""

from collections.abc import Sequence

from core import ids
from core.search import tokens
from core.search.common_words import COMMON_WORDS
from core.search.document import Document

_FACTS = ("observation", "memory", "document")
_LEAST_WORDS = 2
_LEAST_SHARE = 0.3  # of the shorter one's telling words
_OPENING = 400  # characters
_STEM = 5
_MOST_COMPARED = 200


def mark(documents: Sequence[Document]) -> None:
    """Gives each older one the detail `older_than`, and the newest on its subject `newer_than`."""
    facts = [each for each in documents if each.kind in _FACTS and not each.state and "points_to" not in each.details]
    facts = [each for each in facts if each.time]
    if len(facts) < 2:
        return
    # An id ends a tie within one second, since it starts with the time.
    newest_first = sorted(facts[:_MOST_COMPARED], key=lambda each: (each.time, each.id), reverse=True)
    leaders: list[tuple[Document, set[str]]] = []
    for document in newest_first:
        words = _telling_words(document)
        newer = next((leader for leader, its_words in leaders if _on_one_subject(words, its_words)), None)
        # Imported pages share their headings, and their dates say little.
        are_imported = newer and "origin" in newer.details and "origin" in document.details
        if newer is None or are_imported:
            leaders.append((document, words))
            continue
        document.details = {**document.details, "older_than": newer.id}
        newer.details = {"newer_than": document.id, **newer.details}


def said(document: Document) -> str:
    """What `mark` found, in words. Empty where it found nothing."""
    found = (name for name in ("older_than", "newer_than") if name in document.details)
    return ", ".join(f"{name.replace('_', ' ')} {ids.short(document.details[name])}" for name in found)


def _telling_words(document: Document) -> set[str]:
    words = set(tokens.split(f"{document.title} {document.text}"[:_OPENING])) - tokens.STOP_WORDS - COMMON_WORDS
    return {word.removesuffix("s")[:_STEM] for word in words if not word.isdigit()}


def _on_one_subject(one: set[str], other: set[str]) -> bool:
    shared = len(one & other)
    return shared >= _LEAST_WORDS and shared >= _LEAST_SHARE * min(len(one), len(other))
