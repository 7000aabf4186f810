"""The first release's functions for deciding a conflict, on today's model. Only `core.old_names` leads here."""

import itertools
from collections.abc import Callable, Mapping
from dataclasses import replace
from enum import StrEnum

from cli.ui import hunks, worddiff
from cli.ui.hunks import Hunk
from core.errors import BadInput
from core.repo.checkout import Checkout
from core.repo.identity import Author
from core.repo.snapshot import Snapshot
from flows.lead import decisions
from flows.sync.conflicts import Found
from merge import choices, lines, resolve
from merge.conflicts import Folder, Resolution
from merge.deciding import today
from merge.deciding.case import Case, Today
from merge.lines import Clash, Lines
from merge.tiers import union
from merge.versions import Merged, Versions


class Take(StrEnum):
    local = "local"
    remote = "remote"
    both = "both"


def find(typed: str) -> Found:
    found, *others = decisions.select([typed], is_open=True)
    if others:
        raise BadInput(f"{typed!r} fits more than one conflict.", "Give an id; `ox conflicts list` shows them.")
    return found


def settled(checkout: Checkout, path: str) -> bytes | None:
    today.commit_edits(checkout, [path], lambda _path: False)
    return Snapshot.of(checkout).read(path)


def peek(checkout: Checkout, path: str) -> bytes | None:
    return today.Files(checkout).read(path)


def current(
    checkout: Checkout, folder: Folder, read: Callable[[Checkout, str], bytes | None] = settled
) -> bytes | None:
    return read(checkout, folder.conflict.path) if folder.conflict.parked else folder.read("remote")


def as_it_stands(folder: Folder, now: bytes | None) -> Versions:
    return replace(folder.versions(), remote=now)


def draft(versions: Versions) -> bytes:
    return lines.marked(versions) or versions.remote or versions.local or b""


def by_side(
    checkout: Checkout, folder: Folder, take: str, author: Author, to: str | None = None, seen: Versions | None = None
) -> None:
    found = Found(checkout, folder, author)
    round_ = decisions.Round([found])
    now = round_.case(found).today
    round_.take(found, take, to, seen=Case(folder, replace(now, data=seen.remote)).fingerprint if seen else None)
    round_.save()


def by_earlier(checkout: Checkout, folder: Folder, resolution: Resolution, author: Author) -> None:
    by_side(checkout, folder, resolution.id, author)


def by_content(checkout: Checkout, folder: Folder, content: bytes, author: Author, seen: bytes | None) -> None:
    found = Found(checkout, folder, author)
    round_ = decisions.Round([found])
    round_.add(found, resolve.by_file(round_.case(found), content, seen))
    round_.save()


def check(folder: Folder, content: bytes, seen: bytes | None) -> None:
    resolve.require_readable(folder.conflict)
    resolve.by_file(Case(folder, Today(folder.conflict.path, seen)), content, seen)


def by_clash(versions: Versions, picks: Mapping[int, str | bytes]) -> bytes | None:
    """Each clash, by its number from 1, goes to "remote", "local" or "both", or becomes the bytes given.

    One without a pick stays between conflict markers, which the checks refuse.
    """
    numbers = itertools.count(1)

    def settle(clash: Clash) -> Lines:
        pick = picks.get(next(numbers), "")
        remote = clash.side("remote")
        local = clash.side("local")
        if isinstance(pick, bytes):
            # Lines come with their CR only in a file that mixes the two line ends.
            end = b"\r\n" if (remote or local)[0].endswith(b"\r\n") else b"\n"
            return [line.removesuffix(b"\n") + end for line in lines.split(pick)]
        if pick in ("remote", "local"):
            return remote if pick == "remote" else local
        base = None if versions.base is None else b"".join(clash.base)
        part = Versions(versions.path, base, b"".join(remote), b"".join(local))
        both = union.both(part)
        return lines.split((both.content if pick == "both" and isinstance(both, Merged) else lines.marked(part)) or b"")

    verdict = lines.merge(versions, settle)
    return verdict.content if isinstance(verdict, Merged) else None


def hunks_of(versions: Versions) -> list[Hunk]:
    sizes = (len(each or b"") for each in (versions.base, versions.remote, versions.local))
    found = choices.clashes(versions) if max(sizes) <= hunks.LARGEST else []
    base = lines.plain(versions)[0] if found else []
    result = []
    for clash in found if len(found) <= hunks.MOST else ():
        was, remote, local = map(hunks.text_of, (clash.base, clash.side("remote"), clash.side("local")))
        place = hunks.around(base, clash.line - 1, clash.line - 1 + len(clash.base))
        result.append(Hunk(*place, worddiff.three(was, remote, local), remote or local))
    return result
