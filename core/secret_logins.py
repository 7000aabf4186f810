"""Finds a password that has no label of its own, but stands near words about logging in.

It may be an argument in a command, the second half of `user / password`, a cell of a table, or in the next sentence.
With so little to go by, the value must look like a password and like nothing else.
"""

import re
from collections.abc import Iterator

from core.secret_values import Look, look_of

_ABOUT_LOGGING_IN = re.compile(
    r"(?i)pass(?:word|wd|phrase|code)|\b(?:pass|pwd?|creds?|credentials?|log(?:s|ged)?[ -]?in|sign[ -]?in|auth)\b"
    r"|\buser(?:name)?\b|\baccount\b|\badmin\b|\broot\b|\bsecret\b|sqlplus|wi-?fi"
)
_BEFORE, _AFTER = 60, 160  # characters around such a word
# Left as text, for `re` to compile on first use.
_CANDIDATE = (
    r"(?<![\w!@#$%^&*.+=\\-])[A-Za-z0-9!@#$%^&*]{8,20}?(?=@/{0,2}[a-z][\w.:-]{2}|[\s\"'`|,;)<│]|\.?\Z|\.[\s\"'])"
)
_AS_PEOPLE_MAKE_THEM = r"[A-Z][a-z]{2,}(?:\d{2,4}[!@#$%^&*]|[!@$%^&*]\d{2,4})"
_BEFORE_A_PRODUCT = r"(?i)\b(?:on|for|in|since|under|from) \Z"  # as in "Login is broken on Windows11!"
_IN_A_PATH_OR_AN_ADDRESS = r"[/.:][\w.-]{1,60}/\Z|[?#]\Z"


def find(text: str) -> Iterator[tuple[int, int]]:
    searched = 0
    for word in _ABOUT_LOGGING_IN.finditer(text):
        start, end = max(searched, word.start() - _BEFORE), word.end() + _AFTER
        for candidate in re.compile(_CANDIDATE).finditer(text, start, end + 30):
            before = text[max(0, candidate.start() - 64) : candidate.start()]
            if candidate[0].endswith("!") and re.search(_BEFORE_A_PRODUCT, before):
                continue
            if (
                candidate.start() < end
                and _is_a_password(candidate[0])
                and not re.search(_IN_A_PATH_OR_AN_ADDRESS, before)
            ):
                yield candidate.span()
        searched = end


def _is_a_password(value: str) -> bool:
    if re.fullmatch(_AS_PEOPLE_MAKE_THEM, value):
        return look_of(value, quoted=True) > Look.HARMLESS
    changes_of_kind = re.findall(r"(?=[a-z][^a-z]|[A-Z][^A-Za-z]|\d\D|[A-Z]{2}[a-z])", value)
    is_scrambled = len(value) >= 10 and len(changes_of_kind) >= 0.35 * len(value)
    return (
        is_scrambled and not re.search(r"[A-Z][a-z]{4}|[a-z]{6}", value) and look_of(value, quoted=True) >= Look.STRONG
    )
