"""The team's distillation policy: a Markdown file whose text guides the model, and which can switch the timer off."""

import re
from dataclasses import dataclass

from core import markdown, text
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
_TIMER = re.compile(r"(?im)^timer[ \t]*:[ \t]*[\"']?(\w*).*\n?")


@dataclass(frozen=True)
class Policy:
    guidance: str
    timer: bool | None  # None when the team has not said


def _split(source: str) -> tuple[str, str]:
    """Returns the front matter, which may follow blank lines, and the rest."""
    front_matter, rest = markdown.split_front_matter(source.lstrip())
    return ("", source) if front_matter is None else (front_matter, rest)


def read(snapshot: Snapshot) -> Policy:
    front_matter, rest = _split(text.leniently(snapshot.read(PATH) or b""))
    setting = _TIMER.search(front_matter)
    timer = setting[1].lower() in ("on", "true", "yes") if setting else None
    guidance = rest.strip() or DEFAULT
    return Policy(guidance[:LONGEST], timer)


def with_timer(data: bytes | None, on: bool) -> bytes:
    front_matter, rest = _split(text.leniently(data) if data else DEFAULT)
    other_fields = _TIMER.sub("", front_matter)
    return f"---\n{other_fields}timer: {'on' if on else 'off'}\n---\n{rest}".encode()


def timer_is_on(snapshot: Snapshot) -> bool:
    """It is on by default, unless SageOx's service writes here: two writers of summaries would repeat each other."""
    timer = read(snapshot).timer
    if timer is not None:
        return timer
    # SageOx needs `include` lines, which mean nothing to ox.
    if re.search(r"(?m)^\s*include\s", text.leniently(snapshot.read(manifest.PATH) or b"")):
        return False
    if set(snapshot.names(".sageox")) - {manifest.PATH.rpartition("/")[2]}:
        return False
    summaries = (each for folder in ("daily", "weekly", "monthly") for each in snapshot.files(f"memory/{folder}"))
    return all(pages.inputs_of(text.leniently(data)) is not None for path, data in summaries if path.endswith(".md"))
