"""Which module reads which file. Each is imported on first use, so merging JSON never loads a YAML parser."""

import posixpath
from importlib import import_module
from typing import Any, Protocol, cast

from merge.structured.tree import Node

_MODULES = {".json": "json_format", ".toml": "toml_format", ".yaml": "yaml_format", ".yml": "yaml_format"}


class Format(Protocol):
    """Both functions raise ValueError for a text that is broken or past a limit."""

    LARGEST: int

    def __hash__(self) -> int: ...

    def load(self, source: str) -> Any:
        """The data."""

    def read(self, source: str) -> tuple[Any, Node]:
        """The data, and the tree of the text with a line end put in front, so that every line follows one."""


def extension(path: str) -> str:
    return posixpath.splitext(path)[1].lower()


def is_structured(path: str) -> bool:
    return extension(path) in _MODULES


def of(path: str) -> Format:
    return cast(Format, import_module(f"merge.structured.{_MODULES[extension(path)]}"))


def check_size(size: int, limit: int) -> None:
    if size > limit:
        raise ValueError(f"it is larger than {limit // 1024:,} KB")
