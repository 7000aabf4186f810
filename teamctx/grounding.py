"""Checks that what a model wrote keeps to the texts that it was given. Distillation and extraction both use it.

The checks compare words, so they catch what a model invents, but cannot tell whether a line means what its sources do.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from core import secrets
from core.search.english import Token, Wording

T = TypeVar("T")

BATCH_CHARACTERS = 16_000
LONGEST_LINE = 600
_MAX_NEW_SHARE = 0.35  # the share of a line's words that may be the model's own, to join and shorten
_CODE_OR_FLAG = re.compile(r"`([^`]+)`|(?<!\S)(--?[a-z][\w-]*)")
_ACRONYM = re.compile(r"\b[A-Z]{2,}")


def batches(items: Iterable[T], render: Callable[[T], str], max_items: int | None = None) -> Iterator[list[T]]:
    """Splits the items into requests of at most BATCH_CHARACTERS."""
    batch: list[T] = []
    size = 0
    for item in items:
        length = len(render(item))
        if batch and (len(batch) == max_items or size + length > BATCH_CHARACTERS):
            yield batch
            batch = []
            size = 0
        batch.append(item)
        size += length
    if batch:
        yield batch


def new_tokens(line: str, sources: Sequence[str], allowed: str) -> list[Token]:
    """Returns the line's words that are neither in a source nor among the `allowed` words."""
    known = {stem for source in (*sources, allowed) for stem in Wording(source).stems}
    return [token for token in Wording(line).content if token.stem not in known]


def find_fault(line: str, sources: Sequence[str], allowed: str, *, match_case: bool) -> str | None:
    """Returns why the sources do not support the line, or None if they do."""
    if len(line) > LONGEST_LINE or secrets.find(line):
        return "is too long, or holds a secret"
    new = new_tokens(line, sources, allowed)
    if any(token.kind != "word" for token in new) or _has_new_literal(line, "\n".join(sources), match_case):
        return "has a number, name or identifier that its sources lack"
    stems = Wording(line).stems
    if not stems or len(new) > _MAX_NEW_SHARE * len(stems):
        return "says what its sources do not"
    return None


def _has_new_literal(line: str, source: str, match_case: bool) -> bool:
    """Looks for code, flags and acronyms as they are spelled, since stems blur them."""
    literals = [code or flag for code, flag in _CODE_OR_FLAG.findall(line)]
    if match_case and any(each not in source for each in literals):
        return True
    return any(each.casefold() not in source.casefold() for each in literals + _ACRONYM.findall(line))


def changes_negation(line: str, sources: Iterable[str]) -> bool:
    return bool(Wording(line).negations) != any(Wording(source).negations for source in sources)
