"""A folder's view, from a cache, since the hooks have no time to ask git which project it is.

An entry holds only while every file that decided it is unchanged. Otherwise another team's project, cloned where
this one was, would be shown this team's memory.
"""

import json
import os
import re
from binascii import crc32

from core import folders
from core.workspace.scope import Repo, View

TYPE_CHECKING = False
if TYPE_CHECKING:
    from core.workspace.workspace import Workspace

# Every `git push -u` rewrites a repository's settings, in a section that has no say in which project it is.
_BRANCH = rb'(?m)^\[branch "[^"\n]*"\]\n(?:\t\w.*\n)*'


def of_workspace(here: "Workspace") -> View:
    from core import settings

    repos = [
        Repo(each.kind, str(each.path), each.ref, bool(each.remote))
        for each in (*here.checkouts(), here.checkout("personal"), *here.private())
    ]
    return View(here.key, str(here.root), repos, settings.all_values(here.key))


def of_folder(folder: str) -> View:
    above = [os.path.realpath(folder)]
    while not os.path.exists(f"{above[-1]}/.git") and os.path.dirname(above[-1]) != above[-1]:
        above.append(os.path.dirname(above[-1]))
    above = above[-1:] if os.path.exists(f"{above[-1]}/.git") else above
    name = [above[0], folders.named("data"), folders.named("config"), _bound_by_environment()]
    path = os.path.join(folders.named("cache"), "folders", f"{crc32(os.fsencode(name[0] + name[3])):08x}.json")
    try:
        with open(path, "rb") as file:
            entry = json.load(file)
        if entry["name"] == name and entry["stamps"] == _stamps(list(entry["stamps"])):
            return View(entry["key"], entry["root"], [Repo(*each) for each in entry["repos"]], entry["settings"])
    except (OSError, ValueError, KeyError, TypeError):
        pass
    own = [f"{name[2]}/bindings.json", f"{name[2]}/config.toml", __file__]
    stamps = _stamps([*own, *(f"{each}/.ox.toml" for each in above)])
    view, watched = _found(above[0])
    repos = [list(vars(repo).values()) for repo in view.repos]
    _keep(path, {**vars(view), "repos": repos, "name": name, "stamps": stamps | _stamps(watched)})
    return view


def prepare(folder: str) -> None:
    """The next prompt has time to index what is new, but hardly to find out its project as well."""
    from contextlib import suppress

    from core.errors import OxError

    with suppress(OxError, OSError):
        of_folder(folder)


def _bound_by_environment() -> str:
    """A digest of the URLs, if there are any. They may hold credentials, so they are never stored."""
    urls = [os.environ.get(name, "") for name in ("OX_TEAM_URL", "OX_LEDGER_URL")]
    if not any(urls):
        return ""
    from hashlib import sha256

    places = [os.path.realpath(os.path.expanduser(url.strip())) for url in urls if url and ":" not in url]
    return sha256(os.fsencode("\0".join(urls + places))).hexdigest()


def _found(folder: str) -> tuple[View, list[str]]:
    from pathlib import Path

    from core import settings
    from core.workspace import project, workspace

    here = workspace.current(Path(folder))
    watched = [project.git_folder(here.root) / "config", *(each.own / "branches.json" for each in here.checkouts())]
    pointer = [here.root / ".git"] if (here.root / ".git").is_file() else []
    return of_workspace(here), [settings.__file__, *map(str, watched + pointer)]


def _stamps(paths: list[str]) -> dict[str, list[int] | None]:
    stamps: dict[str, list[int] | None] = dict.fromkeys(paths)
    for path in paths:
        if path.endswith(".git/config") and os.path.isfile(path):
            with open(path, "rb") as file:
                kept = re.sub(_BRANCH, b"", file.read())
            stamps[path] = [os.stat(os.path.dirname(path)).st_ino, len(kept), crc32(kept)]
        elif os.path.exists(path):
            found = os.stat(path)
            stamps[path] = [found.st_ino, found.st_size, found.st_ctime_ns]
    return stamps


def _keep(path: str, entry: object) -> None:
    from contextlib import suppress

    with suppress(OSError):
        os.makedirs(os.path.dirname(path), 0o700, exist_ok=True)
        with open(draft := f"{path}.{os.getpid()}", "w") as file:
            json.dump(entry, file)
        os.replace(draft, path)
