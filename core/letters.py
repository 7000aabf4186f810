"""Which characters make a word, in every script, and which spellings of one count as the same.

`\\w` and `str.isalnum` leave out combining marks, which are the vowels of Hindi, Tamil, Thai and many others.
"""

import re
import unicodedata

# Left as text, for `re` to compile on first use.
_OPTIONAL = (
    "[\u0300-\u036f\u093c"  # accents, and Devanagari's dot for borrowed sounds
    "\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7"  # Hebrew's points
    "\u0610-\u061a\u0640\u064b-\u065f\u0670\u06d6-\u06ed]"  # Arabic's vowel marks, hamza signs and stretching
)
_INVISIBLE = "\u00ad\u200c\u200d\u2060\ufe0e\ufe0f"  # inside a word, they only change how it looks
_OWN_LETTERS = "йїЙЇ"  # not a letter with an accent, though Unicode spells them so
_SAME = {"ı": "i", "đ": "d", "Đ": "D", "ł": "l", "Ł": "L", "ø": "o", "Ø": "O", "ٱ": "ا", "ى": "ي", "ی": "ي", "ک": "ك"}


class _Words(dict[int, str]):
    """A table for `str.translate` that learns each character when it first meets it."""

    def __init__(self, *, plain: bool) -> None:
        self.plain = plain

    def __missing__(self, code: int) -> str:
        character = chr(code)
        if character in _INVISIBLE:
            found = ""
        elif not (character.isalnum() or unicodedata.category(character).startswith("M")):
            found = " "
        elif not self.plain or character in _OWN_LETTERS or code >= 0x3000:
            found = character
        else:
            bare = unicodedata.normalize("NFC", re.sub(_OPTIONAL, "", unicodedata.normalize("NFD", character)))
            found = _SAME.get(bare, bare)
        self[code] = found
        return found


_AS_WRITTEN, _PLAIN = _Words(plain=False), _Words(plain=True)


def words(text: str) -> list[str]:
    """In small letters, with their marks."""
    return unicodedata.normalize("NFC", text.casefold().replace("i\u0307", "i")).translate(_AS_WRITTEN).split()


def plain(text: str) -> str:
    """With a space for all that is no part of a word, and without the marks that writers may leave out."""
    return unicodedata.normalize("NFKC", text).translate(_PLAIN)
