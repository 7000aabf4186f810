"""Merges JSONL row by row, and a row that both sides changed key by key."""

from collections.abc import Hashable

from merge import rows, texts
from merge.rows import Rows
from merge.structured import json_format, values
from merge.structured.splice import changed
from merge.structured.values import Rule
from merge.tiers import structural
from merge.versions import Merged, Refused, Side, Verdict, Versions


def merge(versions: Versions, winner: Side | None = None, *, keep_edits: bool = True) -> Verdict:
    """A clash is refused, or goes to `winner`, in which case an edit beats a deletion if `keep_edits`."""
    rule = Rule(winner, keep_edits=keep_edits and bool(winner))
    try:
        sources, saved = texts.decoded(versions, rows.LARGEST)
        base, remote, local = map(rows.read, sources)
        was, theirs, ours = ({name: at for at, name in enumerate(each)} for each in (base, remote, local))
        merged = [_row(name, base, remote, local, rule) for name in values.order(was, theirs, ours)]
    except rows.RepeatedId as error:
        return Refused(f"it is an event log: {error} in one version")
    except (ValueError, RecursionError) as error:
        return Refused(str(error))
    return Merged(saved("".join(merged)), lost=rule.loser)


def _row(name: Hashable, base: Rows, remote: Rows, local: Rows, rule: Rule) -> str:
    """Empty for a row that is deleted."""
    was, theirs, ours = (each.get(name, "") for each in (base, remote, local))
    if theirs == ours or was in (theirs, ours):
        return changed(was, theirs, ours)
    if not (theirs and ours):
        keeper: Side = "remote" if theirs else "local"
        if json_format.load(theirs or ours) == json_format.load(was):
            return ""
        what = f"the {keeper} side edited the row {name} and the other side deleted it"
        winner = rule.settle((), what.replace("{", "{{").replace("}", "}}"), keeper if rule.keep_edits else None)
        return theirs if winner == "remote" else ours
    row = Versions("row.json", *(each.lstrip("\r\n").encode() for each in (was, theirs, ours)))
    verdict = structural.merge(row, rule.winner, keep_edits=rule.keep_edits)
    if isinstance(verdict, Refused):
        raise ValueError(f"in the row {name}, {verdict.reason}")
    rule.lost.update([verdict.lost] if verdict.lost else [])
    return (verdict.content or b"").decode()
