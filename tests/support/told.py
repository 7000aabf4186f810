"""What reaches a member's agents."""

import json
from itertools import count

AGENT = {"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": "5e1f02c4-aaaa"}
_SESSIONS = count()


def at_a_prompt(member, prompt):
    call = json.dumps({"session_id": f"told-{next(_SESSIONS)}", "cwd": str(member.project), "prompt": prompt})
    return member.ox("agent", "hook", "UserPromptSubmit", stdin=call).out


def found(member, words, *flags):
    return {each["id"]: each for each in member.ox("query", words, "--json", *flags).json["local_results"]}


def anywhere(member, words):
    """Priming, the prompt hook's answer, a search and the list of memories."""
    commands = (("agent", "prime"), ("query", words), ("memory", "list"))
    return "\n".join([at_a_prompt(member, words), *(member.ox(*each).out for each in commands)])


def share(*members):
    for member in (*members, *members[:-1]):
        member.sync()


def inbox(member):
    return [(each["kind"], each["id"]) for each in member.ox("inbox", "--json").json["items"]]
