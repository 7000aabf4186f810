"""The user's settings: one table of what exists, and typed reads of `config.toml`.

Every put and sync reads a setting, so this module imports little, and tomllib only when there is a file.
Names that it does not know are left alone, since a newer ox may share the file. `settings_edit` writes.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from core import folders
from core.errors import BadInput

Value = bool | int | str
Keys = tuple[str, ...]
_LONGEST_SHARED = 200


class Setting(NamedTuple):
    name: str
    default: Value  # its type is the setting's type
    help: str
    choices: tuple[str, ...] = ()
    bounds: tuple[int, int] | None = None
    program: bool = False  # it names a program to run, so the web page may not set it
    team: bool = False  # it counts in the team's settings too, so it must never name a program or a URL
    team_wins: bool = False  # over the user's own value

    def accepts(self, value: object) -> bool:
        if type(value) is not type(self.default):
            return False
        if self.bounds and isinstance(value, int):
            return self.bounds[0] <= value <= self.bounds[1]
        if self.team and isinstance(value, str) and not (value.isprintable() and len(value) <= _LONGEST_SHARED):
            return False
        return not self.choices or value in self.choices

    def expected(self) -> str:
        if isinstance(self.default, bool):
            return "true or false"
        if isinstance(self.default, int):
            return "a whole number" + (" from {} to {}".format(*self.bounds) if self.bounds else "")
        if self.choices:
            return f"one of {', '.join(self.choices)}"
        return f"one line of at most {_LONGEST_SHARED} characters" if self.team else "text"


_ROWS = (
    Setting("sync.park", True, "Park a conflict that no tier settles; false aborts the whole sync."),
    Setting(
        "sync.timeout_seconds",
        30,
        "How long git may stay silent on the network before a run with no terminal gives up.",
        bounds=(1, 3600),
    ),
    Setting("commit.sign", False, "Sign ox's commits with the key that git is set up to use."),
    Setting("commit.prefix", "", "Starts each commit's message, for a host that has a rule for them.", team=True),
    Setting("memory.enabled", True, "Show agents the memory: priming, recall on a prompt, and murmurs."),
    Setting("memory.list_lines", 150, "How many curated memories priming may list.", bounds=(0, 1000)),
    Setting("memory.fade_days", 60, "How long an agent's unused memory stays in that list.", bounds=(1, 36500)),
    Setting("recall.on_start", True, "Prime an agent when its session starts."),
    Setting("recall.on_prompt", True, "Offer the notes that bear on a prompt."),
    Setting("recall.on_file", True, "Offer the notes about a file that an agent reads or edits."),
    Setting("recall.on_failure", True, "Offer the notes about the error of a command that fails."),
    Setting(
        "recall.session_bytes", 30_000, "How much a session is offered until its context is cut.", bounds=(0, 10**6)
    ),
    Setting("recall.days", 90, "How far back the prompt hook looks in sessions and plans.", bounds=(1, 36500)),
    Setting("recall.murmur_days", 7, "How far back the prompt hook looks in murmurs.", bounds=(1, 36500)),
    Setting("search.meaning", False, "Search by meaning too. It needs the `meaning` extra, and `ox index` once."),
    Setting(
        "search.model",
        "Xenova/all-MiniLM-L6-v2",
        "The ONNX sentence model for that: its name on Hugging Face, or a folder's absolute path.",
    ),
    Setting(
        "docs.paths", "", "More of the project's files to search in place, as globs with commas; !GLOB leaves out."
    ),
    Setting("distill.model", "", "What words the summaries: claude, codex, gemini or a program's path.", program=True),
    Setting("model.timeout_seconds", 60, "How long a model may take over a summary or a suggestion.", bounds=(1, 900)),
    Setting(
        "review.required",
        False,
        "A shared memory that an agent writes or changes waits for a person's approval.",
        team=True,
        team_wins=True,
    ),
    Setting(
        "sessions.record",
        "off",
        "Keep a digest of each agent session: not at all, on this machine, or in the ledger.",
        choices=("off", "local", "shared"),
    ),
    Setting("suggestions.enabled", False, "Let a model suggest memories from sessions, docs and clean-ups."),
    Setting("suggestions.weekly", True, "Let the timer read the docs and clean up, once a week."),
    Setting("suggestions.review", True, "Wait for a person's approval; false saves new memories, marked unreviewed."),
    Setting(
        "suggestions.model",
        "",
        "What makes every suggestion: claude, codex, gemini or a program's path. Empty is the session's own.",
        program=True,
    ),
    Setting("suggestions.model_id", "", "The provider's name for the model, when suggestions.model is set."),
    Setting(
        "notify.command",
        "",
        "What the timer tells of new inbox items: desktop, or a program's absolute path.",
        program=True,
    ),
    Setting(
        "team.heartbeat",
        "off",
        "What each machine tells the team: nothing, how its syncs go, or also which memories agents were given.",
        choices=("off", "health", "usage"),
        team=True,
    ),
)
SETTINGS = {row.name: row for row in _ROWS}


class Reading(NamedTuple):
    value: Value
    source: str  # "project", "user", "team" or "default"


def flag(name: str, project: str | None = None) -> bool:
    value = read(name, project).value
    assert isinstance(value, bool), name
    return value


def number(name: str, project: str | None = None) -> int:
    value = read(name, project).value
    assert type(value) is int, name
    return value


def text(name: str, project: str | None = None) -> str:
    value = read(name, project).value
    assert isinstance(value, str), name
    return value


def all_values(project: str) -> dict[str, Value]:
    source = content()
    tables = parse(source)
    return {row.name: _reading(row, project, source, tables).value for row in _ROWS}


def read(name: str, project: str | None = None) -> Reading:
    """The value in force for the project with this key, and where it comes from."""
    source = content()
    return _reading(known(name), project, source, parse(source))


def _reading(setting: Setting, project: str | None, source: str, tables: dict[str, Any]) -> Reading:
    name = setting.name
    for scope in (project, None) if project else (None,):
        place = keys(name, scope)
        depth, value = walk(tables, place)
        if value is None:
            continue
        if depth < len(place):
            raise not_a_table(source, place[:depth])
        if not setting.accepts(value):
            raise BadInput(
                f"{_where(source, place)}: {name} must be {setting.expected()}, not {spelled(value)}.",
                f"Correct that line, or run `ox config unset {name}{' --project' if scope else ''}`.",
            )
        return Reading(value, "project" if scope else "user")
    return Reading(setting.default, "default")


def known(name: str) -> Setting:
    if name in SETTINGS:
        return SETTINGS[name]
    guess = nearest(name)
    raise BadInput(
        f"There is no setting named {name}.",
        (f"Did you mean {guess}? " if guess else "") + "`ox config list` shows them all.",
    )


def nearest(name: str) -> str | None:
    from difflib import get_close_matches

    spellings = {full: (full, full.partition(".")[2]) for full in SETTINGS}
    close = get_close_matches(name.lower(), [each for both in spellings.values() for each in both], 1)
    return " or ".join(full for full, both in spellings.items() if close and close[0] in both) or None


def strangers() -> list[str]:
    """The names in the file that are no setting, and so have no effect."""
    general = parse(content())
    projects = general.pop("projects") if isinstance(general.get("projects"), dict) else {}
    scopes = [general, *(table for table in projects.values() if isinstance(table, dict))]
    return sorted({name for scope in scopes for name in names(scope)} - SETTINGS.keys())


def names(table: dict[str, Any], prefix: str = "") -> Iterator[str]:
    for key, value in table.items():
        name = prefix + (f'"{key}"' if "." in key else key)
        yield from names(value, f"{name}.") if isinstance(value, dict) else [name]


def spelled(value: object) -> str:
    """A value as the file spells it."""
    if isinstance(value, bool):
        return str(value).lower()
    return f'"{value}"' if isinstance(value, str) else str(value)


def plain(value: Value) -> str:
    """As a person types it: a text has no quotes."""
    return value if isinstance(value, str) else spelled(value)


def path() -> Path:
    return folders.config() / "config.toml"


def content() -> str:
    """The file's text; empty when there is no file."""
    try:
        data = path().read_bytes()
    except FileNotFoundError:
        return ""
    except OSError as error:
        raise BadInput(
            f"Cannot read {path()}: {error.strerror}.",
            "Make it readable, or move it away to use the defaults.",
        ) from None
    try:
        return data.decode().removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise BadInput(f"{path()}, line {line}: this is not UTF-8.", "Save the file as UTF-8.") from None


