"""Reads a transcript of any format into cues, and writes cues as WebVTT."""

import html
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from core.errors import BadInput
from teamctx.discussions import turns, zoom_chat
from teamctx.discussions.times import TIME, is_unpadded, milliseconds
from teamctx.discussions.times import format_time as format_time
from teamctx.discussions.turns import Turn

# WebVTT cannot leave times out, so a transcript without any gets a second for each cue, and this note.
_UNTIMED = "NOTE The source had no times. These only keep the cues in order."
# Teams gives a negative time to what was said before the transcription began.
_TIMING = re.compile(rf"(-?{TIME})\s*-->\s*(-?{TIME})(?:\s.*)?")
_BROKEN_TIMING = re.compile(r"\d+:\S*\s*-+>")
_NOTE_OR_STYLE = re.compile(r"(?<=\n\n)(?:NOTE(?=\s)|(?:STYLE|REGION)$).*(?:\n(?!.*-->).+)*", re.MULTILINE)
_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?\s([^<>]*)>", re.IGNORECASE)
# Only the formats' own tags, so that `List<int>` in a careless file survives.
_MARKUP = re.compile(rf"</?(?:[cibuv]|ruby|rt|lang|font)(?:[.\s][^<>]*)?>|<{TIME}>|\{{\\[^{{}}]*\}}", re.IGNORECASE)
_DAY = 24 * 3600 * 1000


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


@dataclass(frozen=True)
class Meeting:
    cues: list[Cue]  # numbered from 1
    direct_messages: int  # how many were left out
    guessed_everyone: str = ""  # the recipient that was taken to mean everyone


@dataclass(frozen=True)
class _Block:
    start: str
    end: str
    lines: list[str]  # up to the next timing


def parse(source: str, name: str) -> list[Cue]:
    return parse_meeting(source, name).cues


def parse_meeting(source: str, name: str) -> Meeting:
    """Reads a transcript to import, in whichever format it is."""
    source = re.sub(r"\x1b\[[\d;]*m", "", unicodedata.normalize("NFC", source))  # a terminal's colours
    lines = source.split("\n")
    timings = sum(1 for line in lines if _TIMING.fullmatch(line.strip()))
    exported = [] if _is_webvtt(source) else zoom_chat.messages(lines) or turns.headed(lines)
    public = [turn for turn in exported if not turn.is_private]
    if len(exported) > timings:
        found = _from_turns(public)
    else:
        _check_timings(lines, name)
        found = stored(source) if timings or _is_webvtt(source) else _from_turns(turns.plain(lines))
    if exported and not public:
        raise BadInput(f"{name} holds only direct messages, which ox does not share.", "Give the meeting's chat.")
    if not found:
        raise BadInput(
            f"{name} holds no cue and no `Speaker: text` line.",
            "Give WebVTT, SRT, or a transcript or chat as text. For any other document, use `ox import`.",
        )
    numbered = [replace(cue, number=number) for number, cue in enumerate(found, 1)]
    guessed = next((turn.guessed_everyone for turn in public if turn.guessed_everyone), "")
    return Meeting(numbered, len(exported) - len(public), guessed)


def _is_webvtt(source: str) -> bool:
    return source.lstrip()[:6].upper() == "WEBVTT"


def _check_timings(lines: list[str], name: str) -> None:
    for number, line in enumerate(map(str.strip, lines), 1):
        if _BROKEN_TIMING.match(line) and not _TIMING.fullmatch(line):
            raise BadInput(
                f"{name} has a cue whose times cannot be read, on line {number}.",
                "Write them as 00:01:02.000 --> 00:01:05.500.",
            )


def _from_turns(said: Sequence[Turn]) -> list[Cue]:
    """A turn lasts until the next one. If one has no time, none keeps it."""
    starts: list[int] = []
    for turn in said:
        if turn.start is None:
            return [Cue(0, each.speaker, each.text) for each in said]
        is_past_midnight = bool(starts) and starts[-1] - turn.start > _DAY // 2  # Zoom gives the time of day
        starts.append(turn.start + _DAY if is_past_midnight else turn.start)
    spans = zip(said, pairwise([*starts, 0]), strict=True)
    return [Cue(0, turn.speaker, turn.text, start, max(end, start + 1000)) for turn, (start, end) in spans]


def stored(source: str) -> list[Cue]:
    """Reads WebVTT, SRT or Teams' older document. A cue's number is its place in the file, whatever it is labelled."""
    source = "\n".join(map(turns.single_spaced, source.split("\n")))
    if not re.search(r".\n.", source):  # a blank line after every line
        source = source.replace("\n\n", "\n")
    untimed = f"\n\n{_UNTIMED}\n" in source
    blocks = _blocks(_NOTE_OR_STYLE.sub("", source) if _is_webvtt(source) else source)
    unpadded = any(is_unpadded(block.start) or is_unpadded(block.end) for block in blocks)
    has_name_lines = not _is_webvtt(source) and _has_name_lines(blocks)
    cues = []
    for number, block in enumerate(blocks, 1):
        start, end = (None if untimed else _offset(each, unpadded) for each in (block.start, block.end))
        lines = _without_label(block.lines, number + 1) if number < len(blocks) else block.lines
        lines = list(filter(None, lines))
        if has_name_lines and len(lines) > 1:
            cues.append(Cue(number, lines[0], " ".join(lines[1:]), start, end))
        else:
            cues += [Cue(number, speaker, text, start, end) for speaker, text in _voices(" ".join(lines))]
    return cues


def _blocks(source: str) -> list[_Block]:
    blocks = []
    for line in source.split("\n"):
        timing = _TIMING.fullmatch(line)
        if timing:
            blocks.append(_Block(timing[1], timing[2], []))
        elif blocks:
            blocks[-1].lines.append(line)
    return blocks


def _offset(time: str, unpadded: bool) -> int | None:
    return 0 if time.startswith("-") else milliseconds(time, unpadded=unpadded)


def _has_name_lines(blocks: list[_Block]) -> bool:
    """Teams' older document has the speaker on a line of their own, under the times. SRT has commas in its times."""
    named = 0
    for block in blocks:
        lines = list(filter(None, block.lines))
        if "," not in block.start and len(lines) > 1 and "<" not in lines[0] and turns.is_name(lines[0]):
            named += 1
    return named > len(blocks) / 2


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
        turn = None if speaker else turns.parse_line(text)
        if turn and turn.text:
            yield turn.speaker, turn.text
        elif text:
            yield speaker, text


def _without_markup(text: str) -> str:
    return " ".join(re.sub(r"&#?\w{1,32};", lambda found: html.unescape(found[0]), _MARKUP.sub("", text)).split())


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
