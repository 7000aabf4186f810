"""What every result must pass, whether a tier or a person made it."""

from core.repo import markers
from merge import syntax
from merge.versions import Refused, Verdict, Versions


def failure(versions: Versions, content: bytes | None) -> str | None:
    if content is None or content in (versions.remote, versions.local):
        return None
    sides = [side for side in (versions.remote, versions.local) if side is not None]
    if line := markers.first_new(content, *sides):
        return f"line {line} of the result is a conflict marker"
    broken = syntax.problem(versions.path, content)
    if broken and not any(syntax.problem(versions.path, side) for side in sides):
        return f"the result does not parse: {broken}"
    return None


def checked(versions: Versions, verdict: Verdict) -> Verdict:
    reason = None if isinstance(verdict, Refused) else failure(versions, verdict.content)
    return Refused(reason) if reason else verdict
