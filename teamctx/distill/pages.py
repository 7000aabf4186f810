"""Points and disputes as Markdown. Every line of content ends with the ids that it came from."""

import json
import re
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass

from core import secrets, wording
from core.search import marks
from teamctx.distill.selection import Dispute, Point

LONGEST_LINE = 300
BY_HAND = "## Added by hand"
_FRAME = re.compile(r"# (Week|Month)ly Memory — \S+|_[\d,]+ more facts? in the daily summaries\._")


@dataclass(frozen=True)
class Line:
    text: str
    ids: list[str]


Writer = Callable[[Sequence[Point]], list[Line]]  # one project's points as lines


def plain(text: str, longest: int = LONGEST_LINE) -> str:
    """One line that can open no comment or tag, and so cannot forge a mark or end the block."""
    line = " ".join(text[: 20 * longest].split())
    line = secrets.redact(line if line.isprintable() else "".join(filter(str.isprintable, line)))
    line = line if len(line) <= longest else line[: longest - 1].rstrip() + "…"
    return re.sub(r"<(?=[!/?a-zA-Z])", "&lt;", line)


def as_recorded(points: Sequence[Point]) -> list[Line]:
    """With no model, a line is an observation's own words."""
    return [Line(_stated(point), point.ids) for point in points]


def _stated(point: Point) -> str:
    times = f" (×{len(point.facts)})" if len(point.facts) > 1 else ""
    return ("Decision: " if point.decision else "") + plain(point.first.text) + times


def _side(point: Point, citable: Container[str] | None, most_ids: int | None) -> str:
    """Words that a page may not cite are not quoted there, since a retraction could not take them out of recall."""
    own = Point(tuple(each for each in point.facts if citable is None or each.id in citable))
    who = wording.some([plain(name, 40) for name in dict.fromkeys(each.who or "someone" for each in point.facts)])
    said = _stated(own) if own.facts else "An observation in another daily summary"
    return marks.marked(f"  - {said} ({who}, {point.latest[:10]})", own.ids[:most_ids])


def body(
    points: Sequence[Point],
    disputes: Sequence[Dispute],
    write: Writer,
    *,
    level: str = "##",
    most_ids: int | None = None,
    citable: Container[str] | None = None,
) -> list[str]:
    """Project by project, disputes first. A daily summary cites only its own observations, the `citable` ones."""
    lines: list[str] = []
    for project in sorted({point.first.project for point in (*points, *(each[0] for each in disputes))}):
        lines += ["", marks.marked(f"{level} {plain(project) or 'Whole team'}", []), ""]
        for sides in (each for each in disputes if each[0].first.project == project):
            lines += [marks.DISPUTE, *(_side(side, citable, most_ids) for side in sides)]
        own = [point for point in points if point.first.project == project]
        lines += [marks.marked(f"- {line.text}", line.ids[:most_ids]) for line in write(own)] if own else []
    return lines


def by_people(text: str) -> list[str]:
    """The lines of a roll-up that a person added or changed."""
    lines = re.sub(r"\A(?:.*\n){3}((?:.*\n)*?)---\n", r"\1", text).split("\n")  # less ox's front matter
    return marks.by_people(
        lines, lambda line: marks.is_intact(line) or line in (BY_HAND, marks.DISPUTE) or _FRAME.fullmatch(line)
    )


def summary(heading: str, inputs: str, sources: Sequence[str], lines: Sequence[str]) -> bytes:
    """`inputs` is a digest of what it was made from, by which any machine can tell whether it is out of date."""
    listed = ["sources:", *(f"  - {json.dumps(each)}" for each in sources)] if sources else []
    front = ["---", "generator: ox", f'inputs: "{inputs}"', *listed, "---", f"# {heading}"]
    return "\n".join((*front, *lines, "")).encode()


def inputs_of(text: str) -> str | None:
    """None for a summary that ox did not write."""
    found = re.match(r'---\ngenerator: ox\ninputs: "(\w*)"\n', text)
    return found[1] if found else None
