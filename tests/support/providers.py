"""The steps of a scripted model, and how each of the agent CLIs' providers streams one."""

import json
from dataclasses import dataclass, field
from uuid import uuid4


@dataclass(frozen=True)
class Shell:
    command: str


@dataclass(frozen=True)
class Mcp:
    tool: str
    arguments: dict = field(default_factory=dict)
    server: str = "ox"


@dataclass(frozen=True)
class Tool:
    """A call of any other tool, by the name that one CLI has for it."""

    name: str
    arguments: dict


@dataclass(frozen=True)
class Failure:
    status: int
    message: str

    @property
    def body(self):
        error = {"type": "api_error", "code": self.status, "message": self.message}
        return json.dumps({"type": "error", "error": error})


def _call(step, shell, mcp, command="command"):
    """A step's tool name and arguments, given the CLI's shell tool and its pattern for an MCP tool's name."""
    if isinstance(step, Shell):
        return shell, {command: step.command}
    return mcp.format(server=step.server, tool=step.tool) if isinstance(step, Mcp) else step.name, step.arguments


def _id(prefix):
    return f"{prefix}_{uuid4().hex}"


def _events(*events):
    named = (f"event: {event['type']}\n" if "type" in event else "" for event in events)
    return "".join(f"{name}data: {json.dumps(event)}\n\n" for name, event in zip(named, events, strict=True))


def _anthropic(step):
    if isinstance(step, str):
        block, delta, stop = {"type": "text", "text": ""}, {"type": "text_delta", "text": step}, "end_turn"
    else:
        name, arguments = _call(step, "Bash", "mcp__{server}__{tool}")
        block = {"type": "tool_use", "id": _id("toolu"), "name": name, "input": {}}
        delta, stop = {"type": "input_json_delta", "partial_json": json.dumps(arguments)}, "tool_use"
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": _id("msg"), "type": "message", "role": "assistant", "model": "mock", "content": [], "usage": usage}
    return _events(
        {"type": "message_start", "message": message},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage},
        {"type": "message_stop"},
    )


def _responses(step):
    if isinstance(step, str):
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": step}]}
    else:
        name, arguments = _call(step, "exec_command", "{tool}", command="cmd")
        item = {"type": "function_call", "call_id": _id("call"), "name": name, "arguments": json.dumps(arguments)}
        if isinstance(step, Mcp):
            item["namespace"] = f"mcp__{step.server}"
    response = {"id": _id("resp"), "usage": {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}}
    return _events(
        {"type": "response.created", "response": response},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": response},
    )


def _gemini(step):
    if isinstance(step, str):
        part = {"text": step}
    else:
        name, arguments = _call(step, "run_shell_command", "mcp_{server}_{tool}")
        part = {"functionCall": {"name": name, "args": arguments}}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    usage = {"promptTokenCount": 1, "candidatesTokenCount": 1, "totalTokenCount": 2}
    return _events({"candidates": [candidate], "usageMetadata": usage})


def _chat(step):
    if isinstance(step, str):
        delta, stop = {"content": step}, "stop"
    else:
        name, arguments = _call(step, "bash", "{server}_{tool}")
        function = {"name": name, "arguments": json.dumps(arguments)}
        delta, stop = (
            {"tool_calls": [{"index": 0, "id": _id("call"), "type": "function", "function": function}]},
            "tool_calls",
        )
    choices = ({"index": 0, "delta": delta}, {"index": 0, "delta": {}, "finish_reason": stop})
    return _events(*({"choices": [choice]} for choice in choices)) + "data: [DONE]\n\n"


# By the end of the request's path.
STREAMS = {
    "/v1/messages": _anthropic,
    "/v1/responses": _responses,
    ":streamGenerateContent": _gemini,
    "/v1/chat/completions": _chat,
}
