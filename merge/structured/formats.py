"""Which module reads which file. Each is imported on first use, so merging JSON never loads a YAML parser."""

import posixpath
from functools import lru_cache
from typing import Any, Protocol

from merge.structured.tree import Node


class Format(Protocol):
    """Both functions raise ValueError for a text that is broken or past a limit."""

    LARGEST: int

    def load(self, source: str) -> Any:
        """The data."""

    def __hash__(self) -> int: ...

    def read(self, source: str) -> tuple[Any, Node]:
        """The data, and the tree of the text with a line end put in front, so that every line follows one."""


def extension(path: str) -> str:
    return posixpath.splitext(path)[1].lower()


def is_structured(path: str) -> bool:
    return extension(path) in (".json", ".toml", ".yaml", ".yml")


def of(path: str) -> Format:
    if extension(path) == ".json":
        from merge.structured import json_format

        return json_format
    if extension(path) == ".toml":
        from merge.structured import toml_format

        return toml_format
    from merge.structured import yaml_format

    return yaml_format


@lru_cache(maxsize=4)  # the checks read what a tier has read
def load(form: Format, source: str) -> Any:
    return form.load(source)


def check_size(size: int, limit: int) -> None:
    if size > limit:
        raise ValueError(f"it is larger than {limit // 1024:,} KB")
