import json
import subprocess
import sys

import pytest

from cli.agents import table
from tests.support import agents
from tests.support.team import ROOT, git

FACT = "We moved the billing queue to Postgres because Redis dropped jobs."
QUESTION = "Why did we move the billing queue to Postgres?"
TRANSCRIPT = str(ROOT / "fixtures/transcripts/claude.jsonl")
HEAVY = {"typer", "rich", "pygit2", "filelock", "uuid6", "tomlkit", "ruamel", "socket", "subprocess"}
HEAVY |= {"typing", "dataclasses", "pathlib", "contextlib", "tomllib"}
# Without `site`, whose own imports would hide the hook's.
WATCHED = f"""
import sys
sys.path.insert(0, {str(ROOT)!r})
sys.addaudithook(lambda event, _: event.startswith(("socket.", "subprocess.")) and print(event, file=sys.stderr))
import ox, recall.hook
recall.hook.SECONDS = 60
ox.main()
print(*sys.modules, file=sys.stderr)
"""


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    monkeypatch.setattr("recall.hook.SECONDS", 60)


def hook(member, event, agent="claude", env=None, **fields):
    call = json.dumps({"session_id": "one", "cwd": str(member.project), **fields})
    ran = member.ox("agent", "hook", event, "--agent", agent, stdin=call, env=env, cwd=member.home)
    assert ran.err == ""
    return ran.out and ran.json


def sessions(member):
    return member.ox("session", "list", "--all", "--json").json["sessions"]


def test_each_agent_is_answered_in_its_own_protocol(ana):
    ana.put(FACT)
    for agent in table.every():
        for event, moment in agent.events.items():
            answer = hook(ana, event, agent.name, prompt=QUESTION, session_id=agent.name)
            if moment not in ("start", "subagent", "prompt"):
                assert answer == ""
                continue
            if agent.name == "cursor":
                said = answer.pop("additional_context")
                assert answer == ({"continue": True} if moment == "prompt" else {})
            elif agent.name == "copilot":
                said = answer["additionalContext"]
                assert answer["hookSpecificOutput"]["additionalContext"] == said
            else:
                said = answer["hookSpecificOutput"].pop("additionalContext")
                assert answer == {"hookSpecificOutput": {"hookEventName": event}}
            assert (FACT if moment == "prompt" else "ox memory put") in said


def test_gemini_is_not_answered_for_the_start_hooks_own_text(ana):
    ana.put(FACT)
    assert not hook(ana, "BeforeAgent", "gemini", prompt=f"<hook_context>{QUESTION}</hook_context>\n\nHello there")
    assert hook(ana, "BeforeAgent", "gemini", prompt=f"<hook_context>{'x ' * 900}</hook_context>\n\n{QUESTION}")


def test_cursor_running_claudes_hooks_hears_things_once(ana):
    cursor = {"cursor_version": "1", "cwd": None, "workspace_roots": [str(ana.project)]}
    assert "additional_context" in hook(ana, "SessionStart", **cursor)
    ana.ox("agent", "install", "cursor")
    assert hook(ana, "SessionStart", **cursor) == ""


@pytest.mark.parametrize(
    "given", [{"file_path": "src/pay.py"}, {"command": "*** Begin Patch\n*** Update File: src/pay.py\n*** End Patch"}]
)
def test_a_tool_call_on_a_file_brings_up_the_murmur_about_it(ana, given):
    ana.ox("murmur", "Splitting this up.", "--importance", "ambient", "--files", "src/pay.py")
    assert hook(ana, "PostToolUse", tool_input={"file_path": "README.md"}) == ""
    assert "Splitting this up." in str(hook(ana, "PostToolUse", tool_input=given))
    assert hook(ana, "PostToolUse", tool_input=given) == ""


def test_a_session_stays_with_the_project_that_it_began_in(ana):
    ana.put(FACT)
    began = {"CLAUDE_PROJECT_DIR": str(ana.project)}
    assert FACT in str(hook(ana, "UserPromptSubmit", env=began, cwd=str(ana.home), prompt=QUESTION))


