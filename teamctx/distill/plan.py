"""Works out which files a distillation writes, from one commit. It changes nothing.

A daily summary is a new file for the observations that no daily summary cites yet. A roll-up and the block of
`MEMORY.md` hold a digest of what they were made from, and are written again only when that differs.
"""

import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import partial
from itertools import islice, zip_longest

from core import ids, text, wording
from core.errors import NeedsPerson, OxError
from core.repo import lfs
from core.repo.snapshot import Snapshot
from core.search import marks
from teamctx.distill import block, model, pages, policy, selection
from teamctx.distill.cache import UNCITED
from teamctx.distill.selection import Dispute, OpenDispute, Point

ROLLED_UP = {"weekly": 60, "monthly": 100}  # lines for each project
_ROLL_UP_DISPUTES = 30
_BLOCK_DISPUTES = 8


@dataclass
class Distillation:
    """The files to write, and what to report about them."""

    files: dict[str, bytes] = field(default_factory=dict)
    observations: int = 0
    disputes: int = 0
    warnings: list[str] = field(default_factory=list)


def make(
    snapshot: Snapshot, db: sqlite3.Connection, today: date, *, ask: model.Ask | None, whole_days: bool
) -> Distillation:
    """With `whole_days`, today's observations wait for tomorrow."""
    distiller = _Distiller(snapshot, db, ask)
    due = [day for (day,) in db.execute("SELECT day FROM days WHERE pending ORDER BY day DESC")]
    if whole_days:
        due = [day for day in due if day < today.isoformat()]
    # The block and the newest days first, as the model's calls are capped.
    if due or not whole_days or snapshot.names("memory/daily"):
        distiller.add_block()
    for day in due:
        distiller.add_daily(day)
    for folder in ROLLED_UP:
        distiller.add_roll_ups(folder, today)
    result = distiller.result
    if ask and result.files and snapshot.entry(policy.PATH) is None:
        result.files[policy.PATH] = policy.DEFAULT.encode()
    return result


def _period(folder: str, day: date) -> str:
    """Returns the name of the day's week or month."""
    if folder == "weekly":
        year, week, _ = day.isocalendar()
        return f"{year:04}-W{week:02}"
    return day.isoformat()[:7]


def _new_path(folder: str, period: str) -> str:
    return f"memory/{folder}/{period}-{ids.new()}.md"


