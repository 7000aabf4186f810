"""`.ox.toml`, which tells a teammate's `ox init` where the project's memory is.

Anyone who can commit to the code can write it, so it binds nothing by itself and cannot name a program.
"""

import re
from dataclasses import dataclass
from pathlib import Path

from core import durable, json_values, text
from core.errors import BadInput
from core.repo import urls
from core.workspace.project import FILE

_LIMIT = 64 * 1024
_HEADING = "# Where this project's shared memory is. Run `ox init` to join it.\n"


@dataclass(frozen=True)
class ProjectFile:
    key: str | None = None
    team: urls.Remote | None = None
    ledger: urls.Remote | None = None
    moved_from: tuple[str, ...] = ()  # the places that its repositories were moved from, as digest@commit


def read(root: Path) -> ProjectFile:
    path = root / FILE
    if not path.exists():
        return ProjectFile()
    import tomllib

    hint = f"Mend {path}, or delete it and run `ox init --team URL`."
    try:
        table = {name.lower(): value for name, value in tomllib.loads(_text(path)).items()}
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise BadInput(f"{FILE} is not valid TOML: {error}.", hint) from None
    key, team, ledger = (table.get(name) or None for name in ("project", "team", "ledger"))
    if table and not (key or team or ledger):
        raise BadInput(f"{FILE} has no `project`, `team` or `ledger` at its top, only {', '.join(table)}.", hint)
    if not all(value is None or isinstance(value, str) for value in (key, team, ledger)):
        raise BadInput(f"In {FILE}, `project`, `team` and `ledger` must be quoted text.", hint)
    if key and not re.fullmatch(r"[^\x00-\x1f\x7f]{1,300}", key):
        raise BadInput(f"In {FILE}, `project` is not a project key.", hint)
    remotes = [urls.parse(value, str(root)) if value else None for value in (team, ledger)]
    if any(remote and urls.names_a_helper(remote.url) for remote in remotes):
        raise BadInput(
            f"{FILE} holds a URL that would make git run a helper program.",
            "If you trust it, pass it yourself: `ox init --team URL`.",
        )
    return ProjectFile(key, remotes[0], remotes[1], tuple(json_values.strings(table, "moved_from")))


def leniently(root: Path) -> ProjectFile:
    """A broken file reads as empty, since it must not stop a write."""
    try:
        return read(root)
    except BadInput:
        return ProjectFile()


def write(root: Path, wanted: ProjectFile) -> bool:
    """Brings the file up to date, keeping its comments. Returns whether it changed."""
    import tomlkit

    path = root / FILE
    before = _text(path) if path.exists() else _HEADING
    document = tomlkit.parse(before)
    for name, remote in {"project": wanted.key, "team": wanted.team, "ledger": wanted.ledger}.items():
        value = remote.public if isinstance(remote, urls.Remote) else remote
        spelled = next((each for each in document if each.lower() == name), name)
        present = document.get(spelled)
        if isinstance(remote, urls.Remote) and present:
            # One teammate's SSH and another's HTTPS spelling must not take turns in the file.
            same = urls.parse(str(present), str(root)).identity == remote.identity
            value = urls.without_credentials(str(present)) if same else value
        if value and present != value:
            document[spelled] = value
        elif not value and present:
            del document[spelled]
    if list(wanted.moved_from) != document.get("moved_from", []):
        document["moved_from"] = list(wanted.moved_from)
    after = tomlkit.dumps(document)
    if after != before:
        durable.write(path, after.encode(), 0o666)
    return after != before


def _text(path: Path) -> str:
    if path.is_symlink():
        raise BadInput(f"{path} is a symbolic link, which ox does not follow.", "Replace it with a file.")
    return text.read(path, _LIMIT)