def test_nothing_is_said_or_recorded_when_disabled(ana):
    ana.ox("config", "set", "sessions.record", "shared")
    for event in table.named("claude").events:
        assert hook(ana, event, env={"OX_DISABLE": "1"}, transcript_path=TRANSCRIPT) == ""
    assert sessions(ana) == []


def test_a_session_is_recorded_once_and_only_when_switched_on(ana):
    hook(ana, "Stop", transcript_path=TRANSCRIPT)
    assert sessions(ana) == []
    ana.ox("config", "set", "sessions.record", "local")
    hook(ana, "SessionEnd", session_id="never prompted", transcript_path=str(ana.home / "absent.jsonl"))
    for event in ("Stop", "Stop", "SessionEnd"):
        hook(ana, event, transcript_path=TRANSCRIPT)
    assert [(each["agent_type"], each["status"]) for each in sessions(ana)] == [("claude-code", "ended")]


def test_the_end_hook_hands_over_to_a_detached_process(solo):
    solo.ox("config", "set", "sessions.record", "local")
    hook(solo, "SessionEnd", env={"OX_BACKGROUND": "1"}, session_id="--odd id", transcript_path=TRANSCRIPT)
    assert agents.eventually(lambda: sessions(solo))[0]["status"] == "ended"


def test_no_arguments_or_input_make_a_hook_fail(solo):
    for arguments in ([], ["--agent"], ["Nonsense"], ["Stop", "--agent", "nobody"], ["--json"]):
        assert solo.ox("agent", "hook", *arguments).out == ""
    assert "nobody" in "".join(solo.ox("agent", "status", "--json").json["recent_failures"])
    wrong = dict.fromkeys(("session_id", "cwd", "prompt", "tool_input", "transcript_path"), (1, None))
    inputs = [b"", b"{", b"[]", b"\xff\xfe\0", b"[" * 100_000, json.dumps(wrong), '{"cwd": "/gone"}', b" " * (17 << 20)]
    for stdin in inputs:
        for event in ("UserPromptSubmit", "PostToolUse", "SessionEnd"):
            ran = solo.ox("agent", "hook", event, "--from-a-later-release", stdin=stdin)
            assert (ran.out, ran.err) == ("", "")


def test_a_hook_does_not_wait_for_input_that_never_ends(solo):
    with solo.spawn("agent", "hook", "UserPromptSubmit", stdin=subprocess.PIPE) as process:
        assert process.wait(60) == 0


def test_cursors_hooks_get_the_payload_that_it_appends(ana, tmp_path):
    ana.put(FACT)
    ana.ox("agent", "install", "cursor")
    (entry,) = json.loads((ana.project / ".cursor/hooks.json").read_text())["hooks"]["postToolUseFailure"]
    call = {
        "conversation_id": "c",
        "workspace_roots": [str(ana.project)],
        "error_message": "Redis dropped billing jobs",
    }
    script = f"{entry['command']} <<'END'\n{json.dumps(call)}\nEND"
    ran = ana.run(command=["sh", "-c", script], env={"PATH": agents.patient_ox(tmp_path / "bin")})
    assert FACT in ran.json["additional_context"]


def test_a_whole_payload_is_answered_though_stdin_stays_open(ana, tmp_path):
    ana.put(FACT)
    agents.patient_ox(tmp_path / "bin")
    command = [str(tmp_path / "bin/ox")]
    with ana.spawn("agent", "hook", "UserPromptSubmit", command=command, stdin=subprocess.PIPE) as process:
        process.stdin.write(json.dumps({"prompt": QUESTION}).encode())
        process.stdin.flush()
        assert FACT in process.stdout.read().decode()


