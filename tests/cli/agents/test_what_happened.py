"""A session says what the person asked and what was done: requests, rewinds, subagents and older formats."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from cli.agents import table
from cli.agents.transcript import Transcript
from core.errors import OxError
from ledger.digest import Entry
from ledger.sessions import summary
from tests.cli.test_hooks import hook, sessions


def write(path, lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(lines if isinstance(lines, str) else "".join(json.dumps(line) + "\n" for line in lines))
    return str(path)


@pytest.fixture
def read(tmp_path):
    def read(agent, lines):
        transcript = Transcript()
        table.named(agent).read(write(tmp_path / "one.jsonl", lines), "one", transcript)
        entries = transcript.entries()
        return [each.text if each.exit_code is None else (each.text, each.exit_code) for each in entries]

    return read


def user(content, **more):
    return {"type": "user", "message": {"content": content}, **more}


def reply(content, **more):
    return {"type": "assistant", "message": {"content": content}, **more}


def after(parent, uuid, line):
    return line | {"uuid": uuid, "parentUuid": parent}


def call(name, key, **given):
    return reply([{"type": "tool_use", "id": key, "name": name, "input": given}])


def result(key, content="", is_error=False, **more):
    return user([{"type": "tool_result", "tool_use_id": key, "content": content, "is_error": is_error}], **more)


def slash(name, arguments=""):
    return user(f"<command-name>/{name}</command-name>\n<command-args>{arguments}</command-args>")


def queued(prompt, mode="prompt"):
    return {"type": "attachment", "attachment": {"type": "queued_command", "commandMode": mode, "prompt": prompt}}


def blocks(*texts):
    return [{"type": "text", "text": text} for text in texts]


OUTPUT = user("<local-command-stdout>Done</local-command-stdout>")
PLAN = "Implement the following plan:\n\n# Wider rolls\n\nBuy them.\n\n"


@pytest.mark.parametrize(
    ("lines", "kept"),
    [
        ([user(blocks("<ide_selection>a</ide_selection> b</ide_selection>", "Fix it"))], ["Fix it"]),
        ([user("<ide_opened_file>a.py</ide_opened_file>\nFix it")], ["Fix it"]),
        ([user("What is <ide_selection> for?")], ["What is <ide_selection> for?"]),
        ([slash("tidy", "the queue"), user("Its prompt", isMeta=True)], ["/tidy the queue"]),
        ([slash("review"), reply("Fine."), OUTPUT], ["/review", "Fine."]),
        ([slash("clear"), slash("model", "small"), slash("theme", "dark"), OUTPUT], []),
        ([slash("plan", "a webhook"), OUTPUT], ["/plan a webhook"]),
        ([user("<bash-input>make</bash-input>"), user("<bash-stdout>ok</bash-stdout>")], ["make"]),
        ([queued("Also B"), queued(blocks("And C")), queued("ended", "task-notification")], ["Also B", "And C"]),
        (
            [user(PLAN + "If you need specific details from before exiting plan mode, read /a.jsonl")],
            ["# Wider rolls\n\nBuy them."],
        ),
    ],
)
def test_a_request_is_what_the_person_typed(read, lines, kept):
    assert read("claude", lines) == kept


@pytest.mark.parametrize("plan", ["# Fix jams\n\n## Context\nRolls jam.", "# Plan\n\n## Context\n\nFix jams\nsoon"])
def test_a_plan_is_titled_by_what_it_says(plan):
    assert summary.of([Entry("user", plan)]).title.startswith("Fix jams")
    assert "#" not in summary.of([Entry("user", plan)]).title


START = [after(None, "1", user("Ask")), after("1", "2", reply("Answer"))]
WRONG = [after("2", "3", user("Wrong")), after("3", "4", call("Edit", "e", file_path="wrong.py"))]


def compaction(parent):
    boundary = {"type": "system", "uuid": "c", "parentUuid": None, "logicalParentUuid": parent}
    return [boundary, after("c", "s", user("Summary", isCompactSummary=True))]


@pytest.mark.parametrize(
    ("lines", "kept"),
    [
        ([*WRONG, after("4", "q", queued("More")), after("2", "5", user("Right"))], ["Ask", "Answer", "Right"]),
        ([*WRONG, after(None, "5", user("Right"))], ["Right"]),
        ([*WRONG, *compaction("4"), after("2", "5", user("Right"))], ["Ask", "Answer", "Right"]),
        ([*WRONG, *compaction("2"), after("s", "5", user("Right"))], ["Ask", "Answer", "Right"]),
        ([*compaction("lost"), START[1], after("s", "5", user("Right"))], ["Ask", "Answer", "Right"]),
        ([after("lost", "5", user("Right"))], ["Ask", "Answer", "Right"]),
        ([after("6", "5", user("Right")), after("5", "6", reply("Yes"))], ["Ask", "Answer", "Right", "Yes"]),
        (
            [
                after("2", "a", call("Bash", "a", command="make a")),
                after("a", "b", call("Bash", "b", command="make b")),
                after("a", "ra", result("a", "Exit code 2", is_error=True)),
                after("b", "rb", result("b")),
                after("rb", "5", user("Right")),
            ],
            ["Ask", "Answer", ("make a", 2), ("make b", 0), "Right"],
        ),
    ],
    ids=["plain", "to the start", "over a compaction", "then compacted", "repeated", "lost line", "loop", "parallel"],
)
def test_claudes_rewinds(read, lines, kept):
    assert read("claude", START + lines) == kept


def test_subagents_count_with_their_files_only(read, tmp_path):
    def subagent(name, *lines):
        edit = call("Edit", name, file_path=f"{name}.py")
        write(tmp_path / f"one/subagents/agent-{name}.jsonl", [each | {"isSidechain": True} for each in (edit, *lines)])

    refused = [call("Write", "w", file_path="refused.py"), result("w", is_error=True)]
    subagent("outer", reply("Mine"), call("Bash", "b", command="ls"), *refused, result("t", "ok\nagentId: inner (…)"))
    subagent("inner", result("t", toolUseResult={"agentId": "outer"}))
    subagent("rewound")
    (tmp_path / "one/subagents/agent-").mkdir()
    write(tmp_path / "one/other.jsonl", [call("Edit", "o", file_path="other.py")])
    lines = [
        *START,
        WRONG[0],
        after("3", "4", result("t", toolUseResult={"agentId": "rewound"})),
        after("2", "5", user("Right")),
        *(result("t", toolUseResult={"agentId": name}) for name in ("outer", "missing", "/../../other")),
        call("Edit", "i", file_path="inline.py") | {"isSidechain": True},
    ]
    assert read("claude", lines) == ["Ask", "Answer", "Right", "outer.py", "inner.py", "inline.py"]


def test_copilots_subagent_counts_with_its_files_only(read):
    edit = {"toolName": "edit", "toolCallId": "e", "arguments": {"path": "a.py"}}
    events = [("assistant.message", {"content": "Mine"}), ("tool.execution_start", edit)]
    assert read("copilot", [{"type": kind, "data": data, "agentId": "a"} for kind, data in events]) == ["a.py"]


def event(kind, **fields):
    return {"type": "event_msg", "payload": {"type": kind, **fields}}


def item(kind, text="", **fields):
    return event("item_completed", item={"type": kind, "content": blocks(text), **fields})


def tool(name, key, output, **arguments):
    given = {"input": arguments["input"]} if "input" in arguments else {"arguments": json.dumps(arguments)}
    return [
        {"type": "response_item", "payload": {"type": "function_call", "name": name, "call_id": key, **given}},
        {"type": "response_item", "payload": {"type": "function_call_output", "call_id": key, "output": output}},
    ]


def patch(path):
    return f"*** Begin Patch\n*** Update File: {path}\n@@\n+x\n*** End Patch"


def test_older_codex(read):
    lines = [
        event("user_message", message="<environment_context>x</environment_context>"),
        event("user_message", message="# Context from my IDE setup:\n\na.py\n\n## My request for Codex:\nAsk"),
        *tool("shell", "a", '{"output": "", "metadata": {"exit_code": 2}}', command=["bash", "-lc", "make a"]),
        *tool("shell_command", "b", "Exit code: 0\nOutput:\nExit code: 9", command="make b"),
        *tool("exec_command", "c", "Wall time: 1\nProcess exited with code 1\nOutput:\n", cmd="make c"),
        *tool("shell_command", "d", "exec command rejected by user", command="rm x"),
        *tool("apply_patch", "e", "Success.", input=patch("e.py")),
        *tool("apply_patch", "f", "apply_patch verification failed: no such lines", input=patch("f.py")),
        *tool("shell", "g", "Success.", command=["apply_patch", patch("g.py")], workdir="src"),
        event("patch_apply_end", call_id="h", success=True, changes={"h.py": {}}),
        event("exec_command_end", call_id="i", command=["make", "i"], exit_code=4),
        event("agent_message", message="Answer"),
    ]
    commands = [("make a", 2), ("make b", 0), ("make c", 1)]
    assert read("codex", lines) == ["Ask", *commands, "e.py", "src/g.py", "h.py", ("make i", 4), "Answer"]


def test_codex_with_both_forms_and_a_rollback(read):
    older = [event("user_message", message="Go"), event("agent_message", message="Done")]
    ran = item("CommandExecution", id="x", command=["sh", "-c", "make"], exit_code=3)
    both = [item("UserMessage", "Go"), older[0], *tool("exec_command", "a", "", cmd="make"), ran]
    both += [older[1], item("AgentMessage", "Done")]
    assert read("codex", older + both) == ["Go", "Done", "Go", ("make", 3), "Done"]
    assert read("codex", [*older, *both, event("thread_rolled_back", num_turns=1)]) == ["Go", "Done"]


def said(number, kind="user"):
    return {"id": str(number), "type": kind, "content": f"Text {number}", "timestamp": f"2026-03-04T10:0{number}:00Z"}


def test_geminis_rewind(read):
    lines = [said(1), said(2, "info"), said(3), said(4, "gemini"), {"$rewindTo": "2"}, said(5), {"$rewindTo": "lost"}]
    assert read("gemini", lines) == ["Text 1", "Text 5"]


def test_geminis_slash_command_is_kept_as_typed(read):
    displayed = [{"text": "<hook_context>A note</hook_context>\n\n/tidy the queue"}]
    assert read("gemini", [said(1) | {"displayContent": displayed}]) == ["/tidy the queue"]


@pytest.mark.parametrize("indent", [None, 2])
def test_geminis_single_document(read, indent):
    document = {"sessionId": "one", "messages": [said(1), said(2, "gemini")]}
    assert read("gemini", json.dumps(document, indent=indent)) == ["Text 1", "Text 2"]


@pytest.mark.parametrize("name", ["opencode-beta.db", "mine.sqlite"])
def test_opencodes_other_databases_subagents_and_undo(read, monkeypatch, name):
    monkeypatch.setenv("OPENCODE_DB", "mine.sqlite")
    with pytest.raises(OxError, match="OPENCODE_DB"):
        read("opencode", [])
    edit = {"tool": "edit", "state": {"status": "completed", "input": {"filePath": "a.py"}}}
    task = {"tool": "task", "state": {"metadata": {"sessionId": "child"}}}
    parts = [("one", *blocks("Kept")), ("one", task), ("child", edit), ("child", task), ("one", *blocks("Undone"))]
    folder = Path.home() / ".local/share/opencode"
    write(folder / "opencode.db", "")
    with closing(sqlite3.connect(folder / name)) as db, db:
        db.executescript(
            "CREATE TABLE message(id, session_id, time_created, data); CREATE TABLE part(id, message_id, data);"
            """CREATE TABLE session(id, revert); INSERT INTO session VALUES ('one', '{"messageID": "m4"}')"""
        )
        for number, (session, part) in enumerate(parts):
            db.execute("INSERT INTO message VALUES (?, ?, 0, ?)", (f"m{number}", session, '{"role": "assistant"}'))
            db.execute("INSERT INTO part VALUES (0, ?, ?)", (f"m{number}", json.dumps(part)))
    assert read("opencode", []) == ["Kept", "a.py"]


def record(member, agent, lines):
    """Returns what the hook printed on stderr."""
    member.ox("config", "set", "sessions.record", "local")
    path = write(member.home / "one.jsonl", lines)
    given = json.dumps({"session_id": "one", "cwd": str(member.project), "transcript_path": path})
    return member.ox("agent", "hook", "SessionEnd", "--agent", agent, stdin=given).err


def test_recording_again_drops_what_was_rewound(solo):
    first = [said(1), said(2, "gemini"), said(3), said(4, "gemini")]
    steps = [
        (first, ["Text 1", "Text 2", "Text 3", "Text 4"]),
        ([*first, {"$rewindTo": "3"}], ["Text 1", "Text 2"]),
        ([*first, {"$rewindTo": "1"}], []),
        ([*first, {"$rewindTo": "1"}, said(5)], ["Text 5"]),
        (first, ["Text 5"]),  # an older transcript
    ]
    for lines, kept in steps:
        assert record(solo, "gemini", lines) == ""
        (session,) = sessions(solo)
        stored = Path(session["path"], "raw.jsonl").read_text().splitlines()
        assert [line["content"] for line in map(json.loads, stored) if "content" in line] == kept
    assert session["title"] == "Text 5"


def advice(member):
    return [each["message"] for each in member.ox("doctor", "--json").json["advice"] if each["kind"] == "capture"]


@pytest.mark.parametrize(
    ("agent", "lines"),
    [
        ("claude", "Plain text\n"),
        ("claude", [{"type": "user", "body": "Ask"}]),
        ("codex", [{"type": "session_meta"}, event("said", text="Ask")]),
        ("gemini", [{"sessionId": "one", "turns": ["Ask"]}]),
        ("copilot", [{"type": "person.said"}]),
    ],
)
def test_a_transcript_that_yields_nothing_is_logged_once_and_reported(solo, agent, lines):
    assert "Nothing could be read" in record(solo, agent, lines)
    record(solo, agent, lines)
    assert len(solo.ox("agent", "status", "--json").json["recent_failures"]) == 1
    (message,) = advice(solo)
    assert "1 session" in message and "one.jsonl" in message


def test_the_report_ends_when_the_session_is_recorded(solo):
    record(solo, "claude", "Plain text\n")
    hook(solo, "Stop", transcript_path=write(solo.home / "one.jsonl", START))
    assert advice(solo) == []


@pytest.mark.parametrize(
    ("agent", "lines"),
    [
        ("claude", ""),
        ("claude", '{"type": "us'),
        ("claude", [{"type": "file-history-snapshot"}, user("Caveat", isMeta=True), slash("clear"), OUTPUT]),
        ("codex", [{"type": "session_meta"}, {"type": "response_item", "payload": {"role": "developer"}}]),
        ("gemini", [{"sessionId": "one"}, said(1) | {"content": "<session_context>"}, {"$set": {}}, said(2, "info")]),
        ("gemini", json.dumps({"sessionId": "one", "messages": []}, indent=2)),
        ("copilot", [{"type": "session.start"}]),
    ],
)
def test_a_session_with_no_prompt_yet_is_no_failure(solo, agent, lines):
    assert record(solo, agent, lines) == ""
    assert sessions(solo) == advice(solo) == []
