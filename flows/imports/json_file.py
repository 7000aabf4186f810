"""A JSON file: ox's export, Memorise's, or a bare array of Memorise's facts."""

import json
import re

from core import json_values, text
from core.errors import BadInput
from flows.imports import memorise, ox_export
from flows.imports.reading import Reading
from flows.imports.source import Source

_JSON_START = re.compile(rb'[\s\xef\xbb\xbf\xff\xfe]*(?:\{\s*["}]|\[\s*(?:\{|\]\s*$))')


def recognises(source: Source) -> bool:
    if not source.single:
        return False
    start = source.data(source.name)[:4096].replace(b"\0", b"")
    return source.name.lower().endswith((".json", ".jsonl", ".ndjson")) or bool(_JSON_START.match(start))


def read(source: Source) -> Reading:
    if not source.single:
        raise BadInput(f"{source.name} is not a JSON file.", "Name the export itself.")
    content = text.decode(source.data(source.name), source.name)
    if not content.strip():
        raise BadInput(f"{source.name} is empty.", "Export it again.")
    try:
        document = json.loads(content)
    except (ValueError, RecursionError) as error:
        lines = [line for line in content.split("\n") if line.strip()]
        if all(json_values.loads(line) is not None for line in lines):
            raise _unknown_kind(source, "JSON Lines") from None
        why = error if isinstance(error, ValueError) else "it is nested too deeply"
        raise BadInput(f"{source.name} is not valid JSON: {why}.", "Export it again, or fix it.") from None
    if isinstance(document, dict) and ox_export.MARK in document:
        return ox_export.read_export(document)
    if _is_memorise_export(document):
        return memorise.read_export(document)
    raise _unknown_kind(source, "JSON")


def _is_memorise_export(document: object) -> bool:
    if isinstance(document, list):
        return not document or any(isinstance(each, dict) and "body" in each for each in document)
    return isinstance(document, dict) and "memorise" in document


def _unknown_kind(source: Source, syntax: str) -> BadInput:
    return BadInput(
        f"{source.name} is valid {syntax}, but of an unknown kind.",
        'ox reads its own export, Memorise\'s, a mulch store, and an array of {"body": TEXT}.',
    )
