"""A session's title and summary, made with no model from what the user asked and what the agent last replied."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ledger.digest import Entry
from ledger.sessions.cleaning import shortened

_MOST_TURNS, _MOST_COMMANDS, _MOST_FILES = 40, 20, 200
_TELLING = 12  # characters; "hi" and "go on" make no title


@dataclass(frozen=True)
class Summary:
    title: str
    text: str
    actions: list[str]
    files: list[str]
    page: str  # summary.md, which is what search reads


def _line(said: str, most: int) -> str:
    return shortened(" ".join(said.split()), most)


def _turns(entries: Sequence[Entry]) -> list[tuple[str, str]]:
    """Each message of the user's, with the last reply to it."""
    turns = [("", "")]
    for entry in entries:
        if entry.type == "user":
            turns.append((entry.text, ""))
        elif entry.type == "assistant":
            turns[-1] = (turns[-1][0], entry.text)
    return [turn for turn in turns if any(turn)]


def _command(entry: Entry) -> str:
    return _line(entry.text, 200) + ("" if entry.exit_code is None else f" (exit {entry.exit_code})")


def of(entries: Sequence[Entry]) -> Summary:
    turns = _turns(entries)
    asks, replies = ([turn[side] for turn in turns if turn[side]] for side in (0, 1))
    task = next((ask for ask in asks if len(ask) >= _TELLING), (asks or replies or [entries[0].text])[0])
    opening = re.split(r"(?<=[.!?])\s|\n", task[_TELLING:], maxsplit=1)[0]
    title = _line((task[:_TELLING] + opening).lstrip("# "), 80) or "Untitled session"
    text = " ".join([f"Asked: {_line(task, 300)}"] * bool(asks) + [f"Outcome: {_line(r, 400)}" for r in replies[-1:]])
    actions = list(dict.fromkeys(_command(each) for each in entries if each.type == "command"))[-_MOST_COMMANDS:]
    files = list(dict.fromkeys(each.text for each in entries if each.type == "file"))[:_MOST_FILES]

    if len(turns) > _MOST_TURNS:
        turns = turns[: _MOST_TURNS // 2] + turns[-_MOST_TURNS // 2 :]
    parts = [f"# {title}"]
    for number, (ask, reply) in enumerate(turns, 1):
        parts += [f"Asked: {_line(ask, 600)}"] if ask else []
        parts += [f"Reply: {_line(reply, 2000 if number == len(turns) else 600)}"] if reply else []
    for heading, listed in (("Commands", actions), ("Files", files)):
        parts += [f"## {heading}", "\n".join(f"- {_line(each, 500)}" for each in listed)] if listed else []
    return Summary(title, text or title, actions, files, "\n\n".join(parts) + "\n")
