"""Which of a project's tracked files are read where they lie, and as what."""

import re

from core import globs, strings

DECISION, RULE, OTHER = "decision", "rule", "guide"
ENDINGS = "(?i:md|markdown|mdx|mdc|rst|adoc|txt|cursorrules)"
_RULES = re.compile(
    r"""(?x) (?:.*/)? (?: (?i:CLAUDE|AGENTS|GEMINI)\.md | \.cursorrules | \.claude/rules/.+\.md
    | \.cursor/rules/.+\.mdc? | \.github/copilot-instructions\.md | \.github/instructions/.+\.instructions\.md )"""
)
_DECISIONS = re.compile(r"(?i)(?:.*/)?(?:adrs?|decisions)/.+\.(?:md|markdown|mdx|rst|adoc)")
_NO_DECISION = re.compile(r"(?i).*/(?:readme|_?index|toc|(?:[\d_-]|adr|decision)*template)\.\w+")
# Other people's code, and samples for tests.
_NOT_OURS = re.compile(r"(?:.*/)?(?:node_modules|vendor|third[_-]party|site-packages|fixtures|testdata)/.*")


def kind_of(path: str, setting: str) -> str:
    """Empty for a file that is not read. `setting` is `docs.paths`, in which the last pattern that fits decides."""
    kind = ""
    if _RULES.fullmatch(path):
        kind = RULE
    elif _DECISIONS.fullmatch(path) and not _NO_DECISION.fullmatch(path):
        kind = DECISION
    for pattern in reversed(strings.split_commas(setting)):
        if globs.covers(pattern.removeprefix("!"), path):
            return "" if pattern.startswith("!") else kind or OTHER
    return "" if _NOT_OURS.fullmatch(path) else kind
