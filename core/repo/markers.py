"""Git's conflict markers."""

import re
from collections import Counter

_MARKER = re.compile(rb"^(?:\xef\xbb\xbf)?((?:<{7,}|>{7,}|\|{7,})(?= |\r?$)|={7}(?=[ \t\r]*$))", re.MULTILINE)


def first_new(content: bytes, *sources: bytes | None, lone_divider: bool = True) -> int | None:
    """The line of the first marker that the sources cannot account for: a page may quote some on purpose.

    Seven `=` alone also underline a Markdown heading, so callers that judge free text pass `lone_divider=False`.
    """
    allowed = Counter(found[1] for source in sources for found in _MARKER.finditer(source or b""))
    for found in _MARKER.finditer(content):
        allowed[found[1]] -= 1
        if allowed[found[1]] < 0 and (lone_divider or not found[1].startswith(b"=")):
            return content.count(b"\n", 0, found.start()) + 1
    return None
