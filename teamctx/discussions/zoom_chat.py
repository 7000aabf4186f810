"""Reads Zoom's chat, as a cloud recording holds it and as a participant saves it."""

import re
from collections.abc import Sequence

from teamctx.discussions import turns
from teamctx.discussions.times import milliseconds
from teamctx.discussions.turns import Turn

# Zoom writes "From Ana to Everyone:" in the language of whoever saved the chat.
_TO_BY_FROM = {"From": "to", "De": "a|à|para", "Von": "an", "Da": "a", "Van": "naar|aan"}
_START = r" *(?:\d{4}-\d\d-\d\d )?(?P<time>\d{1,2}:\d\d:\d\d)"
_WHO = r"(?P<who>(?:\([^()]{0,60}\)|[^:]){1,200}+)"  # a colon in brackets belongs to the name
# Older versions name no recipient. Their second space tells "De  Ana" from a surname.
_FROM = rf"(?P<from>{'|'.join(_TO_BY_FROM)})(?:(?<=From)|(?=  )|(?=[^:]* (?:{'|'.join(_TO_BY_FROM.values())}) ))"
_SAVED = re.compile(rf"{_START}\s++{_FROM}\s++{_WHO}:(?P<text>.*)")
_RECORDED = re.compile(rf"{_START}\t(?P<who>[^\t]{{1,200}}):(?P<text>\t.*| *)")
_WITHOUT_TABS = re.compile(rf"{_START}\s+(?=\w){_WHO}:(?P<text>\s.*|)")
_PRIVATE_MARK = re.compile(r"\((?:direct message|privately)\)$", re.IGNORECASE)


def messages(lines: Sequence[str]) -> list[Turn]:
    """Empty if the lines are no chat. Only a time opens a message, since its later lines may hold anything."""
    timed = sum(1 for line in lines if _WITHOUT_TABS.fullmatch(line))
    untimed = sum(1 for line in lines if turns.parse_line(line) and not _WITHOUT_TABS.fullmatch(line))
    has_zooms_layout = any(_RECORDED.fullmatch(line) or _SAVED.fullmatch(line) for line in lines)
    if has_zooms_layout or timed > untimed:
        return turns.split(lines, _parse_line)
    return []


def _parse_line(line: str) -> Turn | None:
    found = _RECORDED.fullmatch(line) or _SAVED.fullmatch(line) or _WITHOUT_TABS.fullmatch(line)
    if not found:
        return None
    who = turns.single_spaced(found["who"])
    sender, recipient = _sender_and_recipient(who, found.groupdict().get("from", ""))
    # In every language, a mark in brackets follows the recipient of a direct message.
    is_to_one_person = recipient.endswith((")", "）")) and not recipient.startswith("Everyone")
    is_private = is_to_one_person or bool(_PRIVATE_MARK.search(who))
    return Turn(sender, found["text"], milliseconds(found["time"]), is_private)


def _sender_and_recipient(who: str, from_word: str) -> tuple[str, str]:
    if not from_word:
        return who, ""
    both = re.fullmatch(rf"(.+) (?:{_TO_BY_FROM[from_word]}) (.+)", who, re.IGNORECASE)
    return (both[1], both[2]) if both else (who, "")
