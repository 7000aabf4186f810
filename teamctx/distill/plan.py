"""Works out which files a distillation writes, from one commit. It changes nothing.

A daily summary is a new file for the observations that no daily summary cites yet. A roll-up and the block of
`MEMORY.md` hold a digest of what they were made from, and are written again only when that differs.
"""

import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from itertools import islice, zip_longest

from core import text, wording
from core.errors import NeedsPerson, OxError
from core.repo import lfs
from core.repo.snapshot import Snapshot
from core.search import marks
from teamctx.distill import block, model, pages, policy, selection
from teamctx.distill.cache import UNCITED
from teamctx.distill.selection import Dispute, Point, Quarrel

ROLLED_UP = {"weekly": 60, "monthly": 100}  # lines for each project
_MOST_DISPUTES, _BLOCK_DISPUTES = 30, 8
_PERIODS: dict[str, Callable[[date], str]] = {
    "weekly": lambda day: "{:04}-W{:02}".format(*day.isocalendar()),
    "monthly": lambda day: day.isoformat()[:7],
}


@dataclass
class Plan:
    files: dict[str, bytes] = field(default_factory=dict)
    observations: int = 0
    disputes: int = 0
    warnings: list[str] = field(default_factory=list)


def make(snapshot: Snapshot, db: sqlite3.Connection, today: date, *, ask: model.Ask | None, whole_days: bool) -> Plan:
    """With `whole_days`, today's observations wait for tomorrow."""
    planner = _Planner(snapshot, db, ask)
    days = {day: (digest, pending) for day, digest, pending in db.execute("SELECT * FROM days ORDER BY day DESC")}
    due = [day for day, (_, pending) in days.items() if pending and not (whole_days and day >= today.isoformat())]
    # The block and the newest days first, as the model's calls are capped.
    if due or not whole_days or snapshot.names("memory/daily"):
        planner.memory()
    for day in due:
        planner.daily(day)
    for folder, period_of in _PERIODS.items():
        periods = defaultdict[str, dict[str, str]](dict)
        for day, (digest, _) in days.items():
            periods[period_of(date.fromisoformat(day))][day] = digest
        written = _written(snapshot, folder, len(period_of(today)))
        for period in sorted({*periods, *written}, reverse=True):
            if period < period_of(today):
                planner.roll_up(folder, period, periods[period], written.get(period))
    if ask and planner.plan.files and snapshot.entry(policy.PATH) is None:
        planner.plan.files[policy.PATH] = policy.DEFAULT.encode()
    return planner.plan


def _written(snapshot: Snapshot, folder: str, length: int) -> dict[str, tuple[str, str]]:
    """ox's own roll-ups by period: the path and the text."""
    texts = ((path, text.leniently(data)) for path, data in snapshot.files(f"memory/{folder}"))
    return {path.split("/")[2][:length]: (path, each) for path, each in texts if pages.inputs_of(each) is not None}


def _new_path(folder: str, period: str) -> str:
    from uuid6 import uuid7

    return f"memory/{folder}/{period}-{uuid7()}.md"