class _Distiller:
    def __init__(self, snapshot: Snapshot, db: sqlite3.Connection, ask: model.Ask | None) -> None:
        self.snapshot = snapshot
        self.db = db
        self.ask = ask
        self.guidance = policy.read(snapshot).guidance
        self.disputes = selection.open_disputes(db)
        self.dispute_of = {key: dispute for dispute in self.disputes for key in dispute.keys}
        self.result = Distillation(disputes=len(self.disputes))

    def _render(self, name: str, render: Callable[[pages.Writer], list[str]]) -> list[str]:
        """Renders in the model's words. With no model, or if it fails, renders in the observations' own."""
        if self.ask:
            try:
                return render(partial(model.write, guidance=self.guidance, ask=self.ask))
            except OxError as error:
                why = str(error)
                if isinstance(error, model.Rejected):
                    why = f"the model's answer was refused: {error.message}."
                self.result.warnings.append(f"{name} is written without the model: {why}")
        return render(pages.as_recorded)

    def _sides(self, disputes: Sequence[OpenDispute]) -> list[Dispute]:
        return [selection.sides(self.db, each) for each in disputes]

    def add_daily(self, day: str) -> None:
        facts = selection.facts(self.db, f"day = ? AND {UNCITED}", day)
        points = selection.fold(each for each in facts if each.key not in self.dispute_of)
        disputes = self._sides(sorted({self.dispute_of[each.key] for each in facts if each.key in self.dispute_of}))
        lines = self._render(day, partial(pages.body, points, disputes, citable={each.id for each in facts}))
        sources = sorted({each.path for each in facts})
        self.result.files[_new_path("daily", day)] = pages.summary(f"Daily Memory — {day}", "", sources, lines)
        self.result.observations += len(facts)

    def add_roll_ups(self, folder: str, today: date) -> None:
        """Adds one for each week or month that is over, unless it is written and up to date."""
        current = _period(folder, today)
        digests = defaultdict[str, dict[str, str]](dict)  # by period, then by day
        for day, digest in self.db.execute("SELECT day, digest FROM days"):
            digests[_period(folder, date.fromisoformat(day))][day] = digest
        written = {}  # ox's own roll-ups by period: the path and the text
        for path, data in self.snapshot.files(f"memory/{folder}"):
            page = text.leniently(data)
            if pages.inputs_of(page) is not None:
                written[path.split("/")[2][: len(current)]] = path, page
        for period in sorted({*digests, *written}, reverse=True):
            if period < current:
                path, old_page = written.get(period) or (_new_path(folder, period), "")
                self._add_roll_up(folder, period, digests[period], path, old_page)

    def _add_roll_up(self, folder: str, period: str, digests: dict[str, str], path: str, old_page: str) -> None:
        disputes = [each for each in self.disputes if each.latest[:10] in digests][:_ROLL_UP_DISPUTES]
        inputs = marks.checksum(repr((sorted(digests.items()), disputes)))
        if pages.inputs_of(old_page) == inputs:
            return
        facts = selection.facts(self.db, "day BETWEEN ? AND ?", min(digests), max(digests)) if digests else []
        disputed = {key for dispute in disputes for key in dispute.keys}
        undisputed = selection.fold(each for each in facts if each.key not in disputed)
        points = [point for group in _by_project(undisputed) for point in group[: ROLLED_UP[folder]]]
        lines = self._render(period, partial(pages.body, points, self._sides(disputes)))
        left_out = len(undisputed) - len(points)
        if left_out:
            lines += ["", f"_{wording.count(left_out, 'more fact')} in the daily summaries._"]
        by_hand = pages.by_people(old_page)
        if by_hand:
            lines += ["", pages.BY_HAND, "", *by_hand]
        self.result.files[path] = pages.summary(f"{folder.title()} Memory — {period}", inputs, [], lines)

    def add_block(self) -> None:
        entry = self.snapshot.entry(block.PATH)
        data = self.snapshot.read(block.PATH) or b""
        try:
            if (entry and not entry.is_file) or self.snapshot.names(block.PATH) or lfs.is_pointer(data):
                raise NeedsPerson(f"{block.PATH} was left as it is, since it is not an ordinary file.")
            page = block.read(data)
        except NeedsPerson as error:
            self.result.warnings.append(str(error))
            return
        points, disputes = self._select_for_block(page)

        def render(write: pages.Writer) -> list[str]:
            lines = pages.body(points, disputes, write, level="###", most_ids=model.MOST_CITED)
            if not page.fits(lines):
                raise model.Rejected("it is too long for the lines that priming shows")
            return lines

        inputs = marks.checksum("\n".join(render(pages.as_recorded)))
        if inputs == page.inputs and not page.touched:
            return
        if not points and not disputes and marks.BEGIN not in text.leniently(data):
            return
        self.result.files[block.PATH] = page.with_block(self._render(block.PATH, render), inputs)
        if page.touched:
            self.result.warnings.append(
                f"Someone edited the block in {block.PATH}. Their lines now stand just below it, and the facts that "
                "they reworded or deleted are no longer listed in it."
            )

    def _select_for_block(self, page: block.Page) -> tuple[list[Point], list[Dispute]]:
        """Returns as much as fits in the block. Projects take turns."""

        def is_wanted(points: Sequence[Point]) -> bool:
            tags = (block.tag(each) for point in points for each in point.ids)
            return not page.dropped or page.dropped.isdisjoint(tags)

        top = selection.top_points(self.db, block.MOST_LINES + len(page.dropped))
        candidates = [each for each in top if is_wanted([each]) and each.first.key not in self.dispute_of]
        turns = zip_longest(*(_mix_in_recent(group) for group in _by_project(candidates)))
        points = [point for turn in turns for point in turn if point][: block.MOST_LINES]
        all_disputes = (selection.sides(self.db, each) for each in self.disputes)
        disputes = list(islice(filter(is_wanted, all_disputes), _BLOCK_DISPUTES))
        while (points or disputes) and not page.fits(pages.body(points, disputes, pages.as_recorded, level="###")):
            (points or disputes).pop()
        return points, disputes


def _by_project(points: Sequence[Point]) -> list[list[Point]]:
    groups = defaultdict[str, list[Point]](list)
    for point in points:
        groups[point.first.project].append(point)
    return list(groups.values())


def _mix_in_recent(ranked: list[Point]) -> Iterator[Point]:
    """From the twelfth point on, makes every third the newest, so that years of decisions leave room for news."""
    for number in range(1, len(ranked) + 1):
        is_for_news = number >= 12 and number % 3 == 0
        point = max(ranked, key=lambda each: each.latest) if is_for_news else ranked[0]
        ranked.remove(point)
        yield point
