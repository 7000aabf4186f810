"""Turns what is given to `ox memory put` into facts: plain text, a JSON object, an array, or JSONL.

A record is permanent, so anything doubtful fails the whole batch and names its line. Broken JSON is an error too:
stored as plain text, a damaged batch would become one useless observation.
No message repeats a value that could be a secret.
"""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from core import clock, secrets, wording
from core.errors import BadInput
from teamctx.observations import CATEGORIES, DETAILS, SOURCE_TYPES, Fact

MAX_OBSERVATION_BYTES = 20_480
MAX_OBSERVATIONS = 200_000
MAX_INPUT_BYTES = 64 * 1024 * 1024

# field in the input: field of a Fact. `headline` is the stored name, so that a stored file can be put again.
_FIELDS = {"content": "text", "headline": "text", "timestamp": "time", "source_type": "source_type"}
_FIELDS |= {name: name for name in DETAILS}
_CHOICES = {"category": CATEGORIES, "source_type": SOURCE_TYPES}
_SHAPE_HINT = 'An observation is plain text, or an object such as {"content": "..."}.'

_GAP = r"[\s\ufeff]*+"
_OPENS_LIKE_JSON = rf"""(?ix)
    \{{ \s*+ (?: \\?["“”] | ['‘][^'’\n]*+['’]\s*+: | (?:{"|".join(_FIELDS)})"?\s*+: | \}} | \Z | // | /\* )
  | \[ [\s\[]*+ (?: \{{ | " | \Z )
  | \[ [\s\d,]*+ \] \Z
"""
_HOLDS_A_JSON_LINE = r'(?im)^[ \t]*+\[?\{\s*+"content"\s*+:'


class _Object(tuple[tuple[str, object], ...]):
    """A JSON object's pairs as they were written, repeated keys included."""


class _Refused(BadInput):
    """What is wrong with one observation. The caller adds its line."""


_DECODER = json.JSONDecoder(object_pairs_hook=_Object)


def parse(text: str, warn: Callable[[str], None] = lambda message: None) -> list[Fact]:
    """The facts in `text`, in order, or BadInput. `warn` is told which fields are left out."""
    text = _strip_fence(text)
    start = _skip_space(text, 0)
    if start == len(text):
        raise _error("The input is empty.", _SHAPE_HINT)
    if not _is_meant_as_json(text[start:].rstrip()):
        return [_parse_plain(text, start)]
    facts: list[Fact] = []
    ignored: dict[str, None] = {}
    for offset, value in _top_level_values(text):
        try:
            if not _is_header(value):
                facts.append(_parse_fact(value, ignored))
        except _Refused as refusal:
            place = f"{_line_at(text, offset)} (observation {len(facts) + 1})"
            raise _error(f"The input, line {place}: {refusal.message}.", refusal.hint) from None
        if len(facts) > MAX_OBSERVATIONS:
            raise _error(f"The input has more than {MAX_OBSERVATIONS:,} observations.", "Split it.")
    if not facts:
        raise _error("The input holds no observations.", _SHAPE_HINT)
    if ignored:
        names = wording.some([_quoted(name) for name in ignored])
        warn(f"Left out {names}: an observation takes {', '.join(_FIELDS)}.")
    return facts


def _error(message: str, hint: str) -> BadInput:
    return BadInput(message, f"Nothing was recorded. {hint}")


def _skip_space(text: str, at: int) -> int:
    gap = re.compile(_GAP).match(text, at)
    return gap.end() if gap else at


