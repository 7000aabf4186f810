"""Keeps what both sides added.

Git's own `merge=union` will not do: it brings back lines that one side removed, and it folds the lines that
two added blocks happen to share, which leaves neither block whole.
"""

from collections import Counter
from difflib import SequenceMatcher
from itertools import takewhile

from merge import lines
from merge.lines import Clash, Lines
from merge.syntax import MARKDOWN
from merge.versions import Merged, Refused, Verdict, Versions

_MOST_COMPARISONS = 5000


def is_appended_log(versions: Versions) -> bool:
    base = (versions.base or b"").rstrip(b"\r\n")
    sides = (versions.remote, versions.local)
    return versions.path.lower().endswith(".jsonl") and all(
        side is not None and side.startswith(base) and (not base or side[len(base) :][:1] in b"\r\n") for side in sides
    )


def merge(versions: Versions) -> Verdict:
    if refusal := lines.unfit(versions):
        return refusal
    # Two rewrites of one rule would leave agents with both, and they may contradict each other.
    if versions.path.lower().endswith(MARKDOWN) and (line := _rewritten_twice(versions)):
        return Refused(f"both sides rewrote line {line}, and keeping both could give agents two rules")
    return both(versions)


def both(versions: Versions) -> Verdict:
    """The union with no questions asked, as when a person has chosen it."""
    if refusal := lines.unfit(versions):
        return refusal
    base, remote, local, saved = lines.plain(versions)
    if versions.base is None:
        # Two files begun from one template need its heading only once.
        base = [pair[0] for pair in takewhile(lambda pair: pair[0] == pair[1], zip(remote, local, strict=False))]
    result: Lines = []
    for part in lines.compare(base, remote, local, like_git=False):
        result += _joined(part) if isinstance(part, Clash) else part
    # A line that one side moved and the other removed looks newly added.
    before = Counter(base)
    theirs = Counter(remote)
    ours = Counter(local)
    gone = {
        line
        for line, times in before.items()
        if line.strip() and not (theirs[line] and ours[line]) and max(theirs[line], ours[line]) <= times
    }
    return Merged(saved([line for line in result if line not in gone]))


def _joined(clash: Clash) -> Lines:
    """Every line of a clash's base was removed by one side or the other, so only the added blocks remain."""
    remote, local = ([line for edit in edits for line in edit.lines] for edits in (clash.remote, clash.local))
    shorter, longer = sorted((remote, local), key=len)
    if shorter in (longer[: len(shorter)], longer[len(longer) - len(shorter) :]):
        return longer
    return remote + local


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
