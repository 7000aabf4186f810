"""Reads Zoom's chat, as a cloud recording holds it and as a participant saves it."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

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
_EVERYONE = re.compile(
    r"(?i)(?:everyone|all(?: participants| panelists and attendees)?|todos|todas|tothom|tous|tout le monde|alle|jeden"
    r"|tutti|iedereen)(?: ?\(?in (?:the )?meeting\)?)?"
)


@dataclass(frozen=True)
class _Header:
    turn: Turn
    recipient: str = ""
    is_in_unknown_language: bool = False


def messages(lines: Sequence[str]) -> list[Turn]:
    """Empty if the lines are no chat. Only a time opens a message, since its later lines may hold anything."""
    timed = sum(1 for line in lines if _WITHOUT_TABS.fullmatch(line))
    untimed = sum(1 for line in lines if turns.parse_line(line) and not _WITHOUT_TABS.fullmatch(line))
    has_zooms_layout = any(_RECORDED.fullmatch(line) or _SAVED.fullmatch(line) for line in lines)
    if has_zooms_layout or timed > untimed:
        return turns.split(lines, _openings(lines).get)
    return []


def _openings(lines: Sequence[str]) -> dict[str, Turn]:
    """The turn that each line with a time opens. It is private unless it names no recipient, or everyone."""
    parsed = {line: _parse_line(line) for line in lines}
    headers = _with_other_wording({line: header for line, header in parsed.items() if header})
    guess = _guess_everyone([headers[line] for line in lines if line in headers])
    found = {}
    for line, header in headers.items():
        is_guessed = bool(guess) and header.recipient == guess
        is_public = not header.recipient or is_guessed or _EVERYONE.fullmatch(header.recipient)
        is_private = header.turn.is_private or not is_public
        found[line] = replace(header.turn, is_private=is_private, guessed_everyone=guess if is_guessed else "")
    return found


def _parse_line(line: str) -> _Header | None:
    found = _SAVED.fullmatch(line) or _RECORDED.fullmatch(line) or _WITHOUT_TABS.fullmatch(line)
    if not found:
        return None
    who = turns.single_spaced(found["who"])
    from_word = found.groupdict().get("from")
    sender, recipient = _sender_and_recipient(who, _TO_BY_FROM[from_word]) if from_word else (who, "")
    turn = Turn(sender, found["text"], milliseconds(found["time"]), bool(_PRIVATE_MARK.search(who)))
    return _Header(turn, recipient)


def _sender_and_recipient(who: str, to_pattern: str) -> tuple[str, str]:
    both = re.fullmatch(rf"(.+) (?:{to_pattern}) (.+)", who, re.IGNORECASE)
    return (both[1], both[2]) if both else (who, "")


def _with_other_wording(headers: dict[str, _Header]) -> dict[str, _Header]:
    """Finds the recipients in a chat that leaves out "From", or has words for "From" and "to" that ox does not know."""
    if not headers or any(header.recipient for header in headers.values()):
        return headers
    said = [header.turn for header in headers.values()]
    lacks_from = any(_EVERYONE.fullmatch(_sender_and_recipient(turn.speaker, "to")[1]) for turn in said)
    to_word = "to" if lacks_from else _guess_to_word(said)
    if not to_word:
        return headers
    found = {}
    for line, header in headers.items():
        who = header.turn.speaker if lacks_from else header.turn.speaker.partition(" ")[2]
        sender, recipient = _sender_and_recipient(who, re.escape(to_word))
        found[line] = _Header(replace(header.turn, speaker=sender), recipient, not lacks_from)
    return found


def _guess_to_word(said: Sequence[Turn]) -> str:
    """The word between two names, if every header has it and they all open with one word: "Od Ana do Wszyscy"."""
    headers = [turn.speaker.split() for turn in said]
    if len({tuple(words[:1]) for words in headers}) > 1:
        return ""
    shared = [word for word in headers[0][2:-1] if all(word in words[2:-1] for words in headers)]
    small = [word for word in shared if not word[0].isupper()]
    has_text_below = not any(turn.text.strip() for turn in said)
    is_one_name = len({turn.speaker for turn in said}) == 1  # such as "Ana Maria de Luca"
    if has_text_below and shared:
        return (small or shared)[-1]
    return small[-1] if small and not is_one_name else ""


def _guess_everyone(headers: Sequence[_Header]) -> str:
    """In an unknown language, the most common recipient that is not plainly a person. Otherwise empty."""
    recipients = [header.recipient for header in headers if header.is_in_unknown_language]
    if any(map(_EVERYONE.fullmatch, recipients)):
        return ""
    senders = {header.turn.speaker for header in headers}
    # In every language, a mark in brackets follows the recipient of a direct message.
    counts = Counter(each for each in recipients if each not in senders and not each.endswith((")", "）")))
    return counts.most_common(1)[0][0] if counts else ""
