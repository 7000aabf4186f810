"""Every sample tells the same session, and marks what must be left out as UNWANTED."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from cli.agents import table
from cli.agents.transcript import Transcript
from tests.support.team import ROOT

SAMPLES = ROOT / "fixtures/transcripts"
WITH_FILES = ("claude", "codex", "gemini", "cursor", "copilot")
SESSION = [
    ("user", "Why does the café export fail?", None),
    ("command", "make export", 3),
    ("file", "export.py", None),
    ("command", "make check", 0),
    ("assistant", "The header was missing, so I added it.", None),
]


def read(name, path=""):
    table.named(name).read(str(path), "one", transcript := Transcript())
    return [(each.type, each.text, each.exit_code) for each in transcript.entries()]


def expected(name):
    return [(kind, text, None if name == "cursor" else code) for kind, text, code in SESSION]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", WITH_FILES)
def test_a_transcript_is_read_past_damaged_lines(name, encoding, tmp_path):
    lines = (SAMPLES / f"{name}.jsonl").read_text().splitlines()
    damaged = ["", "[1]", "[" * 100_000, '{"type": "user", "role": "user", "message": 7, "content": [null]}']
    (path := tmp_path / "t").write_text("\r\n".join([*lines[:3], *damaged, *lines[3:], '{"type": "us']), encoding)
    assert read(name, path) == expected(name)


def retyped(value):
    """The value with each of its parts in turn of another type."""
    yield from (None, 7, "x", [[]], {"x": {}})
    if isinstance(value, dict):
        yield from ({**value, key: other} for key, part in value.items() for other in retyped(part))
    elif isinstance(value, list):
        yield from ([other] for part in value for other in retyped(part))


@pytest.mark.parametrize("name", WITH_FILES)
def test_no_field_of_the_wrong_type_stops_a_reader(name, tmp_path):
    lines = (SAMPLES / f"{name}.jsonl").read_text().splitlines()
    wrong = [json.dumps(other) for line in lines for other in retyped(json.loads(line))]
    (path := tmp_path / "t").write_text("\n".join(wrong + lines))
    assert set(expected(name)) <= set(read(name, path))


def test_opencode_is_read_from_its_database():
    def tool(name, given, code=None, status="completed"):
        return {"type": "tool", "tool": name, "state": {"status": status, "input": given, "metadata": {"exit": code}}}

    def text(said, **more):
        return {"type": "text", "text": said, **more}

    work = [
        text("UNWANTED", type="reasoning"),
        tool("bash", {"command": "make export"}, 3),
        tool("write", {"filePath": "UNWANTED"}, status="error"),
        tool("write", {"filePath": "export.py"}),
        tool("bash", {"command": "make check"}, 0),
        text(SESSION[-1][1]),
    ]
    messages = [
        ("one", {"role": "user", "summary": {"diffs": []}}, [text(SESSION[0][1]), text("UNWANTED", synthetic=True)]),
        ("one", {"role": "assistant"}, work),
        ("one", {"role": "assistant", "summary": True}, [text("UNWANTED")]),
        ("two", {"role": "user"}, [text("UNWANTED")]),
    ]
    (folder := Path.home() / ".local/share/opencode").mkdir(parents=True)
    with closing(sqlite3.connect(folder / "opencode.db")) as db, db:
        db.executescript(
            "CREATE TABLE message(id, session_id, time_created, data); CREATE TABLE part(id, message_id, data)"
        )
        for at, (session, message, parts) in enumerate(messages):
            db.execute("INSERT INTO message VALUES (?, ?, ?, ?)", (at, session, at, json.dumps(message)))
            db.executemany("INSERT INTO part VALUES (?, ?, ?)", [(n, at, json.dumps(p)) for n, p in enumerate(parts)])
    assert read("opencode") == SESSION
