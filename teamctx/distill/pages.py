"""Points and disputes as Markdown. Every line of content ends with the ids that it came from."""

import json
import re
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass

from core import markdown, secrets, wording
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
    """Returns the text as one line that can open no comment or tag, and so cannot forge a mark or end the block."""
    line = " ".join(text[: 20 * longest].split())
    if not line.isprintable():
        line = "".join(filter(str.isprintable, line))
    line = secrets.redact(line)
    if len(line) > longest:
        line = line[: longest - 1].rstrip() + "…"
    return re.sub(r"<(?=[!/?a-zA-Z])", "&lt;", line)


def as_recorded(points: Sequence[Point]) -> list[Line]:
    """With no model, a line is an observation's own words."""
    return [Line(_statement(point), point.ids) for point in points]


def _statement(point: Point) -> str:
    times = f" (×{len(point.facts)})" if len(point.facts) > 1 else ""
    return ("Decision: " if point.decision else "") + plain(point.first.text) + times


def _render_side(point: Point, citable: Container[str] | None, most_ids: int | None) -> str:
    """Quotes only observations that the page may cite, since a retraction finds a line by its citations."""
    own = Point(tuple(each for each in point.facts if citable is None or each.id in citable))
    who = wording.some([plain(name, 40) for name in dict.fromkeys(each.who or "someone" for each in point.facts)])
    said = _statement(own) if own.facts else "An observation in another daily summary"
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
    """Renders each project, disputes first. A daily summary cites only its own observations, the `citable` ones."""
    lines: list[str] = []
    projects = {point.first.project for point in points} | {sides[0].first.project for sides in disputes}
    for project in sorted(projects):
        lines += ["", marks.marked(f"{level} {plain(project) or marks.WHOLE_TEAM}", []), ""]
        for sides in disputes:
            if sides[0].first.project == project:
                lines += [marks.DISPUTE, *(_render_side(side, citable, most_ids) for side in sides)]
        own = [point for point in points if point.first.project == project]
        lines += [marks.marked(f"- {line.text}", line.ids[:most_ids]) for line in write(own)]
    return lines


def by_people(text: str) -> list[str]:
    """The lines of a roll-up that a person added or changed."""
    front_matter, rest = markdown.split_front_matter(text)
    added_fields = (front_matter or "").splitlines()[2:]  # after `generator` and `inputs`
    return marks.by_people([*added_fields, *rest.split("\n")], _is_generated)


def _is_generated(line: str) -> bool:
    return marks.is_intact(line) or line in (BY_HAND, marks.DISPUTE) or bool(_FRAME.fullmatch(line))


def summary(heading: str, inputs: str, sources: Sequence[str], lines: Sequence[str]) -> bytes:
    """`inputs` is a digest of what it was made from, by which any machine can tell whether it is out of date."""
    listed = ["sources:", *(f"  - {json.dumps(each)}" for each in sources)] if sources else []
    front = ["---", "generator: ox", f'inputs: "{inputs}"', *listed, "---", f"# {heading}"]
    return "\n".join((*front, *lines, "")).encode()


def inputs_of(text: str) -> str | None:
    """Returns the digest in a summary, or None if ox did not write it."""
    found = re.match(r'---\ngenerator: ox\ninputs: "(\w*)"\n', text)
    return found[1] if found else None
