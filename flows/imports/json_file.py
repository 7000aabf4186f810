"""A JSON file: ox's export, Memorise's, or a bare array of Memorise's facts."""

import json
import re

from core import text
from core.errors import BadInput
from flows.imports import memorise, ox_export
from flows.imports.reading import Reading
from flows.imports.source import Source

_JSON_START = re.compile(rb'[\s\xef\xbb\xbf\xff\xfe]*(?:\{\s*["}]|\[\s*(?:\{|\]\s*$))')


def recognises(source: Source) -> bool:
    if not source.single:
        return False
    start = source.data(source.name)[:4096].replace(b"\0", b"")
    return source.name.lower().endswith(".json") or bool(_JSON_START.match(start))


def read(source: Source) -> Reading:
    if not source.single:
        raise BadInput(f"{source.name} is not a JSON file.", "Name the export itself.")
    try:
        document = json.loads(text.decode(source.data(source.name), source.name))
    except (ValueError, RecursionError) as error:
        why = error if isinstance(error, ValueError) else "it is nested too deeply"
        raise BadInput(f"{source.name} is not valid JSON: {why}.", "Export it again, or fix it.") from None
    if isinstance(document, dict) and ox_export.MARK in document:
        return ox_export.read_export(document)
    if isinstance(document, list) or (isinstance(document, dict) and "memorise" in document):
        return memorise.read_export(document)
    raise BadInput(f"{source.name} is neither ox's export nor Memorise's.", 'An array of {"body": TEXT} works too.')
