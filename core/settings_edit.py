"""Changes one setting in `config.toml`, and leaves the user's comments and layout as they are."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import InlineTable

from core import durable, folders, locks, settings
from core.errors import BadInput
from core.settings import Keys, Setting, Value

_FLAGS = {
    **dict.fromkeys(("true", "yes", "on", "1"), True),
    **dict.fromkeys(("false", "no", "off", "0"), False),
}


def assign(name: str, typed: str, project: str | None = None) -> Value:
    """Stores a value as it was typed on a command line, and returns what that came to."""
    value = parsed(settings.known(name), typed)
    _change(settings.keys(name, project), value)
    return value


def unset(name: str, project: str | None = None) -> bool:
    """Removes a value, and says whether there was one. A misspelt name in the file can be removed too."""
    if name not in settings.strangers():
        settings.known(name)
    return _change(settings.keys(name, project), None)


def parsed(setting: Setting, typed: str) -> Value:
    value: Value | None = None
    if isinstance(setting.default, bool):
        value = _FLAGS.get(typed.strip().lower())
    else:
        with suppress(ValueError):
            value = type(setting.default)(typed)
    if value is None or not setting.accepts(value):
        raise BadInput(
            f'{setting.name} must be {setting.expected()}, not "{typed}".',
            f"For example: `ox config set {setting.name} {settings.spelled(setting.default)}`.",
        )
    if setting.name == "notify.command" and value not in ("", "desktop") and not Path(typed).is_absolute():
        raise BadInput(
            f'notify.command must be desktop or an absolute path, not "{typed}".',
            "It takes no arguments, so put those in a script.",
        )
    return value


def _change(place: Keys, value: Value | None) -> bool:
    # The lock is machine state, and would be litter among the user's dotfiles.
    with locks.held(folders.state() / "config.lock", 10):
        edited = with_value(settings.content(), place, value, str(settings.path()))
        if edited is None:
            return False
        # A dotfile is often a link into a repository, and replacing the link would cut it loose.
        file = settings.path().resolve()
        durable.write(file, edited.encode(), _mode(file))
        return True


def with_value(source: str, place: Keys, value: Value | None, file: str) -> str | None:
    """The text of a settings file with a value set, or removed. None where it is so already."""
    before = settings.parse(source, file)
    depth, old = settings.walk(before, place)
    if old is not None and depth < len(place):
        raise settings.not_a_table(source, place[:depth])
    if old == value and type(old) is type(value):
        return None
    wanted = {**_values(before), place: value}
    return _edited(source, place, value, {at: it for at, it in wanted.items() if it is not None}, file)


def _edited(source: str, place: Keys, value: Value | None, wanted: dict[Keys, Any], file: str) -> str:
    """The new text, checked by reading it back: tomlkit can misplace a key in a scattered table."""
    with suppress(TOMLKitError, BadInput):
        document = tomlkit.parse(source)
        table: Any = document
        for depth, key in enumerate(place[:-1], 2):
            if key not in table:
                inline = isinstance(table, InlineTable)
                table[key] = tomlkit.inline_table() if inline else tomlkit.table(depth < len(place))
            table = table[key]
        if value is None:
            del table[place[-1]]
        else:
            table[place[-1]] = value
        edited = document.as_string()
        if _values(settings.parse(edited)) == wanted:
            return edited
    raise BadInput(
        f"ox cannot change {place[-1]} without disturbing the rest of {file}.",
        "Nothing was changed. Make this change in an editor.",
    )


def _values(table: dict[str, Any], above: Keys = ()) -> dict[Keys, Any]:
    found: dict[Keys, Any] = {}
    for key, value in table.items():
        found |= _values(value, (*above, key)) if isinstance(value, dict) else {(*above, key): value}
    return found


def _mode(file: Path) -> int:
    return file.stat().st_mode & 0o777 if file.exists() else 0o600
