"""A version as a file: YAML front matter, then the text.

Each value is written as JSON, which is YAML too and reads a hundred times faster. A YAML parser is loaded only
for a file that a person has edited.
"""

import json
import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from core import clock, formats, markdown, strings, text
from teamctx.memories.model import CHOICES, GONE, NAMES, Citation, Fields, Version

SCHEMA_VERSION = 1
_LARGEST_FRONT_MATTER = 256 * 1024
_NOT_IN_YAML = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff\ud800-\udfff]")
_NOT_JSON = (ValueError, TypeError, RecursionError)
_BOOLEANS = {"true": True, "yes": True, "false": False, "no": False}
# A stored value must have the type of its default.
_FIELD_DEFAULTS = {name: getattr(Fields(), name) for name in NAMES if name != "extra"}
_VERSION_DEFAULTS = {"replaces": (), "at": "", "author": "", "agent": "", "branch": "", "commit": ""}
_CITATION_DEFAULTS = vars(Citation(""))


def as_data(version: Version) -> dict[str, Any]:
    """JSON values, without those that are the default."""
    data: dict[str, Any] = {"schema_version": SCHEMA_VERSION, **version.fields.extra}
    for name, default in _FIELD_DEFAULTS.items():
        value = getattr(version.fields, name)
        if value != default or name == "scope":
            data[name] = value
    if "citations" in data:
        data["citations"] = [{key: value for key, value in vars(each).items() if value} for each in data["citations"]]
    return data | {name: getattr(version, name) for name in _VERSION_DEFAULTS if getattr(version, name)}


def from_data(name: str, data: Mapping[str, Any]) -> Version:
    """ValueError says what is wrong with it."""
    if formats.is_newer(data.get("schema_version"), SCHEMA_VERSION):
        raise ValueError(formats.NEWER)
    known = {"schema_version", *_FIELD_DEFAULTS, *_VERSION_DEFAULTS}
    extra = {key: value for key, value in data.items() if key not in known and value is not None}
    fields = Fields(**_typed_values(data, _FIELD_DEFAULTS), extra=extra)
    about = _typed_values(data, _VERSION_DEFAULTS)
    moment = clock.parse(about.get("at", ""))
    about["at"] = clock.stamp(moment) if moment else ""
    return Version(name, fields, **about)


def _typed_values(data: Mapping[str, Any], defaults: Mapping[str, object]) -> dict[str, Any]:
    return {key: _typed(key, data[key], default) for key, default in defaults.items() if data.get(key) is not None}


def _typed(name: str, value: Any, default: object) -> Any:
    """The value with the type of `default`. It allows what people write in YAML, such as one tag for a list."""
    if isinstance(default, tuple):
        items = value if isinstance(value, list | tuple) else [value]
        return tuple(_citation(item) if name == "citations" else _typed(name, item, "") for item in items)
    if isinstance(default, bool) and isinstance(value, str):
        value = _BOOLEANS.get(value.lower(), value)
    if isinstance(default, str) and type(value) in (int, float):
        value = str(value)
    if type(value) is not type(default):
        raise ValueError(f"`{name}` has the wrong type")
    if isinstance(value, str):
        value = strings.encodable(value)
    return value.lower() if name in CHOICES else value


def _citation(value: Any) -> Citation:
    if not isinstance(value, dict) or value.get("path") is None:
        raise ValueError("a citation has no `path`")
    return Citation(**_typed_values(value, _CITATION_DEFAULTS))


def _json(value: object) -> str:
    dumped = json.dumps(value, ensure_ascii=False)
    return _NOT_IN_YAML.sub(lambda found: f"\\u{ord(found[0]):04x}", dumped)


def encode(version: Version) -> bytes:
    data = as_data(version)
    body = data.pop("text", "")
    rows = (f"{key if re.fullmatch('[a-z_]+', key) else _json(key)}: {_json(value)}\n" for key, value in data.items())
    return f"---\n{''.join(rows)}---\n{body}\n".encode()


def decode(name: str, content: bytes) -> Version:
    """ValueError says what is wrong with it."""
    return from_data(name, _parse(text.leniently(content).lstrip()))


def salvage(name: str, content: bytes, fault: str) -> Version:
    """What can be read of a file that `decode` refused: each value that is sound by itself."""
    source = text.leniently(content).lstrip()
    try:
        data = _parse(source)
    except ValueError:
        front_matter, body = markdown.split_front_matter(source)
        data = {}
        for line in (front_matter or source)[:_LARGEST_FRONT_MATTER].splitlines():
            with suppress(*_NOT_JSON):
                data.update([_parse_json_line(line)])
        data["text"] = body.strip("\n")
    sound = {}
    for key, value in data.items():
        with suppress(ValueError):
            from_data(name, {key: value})
            sound[key] = value
    version = from_data(name, sound)
    if not formats.is_newer(data.get("schema_version"), SCHEMA_VERSION):
        return replace(version, fault=fault)
    # It stays listed whatever its state may mean, and an export of it still says which format it has.
    state = "active" if version.fields.state in GONE else version.fields.state
    fields = replace(version.fields, state=state, extra={"schema_version": data["schema_version"]})
    return replace(version, fields=fields, fault=formats.NEWER)


def _parse(source: str) -> dict[str, Any]:
    front_matter, body = markdown.split_front_matter(source)
    if not front_matter or len(front_matter) > _LARGEST_FRONT_MATTER:
        raise ValueError("it has no front matter")
    try:
        data = dict(map(_parse_json_line, front_matter.splitlines()))
    except _NOT_JSON:
        data = _parse_yaml(front_matter)
    return data | {"text": body.strip("\n")}


def _parse_json_line(line: str) -> tuple[str, Any]:
    key, value = line.split(": ", 1)
    if not key.isidentifier():
        key = json.loads(key)
    if not isinstance(key, str):
        raise TypeError("the key is not text")
    return key, json.loads(value)


def _parse_yaml(source: str) -> dict[str, Any]:
    from ruamel.yaml import YAML

    from merge import syntax

    fault = syntax.problem("front.yaml", source.encode())
    if fault:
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
