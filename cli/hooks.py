"""`ox agent hook EVENT [--agent NAME]`: what an agent runs at each moment of a session.

A hook always exits 0, since any other status can block the user's prompt. Failures go to the hooks' log.
Stop and end say nothing, since an answer there makes Claude Code take another turn.
"""

import json
import os
import signal
import sys
import time

from cli.agents import table
from cli.agents.agent import END, PROMPT, START, TOOL, Agent
from core.errors import BadInput
from core.json_values import Record, string

LOG = "hooks"
_MOST_BYTES = 16 << 20
_STDIN_SECONDS = 2.0
_ACTIVITY = 10_000  # characters of a tool's input, and as many of its output


def run(arguments: list[str]) -> int:
    entered = time.monotonic()
    if os.environ.get("OX_DISABLE", "").strip().lower() in ("", "0", "false", "no", "off"):
        try:
            _run(*_named(arguments), entered)
        except (Exception, KeyboardInterrupt) as error:
            failed(f"hook {' '.join(arguments)}", error)
    return 0


def failed(job: str, error: BaseException) -> None:
    from contextlib import suppress

    from cli import output
    from core import log

    line = f"ox agent {job}: {str(error) or type(error).__name__}"
    log.append(LOG, [line])
    with suppress(Exception):
        output.message(line)


def _named(arguments: list[str]) -> tuple[Agent, str]:
    """Options that a later release may add to the committed hooks are passed over."""
    words = [part for word in arguments for part in word.split("=", 1)]
    name = "claude"
    if "--agent" in words[:-1]:
        name = words.pop(words.index("--agent") + 1)
    agent = table.named(name)
    if event := next((word for word in words if word in agent.events), None):
        return agent, event
    raise BadInput(f"Name one of the events that ox answers for {agent.title}: {', '.join(agent.events)}.")


def _run(named: Agent, event: str, entered: float) -> None:
    call, moment = _call(), named.events[event]
    agent = named.caller(call)
    if agent is None or not os.path.isdir(folder := os.path.abspath(agent.folder(call))):
        return
    if moment == START:
        said = _start(folder)
    elif moment in (PROMPT, TOOL):
        said = _recall(agent, call, folder, moment, entered)
    else:
        _hand_over(agent, call, folder, moment == END)
        return
    if said:
        # Past the buffer, whose last flush would fail the process if the agent has stopped listening.
        stream = getattr(sys.stdout.buffer, "raw", sys.stdout.buffer)
        answer = json.dumps(agent.answer(event, moment, said), ensure_ascii=False)
        stream.write(answer.encode(errors="replace") + b"\n")


def _call() -> Record:
    """The agent's JSON object. Anything else on stdin, or nothing in time, reads as an empty one."""
    if sys.stdin is None or sys.stdin.isatty():
        return {}
    before = signal.signal(signal.SIGALRM, _time_out)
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
        signal.signal(signal.SIGALRM, before)
    return call if isinstance(call, dict) else {}


def _time_out(*_: object) -> None:
    raise TimeoutError


def _start(folder: str) -> str:
    from core.workspace import background
    from recall import session_start

    said = session_start.text(folder)
    try:
        background.sync_soon(folder)
    except OSError as error:  # no reason to keep the memory from the agent
        failed("sync", error)
    return said


def _recall(agent: Agent, call: Record, folder: str, moment: str, entered: float) -> str:
    from recall import hook

    if moment == PROMPT:
        return hook.on_prompt(folder, agent.session(call), agent.prompt(call), entered)
    given = call.get("tool_input")
    activity = "\n".join(_flat(each)[:_ACTIVITY] for each in (given, agent.tool_output(call)))
    files = [os.path.realpath(os.path.join(string(call, "cwd") or folder, each)) for each in agent.files(given)]
    return hook.on_tool(folder, agent.session(call), activity, files, entered)


def _flat(value: object) -> str:
    """Every string in a JSON value, a line each."""
    if isinstance(value, dict | list):
        return "\n".join(filter(None, map(_flat, value.values() if isinstance(value, dict) else value)))
    return string(value)[:_ACTIVITY]


def _hand_over(agent: Agent, call: Record, folder: str, ended: bool) -> None:
    from core.workspace import background, cache

    session, path = agent.session(call), string(call, "transcript_path")
    path = path and os.path.abspath(os.path.expanduser(path))
    if not session or cache.of_folder(folder).settings["sessions.record"] == "off":
        if ended:
            background.sync_soon(folder)
    elif background.enabled():
        options = [f"--agent={agent.name}", f"--session={session}", f"--transcript={path}"]
        background.start(["agent", "capture", *options, *["--ended"] * ended], folder)
    else:
        capture(agent, folder, session, path, ended)


def capture(agent: Agent, folder: str, session: str, path: str, ended: bool) -> None:
    """Stores a session's digest, and at its end starts the sync that shares it."""
    from pathlib import Path

    from cli.agents.transcript import Transcript
    from core.workspace import background
    from flows.capture.recorder import save

    try:
        agent.read(path, session, read := Transcript())
        if entries := read.entries():
            save(Path(folder), agent.recorded_as, session, entries, model=read.model, ended=ended)
    except Exception as error:
        failed(f"capture of {agent.title} session {session}", error)
    if ended:
        background.sync_soon(folder)
