"""Reads transcripts in which a line names the speaker: `Speaker: text`, Teams' document, and Zoom's captions."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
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
_MARKED_HEADINGS = (
    re.compile(rf"\[(.{{1,100}})\]\s+({TIME})"),  # Zoom's captions
    re.compile(rf"(?:\*\*)?([^*]{{1,100}})\*\*\s+({TIME})"),  # Teams' document as Markdown
)
_HEADINGS = (*_MARKED_HEADINGS, re.compile(rf"(.{{0,99}}[^\s,:])(?:\s\s+|\t)({TIME})"))  # Teams' document
_BEFORE_A_TIME = re.compile(r".*\s(?:[a-z]{1,3}|about|after|around|before|from|till|until)")
_SINGLE_SPACED_HEADING = re.compile(rf"(.{{0,99}}[^\s,:])(?<!\d{{4}})\s({TIME})")
_NOTICE = re.compile(r"(?!(?:I|We|You|He|She|They|It) )(.{1,100}) (?:started|stopped) transcription")
_PICTURE = re.compile(r"\*\*|!\[[^\]]*\]\(\S*\)")  # what a converter leaves of the speakers' pictures
_COMMENT = re.compile(r"(?ms)^<!--(?:(?!<!--).)*?-->")
_MOST_TITLE_LINES = 6


@dataclass(frozen=True)
class Turn:
    speaker: str
    text: str
    start: int | None = None  # milliseconds
    is_private: bool = False
    guessed_everyone: str = ""  # its recipient, if that was only taken to mean everyone


def split(lines: Sequence[str], opening: Callable[[str], Turn | None]) -> list[Turn]:
    """A line that opens no turn continues the one before it. Lines before the first turn have no speaker."""
    return _joined((line, opening(line)) for line in lines)


def _joined(lines: Iterable[tuple[str, Turn | None]]) -> list[Turn]:
    """Takes each line with the turn that it opens."""
    turns: list[tuple[Turn, list[str]]] = [(Turn("", "", 0), [])]
    for line, turn in lines:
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
    lines = [line for line in lines if line and _is_spoken(single_spaced(line))]
    plain_turns = sum(1 for line in lines if parse_line(line))
    # A title or a sentence may end in a time too, so the less a heading stands out, the more of them it takes.
    for heading, fewest in ((_parse_heading, min(plain_turns + 1, 2)), (_parse_any_heading, max(plain_turns, 2))):
        parsed = {position: heading(line) for position, line in enumerate(lines)}
        candidates = {position: turn for position, turn in parsed.items() if turn}
        headings = _without_speech(lines, candidates)
        if headings and len(candidates) >= fewest:
            first = min(headings)
            title_lines = first if first <= _MOST_TITLE_LINES else 0
            return _joined((lines[position], headings.get(position)) for position in range(title_lines, len(lines)))
    return []


def _is_spoken(line: str) -> bool:
    notice = _NOTICE.fullmatch(line)
    if notice:
        return _reads_as_speech(notice[1])
    return not _PICTURE.fullmatch(line)


def _reads_as_speech(text: str) -> bool:
    """Two words such as "Meeting room" may still be a speaker."""
    if is_name(text):
        return False
    return len(text.split()) != 2 or not text[-1].isalpha() or bool(_BEFORE_A_TIME.fullmatch(text))


def _without_speech(lines: Sequence[str], candidates: dict[int, Turn]) -> dict[int, Turn]:
    """Drops the spoken lines that only end in a time. In doubt a line is speech, which loses no words."""
    times_named = Counter(speaker for speaker, _ in {(turn.speaker, turn.start) for turn in candidates.values()})
    certain = set()
    for position, turn in candidates.items():
        is_marked = any(pattern.fullmatch(lines[position]) for pattern in _MARKED_HEADINGS)
        if is_marked or (times_named[turn.speaker] > 1 and not _reads_as_speech(turn.speaker)):
            certain.add(position)
    possible = [each for each in candidates if each in certain or not _is_sentence(candidates[each], times_named)]
    found: dict[int, Turn] = {}
    latest = 0
    for number, position in enumerate(possible):
        start = candidates[position].start or 0
        later = [candidates[each].start or 0 for each in possible[number + 1 : number + 3]]
        is_too_late = bool(later) and all(latest <= each < start for each in later)
        has_no_words = position + 1 == len(lines) or position + 1 in certain
        is_first_line_of_turn = position - 1 in found
        is_speech = start < latest or is_too_late or has_no_words or is_first_line_of_turn
        if position in certain or not is_speech:
            found[position] = candidates[position]
            latest = start
    return found


def _is_sentence(heading: Turn, times_named: Counter[str]) -> bool:
    """A long name reads like a sentence too, but it comes again, or most of its words have a capital."""
    if not _reads_as_speech(heading.speaker):
        return False
    capitals = [word[0].isupper() for word in heading.speaker.split()]
    is_capitalised = capitals[-1] and sum(capitals) > len(capitals) / 2 and heading.speaker[-1].isalpha()
    comes_again = times_named[heading.speaker] > 1
    return bool(_BEFORE_A_TIME.fullmatch(heading.speaker)) or not (comes_again or is_capitalised)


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
