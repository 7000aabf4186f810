"""`ox agent hook EVENT [--agent NAME]`: what an agent runs at each moment of a session.

A hook always exits 0, since any other status can block the user's prompt. Failures go to the hooks' log.
The stop and end hooks print nothing, since an answer there makes Claude Code take another turn.
"""

import json
import os
import signal
import sys
import time

from cli.agents import table
from cli.agents.agent import END, PROMPT, START, STOP, Agent
from core.errors import BadInput, OxError
from core.json_values import Record, string

LOG = "hooks"
_MOST_BYTES = 16 << 20
_STDIN_SECONDS = 2.0
_MOST_TOOL_CHARACTERS = 10_000  # of a tool's input, and as many of its output


def run(arguments: list[str]) -> int:
    started = time.monotonic()
    if os.environ.get("OX_DISABLE", "").strip().lower() in ("", "0", "false", "no", "off"):
        try:
            agent, event = _parse_arguments(arguments)
            _handle(agent, event, started)
        except (Exception, KeyboardInterrupt) as error:
            failed(f"hook {' '.join(arguments)}", error)
    return 0


def failed(job: str, error: BaseException) -> None:
    from contextlib import suppress

    from cli import output
    from core import bug_report, log

    line = f"ox agent {job}: {str(error) or type(error).__name__}"
    if not isinstance(error, OxError | OSError | KeyboardInterrupt):
        line = f"{line.rstrip('.')}. {bug_report.write(error)}"
    log.append(LOG, [line])
    with suppress(Exception):
        output.message(line)


def _parse_arguments(arguments: list[str]) -> tuple[Agent, str]:
    """The agent and the event. Other options are ignored, since a later release may add some to committed hooks."""
    words = [part for word in arguments for part in word.split("=", 1)]
    name = words.pop(words.index("--agent") + 1) if "--agent" in words[:-1] else "claude"
    agent = table.named(name)
    for word in words:
        if word in agent.events:
            return agent, word
    raise BadInput(f"Name one of the events that ox answers for {agent.title}: {', '.join(agent.events)}.")


def _handle(named_agent: Agent, event: str, started: float) -> None:
    call = _read_call()
    agent = named_agent.caller(call)
    if agent is None:
        return
    folder = os.path.abspath(agent.folder(call))
    if not os.path.isdir(folder):
        return
    moment = named_agent.events[event]
    if moment in (STOP, END):
        _start_capture(agent, call, folder, ended=moment == END)
        return
    context = _prime(folder) if moment == START else _recall(agent, call, folder, moment, started)
    if context:
        # Bypass the buffer: its last flush would fail the process if the agent has stopped listening.
        stream = getattr(sys.stdout.buffer, "raw", sys.stdout.buffer)
        answer = json.dumps(agent.answer(event, moment, context), ensure_ascii=False)
        stream.write(answer.encode(errors="replace") + b"\n")


def _read_call() -> Record:
    """The agent's JSON object. Anything else on stdin, or nothing in time, reads as an empty one."""
    if sys.stdin is None or sys.stdin.isatty():
        return {}
    previous_handler = signal.signal(signal.SIGALRM, _time_out)
    signal.setitimer(signal.ITIMER_REAL, _STDIN_SECONDS)
    try:
        data = sys.stdin.buffer.read(_MOST_BYTES)
        while len(data) == _MOST_BYTES and sys.stdin.buffer.read(1 << 16):
            pass  # so that the agent's write does not fail
        call = json.loads(data.decode(json.detect_encoding(data), "replace"))
    except (OSError, ValueError, RecursionError):
        return {}
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous_handler)
    return call if isinstance(call, dict) else {}


def _time_out(*_: object) -> None:
    raise TimeoutError


def _prime(folder: str) -> str:
    from core.workspace import background
    from flows.sync import notice

    context = notice.primed_text(folder)
    try:
        background.sync_soon(folder)
    except OSError as error:  # the agent is primed all the same
        failed("sync", error)
    return context


def _recall(agent: Agent, call: Record, folder: str, moment: str, started: float) -> str:
    from recall import hook

    if moment == PROMPT:
        return hook.on_prompt(folder, agent.session(call), agent.prompt(call), started)
    tool_input = call.get("tool_input")
    activity = "\n".join(_all_text(each)[:_MOST_TOOL_CHARACTERS] for each in (tool_input, agent.tool_output(call)))
    cwd = string(call, "cwd") or folder
    files = [os.path.realpath(os.path.join(cwd, path)) for path in agent.files(tool_input)]
    return hook.on_tool(folder, agent.session(call), activity, files, started)


def _all_text(value: object) -> str:
    """Every string in a JSON value, a line each."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return "\n".join(filter(None, map(_all_text, value)))
    return string(value)[:_MOST_TOOL_CHARACTERS]


def _start_capture(agent: Agent, call: Record, folder: str, ended: bool) -> None:
    from core.workspace import background, cache

    session = agent.session(call)
    path = string(call, "transcript_path")
    if path:
        path = os.path.abspath(os.path.expanduser(path))
    if not session or cache.of_folder(folder).settings["sessions.record"] == "off":
        if ended:
            background.sync_soon(folder)
    elif background.enabled():
        options = [f"--agent={agent.name}", f"--session={session}", f"--transcript={path}"]
        if ended:
            options.append("--ended")
        background.start(["agent", "capture", *options], folder)
    else:
        capture(agent, folder, session, path, ended)


def capture(agent: Agent, folder: str, session: str, path: str, ended: bool) -> None:
    """Stores a session's digest, and at its end starts the sync that shares it."""
    from pathlib import Path

    from cli.agents.transcript import Transcript
    from core.workspace import background
    from flows.capture.recorder import save

    try:
        transcript = Transcript()
        agent.read(path, session, transcript)
        entries = transcript.entries()
        if entries:
            save(Path(folder), agent.recorded_as, session, entries, model=transcript.model, ended=ended)
    except Exception as error:
        failed(f"capture of {agent.title} session {session}", error)
    if ended:
        background.sync_soon(folder)
