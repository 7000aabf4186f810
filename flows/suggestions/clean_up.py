"""Finds duplicates, dead links and dead citations with no model, and asks one about the rest."""

import os
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache

from core import globs, wording
from core.errors import BadInput
from core.repo import git
from flows.suggestions import merging, repeats
from flows.suggestions.request import Request, Survey, in_full
from flows.suggestions.suggestion import Suggestion, change_of
from teamctx.memories.citations import ProjectTree
from teamctx.memories.editor import Editor
from teamctx.memories.model import GONE, Citation, Memory, replace_links, slug_of

SOURCE = "clean-up"
_ROOM = 40_000  # characters
_TASK = (
    "You keep a software team's memory. Among these memories, merge those that are about one and the same thing, "
    "reword one that is unclear without changing what it claims, and retire one that is only a passing status or "
    "that another has overtaken. Never retire a pinned memory. Leave the good ones alone."
)


def findings(survey: Survey, earlier: repeats.Earlier) -> Iterator[Suggestion]:
    """At most one for each memory, since approving it would put a second out of date."""
    editor = Editor(survey.here, limited=True)
    free = [each for each in survey.own if each.id not in earlier.busy]
    merged: set[str] = set()
    for group in repeats.duplicates(free, lambda a, b: merging.fits(a, b) and not earlier.kept_apart(a.id, b.id)):
        try:
            changes = merging.changes(editor, group)
        except BadInput as error:
            survey.skipped.append((f"merging {group[0].now.heading}", error.message))
        else:
            merged.update(each.id for each in group)
            yield Suggestion(SOURCE, "merge", changes, "They say the same.", "duplicates")
    leads = _link_test(survey.visible)
    is_dead = _citation_test(editor.code)
    for memory in (each for each in free if each.id not in merged):
        now = memory.now
        is_mine = all(each.author == survey.here.author.name for each in memory.versions)
        links = [it for it in now.links if not leads(it)]
        cited = [it for it in now.citations if is_dead(it, is_mine)]
        if links or cited:
            prose = {name: _unlinked(getattr(now, name), links) for name in ("text", "rationale", "alternatives")}
            change = change_of(memory, **prose, citations=tuple(it for it in now.citations if it not in cited))
            reasons = [*(f"[[{it}]] leads nowhere." for it in links), *(f"{it} is gone." for it in cited)]
            origin = " and ".join(name for name, dead in (("dead links", links), ("dead citations", cited)) if dead)
            yield Suggestion(SOURCE, "edit", (change,), " ".join(reasons), origin)


def requests(survey: Survey, busy: Collection[str]) -> Iterator[Request]:
    """One request. Memories that are new or changed go first, so that later runs get through them all."""
    free = (each for each in survey.own if each.id not in busy)
    order = sorted(free, key=lambda each: survey.progress.read.get(each.id) == each.heads[-1].id)
    memories, listed = in_full(order, _ROOM)
    if memories:
        origin = wording.count(len(memories), "memory", "memories")
        read = {it.id: it.heads[-1].id for it in memories}
        yield Request(SOURCE, origin, _TASK, ("merge", "edit", "retire"), {"memories": listed}, memories, read)


def _link_test(memories: Sequence[Memory]) -> Callable[[str], bool]:
    """Whether a link leads anywhere, by the rules of `lookup`, whose query for each link would read every memory."""
    living = [each for each in memories if each.now.state not in GONE]
    slugs = {slug for each in living for slug in (each.now.slug, slug_of(each.now.heading)) if slug}

    @cache
    def ends(length: int) -> set[str]:
        return {part for each in living for part in (each.id[:length], each.id[-length:])}

    return lambda link: slug_of(link) in slugs or (4 <= len(link) <= 36 and link.lower() in ends(len(link)))


def _unlinked(prose: str, dead: Collection[str]) -> str:
    return replace_links(prose, lambda link: (link.label or link.target).strip() if link.target in dead else None)


def _citation_test(code: ProjectTree) -> Callable[[Citation, bool], bool]:
    """A file that is missing here may be a teammate's new one. It is dead only if this branch once had it.

    A commit of this branch proves that only for the user's own citation, as the file may not have been committed.
    """

    def ask_git(*arguments: str) -> bytes | None:
        done = git.attempt(None, "-C", str(code.root), *arguments)
        return None if done.returncode else done.stdout

    @cache
    def is_here(commit: str) -> bool:
        is_id = bool(re.fullmatch("[0-9a-f]{7,64}", commit))
        return is_id and ask_git("merge-base", "--is-ancestor", commit, "HEAD") is not None

    @cache
    def once_had() -> set[str]:
        listed = ask_git("log", "--format=", "-z", "--name-only", "--no-renames", "--diff-filter=D")
        return {*os.fsdecode(listed or b"").split("\0"), *code.files}

    @cache
    def was_here(path: str) -> bool:
        return path in once_had() or any(globs.covers(path, each) for each in once_had())

    @cache
    def is_missing(path: str) -> bool:
        is_glob = any(sign in path for sign in "*?[")
        has_match = is_glob and any(globs.covers(path, each) for each in code.files)
        return not (has_match or os.path.lexists(code.root / path))

    def is_dead(it: Citation, is_mine: bool) -> bool:
        gone = it.project in ("", code.project) and code.root.is_dir() and is_missing(it.path)
        return gone and (not it.commit or (is_mine and is_here(it.commit)) or was_here(it.path))

    return is_dead
