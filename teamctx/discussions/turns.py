"""Reads transcripts in which a line names the speaker: `Speaker: text`, Teams' document, and Zoom's captions."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from teamctx.discussions.times import TIME, milliseconds

_BRACKETED_TIME = rf"[\[(]?({TIME})[\])]?"
_ACCENTS = "\\u0300-\\u0eff"  # with the vowel signs of South Asian scripts, which `\w` leaves out
_NAME = rf"[^\W\d_][\w{_ACCENTS} .,'’()@/|-]{{0,59}}?(?: \[[^\[\]:]{{1,30}}\])?"
_TURN = re.compile(
    rf"(?:{_BRACKETED_TIME} (?:- )?)?(?:[-*] |>> ?)?(?:\*\*)?"  # a time, a bullet and bold type, all optional
    rf"({_NAME})(?: {_BRACKETED_TIME})?"  # the name, and perhaps a time
    r"(?:\*\*)?(?::(?:\*\*)?(?: |$)|：)(.*)"  # the colon, and what was said
)
_MOST_NAME_WORDS = 5
# A heading is a line with a name and a time. The words follow on the next lines.
_HEADINGS = (
    re.compile(rf"\[(.{{1,100}})\]\s+({TIME})"),  # Zoom's captions
    re.compile(rf"(?:\*\*)?([^*]{{1,100}})\*\*\s+({TIME})"),  # Teams' document as Markdown
    re.compile(rf"(.{{0,99}}[^\s,:])(?:\s\s+|\t)({TIME})"),  # Teams' document
)
_SINGLE_SPACED_HEADING = re.compile(rf"(.{{0,99}}[^\s,:])(?<!\d{{4}})\s({TIME})")
# Teams' notices, and what a converter leaves of the speakers' pictures.
_NOT_SPOKEN = re.compile(r".{1,100} (?:started|stopped) transcription|\*\*|!\[[^\]]*\]\(\S*\)")
_COMMENT = re.compile(r"(?ms)^<!--(?:(?!<!--).)*?-->")
_MOST_TITLE_LINES = 6


@dataclass(frozen=True)
class Turn:
    speaker: str
    text: str
    start: int | None = None  # milliseconds
    is_private: bool = False


def split(lines: Sequence[str], opening: Callable[[str], Turn | None]) -> list[Turn]:
    """A line that opens no turn continues the one before it. Lines before the first turn have no speaker."""
    turns: list[tuple[Turn, list[str]]] = [(Turn("", "", 0), [])]
    for line in lines:
        turn = opening(line)
        if turn:
            turns.append((turn, [turn.text]))
        else:
            turns[-1][1].append(line)
    joined = (replace(turn, text=single_spaced(" ".join(parts))) for turn, parts in turns)
    return [turn for turn in joined if turn.text]


def single_spaced(text: str) -> str:
    return " ".join(text.split())


def parse_line(line: str) -> Turn | None:
    """`Speaker: text`, with a time before or after the name."""
    found = _TURN.fullmatch(single_spaced(line))
    if not found:
        return None
    time_before, name, time_after, text = found.groups("")
    if _is_clause(name):
        return None
    return Turn(single_spaced(name), text.strip(), milliseconds(time_before or time_after))


def _is_clause(name: str) -> bool:
    words = name.split()
    return len(words) > _MOST_NAME_WORDS or (len(words) > 2 and words[-1].islower() and words[-1].isalpha())


def is_name(text: str) -> bool:
    """Whether it can be told from speech when nothing else marks it as a name."""
    name = re.sub(r"\([^()]*\)|\[[^\[\]]*\]", "", text).strip()
    if not name or ":" in name or _is_clause(name):
        return False
    last_word = name.split()[-1]
    ends_a_sentence = name.endswith(("?", "!", ",", "。")) or (name.endswith(".") and len(last_word) > 3)
    starts_a_sentence = name[0].isupper() and last_word.islower()
    return not (ends_a_sentence or starts_a_sentence)


def plain(lines: Sequence[str]) -> list[Turn]:
    """Lines of `Speaker: text`. Empty if there is none."""
    turns = split(lines, parse_line)
    return turns if any(turn.speaker for turn in turns) else []


def headed(lines: Sequence[str]) -> list[Turn]:
    """Turns under headings, without the document's title. Empty if the lines are not laid out so."""
    source = _COMMENT.sub("", "\n".join(lines))
    lines = [line.strip() for line in source.split("\n")]
    lines = [line for line in lines if line and not _NOT_SPOKEN.fullmatch(single_spaced(line))]
    plain_turns = sum(1 for line in lines if parse_line(line))
    # A title or a sentence may end in a time too, so the less a heading stands out, the more of them it takes.
    for heading, fewest in ((_parse_heading, min(plain_turns + 1, 2)), (_parse_any_heading, max(plain_turns, 2))):
        positions = [position for position, line in enumerate(lines) if heading(line)]
        if len(positions) >= fewest:
            title_lines = positions[0] if positions[0] <= _MOST_TITLE_LINES else 0
            return split(lines[title_lines:], heading)
    return []


def _parse_heading(line: str) -> Turn | None:
    for pattern in _HEADINGS:
        found = pattern.fullmatch(line)
        if found:
            return Turn(single_spaced(found[1]), "", milliseconds(found[2]))
    return None


def _parse_any_heading(line: str) -> Turn | None:
    """Copying from a web page leaves one space between the name and the time."""
    found = _SINGLE_SPACED_HEADING.fullmatch(line)
    if found and is_name(found[1]):
        return Turn(single_spaced(found[1]), "", milliseconds(found[2]))
    return None
