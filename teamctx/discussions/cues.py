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
_NO_CUE = re.compile(r"(?<=\n\n)(?:NOTE(?=\s)|(?:STYLE|REGION)$).*(?:\n(?!.*-->).+)*", re.MULTILINE)
_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?\s([^<>]*)>", re.IGNORECASE)
# Only the formats' own tags, so that `List<int>` in a careless file survives.
_MARKUP = re.compile(rf"</?(?:[cibuv]|ruby|rt|lang|font)(?:[.\s][^<>]*)?>|<{_TIME}>|\{{\\[^{{}}]*\}}", re.IGNORECASE)
_STAMP = rf"[\[(]?({_TIME})[\])]?"
_MARKS = "\\u0300-\\u0eff"  # with the vowel signs of South Asian scripts, which `\w` leaves out
_TURN = re.compile(
    rf"(?:{_STAMP} (?:- )?)?(?:[-*] |>> ?)?(?:\*\*)?([^\W\d_][\w{_MARKS} .,'’()@/-]{{0,59}}?)(?: {_STAMP})?"
    r"(?:\*\*)?(?::(?:\*\*)?(?: |$)|：)(.*)"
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
        start, end = (None if each is None else spelt(each) for each in (self.start, self.end))
        return {"cue": self.number, "start": start, "end": end, "speaker": self.speaker, "text": self.text}


def milliseconds(time: str) -> int | None:
    if not re.fullmatch(_TIME, time):
        return None
    whole, _, fraction = time.replace(",", ".").partition(".")
    seconds = sum(int(part) * 60**place for place, part in enumerate(reversed(whole.split(":"))))
    return seconds * 1000 + int(fraction.ljust(3, "0"))


def spelt(time: int) -> str:
    return f"{time // 3_600_000:02}:{time // 60_000 % 60:02}:{time // 1000 % 60:02}.{time % 1000:03}"


def parse(source: str, name: str) -> list[Cue]:
    """A person's file, whose content decides its format. Its cues are numbered afresh."""
    source = re.sub(r"\x1b\[[\d;]*m", "", unicodedata.normalize("NFC", source))  # a terminal's colours
    lines = [" ".join(line.split()) for line in source.split("\n")]
    for number, line in enumerate(lines, 1):
        if _BROKEN_TIMING.match(line) and not _TIMING.fullmatch(line):
            raise BadInput(
                f"{name} has a cue whose times cannot be read, on line {number}.",
                "Write them as 00:01:02.000 --> 00:01:05.500.",
            )
    timed = source.lstrip().upper().startswith("WEBVTT") or any(map(_TIMING.fullmatch, lines))
    if not (found := stored(source) if timed else _plain(lines)):
        raise BadInput(
            f"{name} holds no cue and no `Speaker: text` line.",
            "Give a WebVTT, SRT or plain transcript. For any other document, use `ox import`.",
        )
    return [replace(cue, number=number) for number, cue in enumerate(found, 1)]


def stored(source: str) -> list[Cue]:
    """WebVTT or SRT. A cue's number is its place in the file, whatever it is labelled."""
    source = "\n".join(" ".join(line.split()) for line in source.split("\n"))
    if not re.search(r".\n.", source):  # a blank line after every line
        source = source.replace("\n\n", "\n")
    untimed = f"\n\n{_UNTIMED}\n" in source
    lines = (_NO_CUE.sub("", source) if source.lstrip().upper().startswith("WEBVTT") else source).split("\n")
    timings = [(at, found) for at, line in enumerate(lines) if (found := _TIMING.fullmatch(line))]
    ends = [*(at for at, _ in timings[1:]), None]
    cues = []
    for number, ((at, timing), until) in enumerate(zip(timings, ends, strict=False), 1):
        said = lines[at + 1 : until]
        start, end = (None if untimed else milliseconds(each) for each in timing.groups())
        voices = _voices(" ".join(_unlabelled(said, number + 1) if until else said))
        cues += [Cue(number, speaker, text, start, end) for speaker, text in voices]
    return cues


def _unlabelled(lines: list[str], following: int) -> list[str]:
    """What lies between two timings, without the second cue's label."""
    filled = [at for at, line in enumerate(lines) if line]
    if not filled:
        return lines
    last = filled[-1]
    set_apart, leads_in = last > 0 and not lines[last - 1], last == len(lines) - 1
    counts = len(filled) > 1 and lines[last] == str(following)
    return lines[:last] if (set_apart and leads_in) or (counts and (set_apart or leads_in)) else lines


def _voices(payload: str) -> Iterator[tuple[str, str]]:
    parts = ["", *map(_bare, _VOICE.split(payload))]
    for speaker, text in zip(parts[::2], parts[1::2], strict=True):
        if not speaker and (turn := _turn(text)) and turn.text:
            yield turn.speaker, turn.text
        elif text:
            yield speaker, text


def _bare(text: str) -> str:
    return " ".join(re.sub(r"&#?\w{1,32};", lambda found: html.unescape(found[0]), _MARKUP.sub("", text)).split())


def _turn(line: str) -> Cue | None:
    """`Speaker: text`, with a time before or after the name. A clause that ends in a colon is no name."""
    if not (found := _TURN.fullmatch(line)):
        return None
    name = found[2].split()
    if len(name) > _MOST_NAME_WORDS or (len(name) > 2 and name[-1].islower() and name[-1].isalpha()):
        return None
    return Cue(0, " ".join(name), found[4].strip(), milliseconds(found[1] or found[3] or ""))


def _plain(lines: list[str]) -> list[Cue]:
    """A line with no speaker continues the turn before it."""
    turns: list[tuple[Cue, list[str]]] = [(Cue(0, "", "", 0), [])]
    for line in filter(None, lines):
        if turn := _turn(line):
            turns.append((turn, [turn.text]))
        else:
            turns[-1][1].append(line)
    cues = [replace(turn, text=text) for turn, said in turns if (text := " ".join(said).strip())]
    if not any(cue.speaker for cue in cues):
        return []
    if any(cue.start is None for cue in cues):
        return [replace(cue, start=None) for cue in cues]
    starts = pairwise([*(cue.start or 0 for cue in cues), 0])
    return [replace(cue, end=max(end, start + 1000)) for cue, (start, end) in zip(cues, starts, strict=True)]


def as_vtt(cues: Sequence[Cue]) -> bytes:
    blocks = ["WEBVTT", *([_UNTIMED] if cues[0].start is None else [])]
    for cue in cues:
        start = (cue.number - 1) * 1000 if cue.start is None else cue.start
        speaker, text = (html.escape(each, quote=False) for each in (cue.speaker, cue.text))
        voice = f"<v {speaker}>" if speaker else "<c>"  # so that no text can pass for a timing or a note
        timing = f"{spelt(start)} --> {spelt(start + 1000 if cue.end is None else cue.end)}"
        blocks.append(f"{cue.number}\n{timing}\n{voice}{text.replace('{', '&#123;')}</{voice[1]}>")
    return ("\n\n".join(blocks) + "\n").encode()
