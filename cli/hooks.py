"""`ox agent hook EVENT [--agent NAME]`: what an agent runs at each moment of a session.

A hook always exits 0, since any other status can block the user's prompt. Failures go to the hooks' log.
The stop and end hooks print nothing, since an answer there makes Claude Code take another turn.
"""

import json
import os
import signal
import sys
import time

from cli.agents import shell, table
from cli.agents.agent import COMPACT, END, PROMPT, START, STOP, SUBAGENT, TOOL, Agent
from core.errors import BadInput, OxError
from core.json_values import Record, load, string

LOG = "hooks"
SAGEOX = "sageox"
_MOST_BYTES = 16 << 20
_STDIN_SECONDS = 2.0
_MOST_TOOL_CHARACTERS = 10_000  # of a tool's input, and as many of its output, in which murmurs' files are sought


def run(arguments: list[str]) -> int:
    if os.environ.get("OX_DISABLE", "").strip().lower() in ("", "0", "false", "no", "off"):
        try:
            agent, event = _parse_arguments(arguments)
            _handle(agent, event, SAGEOX if _is_from_sageox(arguments) else "ox")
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
    if not os.environ.get("AGENT_ENV"):  # SageOx's hooks hand stderr to the agent
        with suppress(Exception):
            output.message(line)


def _is_from_sageox(arguments: list[str]) -> bool:
    """SageOx's hooks may be left in an agent's settings. They run the same command, and name the agent in AGENT_ENV."""
    return bool(os.environ.get("AGENT_ENV")) and not any(word.startswith("--agent") for word in arguments)


def _parse_arguments(arguments: list[str]) -> tuple[Agent, str]:
    """The agent and the event. Other options are ignored, since a later release may add some to committed hooks."""
    words = [part for word in arguments for part in word.split("=", 1)]
    name = os.environ["AGENT_ENV"] if _is_from_sageox(arguments) else "claude"
    if "--agent" in words[:-1]:
        name = words.pop(words.index("--agent") + 1)
    agent = table.named(name)
    for word in words:
        if word in agent.events or word in agent.other_events:
            return agent, word
    raise BadInput(f"Name one of the events that ox answers for {agent.title}: {', '.join(agent.events)}.")


def _handle(named_agent: Agent, event: str, hook: str) -> None:
    call = read_call()
    started = time.monotonic()
    agent = named_agent.caller(call)
    if agent is None:
        return
    call = agent.translated(call)
    folder = os.path.abspath(agent.folder(call))
    if not os.path.isdir(folder):
        return
    moment = (named_agent.other_events | named_agent.events)[event]
    context = ""
    if moment in (STOP, END) and not agent.subagent(call):
        _start_capture(agent, call, folder, ended=moment == END)
    elif moment in (START, SUBAGENT, COMPACT):
        context = _prime(agent, call, folder, moment, hook)
    elif moment in (PROMPT, TOOL):
        context = _recall(agent, call, folder, event if moment == TOOL else "", started)
    if context:
        # Bypass the buffer: its last flush would fail the process if the agent has stopped listening.
        stream = getattr(sys.stdout.buffer, "raw", sys.stdout.buffer)
        answer = json.dumps(agent.answer(event, moment, context), ensure_ascii=False)
        stream.write(answer.encode(errors="replace") + b"\n")


def read_call() -> Record:
    """The agent's JSON object. Anything else on stdin, or nothing in time, reads as an empty one."""
    if sys.stdin is None or sys.stdin.isatty():
        return {}
    previous_handler = signal.signal(signal.SIGALRM, _time_out)
    signal.setitimer(signal.ITIMER_REAL, _STDIN_SECONDS)
    try:
        return _read_object() or {}
    except OSError:
        return {}
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous_handler)


def _read_object() -> Record | None:
    """Stops at the object's end, since an agent may leave stdin open."""
    data = bytearray()
    while chunk := sys.stdin.buffer.read1(1 << 20):  # type: ignore[union-attr]
        if len(data) > _MOST_BYTES:
            continue  # so that the agent's write does not fail
        data += chunk
        if data[-16:].rstrip(b" \t\r\n\0").endswith(b"}"):
            call = load(data.decode(json.detect_encoding(data), "replace"))
            if call is not None:
                return call
    return load(data.decode(json.detect_encoding(data), "replace")) if len(data) <= _MOST_BYTES else None


def _time_out(*_: object) -> None:
    raise TimeoutError


def _prime(agent: Agent, call: Record, folder: str, moment: str, hook: str) -> str:
    from recall.session import Session

    session = Session(agent.session(call), agent.subagent(call))
    source = string(call, "source")
    if moment == COMPACT:
        session.compacted()
        return ""
    from core.workspace import background
    from flows.sync import notice

    # A resumed session still holds its priming.
    is_due = source != "resume" and session.claim_priming(hook, afresh=source in ("compact", "clear"))
    context = notice.primed_text(folder) if is_due else ""
    try:
        if moment == START:
            background.sync_soon(folder)
    except OSError as error:  # the agent is primed all the same
        failed("sync", error)
    return context


def _recall(agent: Agent, call: Record, folder: str, tool_event: str, started: float) -> str:
    """`tool_event` is empty for a prompt."""
    from recall import hook

    session = agent.session(call)
    subagent = agent.subagent(call)
    if not tool_event:
        return hook.on_prompt(folder, session, agent.prompt(call), started, subagent=subagent, loads=agent.loads)
    tool_input = call.get("tool_input")
    tool_output = _all_text(agent.tool_output(call))
    activity = "\n".join(each[:_MOST_TOOL_CHARACTERS] for each in (_all_text(tool_input), tool_output))
    command = agent.command(call)
    cwd = string(call, "cwd") or folder
    named = (os.path.join(cwd, path) for path in agent.files(tool_input))
    files = [path for path in named if not os.path.isdir(path)]
    files += shell.files_in(command, os.path.join(cwd, agent.command_folder(call)))
    failure = tool_output if agent.has_failed(tool_event, call) else ""
    return hook.on_tool(
        folder,
        session,
        activity,
        files,
        started,
        subagent=subagent,
        command=command,
        failure=failure,
        loads=agent.loads,
    )


def _all_text(value: object) -> str:
    """Every string in a JSON value, a line each."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return "\n".join(filter(None, map(_all_text, value)))
    return string(value)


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
    from flows.capture import failures, recorder

    try:
        transcript = Transcript()
        agent.read(path, session, transcript)
        if transcript.is_unreadable:
            raise OxError(
                f"Nothing could be read from {path or 'the transcript'}.", "If its format is new, upgrade ox."
            )
        entries = transcript.entries()
        if entries or transcript.rewound:
            recorder.save(
                Path(folder),
                agent.recorded_as,
                session,
                entries,
                model=transcript.model,
                ended=ended,
                rewound=transcript.rewound,
                is_whole=transcript.is_whole,
            )
            failures.clear(agent.title, session)
    except Exception as error:
        if failures.add(agent.title, session, str(error) or type(error).__name__):
            failed(f"capture of {agent.title} session {session}", error)
    if ended:
        background.sync_soon(folder)
