"""The parts of priming that come from the team context's pages: the handbook, MEMORY.md, and what else to open."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from core import front_matter, text, wording
from core.repo import git, history, lfs
from core.repo.checkout import Checkout
from core.search import marks, quoting, records
from core.search.records import Brief
from core.search.searcher import Searcher
from recall.sections import Section
from teamctx.handbook.rows import AGENTS, CLAUDE
from teamctx.handbook.source import applies_to

GUIDE = "MEMORY.md"
GUIDE_LINES = 200
_LONGEST_LINE = 2000
_MOST_RULES = 100
_PAGES = {"SOUL.md": "the team's values", "TEAM.md": "who is who"}
_SUMMARIES = ("memory/daily", "memory/weekly", "memory/monthly")
_PROJECT_HEADING = re.compile(r"#+ (.+?) <!-- ox [0-9a-f]{4} +-->")


class TeamPages:
    def __init__(self, searcher: Searcher) -> None:
        self._searcher = searcher
        self._team = next(repo for repo in searcher.view.repos if repo.kind == "team")
        self._head = self._team.head()
        self._always = self._handbook("text")
        paths = [GUIDE, *sorted(self._always)[:_MOST_RULES]]
        self._files = self._regular_files(*paths, *_PAGES, *_SUMMARIES)
        checkout = Checkout("team", Path(self._team.path))
        stored = history.contents(checkout, self._head, [path for path in paths if path in self._files])
        self._texts = {path: text.leniently(lfs.content(self._team.path, data) or b"") for path, data in stored.items()}

    def _handbook(self, primed: str) -> dict[str, Brief]:
        query = records.Query("guide", {"primed": [primed]})
        found = records.briefs(self._searcher, query, ("heading", "about", "repos"))
        mine = (each for each in found if applies_to(each.details[2], self._searcher.view.key))
        return {each.id: each for each in mine if each.home.repo is self._team}

    def _regular_files(self, *places: str) -> set[str]:
        if not self._head:
            return set()
        listed = git.run(Path(self._team.path), "ls-tree", "-r", "-z", self._head, "--", *places)
        rows = listed.decode(errors="replace").split("\0")
        return {row.partition("\t")[2] for row in rows if row.startswith("100")}

    def _place(self, path: str) -> str:
        return quoting.inert(os.path.join(self._team.path, path))

    def instructions(self) -> Section:
        return self._page(AGENTS, front_matter.parse(self._texts.get(AGENTS, "")).body.splitlines())

    def claude_instructions(self) -> Section:
        """Many teams keep the same lines in both files, or only point from this one to the other."""
        shown = {*self._texts.get(AGENTS, "").splitlines(), f"@{AGENTS}", ""}
        lines = front_matter.parse(self._texts.get(CLAUDE, "")).body.splitlines()
        return self._page(CLAUDE, [] if shown.issuperset(map(str.rstrip, lines)) else lines)

    def guide(self) -> Section:
        """MEMORY.md, without other projects' facts and those that were retracted."""
        page = "\n".join(_own_lines(self._texts.get(GUIDE, ""), self._searcher.view.key))
        for index in self._searcher.indexes:
            if index.repo is self._team:
                page = index.still_true(page)
        return self._page(GUIDE, marks.stripped(page).rstrip().splitlines())

    def _page(self, path: str, lines: list[str]) -> Section:
        quoted = [quoting.quoted_line(line[: 2 * _LONGEST_LINE]) for line in lines[:GUIDE_LINES]]
        items = [quoting.cut(line, _LONGEST_LINE) for line in quoted]
        cut = [number for number, line in enumerate(quoted) if line != items[number]]

        def left_out(kept: list[int]) -> str:
            missing = len(lines) - len(set(kept).difference(cut))
            return f"Left out or cut short: {missing:,} of its {len(lines):,} lines. Open the file." if missing else ""

        return Section(f"{path} ({self._place(path)}):", items, left_out, total=len(lines))

    def rules(self) -> Section:
        """Each comes whole or not at all, since half a rule may say the opposite."""
        paths = sorted(self._always.keys() - {AGENTS, CLAUDE})
        read = [path for path in paths if path in self._texts]
        items = []
        for path in read:
            lines = front_matter.parse(self._texts[path]).body[: quoting.MOST_BYTES].splitlines()
            items.append("\n".join([f"- {quoting.inert(path)}:", *map(quoting.quoted_line, lines)]))

        def left_out(kept: list[int]) -> str:
            shown = {read[number] for number in kept}
            missing = [quoting.cut(quoting.inert(path), 60) for path in paths if path not in shown]
            return f"Left out, so open them: {wording.some(missing, 2)}." if missing else ""

        return Section(f"The team's rules (in {self._place('')}):", items, left_out, skips=True)

    def docs(self) -> Section:
        items = []
        for path, page in sorted(self._handbook("title").items()):
            heading, about, _ = page.details
            words = ": ".join(each for each in (heading, about) if each and each != path)
            items.append(f"> {quoting.inert(path)} {quoting.cut(quoting.inert(words), 140)}".rstrip())

        def left_out(kept: list[int]) -> str:
            missing = len(items) - len(kept)
            return f"Left out: {wording.count(missing, 'more page')}. `ox query` covers them." if missing else ""

        return Section(f"The team's docs (in {self._place('')}):", items, left_out)

    def pointers(self) -> list[str]:
        places = {name: purpose for name, purpose in _PAGES.items() if name in self._files}
        for folder in _SUMMARIES:
            count = sum(path.startswith(f"{folder}/") and path.endswith(".md") for path in self._files)
            if count:
                places[f"{folder}/"] = wording.count(count, "file")
        lines = [f"- {self._place(name)} ({what})" for name, what in places.items()]
        return ["", "To open when you need them:", *lines] if lines else []


def _own_lines(page: str, project: str) -> Iterator[str]:
    """The distilled block has a heading for each project, and spells `<` as an entity."""
    in_block = is_foreign = False
    for line in page.split("\n"):
        heading = _PROJECT_HEADING.fullmatch(line.strip())
        if line.strip() in (marks.BEGIN, marks.END):
            in_block = line.strip() == marks.BEGIN
            is_foreign = False
        elif in_block and heading:
            is_foreign = heading[1] not in (project, marks.WHOLE_TEAM)
        if not is_foreign:
            yield line.replace("&lt;", "<") if in_block else line
