"""Which project a folder belongs to."""

import hashlib
import os
import re
from dataclasses import dataclass
from pathlib import Path

from core.errors import BadInput
from core.repo import git, identity, urls
from core.workspace import branches

FILE = ".ox.toml"


@dataclass(frozen=True)
class Project:
    root: Path
    origin: str | None  # the normalised `origin`, on which clones and worktrees agree
    places: tuple[str, ...]  # names for its git folder and its folder, which hold on this machine only
    git: identity.GitSettings
    aliases: tuple[str, ...] = ()  # the origin's other spelling, before or after git's `insteadOf`

    @property
    def origins(self) -> tuple[str, ...]:
        return (self.origin, *self.aliases) if self.origin else ()

    @property
    def identities(self) -> tuple[str, ...]:
        """Every name it may have been known by, the best first."""
        return (*self.origins, *self.places)


def find_root(start: Path | None = None) -> Path:
    """The nearest folder at or above `start` that has a `.git`, else one that has a `.ox.toml`, else `start`."""
    try:
        start = (start or Path.cwd()).resolve()
    except FileNotFoundError:
        raise BadInput("The working folder no longer exists.", "Change to the project's folder.") from None
    for mark in (".git", FILE):
        for folder in (start, *start.parents):
            if (folder / mark).exists():
                return folder
    return start


def find(start: Path | None = None) -> Project:
    root = find_root(start)
    settings = identity.read(root)
    if not (root / ".git").exists():
        return Project(root, None, (_place("folder", root),), settings)
    spellings = [url for url in (settings.origin, settings.rewritten_origin) if url]
    # A real host's name is the one that teammates share, and an alias such as `gh:` is this person's own.
    spellings.sort(key=lambda url: urls.is_path(url) or "." not in urls.normalised(url).partition("/")[0])
    origins = list(dict.fromkeys(_origin(url, root) for url in spellings))
    places = (_place("local", git_folder(root)), _place("folder", root))
    return Project(root, next(iter(origins), None), places, settings, tuple(origins[1:]))


def around(root: Path) -> Project | None:
    """The project of which this repository is a submodule."""
    above = next((folder for folder in root.parents if (folder / ".git").exists()), None)
    if above is None or not (above / ".gitmodules").is_file():
        return None
    listed = git.attempt(None, "config", "--null", "--file", str(above / ".gitmodules"), "--get-regexp", r"\.path$")
    paths = (os.fsdecode(row.partition(b"\n")[2]) for row in listed.stdout.split(b"\0")[:-1])
    return find(above) if any(above / path == root for path in paths) else None


def _origin(url: str, root: Path) -> str:
    name = urls.normalised(str(root / url) if urls.is_path(url) else url)
    return _place("local", Path(name)) if os.path.isabs(name) else name


def git_folder(root: Path) -> Path:
    """The git folder that all of a repository's worktrees share."""
    return Path(branches.git_folders(str(root))[1]).resolve()


def _place(kind: str, path: Path) -> str:
    # A key is committed and shared, so it holds a digest of the path and not the path.
    return f"{kind}/{short_name(str(path.parent if path.name == '.git' else path))}"


def short_name(name: str) -> str:
    """A file name that a person can recognise, and that stands for this one key or URL."""
    last = name.partition("#")[0].rstrip("/").rpartition("/")[2].removesuffix(".git")
    readable = re.sub(r"[^a-z0-9]+", "-", last.lower()).strip("-")[:40] or "project"
    return f"{readable}-{hashlib.sha256(os.fsencode(name)).hexdigest()[:10]}"
