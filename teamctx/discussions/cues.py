"""Reads WebVTT, SRT and plain `Speaker: text` transcripts into cues, and writes cues as WebVTT."""

import html
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from core.errors import BadInput

# WebVTT cannot leave times out, so a transcript without any gets a second for each cue, and this note.
_UNTIMED = "NOTE The source had no times. These only keep the cues in order."
_TIME = r"(?:\d{1,4}:)?\d{1,2}:\d\d(?:[.,]\d{1,3})?"
_TIMING = re.compile(rf"({_TIME})\s*-->\s*({_TIME})(?:\s.*)?")
_BROKEN_TIMING = re.compile(r"\d+:\S*\s*-+>")
_NOTE_OR_STYLE = re.compile(r"(?<=\n\n)(?:NOTE(?=\s)|(?:STYLE|REGION)$).*(?:\n(?!.*-->).+)*", re.MULTILINE)
_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?\s([^<>]*)>", re.IGNORECASE)
# Only the formats' own tags, so that `List<int>` in a careless file survives.
_MARKUP = re.compile(rf"</?(?:[cibuv]|ruby|rt|lang|font)(?:[.\s][^<>]*)?>|<{_TIME}>|\{{\\[^{{}}]*\}}", re.IGNORECASE)
_BRACKETED_TIME = rf"[\[(]?({_TIME})[\])]?"
_ACCENTS = "\\u0300-\\u0eff"  # with the vowel signs of South Asian scripts, which `\w` leaves out
_TURN = re.compile(
    rf"(?:{_BRACKETED_TIME} (?:- )?)?(?:[-*] |>> ?)?(?:\*\*)?"  # a time, a bullet and bold type, all optional
    rf"([^\W\d_][\w{_ACCENTS} .,'’()@/-]{{0,59}}?)(?: {_BRACKETED_TIME})?"  # the name, and perhaps a time
    r"(?:\*\*)?(?::(?:\*\*)?(?: |$)|：)(.*)"  # the colon, and what was said
)
_MOST_NAME_WORDS = 5


@dataclass(frozen=True)
class Cue:
    number: int  # from 1. A stored cue with two voices gives two of these with one number.
    speaker: str
    text: str
    start: int | None = None  # milliseconds
    end: int | None = None

    def fields(self) -> dict[str, object]:
        start, end = (None if each is None else format_time(each) for each in (self.start, self.end))
        return {"cue": self.number, "start": start, "end": end, "speaker": self.speaker, "text": self.text}


def milliseconds(time: str) -> int | None:
    if not re.fullmatch(_TIME, time):
        return None
    whole, _, fraction = time.replace(",", ".").partition(".")
    seconds = sum(int(part) * 60**place for place, part in enumerate(reversed(whole.split(":"))))
    return seconds * 1000 + int(fraction.ljust(3, "0"))


