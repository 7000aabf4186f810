"""Copies a saved teammate, which takes a twentieth of the time of `ox init`.

The first teammate of each kind is made by the real command. Later ones get the same files, with the paths and the
names that ox derives from paths replaced. tests/test_support.py checks that a copy equals the real thing.
"""

import os
import shutil
from dataclasses import dataclass

from core.repo import urls
from core.workspace import cache, project
from tests.support.team import Member


@dataclass(frozen=True)
class _Saved:
    local_names: list[str]
    files: dict[str, tuple[int, bytes | None]]


_SAVED = {}


def member(team, name):
    """The same as `team.member(name)`."""
    if (team.root / name).exists() or not (_is_empty(team.remote) and _is_empty(team.ledger)):
        return team.member(name)
    variables = {key: value for key, value in os.environ.items() if not key.startswith(("HOME", "PYTEST_"))}
    kind = repr((type(team), name, variables, read_tree(team.remote), read_tree(team.ledger)))
    if kind in _SAVED:
        return _restore(_SAVED[kind], team, Member(team.root, name))
    real = team.member(name)
    _SAVED[kind] = _Saved(_local_names(team, real), read_tree(real.home))
    return real


def read_tree(root):
    """The mode and bytes of everything under `root`, parents first. A folder's bytes are None."""
    return {
        str(path.relative_to(root)): (path.stat().st_mode, path.read_bytes() if path.is_file() else None)
        for path in sorted(root.rglob("*"))
    }


def _is_empty(remote):
    return remote.is_dir() and not any(remote.glob("objects/*/*"))


def _local_names(team, member):
    """All that differs between the same teammate in two tests."""
    places = [urls.parse(str(team.remote)).identity, urls.parse(str(team.ledger)).identity, str(member.project)]
    return [str(team.root), *map(project.short_name, places)]


def _restore(saved, team, copy):
    renames = list(zip(saved.local_names, _local_names(team, copy), strict=True))

    def renamed(text):
        for old, new in renames:
            text = text.replace(old, new)
        return text

    for name, (mode, content) in saved.files.items():
        path = copy.home / renamed(name)
        if content is None:
            path.mkdir(exist_ok=True)
        else:
            path.write_bytes(os.fsencode(renamed(os.fsdecode(content))))
        path.chmod(mode)
    # The cache names files by inode, so it has to be made again.
    shutil.rmtree(copy.home / ".cache")
    with copy.machine():
        cache.prepare(str(copy.project))
    return copy
