"""The project's own decision records and rules files, read where they lie. The hooks load this module.

They have an index of their own, for each worktree, which follows the checked-out commit.
"""

import json
import sqlite3
from collections.abc import Callable, Sequence

from core import globs
from core.search import database, index
from core.search.index import Index
from core.search.searcher import Searcher
from core.workspace import branches
from core.workspace.scope import CODE, Repo, View


def repo_of(view: View) -> Repo:
    return Repo(CODE, view.root, "HEAD")


def add_to(searcher: Searcher, before_catching_up: Callable[[], None] = lambda: None) -> None:
    """Lets the searcher find them too. One in a hurry does without them, and is `behind`, if there is much to read."""
    view = searcher.view
    commit = view.root and branches.head(view.root)
    if not commit:
        return
    setting = str(view.settings.get("docs.paths", ""))
    stamp = f"{commit} {(view.root, setting)!a}"
    repo = repo_of(view)

    def open_at(path: str) -> Index | None:
        opened = Index(repo, 0.02 if searcher.hurry else 600, path, view, searcher.hurry)
        if opened.reflected("stamp") == stamp:
            return opened
        before_catching_up()
        from teamctx.project_docs import indexing

        return opened if indexing.update(opened, commit, setting, stamp, hurry=searcher.hurry) else None

    try:
        opened = database.open_or_rebuild(index.cache_name(repo), open_at)
    except sqlite3.DatabaseError:
        if not searcher.hurry:
            raise
        opened = None
    if opened:
        searcher.indexes.append(opened)
    else:
        searcher.behind = True


def catch_up(view: View, *, hurry: bool) -> bool:
    """Returns whether the index is up to date now."""
    with Searcher(View(view.key, view.root, [], view.settings), (), most=0 if hurry else None) as searcher:
        add_to(searcher)
        return not searcher.behind


def is_loaded(searcher: Searcher, path: str, loads: Sequence[str]) -> bool:
    """Whether an agent that loads the files matching `loads` has this one, itself or through a link or an `@path`."""
    stored = next((each.reflected("includes") for each in searcher.indexes if each.repo.kind == CODE), None)
    includes: dict[str, list[str]] = json.loads(stored or "{}")
    having = {path}
    while more := {name for name, included in includes.items() if having.intersection(included)} - having:
        having |= more
    return any(globs.covers(f"**/{pattern}", name) for pattern in loads for name in having)


def found(view: View) -> tuple[dict[str, int], str]:
    """How many files of each kind are read, and the heading of one section, to search for."""
    from collections import Counter

    from core.search.index import Filters
    from teamctx.project_docs import indexing, places

    with Searcher(View(view.key, view.root, [], view.settings), ()) as searcher:
        add_to(searcher)
        files = [each for opened in searcher.indexes for each in indexing.stored_files(opened).values()]
        hits = searcher.each(lambda opened: opened.newest(Filters(), 100))
    current = sorted((hit.document for hit in hits), key=lambda each: (bool(each.state), each.kind != places.DECISION))
    headings = (each.heading.split(" > ")[0 if each.kind == places.DECISION else -1] for each in current)
    return Counter(each.kind for each in files if each.mode.startswith("100")), next(headings, "")
