"""Which files of a source ox reads where they lie, so that they need no import."""

import os
import re
from pathlib import Path

from core.repo import git
from core.workspace import cache
from core.workspace.workspace import Workspace
from flows.imports.source import Source, normalise_path
from teamctx.project_docs import indexing, places


def files(here: Workspace, path: Path, source: Source) -> list[str]:
    """Their paths from the project's root. `source` was opened from `path`."""
    root = here.root.resolve()
    path = path.resolve()
    if not path.is_relative_to(root):
        return []
    inside = path.relative_to(root)
    listed = git.in_project(root, "ls-tree", "-r", "-z", "--name-only", "HEAD", "--", f"./{inside.as_posix()}")
    setting = str(cache.of_workspace(here).settings.get("docs.paths", ""))
    found = []
    for name in filter(None, os.fsdecode(listed or b"").split("\0")):
        in_source = normalise_path(Path(name).relative_to(inside).as_posix())
        is_imported = source.single or source.files.get(in_source)
        is_read = re.search(rf"\.{places.ENDINGS}\Z", name) and places.kind_of(name, setting)
        if is_imported and is_read and (root / name).stat().st_size <= indexing.LARGEST_FILE:
            found.append(name)
    return found
