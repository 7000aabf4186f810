"""Edits to a TOML file, as `edits` describes them. Text is inserted whole, so the user's text keeps every byte."""

import tomllib
from dataclasses import dataclass
from pathlib import Path

from cli.agents.edits import SIGNATURE, check_server, runs_ox
from core.json_values import Record, at


def _parse(source: str) -> Record:
    try:
        return tomllib.loads(source)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def _match_line_ends(text: str, source: str) -> str:
    return text.replace("\n", "\r\n") if "\r\n" in source else text


@dataclass(frozen=True)
class Setting:
    """A top-level key, which must come before every table. If the user has set it, their value is kept."""

    path: Path
    key: str
    value: int

    @property
    def _line(self) -> str:
        return f"{self.key} = {self.value}  # {SIGNATURE}\n"

    def added(self, source: str) -> str:
        return source if self.key in _parse(source) else _match_line_ends(self._line, source) + source

    def removed(self, source: str) -> str:
        return source.replace(_match_line_ends(self._line, source), "", 1)


@dataclass(frozen=True)
class Table:
    """A table of ox's, with all that is under it. One that the user has adjusted is kept."""

    path: Path
    keys: tuple[str, ...]
    body: str

    @property
    def _text(self) -> str:
        return f"\n[{'.'.join(self.keys)}]\n{self.body}\n"

    def added(self, source: str) -> str:
        if at(_parse(source), *self.keys) is not None:
            return source
        edited = source + _match_line_ends(self._text, source)
        _parse(edited)  # raises if the parent is an inline table, which cannot be extended
        return edited

    def removed(self, source: str) -> str:
        """Removes the table only if its values are as ox wrote them."""
        if at(_parse(source), *self.keys) != tomllib.loads(self.body):
            return source
        edited = source.replace(_match_line_ends(self._text, source), "", 1)
        return edited if edited != source else self._delete_table(source)

    def _delete_table(self, source: str) -> str:
        import tomlkit

        while at(_parse(source), *self.keys) is not None:  # it may be spread over the file
            table = document = tomlkit.parse(source)
            for key in self.keys[:-1]:
                table = table[key]
            del table[self.keys[-1]]
            edited = document.as_string()
            if edited == source:
                raise ValueError(f"`{'.'.join(self.keys)}` cannot be taken out of it")
            source = edited
        return source


class Server(Table):
    """The table that starts `ox mcp`. Codex refuses a server with no command, so it is removed whole."""

    def added(self, source: str) -> str:
        check_server(at(_parse(source), *self.keys))
        return super().added(source)

    def removed(self, source: str) -> str:
        source = super().removed(source)
        return self._delete_table(source) if runs_ox(at(_parse(source), *self.keys)) else source