def parse(source: str, file: str = "") -> dict[str, Any]:
    if not source:
        return {}
    import tomllib

    try:
        return tomllib.loads(source)
    except tomllib.TOMLDecodeError as error:
        reason, _, position = str(error).rpartition(" (at ")
        found = re.match(r"line (\d+)", position)
        line = found[1] if found else source.rstrip().count("\n") + 1
        raise BadInput(
            f"{file or path()}, line {line}: this is not valid TOML ({reason}).",
            "Correct that line, or move the file away to use the defaults.",
        ) from None


def keys(name: str, project: str | None) -> Keys:
    """Where a setting lies in the file."""
    return (*(("projects", project) if project else ()), *name.split("."))


def walk(tables: Any, place: Keys) -> tuple[int, Any]:
    """Follows `place` as far as there are tables: how many keys that took, and the value there or None."""
    depth = 0
    while depth < len(place) and isinstance(tables, dict):
        tables, depth = tables.get(place[depth]), depth + 1
    return depth, tables


def not_a_table(source: str, place: Keys) -> BadInput:
    return BadInput(
        f"{_where(source, place)}: {place[-1]} is a group of settings, and cannot have a value itself.",
        "Remove that line. `ox config list` shows the settings.",
    )


def _where(source: str, place: Keys) -> str:
    """The file and line of a value. tomllib keeps no positions, so this reads ever longer beginnings."""
    lines = source.split("\n")
    for count in range(1, len(lines) + 1):
        try:
            if walk(parse("\n".join(lines[:count]) + "\n"), place)[1] is not None:
                return f"{path()}, line {count}"
        except BadInput:
            continue
    return str(path())
