"""Which paths take the union tier: a built-in list, and `merge=union` in a commit's `.gitattributes` files."""

import os
import re
import tempfile
from collections.abc import Callable
from functools import partial

from core import text
from core.repo.snapshot import Snapshot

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
    return partial(_is_union, remote)


def _is_union(remote: Snapshot | None, path: str) -> bool:
    """Asks libgit2 in a scratch repository, since in the checkout this machine's attribute files would count too."""
    import pygit2
    from pygit2.enums import AttrCheck, FileMode

    with tempfile.TemporaryDirectory() as folder:
        scratch = pygit2.init_repository(folder, bare=True)
        scratch.config["core.attributesFile"] = os.devnull
        scratch.config["core.ignoreCase"] = scratch.config["core.protectNTFS"] = False
        for parent in re.finditer("^|/", path):
            file = path[: parent.end()] + ".gitattributes"
            rules = "" if parent.end() else "".join(f"{pattern} merge=union\n" for pattern in UNION)
            rules += text.leniently(remote.read(file) or b"") if remote else ""
            # Git reads a pattern in quotes, but libgit2 does not.
            rules = _QUOTED_PATTERN.sub(lambda found: found[1].replace(" ", "[[:space:]]"), rules)
            if rules:
                scratch.index.add(pygit2.IndexEntry(file, scratch.create_blob(rules.encode()), FileMode.BLOB))
        return scratch.get_attr(path, "merge", AttrCheck.INDEX_ONLY | AttrCheck.NO_SYSTEM) == "union"
