"""Shows versions of a file to a person."""

from cli import output
from merge import choices, lines
from merge.lines import Lines
from merge.versions import Versions

_CONTEXT = 2
_MOST_LINES = 200


def _block(prefix: str, text: Lines, style: str) -> None:
    for line in text[:_MOST_LINES]:
        output.result(prefix + line.decode(errors="replace").rstrip("\r\n"), style)
    if len(text) > _MOST_LINES:
        output.result(f"{prefix}… {len(text) - _MOST_LINES:,} more lines", "dim")


def block(prefix: str, text: bytes, style: str) -> None:
    _block(prefix, lines.split(text), style)


def _describe(name: str, data: bytes | None) -> str:
    return f"{name}: " + ("not there" if data is None else f"{len(data):,} bytes")


def change(old: bytes | None, new: bytes | None, indent: str = "", most: int | None = None) -> None:
    """The lines that go, and those that come, in at `most` so many places."""
    if b"\0" in (old or b"") + (new or b""):
        output.result(f"{indent}  {_describe('before', old)}; {_describe('after', new)}")
        return
    before = lines.split(old or b"")
    edits = lines.edits(before, lines.split(new or b""))
    for edit in edits[:most]:
        output.result(f"{indent}@@ line {edit.start + 1}", "cyan")
        _block(f"{indent}  ", before[max(0, edit.start - _CONTEXT) : edit.start], "dim")
        _block(f"{indent}- ", before[edit.start : edit.end], "red")
        _block(f"{indent}+ ", edit.lines, "green")
    if most is not None and len(edits) > most:
        output.result(f"{indent}… and in {len(edits) - most:,} more places", "dim")


def clashes(versions: Versions) -> None:
    """Only the parts on which the two sides disagree."""
    if lines.unfit(versions):
        for name, side in (("remote", versions.remote), ("local", versions.local)):
            output.result(_describe(name, side), "bold")
            if side is not None:
                change(versions.base, side)
        return
    base = lines.plain(versions)[0]
    found = choices.clashes(versions)
    for clash in found:
        start, end = clash.line - 1, clash.line - 1 + len(clash.base)
        output.result(f"@@ line {clash.line}", "cyan")
        _block("         ", base[max(0, start - _CONTEXT) : start], "dim")
        _block("base   - ", clash.base, "red")
        _block("remote + ", clash.side("remote") or [b"(nothing)"], "green")
        _block("local  + ", clash.side("local") or [b"(nothing)"], "yellow")
        _block("         ", base[end : end + _CONTEXT], "dim")
    if not found:
        for name, data in (("remote", versions.remote), ("local", versions.local)):
            output.result(f"The {name} side's change:", "bold")
            change(versions.base, data)