class _Planner:
    def __init__(self, snapshot: Snapshot, db: sqlite3.Connection, ask: model.Ask | None) -> None:
        self.snapshot, self.db, self.ask = snapshot, db, ask
        self.guidance = policy.read(snapshot).guidance
        self.quarrels = selection.quarrels(db)
        self.quarrel_of = {key: quarrel for quarrel in self.quarrels for key in quarrel.keys}
        self.plan = Plan(disputes=len(self.quarrels))

    def _worded(self, name: str, render: Callable[[pages.Writer], list[str]]) -> list[str]:
        if ask := self.ask:
            try:
                return render(lambda points: model.write(points, self.guidance, ask))
            except OxError as error:
                why = (
                    f"the model's answer was refused: {error.message}." if isinstance(error, model.Rejected) else error
                )
                self.plan.warnings.append(f"{name} is written without the model: {why}")
        return render(pages.as_recorded)

    def _disputes(self, quarrels: Sequence[Quarrel]) -> list[Dispute]:
        return [selection.dispute(self.db, each) for each in quarrels]

    def _undisputed(self, facts: Sequence[selection.Fact]) -> list[Point]:
        return selection.points(self.db, [each for each in facts if each.key not in self.quarrel_of])

    def daily(self, day: str) -> None:
        facts = selection.facts(self.db, f"day = ? AND {UNCITED}", day)
        quarrels = sorted({self.quarrel_of[each.key] for each in facts if each.key in self.quarrel_of})
        points, disputes, own = self._undisputed(facts), self._disputes(quarrels), {each.id for each in facts}
        lines = self._worded(day, lambda write: pages.body(points, disputes, write, citable=own))
        sources = sorted({each.path for each in facts})
        self.plan.files[_new_path("daily", day)] = pages.summary(f"Daily Memory — {day}", "", sources, lines)
        self.plan.observations += len(facts)

    def roll_up(self, folder: str, period: str, days: dict[str, str], written: tuple[str, str] | None) -> None:
        quarrels = [each for each in self.quarrels if each.latest[:10] in days][:_MOST_DISPUTES]
        inputs = marks.checksum(repr((sorted(days.items()), quarrels)))
        if written and pages.inputs_of(written[1]) == inputs:
            return
        facts = selection.facts(self.db, "day BETWEEN ? AND ?", min(days), max(days)) if days else []
        disputed = {key for quarrel in quarrels for key in quarrel.keys}
        every = selection.points(self.db, [each for each in facts if each.key not in disputed])
        points = [point for group in _by_project(every) for point in group[: ROLLED_UP[folder]]]
        disputes = self._disputes(quarrels)
        lines = self._worded(period, lambda write: pages.body(points, disputes, write))
        if left := len(every) - len(points):
            lines += ["", f"_{wording.count(left, 'more fact')} in the daily summaries._"]
        if kept := pages.by_people(written[1]) if written else []:
            lines += ["", pages.BY_HAND, "", *kept]
        path = written[0] if written else _new_path(folder, period)
        self.plan.files[path] = pages.summary(f"{folder.title()} Memory — {period}", inputs, [], lines)

    def memory(self) -> None:
        entry, data = self.snapshot.entry(block.PATH), self.snapshot.read(block.PATH)
        try:
            if (entry and not entry.is_file) or self.snapshot.names(block.PATH) or lfs.is_pointer(data or b""):
                raise NeedsPerson(f"{block.PATH} was left as it is, since it is not an ordinary file.")
            page = block.read(data)
        except NeedsPerson as error:
            self.plan.warnings.append(str(error))
            return
        points, disputes = self._for_block(page)

        def render(write: pages.Writer) -> list[str]:
            lines = pages.body(points, disputes, write, level="###", most_ids=model.MOST_CITED)
            if not _fits(lines, page):
                raise model.Rejected("it is too long for the lines that priming shows")
            return lines

        while (points or disputes) and not _fits(pages.body(points, disputes, pages.as_recorded, level="###"), page):
            (points or disputes).pop()
        inputs = marks.checksum("\n".join(render(pages.as_recorded)))
        if (inputs == page.inputs and not page.touched) or not (
            points or disputes or marks.BEGIN in text.leniently(data or b"")
        ):
            return
        self.plan.files[block.PATH] = page.with_block(self._worded(block.PATH, render), inputs)
        if page.touched:
            self.plan.warnings.append(
                f"Someone edited the block in {block.PATH}. Their lines now stand just below it, and the facts that "
                "they reworded or deleted are no longer listed in it."
            )

    def _for_block(self, page: block.Page) -> tuple[list[Point], list[Dispute]]:
        """Projects take turns, and in each a recent fact follows every two leading ones."""

        def wanted(points: Sequence[Point]) -> bool:
            return not page.dropped or page.dropped.isdisjoint(block.tag(i) for point in points for i in point.ids)

        leading = selection.foremost(self.db, block.MOST_LINES + len(page.dropped))
        fit = [each for each in leading if wanted([each]) and not any(f.key in self.quarrel_of for f in each.facts)]
        turns = zip_longest(*(_with_recent(group) for group in _by_project(fit)))
        points = [point for turn in turns for point in turn if point][: block.MOST_LINES]
        disputes = (selection.dispute(self.db, each) for each in self.quarrels)
        return points, list(islice(filter(wanted, disputes), _BLOCK_DISPUTES))


def _by_project(points: Sequence[Point]) -> list[list[Point]]:
    groups = defaultdict[str, list[Point]](list)
    for point in points:
        groups[point.first.project].append(point)
    return list(groups.values())


def _with_recent(ranked: list[Point]) -> Iterator[Point]:
    """Years of decisions must not leave no room for this week's news."""
    for number in range(len(ranked)):
        recent = number % 3 == 2 and number > 10
        yield ranked.pop(max(range(len(ranked)), key=lambda at: ranked[at].latest) if recent else 0)


def _fits(lines: list[str], page: block.Page) -> bool:
    most_lines, most_bytes = page.room
    return len(lines) <= most_lines and len(marks.stripped("\n".join(lines)).encode()) <= most_bytes
