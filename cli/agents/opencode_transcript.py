"""Reads a session from OpenCode's database."""

import os
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from cli.agents.agent import Agent, folder_from, message_text
from cli.agents.transcript import Transcript
from core.errors import OxError
from core.json_values import at, load, number, string

_EDITING_TOOLS = ("write", "edit", "multiedit", "apply_patch")
_SELECT_PARTS = """
    SELECT message.id, message.data, part.data, strftime('%Y-%m-%dT%H:%M:%SZ', message.time_created / 1000, 'unixepoch')
    FROM message JOIN part ON part.message_id = message.id
    WHERE message.session_id = ? ORDER BY message.time_created, message.id, part.id
"""


def read(agent: Agent, session: str, into: Transcript) -> None:
    """The plugin reports only sessions that had a prompt, so one that no database holds is a failure."""
    folder = folder_from("XDG_DATA_HOME", ".local/share") / "opencode"
    reason = "Set OPENCODE_DB if it is elsewhere."
    for database in _databases(folder):
        try:
            with closing(sqlite3.connect(f"{database.as_uri()}?mode=ro", uri=True, timeout=30)) as connection:
                if connection.execute("SELECT 1 FROM message WHERE session_id = ?", (session,)).fetchone():
                    _Reader(agent, connection, into).read(session)
                    return
        except sqlite3.Error as error:
            reason = f"{database} cannot be read: {error}."
    raise OxError(f"The session was not found in OpenCode's databases in {folder}.", reason)


def _databases(folder: Path) -> list[Path]:
    """Each release channel has its own."""
    chosen = folder / (os.environ.get("OPENCODE_DB") or "opencode.db")
    candidates = dict.fromkeys([chosen, *sorted(folder.glob("opencode*.db"))])
    return [path for path in candidates if path.is_file()]


class _Reader:
    def __init__(self, agent: Agent, connection: sqlite3.Connection, into: Transcript) -> None:
        self._agent = agent
        self._connection = connection
        self._into = into
        self._subagents: set[str] = set()

    def read(self, session: str) -> None:
        self._into.is_whole = True
        first_undone = self._first_undone(session)
        undone: set[str] = set()
        for message_id, message, part, time in self._connection.execute(_SELECT_PARTS, (session,)):
            self._into.count_record()
            self._into.turn = str(message_id)
            if undone or message_id == first_undone:
                undone.add(self._into.turn)
            self._read_part(load(message), load(part), time or "")
        self._into.rewind(undone)

    def _first_undone(self, session: str) -> str:
        """Undone messages stay in the database until the next prompt."""
        with suppress(sqlite3.OperationalError):  # a version without this column
            for (revert,) in self._connection.execute("SELECT revert FROM session WHERE id = ?", (session,)):
                return string(load(revert), "messageID")
        return ""

    def _read_part(self, message: object, part: object, time: str) -> None:
        role = string(message, "role")
        if role not in ("user", "assistant") or at(message, "summary") is True:
            return
        self._into.model = string(message, "modelID") or self._into.model
        self._into.message(role, message_text([part]), time)
        state = at(part, "state")
        if string(part, "tool") == "bash" and string(state, "status") != "error":
            self._into.command(string(state, "input", "command"), time, number(state, "metadata", "exit"))
        self._read_edits(part, time)

    def _read_edits(self, part: object, time: str) -> None:
        """The files that a tool call edited, itself or through a subagent."""
        tool = string(part, "tool")
        subagent = string(part, "state", "metadata", "sessionId")
        if tool in _EDITING_TOOLS and string(part, "state", "status") == "completed":
            self._into.files(self._agent.files(at(part, "state", "input")), time)
        elif tool == "task" and subagent not in self._subagents:
            self._subagents.add(subagent)
            for _, _, inner_part, _ in self._connection.execute(_SELECT_PARTS, (subagent,)):
                self._read_edits(load(inner_part), time)