def test_copilot_running_claudes_hooks_hears_things_once(ana):
    assert "additionalContext" in hook(ana, "SessionStart", timestamp="2026-03-04T09:00:00Z")
    ana.ox("agent", "install", "copilot")
    assert hook(ana, "SessionStart", timestamp="2026-03-04T09:00:00Z") == ""


def test_a_hook_exits_0_when_the_agent_has_stopped_listening(solo):
    with solo.spawn("agent", "hook", "SessionStart") as process:
        process.stdout.close()
        assert process.wait(60) == 0


def test_the_prompt_and_tool_hooks_open_no_socket_and_import_nothing_heavy(ana):
    ana.put(FACT)
    hook(ana, "UserPromptSubmit", prompt=QUESTION)
    for agent in table.every():
        for event in (event for event, moment in agent.events.items() if moment in ("prompt", "tool")):
            call = json.dumps({"session_id": agent.name, "prompt": QUESTION, "tool_input": {"file_path": "a.py"}})
            command = [sys.executable, "-S", "-c", WATCHED]
            ran = ana.run("agent", "hook", event, "--agent", agent.name, command=command, stdin=call)
            assert (FACT in ran.out) == (agent.events[event] == "prompt")
            assert "ox agent" not in ran.err and not HEAVY & {name.partition(".")[0] for name in ran.err.split()}


@pytest.mark.parametrize("by_environment", [False, True])
def test_the_prompt_after_a_first_write_starts_no_program(team, solo, by_environment):
    if by_environment:
        solo.env["OX_TEAM_URL"] = "https://ci:made-up-word@git.example.com/acme/memory.git"
    solo.put(FACT)
    solo.ox("murmur", "Splitting this up.")
    git(solo.project, "config", "branch.topic.remote", "origin")
    call = json.dumps({"session_id": "one", "prompt": QUESTION})
    ran = solo.run("agent", "hook", "UserPromptSubmit", command=[sys.executable, "-S", "-c", WATCHED], stdin=call)
    assert FACT in ran.out and "Splitting this up." in ran.out
    assert not (HEAVY - {"typing", "dataclasses", "contextlib"}) & {name.partition(".")[0] for name in ran.err.split()}
    assert not any(b"made-up-word" in file.read_bytes() for file in solo.home.glob(".cache/ox/folders/*"))


def test_a_folder_follows_its_environment_and_its_origin_to_another_team(team, ana):
    ana.put(FACT)
    for url, known in ((team.remote, True), (team.root / "other.git", False), (team.remote, True)):
        said = hook(ana, "UserPromptSubmit", env={"OX_TEAM_URL": str(url)}, prompt=QUESTION, session_id="")
        assert (FACT in str(said)) == known
    (ana.project / ".ox.toml").unlink()
    assert hook(ana, "UserPromptSubmit", prompt=QUESTION, session_id="")
    git(ana.project, "remote", "set-url", "origin", "git@example.com:acme/other.git")
    assert hook(ana, "UserPromptSubmit", prompt=QUESTION, session_id="") == ""


def test_an_agent_does_not_hear_back_its_own_ambient_murmur(ana):
    sent = ana.ox("murmur", "Reading around.", "--importance", "ambient").out
    assert hook(ana, "PostToolUse", tool_response={"stdout": sent}) == ""
    assert hook(ana, "UserPromptSubmit", prompt="go on") == ""
    assert "Reading around." in str(hook(ana, "UserPromptSubmit", prompt="go on", session_id="two"))


def test_an_unexpected_error_in_a_hook_is_logged_with_its_traceback(solo, monkeypatch):
    monkeypatch.setattr("recall.hook.on_prompt", lambda *_, **__: 1 / 0)
    ran = solo.ox("agent", "hook", "UserPromptSubmit", stdin='{"prompt": "why Postgres?"}')
    (failure,) = solo.ox("agent", "status", "--json").json["recent_failures"]
    (log,) = solo.home.rglob("errors.log")
    assert not ran.out and "division by zero" in failure and str(log) in failure
    assert "in _recall" in log.read_text()
