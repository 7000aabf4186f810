"""Whether a structured file parses, with no key twice in one mapping."""

import json
import posixpath
from collections.abc import Callable
from typing import Any

from core import text
from core.errors import BadInput


def _unique(pairs: list[tuple[str, Any]]) -> None:
    seen = set()
    for key, _ in pairs:
        if key in seen:
            raise ValueError(f"the key {key!r} occurs twice")
        seen.add(key)


def _json(source: str) -> None:
    json.loads(source, object_pairs_hook=_unique, parse_int=str, parse_float=str)


def _json_lines(source: str) -> None:
    for number, line in enumerate(source.split("\n"), 1):
        try:
            if line.strip():
                _json(line)
        except ValueError as error:
            raise ValueError(f"line {number}: {getattr(error, 'msg', error)}") from None


def _toml(source: str) -> None:
    import tomllib

    tomllib.loads(source)


def _yaml(source: str) -> None:
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    try:
        list(YAML(typ="rt").load_all(source))
    except (YAMLError, TypeError) as error:
        raise ValueError(getattr(error, "problem", None) or str(error)) from None


_PARSERS: dict[str, Callable[[str], None]] = {
    ".json": _json,
    ".jsonl": _json_lines,
    ".toml": _toml,
    ".yaml": _yaml,
    ".yml": _yaml,
}


def problem(path: str, data: bytes) -> str | None:
    """Why the file does not parse. None when it does, or is of no structured format."""
    parser = _PARSERS.get(posixpath.splitext(path)[1].lower())
    try:
        if parser:
            parser(text.decode(data, path))
    except RecursionError:
        return "it is nested too deeply"
    except BadInput as error:
        return error.message
    except ValueError as error:
        return str(error)
    return None