def _line_at(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def _quoted(value: str) -> str:
    return json.dumps(secrets.redact(value)[:40], ensure_ascii=False)


def _strip_fence(text: str) -> str:
    """A batch without the Markdown fence that a model put around it. Lines keep their numbers."""
    fenced = re.fullmatch(r"(?is)(\s*+)```(?:jsonl?|ndjson)?[ \t]*+(\n\s*+[{\[].*\n)```\s*+", text)
    return fenced[1] + fenced[2] if fenced and '"content"' in fenced[2] else text


def _is_meant_as_json(text: str) -> bool:
    if text[0] not in "{[" or not re.match(_OPENS_LIKE_JSON, text):
        return False
    # A sentence may start with a scrap of JSON: `{"retries": 3} is the default`.
    with suppress(ValueError, RecursionError):
        end = _DECODER.raw_decode(text)[1]
        if re.match(r"[ ,:]+[^\W\d]", text[end : end + 20]):
            return '"content"' in text[:end].lower()
    return True


def _parse_plain(text: str, start: int) -> Fact:
    found = re.search(_HOLDS_A_JSON_LINE, text) if "{" in text else None
    if found:
        raise _error(
            f"The input, line {_line_at(text, start)}: this is not JSON, but line {_line_at(text, found.start())} is.",
            'Leave only the JSON, or put all of the text inside {"content": "..."}.',
        )
    content = text[start:].rstrip()
    try:
        _check_characters("the text", content)
        _check_size(len(content.encode()))
    except _Refused as refusal:
        raise _error(f"The input: {refusal.message}.", refusal.hint) from None
    secrets.refuse(text, "The observation")
    return Fact(text=content)


def _top_level_values(text: str) -> Iterator[tuple[int, object]]:
    """Each top-level value and where it starts. An array gives its items, so that each has a line."""
    at = _skip_space(text, 0)
    while at < len(text):
        if text[at] != "[":
            value, end = _decode(text, at)
            yield at, value
            at = _skip_space(text, end)
            continue
        at = _skip_space(text, at + 1)
        is_closed = text.startswith("]", at)
        while not is_closed:
            value, end = _decode(text, at)
            yield at, value
            at = _skip_space(text, end)
            is_closed = text.startswith("]", at)
            if text.startswith(",", at):
                at = _skip_space(text, at + 1)
            elif not is_closed:
                raise _syntax_error(text, at, at, "expecting ',' or ']'")
        at = _skip_space(text, at + 1)


def _decode(text: str, at: int) -> tuple[object, int]:
    try:
        return _DECODER.raw_decode(text, at)
    except json.JSONDecodeError as error:
        reason = re.sub(r"( starting)? at$", "", error.msg[0].lower() + error.msg[1:])
        if "control character" in reason:
            reason = "a string is not closed, or holds an unescaped line break or tab"
        raise _syntax_error(text, at, error.pos, reason) from None
    except RecursionError:
        raise _syntax_error(text, at, at, "it is nested too deeply") from None
    except ValueError:
        raise _syntax_error(text, at, at, "a number is too long") from None


def _syntax_error(text: str, start: int, at: int, reason: str) -> BadInput:
    # A line that is cut short is noticed only at the start of the next one, or at the end of the input.
    before = text[:at].rstrip()
    starts_next_line = text.startswith("{", at) and "\n" in text[len(before) : at]
    if at > start and (at == len(text) or starts_next_line):
        at = len(before)
    elif before.endswith(",") and text.startswith(("]", "}"), at):
        at = len(before) - 1
        reason = "a comma with nothing after it"
    column = at - text.rfind("\n", 0, at)
    return _error(
        f"The input, line {_line_at(text, at)}, column {column}: broken JSON ({reason}).",
        'Mend it. If it was meant as plain text, put it inside {"content": "..."}.',
    )


def _is_header(value: object) -> bool:
    keys = {key for key, _ in value} if isinstance(value, _Object) else set()
    return keys in ({"_meta"}, {"schema_version", "recorded_at"})


def _parse_fact(value: object, ignored: dict[str, None]) -> Fact:
    if not isinstance(value, _Object):
        raise _Refused("this is not a JSON object", _SHAPE_HINT)
    given: dict[str, str] = {}
    for key, item in value:
        name = key if key in _FIELDS else _find_name(key, _FIELDS)
        if name is None:
            _check_unknown(key, item, ignored)
        elif _FIELDS[name] in given:
            raise _Refused(f'"{name}" is given twice', "Keep one.")
        else:
            given[_FIELDS[name]] = _parse_field(name, item)
    if not given.get("text"):
        raise _Refused(f'"content" is {"empty" if "text" in given else "missing"}', _SHAPE_HINT)
    _check_size(sum(len(text.encode()) for key, text in given.items() if key not in ("time", *_CHOICES)))
    return Fact(**{key: text for key, text in given.items() if text})


def _find_name(typed: str, names: Iterable[str]) -> str | None:
    """Returns the name that `typed` means, whatever its letter case, spaces, hyphens and underscores."""
    wanted = re.sub(r"[\s_-]", "", typed).lower()
    return next((name for name in names if name.replace("_", "") == wanted), None)


def _check_unknown(key: str, item: object, ignored: dict[str, None]) -> None:
    """Another tool's field is left out. A misspelt one would lose what it holds, so it is refused."""
    if key not in ignored:
        from difflib import get_close_matches

        close = get_close_matches(key.lower()[:40], _FIELDS, n=1, cutoff=0.85)
        if close:
            raise _Refused(f"there is no field {_quoted(key)}", f'Did you mean "{close[0]}"?')
        ignored[key] = None
    pairs = [(key, item)]
    while pairs:
        name, inner = pairs.pop()
        if isinstance(inner, _Object):
            pairs += inner
        elif isinstance(inner, list):
            pairs += [(name, each) for each in inner]
        elif isinstance(inner, str):
            _check_secrets("an extra field", f"{name}: {json.dumps(inner)}")


def _parse_field(name: str, item: object) -> str:
    if name in ("timestamp", "source_ref") and type(item) in (int, float):
        item = str(item)
    if item is None:
        return ""
    if not isinstance(item, str):
        raise _Refused(f'"{name}" must be a string', "Put its value in double quotes.")
    if not item.strip():
        return ""
    _check_characters(f'"{name}"', item)
    if name == "timestamp":
        return _parse_timestamp(item)
    if name in _CHOICES:
        choice = _find_name(item, _CHOICES[name])
        if choice is None:
            raise _Refused(f"there is no {name} {_quoted(item)}", f"Use one of {', '.join(_CHOICES[name])}.")
        return choice
    _check_secrets(f'"{name}"', item)
    return item if _FIELDS[name] == "text" else item.strip()


def _check_characters(what: str, text: str) -> None:
    if "\0" in text:
        raise _Refused(f"{what} holds a NUL character", "Take it out.")
    try:
        text.encode()
    except UnicodeEncodeError:
        raise _Refused(f"{what} is not valid Unicode", "Give it as UTF-8, with no half characters.") from None


def _check_size(size: int) -> None:
    if size > MAX_OBSERVATION_BYTES:
        raise _Refused(
            f"the observation is {size:,} bytes, and the limit is {MAX_OBSERVATION_BYTES:,}",
            "Shorten it, or split it into several.",
        )


def _check_secrets(what: str, text: str) -> None:
    secret = secrets.find(text)
    if secret:
        hint = "Leave the secret out, or put a placeholder such as $NAME in its place."
        raise _Refused(f"{what} holds {secret.kind}", hint)


def _parse_timestamp(text: str) -> str:
    from core import dates

    try:
        return clock.stamp(dates.parse(text, f'"timestamp" {_quoted(text)}'))
    except BadInput as error:
        raise _Refused(error.message.removesuffix("."), error.hint) from None