def format_time(time: int) -> str:
    minutes, seconds = divmod(time // 1000, 60)
    return f"{minutes // 60:02}:{minutes % 60:02}:{seconds:02}.{time % 1000:03}"


def parse(source: str, name: str) -> list[Cue]:
    """Reads a transcript to import, in whichever format it is, and numbers its cues from 1."""
    source = re.sub(r"\x1b\[[\d;]*m", "", unicodedata.normalize("NFC", source))  # a terminal's colours
    lines = [" ".join(line.split()) for line in source.split("\n")]
    for number, line in enumerate(lines, 1):
        if _BROKEN_TIMING.match(line) and not _TIMING.fullmatch(line):
            raise BadInput(
                f"{name} has a cue whose times cannot be read, on line {number}.",
                "Write them as 00:01:02.000 --> 00:01:05.500.",
            )
    timed = source.lstrip().upper().startswith("WEBVTT") or any(map(_TIMING.fullmatch, lines))
    found = stored(source) if timed else _parse_plain(lines)
    if not found:
        raise BadInput(
            f"{name} holds no cue and no `Speaker: text` line.",
            "Give a WebVTT, SRT or plain transcript. For any other document, use `ox import`.",
        )
    return [replace(cue, number=number) for number, cue in enumerate(found, 1)]


def stored(source: str) -> list[Cue]:
    """Reads WebVTT or SRT. A cue's number is its place in the file, whatever it is labelled."""
    source = "\n".join(" ".join(line.split()) for line in source.split("\n"))
    if not re.search(r".\n.", source):  # a blank line after every line
        source = source.replace("\n\n", "\n")
    untimed = f"\n\n{_UNTIMED}\n" in source
    if source.lstrip().upper().startswith("WEBVTT"):
        source = _NOTE_OR_STYLE.sub("", source)
    blocks: list[tuple[re.Match[str], list[str]]] = []  # each timing, with the lines up to the next one
    for line in source.split("\n"):
        timing = _TIMING.fullmatch(line)
        if timing:
            blocks.append((timing, []))
        elif blocks:
            blocks[-1][1].append(line)
    cues = []
    for number, (timing, lines) in enumerate(blocks, 1):
        start, end = (None if untimed else milliseconds(each) for each in timing.groups())
        if number < len(blocks):
            lines = _without_label(lines, number + 1)
        cues += [Cue(number, speaker, text, start, end) for speaker, text in _voices(" ".join(lines))]
    return cues


def _without_label(lines: list[str], next_number: int) -> list[str]:
    """The lines between two timings, without the second cue's label."""
    filled = [position for position, line in enumerate(lines) if line]
    if not filled:
        return lines
    last = filled[-1]
    follows_blank = last > 0 and not lines[last - 1]
    touches_timing = last == len(lines) - 1
    is_next_number = len(filled) > 1 and lines[last] == str(next_number)
    # Any two of these signs make it a label.
    return lines[:last] if sum((follows_blank, touches_timing, is_next_number)) >= 2 else lines


def _voices(payload: str) -> Iterator[tuple[str, str]]:
    """Each speaker in a cue, with what they said."""
    parts = ["", *map(_without_markup, _VOICE.split(payload))]
    for speaker, text in zip(parts[::2], parts[1::2], strict=True):
        turn = None if speaker else _parse_turn(text)
        if turn and turn.text:
            yield turn.speaker, turn.text
        elif text:
            yield speaker, text


def _without_markup(text: str) -> str:
    return " ".join(re.sub(r"&#?\w{1,32};", lambda found: html.unescape(found[0]), _MARKUP.sub("", text)).split())


def _parse_turn(line: str) -> Cue | None:
    """`Speaker: text`, with a time before or after the name. A clause that ends in a colon is no name."""
    found = _TURN.fullmatch(line)
    if not found:
        return None
    time_before, name, time_after, text = found.groups("")
    words = name.split()
    if len(words) > _MOST_NAME_WORDS or (len(words) > 2 and words[-1].islower() and words[-1].isalpha()):
        return None
    return Cue(0, " ".join(words), text.strip(), milliseconds(time_before or time_after))


def _parse_plain(lines: list[str]) -> list[Cue]:
    """A line with no speaker continues the turn before it."""
    turns: list[tuple[Cue, list[str]]] = [(Cue(0, "", "", 0), [])]
    for line in filter(None, lines):
        turn = _parse_turn(line)
        if turn:
            turns.append((turn, [turn.text]))
        else:
            turns[-1][1].append(line)
    cues = [replace(turn, text=" ".join(parts).strip()) for turn, parts in turns if any(parts)]
    if not any(cue.speaker for cue in cues):
        return []
    if any(cue.start is None for cue in cues):
        return [replace(cue, start=None) for cue in cues]
    starts = pairwise([*(cue.start or 0 for cue in cues), 0])
    return [replace(cue, end=max(end, start + 1000)) for cue, (start, end) in zip(cues, starts, strict=True)]


def as_vtt(cues: Sequence[Cue]) -> bytes:
    blocks = ["WEBVTT", _UNTIMED] if cues[0].start is None else ["WEBVTT"]
    for cue in cues:
        start = (cue.number - 1) * 1000 if cue.start is None else cue.start
        end = start + 1000 if cue.end is None else cue.end
        text = html.escape(cue.text, quote=False).replace("{", "&#123;")
        # Always inside a tag, so that no text can pass for a timing or a note.
        tagged = f"<v {html.escape(cue.speaker, quote=False)}>{text}</v>" if cue.speaker else f"<c>{text}</c>"
        blocks.append(f"{cue.number}\n{format_time(start)} --> {format_time(end)}\n{tagged}")
    return ("\n\n".join(blocks) + "\n").encode()
