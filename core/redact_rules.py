"""A `REDACT.md`: a team's or a project's own rules for what must not be stored, in SageOx's format.

Anyone who can commit writes these patterns. RE2 runs them, which has Go's syntax and never backtracks.
"""

import re
import time
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import re2

from core import strings, text
from core.errors import BadInput

LARGEST_FILE = 256 * 1024  # bytes
MOST_RULES = 500
LONGEST_PATTERN = 1000  # characters
_SECONDS = 5  # for all the rules on one text
_RULE = re.compile(r'(?i)(literal|regex)\s+"(.*)"\s*->\s*(\[[^\[\]\s]{1,80}\])(?:\s+#.*)?')
_FENCE = re.compile(r"\s*(`{3,}|~{3,})\s*(\S*)")


class Rule(NamedTuple):
    pattern: Any  # RE2's
    mark: str
    place: str  # its file and line


@lru_cache(maxsize=16)
def parse(data: bytes, name: str) -> tuple[list[Rule], list[str]]:
    """The rules, and a sentence for each bad one. The others hold."""
    try:
        lines = list(_rule_lines(text.decode(data[:LARGEST_FILE], name)))
    except BadInput as error:
        return [], [f"{error.message} None of its rules holds."]
    rules = []
    faults = []
    if len(data) > LARGEST_FILE or len(lines) > MOST_RULES:
        faults.append(f"{name} has more than {MOST_RULES} rules or {LARGEST_FILE // 1024} KB. The rest is ignored.")
    for number, line in lines[:MOST_RULES]:
        try:
            rules.append(_rule(line, f"{name}:{number}"))
        except ValueError as error:
            faults.append(f"The rule at {name}:{number} is ignored: {error}. Mend it there.")
    return rules, faults


def _rule_lines(page: str) -> Iterator[tuple[int, str]]:
    opening, tag = "", ""
    for number, line in enumerate(page.split("\n"), 1):
        fence = _FENCE.match(line)
        if fence and not opening:
            opening, tag = fence[1], fence[2].lower()
        elif fence and fence[1].startswith(opening) and not fence[2]:
            opening, tag = "", ""
        elif tag == "redact" and line.strip() and not line.lstrip().startswith("#"):
            yield number, line.strip()


def _rule(line: str, place: str) -> Rule:
    """An error never quotes the pattern, which may be the secret itself."""
    if len(line) > LONGEST_PATTERN:
        raise ValueError(f"it is longer than {LONGEST_PATTERN:,} characters")
    found = _RULE.fullmatch(line)
    if not found:
        raise ValueError('it is neither `literal "TEXT" -> [TOKEN]` nor `regex "PATTERN" -> [TOKEN]`')
    options = re2.Options()
    options.log_errors = False
    options.max_mem = 2 * 2**20
    options.literal = found[1].lower() == "literal"
    try:
        pattern = re2.compile(found[2].replace('\\"', '"'), options)
    except re2.error:
        raise ValueError("it is no pattern in Go's syntax, which has no look-around and no back-reference") from None
    if pattern.fullmatch(""):
        raise ValueError("it matches the empty text")
    return Rule(pattern, found[3], place)


def find(rules: Sequence[Rule], content: str) -> Iterator[tuple[int, int, Rule]]:
    """One search is linear, but a great many need not be. When time is up, all that is left counts as forbidden."""
    content = strings.encodable(content)  # RE2 takes no lone surrogate
    for mark in {rule.mark for rule in rules}:
        content = content.replace(mark, "\0" * len(mark))  # what is redacted already passes
    deadline = time.monotonic() + _SECONDS
    for rule in rules:
        if time.monotonic() > deadline:
            yield 0, len(content), rule
            return
        for found in rule.pattern.finditer(content):
            start, end = found.span()
            if time.monotonic() > deadline:
                yield 0, len(content), rule
                return
            if content[start:end].strip("\0"):
                yield start, end, rule
