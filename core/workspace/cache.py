"""Where caches go, and a folder's view from one, since the hooks have no time to ask git which project it is.

A cached view holds only while every file that decided it is unchanged. Otherwise another team's project, cloned
where this one was, would be shown this team's memory.
"""

import json
import os
import re
from binascii import crc32

from core import folders
from core.workspace import disk
from core.workspace.scope import Repo, View

TYPE_CHECKING = False
if TYPE_CHECKING:
    from core.repo.checkout import Checkout
    from core.workspace.workspace import Workspace

# Every `git push -u` rewrites a repository's settings, in a section that has no say in which project it is.
_BRANCH_SECTION = rb'(?m)^\[branch "[^"\n]*"\]\n(?:\t\w.*\n)*'


def places(name: str) -> tuple[str, str]:
    """Where a cache file belongs, and where it goes while the cache folder cannot be written."""
    return os.path.join(folders.named("cache"), name), os.path.join(folders.named("state"), "spare-cache", name)


def writable_file(name: str) -> str | None:
    """The first of a cache file's places that can be written, with its folder made."""
    for path in places(name):
        folder = os.path.dirname(path)
        try:
            os.makedirs(folder, 0o700, exist_ok=True)
        except OSError:
            continue
        is_usable = not os.path.lexists(path) or (os.path.isfile(path) and os.access(path, os.R_OK | os.W_OK))
        if is_usable and os.access(folder, os.W_OK | os.X_OK):
            return path
    return None


def repo_of(checkout: "Checkout") -> Repo:
    return Repo(checkout.kind, str(checkout.path), checkout.ref, bool(checkout.remote))


def repos_of(here: "Workspace") -> list[Repo]:
    return [repo_of(each) for each in (*here.checkouts(), here.checkout("personal"), *here.private())]


def of_workspace(here: "Workspace") -> View:
    from core import settings

    return View(here.key, str(here.root), repos_of(here), settings.all_values(here.key), here.author.name)


def of_folder(folder: str) -> View:
    roots = _possible_roots(folder)
    config = folders.named("config")
    environment = _environment_digest()
    name = [roots[0], folders.named("data"), config, environment]
    path = writable_file(f"folders/{crc32(os.fsencode(roots[0] + environment)):08x}.json")
    view = _load(path, name) if path else None
    if view:
        return view
    # Stamped before they are read, so that a change meanwhile is noticed the next time.
    project_files = [f"{root}/.ox.toml" for root in roots]
    stamps = _stamps([f"{config}/bindings.json", f"{config}/config.toml", __file__, *project_files])
    view, more_files = _work_out(roots[0])
    if path:
        disk.is_shared(path)  # so that a hook which makes the first index finds the answer
        repos = [list(vars(repo).values()) for repo in view.repos]
        save(path, {**vars(view), "repos": repos, "name": name, "stamps": stamps | _stamps(more_files)})
    return view


def prepare(folder: str) -> None:
    """Caches the folder's view. The next prompt has time to index what is new, but hardly to find its project too."""
    from contextlib import suppress

    from core.errors import OxError

    with suppress(OxError, OSError):
        of_folder(folder)


def _possible_roots(folder: str) -> list[str]:
    """The root of the git repository around the folder. Outside git, the folder and each one above it."""
    folder = os.path.realpath(folder)
    passed = []
    while folder not in passed:
        if os.path.exists(f"{folder}/.git"):
            return [folder]
        passed.append(folder)
        folder = os.path.dirname(folder)
    return passed


def _environment_digest() -> str:
    """A digest of the URLs that the environment binds, if any. They may hold credentials, so they are never stored."""
    urls = [os.environ.get(name, "") for name in ("OX_TEAM_URL", "OX_LEDGER_URL")]
    if not any(urls):
        return ""
    from hashlib import sha256

    paths = [os.path.realpath(os.path.expanduser(url.strip())) for url in urls if url and ":" not in url]
    return sha256(os.fsencode("\0".join(urls + paths))).hexdigest()


def _work_out(folder: str) -> tuple[View, list[str]]:
    """The view, and the other files that decided it."""
    from pathlib import Path

    from core import settings
    from core.workspace import project, workspace

    here = workspace.current(Path(folder))
    files = [project.git_folder(here.root) / "config", *(each.own / "branches.json" for each in here.checkouts())]
    if (here.root / ".git").is_file():
        files.append(here.root / ".git")
    git_settings = os.environ.get("GIT_CONFIG_GLOBAL") or os.path.expanduser("~/.gitconfig")  # for the author
    return of_workspace(here), [settings.__file__, git_settings, *map(str, files)]


def _stamps(paths: list[str]) -> dict[str, list[int] | None]:
    """For each path, numbers that change when the file does."""
    stamps: dict[str, list[int] | None] = dict.fromkeys(paths)
    for path in paths:
        if path.endswith(".git/config") and os.path.isfile(path):
            with open(path, "rb") as file:
                kept = re.sub(_BRANCH_SECTION, b"", file.read())
            stamps[path] = [os.stat(os.path.dirname(path)).st_ino, len(kept), crc32(kept)]
        elif os.path.exists(path):
            status = os.stat(path)
            stamps[path] = [status.st_ino, status.st_size, status.st_ctime_ns]
    return stamps


def _load(path: str, name: list[str]) -> View | None:
    try:
        with open(path, "rb") as file:
            entry = json.load(file)
        if entry["name"] == name and entry["stamps"] == _stamps(list(entry["stamps"])):
            return View(
                entry["key"],
                entry["root"],
                [Repo(*each) for each in entry["repos"]],
                entry["settings"],
                entry["author"],
            )
    except (OSError, ValueError, KeyError, TypeError):
        pass
    return None


def save(path: str, entry: object) -> None:
    from contextlib import suppress

    draft = f"{path}.{os.getpid()}"
    with suppress(OSError):
        with open(draft, "w") as file:
            json.dump(entry, file)
        os.replace(draft, path)
