"""The checks on a model's merge. The model only proposes; these decide.

An answer may do one thing: order the two sides' blocks inside each hunk. So a model that errs, or obeys
an instruction in the file, cannot drop, invent, reword or move anything.
"""

from collections import Counter
from itertools import accumulate

from core.repo import markers
from merge import interleaving, lines, meaning, parentage, whole_blocks
from merge.interleaving import Line
from merge.lines import Clash, Lines
from merge.structured import formats
from merge.syntax import MARKDOWN
from merge.versions import Merged, Refused, Side, Verdict, Versions

_Parts = list[Lines | Clash]
_SIDES: tuple[Side, Side] = ("remote", "local")
_CHECKS = ("no conflict markers", "every line kept", "nothing added", "order and indentation", "structure")


def judge(versions: Versions, answer: bytes) -> Verdict:
    """The answer, saved as the file was, or the first check that it fails."""
    base, remote, local, saved = lines.plain(versions)
    parts = list(lines.compare(base, remote, local))
    answer = answer.replace(b"\r\n", b"\n")
    proposed = lines.split(answer.removeprefix(b"\xef\xbb\xbf").removesuffix(b"\n") + b"\n")
    given = list(interleaving.content(proposed))
    sides = [_side(parts, side) for side in _SIDES]
    is_data = formats.is_structured(versions.path)
    if not is_data:
        markdown = versions.path.lower().endswith(MARKDOWN)
        given, *sides = (list(interleaving.outlined(each, markdown)) for each in (given, *sides))
    marker = markers.first_new(answer, *(b"\n".join(line.indent + line.text for line in side) for side in sides))
    if marker:
        return _failed(1, f"line {marker} is a marker")
    if refusal := _check_counts(given, sides):
        return refusal
    sources = interleaving.sources(given, sides[0], sides[1], is_data)
    if isinstance(sources, Refused):
        return _failed(4, sources.reason)
    theirs, ours = ([line for part in parts for line in _chosen(part, side)] for side in _SIDES)
    result = _undo_tidying(proposed, given, sources, theirs, parts)
    why = parentage.failure(versions.path, *(b"".join(each) for each in (result, theirs, ours)))
    why = why or meaning.failure(versions, saved(result), keeps_rewritten=True) or whole_blocks.revived(versions)
    if why:
        return _failed(5, why)
    if cut := whole_blocks.cut(given, sources, sides[0], sides[1]):
        return _failed(4, f"from line {cut.number}, {cut}, one side's lines stand inside the other's block")
    return Merged(saved(result))


def _failed(check: int, why: str) -> Refused:
    return Refused(f"the model's answer failed check {check} ({_CHECKS[check - 1]}): {why}")


def _undo_tidying(proposed: Lines, given: list[Line], sources: list[Line], remote: Lines, parts: _Parts) -> Lines:
    """Puts back what the checks overlook and models tidy: line ends, and blank lines away from the hunks."""
    hunks = accumulate(isinstance(part, Clash) for part in parts)
    hunks_before = [count for count, part in zip(hunks, parts, strict=True) for _ in _chosen(part, "remote")]
    result: Lines = []
    done, previous = 0, None
    for line, source in zip(given, sources, strict=True):
        untouched = previous is not None and previous.hunk is source.hunk is None
        if previous and untouched and hunks_before[previous.number - 1] == hunks_before[source.number - 1]:
            result += remote[previous.number : source.number - 1]
        else:
            result += proposed[done : line.number - 1]
        words = source.raw.strip() if line.comma == source.comma else line.text + b"," * line.comma
        result.append(line.indent + words + source.raw[len(source.raw.rstrip()) :])
        done, previous = line.number, source
    return result + proposed[done:]


def _chosen(part: Lines | Clash, side: Side) -> Lines:
    return part.side(side) if isinstance(part, Clash) else part


def _side(parts: _Parts, side: Side) -> list[Line]:
    """The file with every hunk taken from one side."""
    found: list[Line] = []
    first = 1
    for index, part in enumerate(parts):
        text = _chosen(part, side)
        found += interleaving.content(text, first, index if isinstance(part, Clash) else None)
        first += len(text)
    return found


def _check_counts(given: list[Line], sides: list[list[Line]]) -> Refused | None:
    """Every line must be kept, and none added. One that both sides of a hunk have may be there once or twice."""
    remote, local = (Counter((line.text, line.hunk) for line in side) for side in sides)
    needed, allowed = Counter[bytes](), Counter[bytes]()
    for (text, hunk), times in (remote | local).items():
        needed[text] += times
        allowed[text] += times if hunk is None else remote[text, hunk] + local[text, hunk]
    missing = needed - Counter(line.text for line in given)
    for name, side in zip(_SIDES, sides, strict=True):
        for line in side:
            if line.text in missing:
                whose = "both sides" if line.hunk is None else f"the {name} side"
                return _failed(2, f"line {line.number} of {whose}, {line}, is missing")
    for line in given:
        if allowed[line.text] == 0:
            fault = "is there more often than the sides had it" if line.text in allowed else "is from neither side"
            return _failed(3, f"line {line.number}, {line}, {fault}")
        allowed[line.text] -= 1
    return None
