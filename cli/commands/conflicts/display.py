"""Shows a clash at the terminal: both sides with their authors, and what stands there today."""

from cli import diffs, output
from core import clock, wording
from flows.sync.conflicts import Found
from merge import conflicts
from merge.conflicts import Conflict, Writer
from merge.deciding.case import Case, Clash
from merge.deciding.clashes import Text


def when(stamp: str) -> str:
    return f"{stamp[:10]} ({clock.ago(stamp)})"


def signed(writer: Writer, side: str) -> str:
    return f"{writer.name} ({side}), {when(writer.time)}" if writer.name else f"The {side} side"


def between(conflict: Conflict) -> str:
    return f"{conflict.remote.name or '?'} and {conflict.local.name or '?'}"


def clash(case: Case, number: int, editor: str = "") -> None:
    """`editor` is who last changed the file."""
    one = case.clashes[number]
    conflict = case.conflict
    place = f"line {one.line}" if one.line else "the whole file"
    output.result(f"@@ clash {number + 1} of {len(case.clashes)}, {place}", "cyan")
    diffs.block("      ", one.above, "dim")
    if not case.is_whole:
        _text(case, one, "Before both", one.base, "red")
    _text(case, one, signed(conflict.remote, "remote"), case.versions.remote if case.is_whole else one.remote, "green")
    _text(case, one, signed(conflict.local, "local"), case.versions.local if case.is_whole else one.local, "yellow")
    for resolution, text in one.decided:
        _text(case, one, f"{resolution.by} decided, {when(resolution.at)}", text, "cyan")
    holder = case.holder(one)
    if holder:
        output.result(f"  Today: as {holder}.", "bold")
    else:
        _text(case, one, f"Today (the file was last changed by {editor})" if editor else "Today", one.today, "bold")
    diffs.block("      ", one.below, "dim")


def _text(case: Case, one: Clash, heading: str, text: Text, style: str) -> None:
    if not case.is_whole:
        output.result(f"  {heading}:", "bold")
        diffs.block("    | " if text else "    ", text or b"(nothing)", style)
    elif text is None:
        output.result(f"  {heading}: no such file", "bold")
    else:
        output.result(f"  {heading}: {wording.count(len(text), 'byte')}", "bold")
        if b"\0" not in text:
            diffs.change(one.base, text, indent="    ")


def last_editor(found: Found, case: Case) -> str:
    """Empty unless a clash has been edited since the parking."""
    if not any(each.is_edited for each in case.clashes):
        return ""
    return conflicts.last_writer(found.checkout, found.checkout.head(), case.today.path).name


def all_clashes(found: Found, case: Case) -> None:
    editor = last_editor(found, case)
    if case.today.path != case.conflict.path:
        output.result(f"The file has since been moved to {case.today.path}.")
    if case.today.obstacle:
        output.result(f"The local version cannot go to this path: {case.today.obstacle}.")
    for number in range(len(case.clashes)):
        clash(case, number, editor)
    other_changes(case)


def other_changes(case: Case) -> None:
    if case.other_changes and case.conflict.is_open:
        output.result(
            f"\nAny decision also brings in {case.conflict.local.name or 'the local side'}'s other changes:", "bold"
        )
        for line, old, new in case.other_changes:
            output.result(f"@@ line {line}", "cyan")
            diffs.block("  - ", old or b"", "red")
            diffs.block("  + ", new or b"", "green")


def decoded(data: bytes | None) -> str | None:
    return None if data is None else data.decode(errors="replace")
