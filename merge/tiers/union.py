"""Keeps what both sides added.

Git's own `merge=union` will not do: it brings back lines that one side removed, and it folds the lines that
two added blocks happen to share, which leaves neither block whole.
"""

import re
from collections import Counter
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import takewhile, zip_longest

from merge import lines, meaning
from merge.lines import Clash, Lines
from merge.syntax import MARKDOWN
from merge.tiers import markdown
from merge.versions import Merged, Refused, Verdict, Versions

_MOST_COMPARISONS = 5000
_LINE_FILES = (".jsonl", ".ndjson", ".log", ".csv", ".tsv", "ignore", ".gitattributes")  # each line stands alone
_HAS_WORDS = re.compile(rb"[\w\x80-\xff]")  # a bracket or a fence is no line that moved
_CONTINUES = re.compile(rb"[\s)\]}]|---|===")
_INTRODUCES = re.compile(rb"^(?:[#\[]|/\*|<!--)|[:{(\[]\s*$")


def is_appended_log(versions: Versions) -> bool:
    base = (versions.base or b"").rstrip(b"\r\n")
    sides = (versions.remote, versions.local)
    return versions.path.lower().endswith(".jsonl") and all(
        side is not None and side.startswith(base) and (not base or side[len(base) :][:1] in b"\r\n") for side in sides
    )


def merge(versions: Versions) -> Verdict:
    if refusal := lines.unfit(versions):
        return refusal
    if not versions.path.lower().endswith(MARKDOWN):
        return both(versions)
    # Two rewrites of one rule would leave agents with both, and they may contradict each other.
    if line := _rewritten_twice(versions):
        return Refused(f"both sides rewrote line {line}, and keeping both could give agents two rules")
    verdict = meaning.checked(versions, both(versions))
    if isinstance(verdict, Refused) and isinstance(markdown.merge(versions), Refused):
        # The last resort is the local lines first, so that it does not matter who syncs first.
        return meaning.checked(versions, both(replace(versions, remote=versions.local, local=versions.remote)))
    return verdict


def both(versions: Versions) -> Verdict:
    """The union with no questions asked, as when a person has chosen it."""
    if refusal := lines.unfit(versions):
        return refusal
    base, remote, local, saved = lines.plain(versions)
    if versions.base is None:
        # Two files begun from one template need its heading only once.
        base = [pair[0] for pair in takewhile(lambda pair: pair[0] == pair[1], zip(remote, local, strict=False))]
    is_by_line = versions.path.lower().endswith(_LINE_FILES)
    moved = _moved_and_deleted(base, remote, local, is_by_line) | _moved_and_deleted(base, local, remote, is_by_line)
    result: Lines = []
    for part in lines.compare(base, remote, local, like_git=False):
        result += _joined(part, versions.path) if isinstance(part, Clash) else part
    return Merged(saved([line for line in result if line not in moved]))


def _moved_and_deleted(base: Lines, mover: Lines, deleter: Lines, is_by_line: bool) -> set[bytes]:
    """A line that one side moved and the other deleted looks newly added. Among new lines, it may well be."""
    before = Counter(base)
    after = Counter(mover)
    deleted = before.keys() - set(deleter)
    moved = set()
    written = set()
    for edit in lines.edits(base, mover):
        added = {line for line in edit.lines if line.strip()}
        old = {line for line in added if after[line] <= before[line]}
        if is_by_line or old == added:
            moved |= old
        else:
            written |= added
    return {line for line in (moved - written) & deleted if is_by_line or _HAS_WORDS.search(line)}


def _joined(clash: Clash, path: str) -> Lines:
    """Every line of a clash's base was removed by one side or the other, so only the added blocks remain."""
    remote, local = ([line for edit in edits for line in edit.lines] for edits in (clash.remote, clash.local))
    shorter, longer = sorted((remote, local), key=len)
    if shorter in (longer[: len(shorter)], longer[len(longer) - len(shorter) :]):
        return longer
    if path.lower().endswith(MARKDOWN):
        return remote + local  # if that doubles a block, the Markdown tier gets its turn
    is_by_line = path.lower().endswith(_LINE_FILES)
    theirs, ours = ([(line,) for line in each] if is_by_line else _blocks(each) for each in (remote, local))
    unmatched = Counter(block for block in theirs if block[0].strip())
    merged = list(remote)
    may_continue = False  # a single line may be the end of the sentence above it
    for block, following in zip_longest(ours, ours[1:], fillvalue=(b"",)):
        if unmatched[block] and (is_by_line or len(block) > 1 or unmatched[following] or not may_continue):
            unmatched[block] -= 1
            may_continue = False
        else:
            merged += block
            may_continue = bool(block[-1].strip())
    return merged


def _blocks(added: Lines) -> list[tuple[bytes, ...]]:
    """Each line with those that belong to it: the indented ones, or all that it introduces."""
    blocks: list[list[bytes]] = []
    is_open = False
    for line in added:
        introduces = bool(_INTRODUCES.search(line))
        if blocks and line.strip() and (_CONTINUES.match(line) or (is_open and not introduces)):
            blocks[-1].append(line)
        else:
            blocks.append([line])
            is_open = introduces
    return list(map(tuple, blocks))


def _rewritten_twice(versions: Versions) -> int | None:
    base, remote, local, _ = lines.plain(versions)
    known = set(base)
    in_remote = set(remote)
    in_local = set(local)
    only_remote = in_remote - known - in_local
    only_local = in_local - known - in_remote
    by_remote = _removed(base, remote, only_remote)
    by_local = _removed(base, local, only_local)
    budget = _MOST_COMPARISONS
    for number, line in enumerate(base):
        if not line.strip() or number not in by_remote or number not in by_local:
            continue
        if by_remote[number] and by_local[number]:
            return number + 1
        # A side may have moved the line as it rewrote it.
        budget -= len(only_remote) + len(only_local)
        if budget > 0 and _resembles(line, only_remote) and _resembles(line, only_local):
            return number + 1
    return None


def _removed(base: Lines, side: Lines, own: set[bytes]) -> dict[int, bool]:
    """The base lines that a side no longer has, and whether it put text of its own in their place."""
    found: dict[int, bool] = {}
    for edit in lines.edits(base, side):
        rewritten = any(line in own and line.strip() for line in edit.lines)
        found |= dict.fromkeys(range(edit.start, edit.end), rewritten)
    return found


def _resembles(line: bytes, others: set[bytes]) -> bool:
    return any(SequenceMatcher(None, line.split()[:60], other.split()[:60]).ratio() >= 0.7 for other in others)
