"""A version as a file: YAML front matter, then the text.

Each value is written as JSON, which is YAML too and reads a hundred times faster. A YAML parser is loaded only
for a file that a person has edited.
"""

import json
import re
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

from core import clock, text
from teamctx.memories.model import CHOICES, NAMES, Citation, Fields, Version

_LARGEST_FRONT_MATTER = 256 * 1024
_PARTS = re.compile(r"---[ \t]*\n(.*?\n)---[ \t]*(?:\n|\Z)(.*)", re.DOTALL)
_NOT_IN_YAML = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff\ud800-\udfff]")
_ABOUT = ("at", "author", "agent", "branch", "commit")
_DEFAULT, _NO_CITATION = Fields(), Citation("")


def as_data(version: Version) -> dict[str, Any]:
    """JSON values, without those that are the default."""
    fields = version.fields
    data: dict[str, Any] = {name: getattr(fields, name) for name in NAMES if name != "extra"}
    data = {name: value for name, value in data.items() if value != getattr(_DEFAULT, name) or name == "scope"}
    if fields.citations:
        data["citations"] = [{k: v for k, v in vars(each).items() if v} for each in fields.citations]
    about = {name: value for name in ("replaces", *_ABOUT) if (value := getattr(version, name))}
    return {"schema_version": 1, **fields.extra, **data, **about}


def from_data(name: str, data: Mapping[str, Any]) -> Version:
    """ValueError says what is wrong with it."""
    given = {key: value for key, value in data.items() if value is not None}
    known = {key: _typed(key, given.pop(key), getattr(_DEFAULT, key)) for key in NAMES[:-1] if key in given}
    about = {key: _typed(key, given.pop(key, ""), "") for key in _ABOUT}
    about["at"] = clock.stamp(moment) if (moment := clock.parse(about["at"])) else ""
    replaces = _typed("replaces", given.pop("replaces", ()), ())
    given.pop("schema_version", None)
    return Version(name, Fields(**known, extra=given), replaces, **about)


def _typed(name: str, value: Any, like: object) -> Any:
    if isinstance(like, tuple):
        items = value if isinstance(value, list | tuple) else [value]
        return tuple(_citation(each) if name == "citations" else _typed(name, each, "") for each in items)
    if isinstance(like, bool) and isinstance(value, str):
        value = {"true": True, "yes": True, "false": False, "no": False}.get(value.lower(), value)
    if isinstance(like, str) and type(value) in (int, float):
        value = str(value)
    if type(value) is not type(like):
        raise ValueError(f"`{name}` has the wrong type")
    if isinstance(value, str):
        return value.lower() if name in CHOICES else value.encode(errors="replace").decode()
    return value


def _citation(value: Any) -> Citation:
    if not isinstance(value, dict) or "path" not in value:
        raise ValueError("a citation has no `path`")
    blank = vars(_NO_CITATION)
    return Citation(**{key: _typed(key, value[key], like) for key, like in blank.items() if value.get(key) is not None})


def _json(value: object) -> str:
    spelled = json.dumps(value, ensure_ascii=False)
    return _NOT_IN_YAML.sub(lambda found: f"\\u{ord(found[0]):04x}", spelled)


def encode(version: Version) -> bytes:
    data = as_data(version)
    body = data.pop("text", "")
    rows = (f"{key if re.fullmatch('[a-z_]+', key) else _json(key)}: {_json(value)}\n" for key, value in data.items())
    return f"---\n{''.join(rows)}---\n{body}\n".encode()


def decode(name: str, content: bytes) -> Version:
    """ValueError says what is wrong with it."""
    parts = _PARTS.match(text.leniently(content).lstrip())
    if not parts or len(parts[1]) > _LARGEST_FRONT_MATTER:
        raise ValueError("it has no front matter")
    try:
        rows = (line.split(": ", 1) for line in parts[1].splitlines())
        data = {(key if key.isidentifier() else json.loads(key) + ""): json.loads(value) for key, value in rows}
    except (ValueError, TypeError, RecursionError):
        data = _yaml(parts[1])
    return from_data(name, {**data, "text": parts[2].strip("\n")})


def _yaml(source: str) -> dict[str, Any]:
    from ruamel.yaml import YAML

    from merge import syntax

    if fault := syntax.problem("front.yaml", source.encode()):
        raise ValueError(f"its front matter is not YAML: {fault}")
    try:
        data = json.loads(json.dumps(YAML(typ="safe").load(source), default=str))
    except Exception:  # ruamel's constructors raise errors of many types
        raise ValueError("its front matter is not plain data") from None
    if not isinstance(data, dict):
        raise ValueError("its front matter is not a mapping")
    return data


def rekey(content: bytes, old_keys: Collection[str], new_key: str) -> bytes:
    """The file with `new_key` as the project wherever one of `old_keys` was."""
    try:
        version = decode("", content)
    except ValueError:
        return content
    before = version.fields
    cited = tuple(replace(each, project=new_key) if each.project in old_keys else each for each in before.citations)
    after = replace(before, citations=cited, project=new_key if before.project in old_keys else before.project)
    return content if after == before else encode(replace(version, fields=after))
