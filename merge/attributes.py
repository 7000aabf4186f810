"""Which paths take the union tier: a built-in list, and `merge=union` in a commit's `.gitattributes` files."""

import os
import posixpath
import re
import shutil
import tempfile
import weakref
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from core import text
from core.globs import parents
from core.repo.snapshot import Snapshot

if TYPE_CHECKING:
    import pygit2

UNION = (
    "AGENTS.md",
    "CLAUDE.md",
    "README.md",
    "CONVENTIONS.md",
    "SOUL.md",
    ".gitignore",
    "data/plans/*/events.jsonl",
    "discussions/*/distillation/edits.jsonl",
    "discussions/*/distillation/finalize.jsonl",
)
_QUOTED_PATTERN = re.compile(r'(?m)^[ \t]*"([^"\n]+)"')


def union_paths(remote: Snapshot | None) -> Callable[[str], bool]:
    return _Attributes(remote).is_union


class _Attributes:
    """Asks libgit2 in a scratch repository, since in the checkout this machine's attribute files would count too."""

    def __init__(self, remote: Snapshot | None) -> None:
        self._remote = remote

    @cached_property
    def _scratch(self) -> "pygit2.Repository":
        import pygit2

        folder = tempfile.mkdtemp(prefix="ox-")
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        scratch = pygit2.init_repository(folder, bare=True)
        scratch.config["core.attributesFile"] = os.devnull
        scratch.config["core.ignoreCase"] = scratch.config["core.protectNTFS"] = False
        return scratch

    def is_union(self, path: str) -> bool:
        import pygit2
        from pygit2.enums import AttrCheck, FileMode

        scratch = self._scratch
        for folder in ("", *parents(path)):
            file = posixpath.join(folder, ".gitattributes")
            rules = "" if file in scratch.index else self._rules(file)
            if rules:
                scratch.index.add(pygit2.IndexEntry(file, scratch.create_blob(rules.encode()), FileMode.BLOB))
        return scratch.get_attr(path, "merge", AttrCheck.INDEX_ONLY | AttrCheck.NO_SYSTEM) == "union"

    def _rules(self, file: str) -> str:
        rules = "" if "/" in file else "".join(f"{pattern} merge=union\n" for pattern in UNION)
        if self._remote:
            rules += text.leniently(self._remote.read(file) or b"")
        # Git reads a pattern in quotes, but libgit2 does not.
        return _QUOTED_PATTERN.sub(lambda found: found[1].replace(" ", "[[:space:]]"), rules)
