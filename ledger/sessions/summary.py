"""A session's title and summary, made with no model from what the user asked and what the agent last replied."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ledger.digest import Entry
from ledger.sessions.cleaning import shortened

_MOST_TURNS = 40
_MOST_COMMANDS = 20
_MOST_FILES = 200
_SHORTEST_TITLE = 12  # characters; "hi" and "go on" make no title
_EMPTY_HEADINGS = re.compile(r"\A(?:#+ (?:(?:implementation )?plan|context|summary|overview|goal):? *\n\s*)+", re.I)


@dataclass(frozen=True)
class Summary:
    title: str
    text: str
    actions: list[str]
    files: list[str]
    page: str  # summary.md, which is what search reads


@dataclass
class _Turn:
    request: str = ""
    reply: str = ""  # the last one to that request


def _line(said: str, most: int) -> str:
    return shortened(" ".join(said.split()), most)


def _turns(entries: Sequence[Entry]) -> list[_Turn]:
    turns = [_Turn()]
    for entry in entries:
        if entry.type == "user":
            turns.append(_Turn(entry.text))
        elif entry.type == "assistant":
            turns[-1].reply = entry.text
    return [turn for turn in turns if turn.request or turn.reply]


def _command(entry: Entry) -> str:
    return _line(entry.text, 200) + ("" if entry.exit_code is None else f" (exit {entry.exit_code})")


def _title(task: str) -> str:
    """The task's heading, if it starts with one that says something, else its first sentence."""
    task = _EMPTY_HEADINGS.sub("", task)
    if re.match(r"#+ ", task):
        return _line(task.partition("\n")[0].lstrip("# "), 80)
    rest_of_sentence = re.split(r"(?<=[.!?])\s|\n", task[_SHORTEST_TITLE:], maxsplit=1)[0]
    return _line((task[:_SHORTEST_TITLE] + rest_of_sentence).lstrip("# "), 80)


def of(entries: Sequence[Entry]) -> Summary:
    turns = _turns(entries)
    requests = [turn.request for turn in turns if turn.request]
    replies = [turn.reply for turn in turns if turn.reply]
    long_enough = [request for request in requests if len(request) >= _SHORTEST_TITLE]
    task = (long_enough or requests or replies or [entry.text for entry in entries[:1]] or [""])[0]
    title = _title(task) or "Untitled session"
    asked = f"Asked: {_line(task, 300)}" if requests else ""
    outcome = f"Outcome: {_line(replies[-1], 400)}" if replies else ""
    commands = list(dict.fromkeys(_command(each) for each in entries if each.type == "command"))[-_MOST_COMMANDS:]
    files = list(dict.fromkeys(each.text for each in entries if each.type == "file"))[:_MOST_FILES]
    text = " ".join(filter(None, (asked, outcome))) or title
    return Summary(title, text, commands, files, _page(title, turns, commands, files))


def _page(title: str, turns: list[_Turn], commands: list[str], files: list[str]) -> str:
    if len(turns) > _MOST_TURNS:
        turns = turns[: _MOST_TURNS // 2] + turns[-_MOST_TURNS // 2 :]
    paragraphs = [f"# {title}"]
    for turn in turns:
        if turn.request:
            paragraphs.append(f"Asked: {_line(turn.request, 600)}")
        if turn.reply:
            paragraphs.append(f"Reply: {_line(turn.reply, 2000 if turn is turns[-1] else 600)}")
    for heading, lines in (("Commands", commands), ("Files", files)):
        if lines:
            paragraphs += [f"## {heading}", "\n".join(f"- {_line(line, 500)}" for line in lines)]
    return "\n\n".join(paragraphs) + "\n"
