"""The team's distillation policy: a Markdown file whose text guides the model, and which can switch the timer off."""

import re
from dataclasses import dataclass

from core import text
from core.repo.snapshot import Snapshot
from teamctx import manifest
from teamctx.distill import pages

PATH = "memory/DISTILL.md"
LONGEST = 8000  # characters that are sent
DEFAULT = """\
# How this team's observations are summarised

Edit this file freely. It guides the model on machines that have one switched on.

- Write for an engineer who joins the project tomorrow.
- Put decisions first, each with its reason, then traps, then everything else.
- Join observations about one thing into one line. Keep commands, paths and numbers exactly.
- Be brief, and add nothing that the observations do not say.
"""
_FRONT = re.compile(r"\s*---[ \t]*\n(.*?)^---[ \t]*$\n?", re.DOTALL | re.MULTILINE)
_TIMER = re.compile(r"(?im)^timer[ \t]*:[ \t]*[\"']?(\w*).*\n?")


@dataclass(frozen=True)
class Policy:
    guidance: str
    timer: bool | None  # None when the team has not said


def read(snapshot: Snapshot) -> Policy:
    source = text.leniently(snapshot.read(PATH) or b"")
    front = _FRONT.match(source)
    said = _TIMER.search(front[1]) if front else None
    guidance = source[front.end() if front else 0 :].strip() or DEFAULT
    return Policy(guidance[:LONGEST], said[1].lower() in ("on", "true", "yes") if said else None)


def with_timer(data: bytes | None, on: bool) -> bytes:
    source = text.leniently(data) if data else DEFAULT
    front = _FRONT.match(source)
    others = _TIMER.sub("", front[1]) if front else ""
    return f"---\n{others}timer: {'on' if on else 'off'}\n---\n{source[front.end() if front else 0 :]}".encode()


def timer_is_on(snapshot: Snapshot) -> bool:
    """By default, unless SageOx's service writes here: two writers of summaries would repeat each other."""
    if (said := read(snapshot).timer) is not None:
        return said
    # SageOx needs `include` lines, which mean nothing to ox.
    if re.search(r"(?m)^\s*include\s", text.leniently(snapshot.read(manifest.PATH) or b"")):
        return False
    if set(snapshot.names(".sageox")) - {manifest.PATH.rpartition("/")[2]}:
        return False
    summaries = (each for folder in ("daily", "weekly", "monthly") for each in snapshot.files(f"memory/{folder}"))
    return all(pages.inputs_of(text.leniently(data)) is not None for path, data in summaries if path.endswith(".md"))
