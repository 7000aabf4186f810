"""Every page of `ox ui` with 10,000 memories, beside the same page with 100.

Some pages remember what they worked out until the next write, so the first visit after one is timed too.

Usage: python -m bench.pages [MEMORIES]
"""

import html
import random
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from functools import partial

import httpx

from bench import measure, stage, texts
from bench.measure import Cost
from bench.scale import Bound
from core import clock
from teamctx.memories import files
from teamctx.memories.model import CATEGORIES, Fields, Version, path_of, slug_of

FEW, ROUNDS, ROUNDS_AFTER_WRITE = 100, 11, 3
PROJECTS = [f"example.com/acme/{name}" for name in ("lantern", "harbour", "ferry")]
_USE = """
import sys
sys.path.insert(0, sys.argv[1])
from core.search import usage
usage.count(input().split(), read=True)
"""
_SESSION = """
import pathlib, sys
sys.path.insert(0, sys.argv[1])
from flows.capture import recorder
from ledger.digest import Entry
recorder.save(pathlib.Path.cwd(), "claude-code", "s-1", [Entry("user", "Why is the printer slow?")])
"""
# The pages of single records: the list that leads to each, and how its address starts.
_LINKED = {
    "a conflict": ("conflicts", "conflicts/(?!log)"),
    "an automatic merge": ("conflicts/log", "conflicts/log/"),
    "a suggestion": ("suggestions", "suggestions/"),
    "a session": ("browse/sessions", "browse/sessions/"),
    "a discussion": ("browse/discussions", "browse/discussions/"),
    "a line's sources": ("browse/summary", "browse/sources"),
    "an imported document": ("browse/search?q=printer&kind=document", "browse/document"),
    "a rules file": ("browse/search?q=printer&kind=rule", "browse/file"),
}


@dataclass(frozen=True)
class Server:
    machine: stage.Machine
    get: Callable[..., Cost]

    def link(self, page: Cost, start: str) -> str:
        return html.unescape(re.search(f'(?:href|action)="/[^/]+/[^/]+/({start}[^"]+)"', page.output.decode())[1])

    def addresses(self) -> dict[str, str]:
        """Of the pages whose address differs from one machine to the next."""
        found = {name: self.link(self.get(path), start) for name, (path, start) in _LINKED.items()}
        found["a conflict's editor"] = found["a conflict"] + "/edit"
        preview = self.get("memories/import", upload=b"- Drawers stick\n- Rolls run out\n")
        return found | {"an import's preview": self.link(preview, "memories/import/")}

    def get_after_write(self, path: str) -> Cost:
        self.machine.ox("memory", "put", f"Fact {time.time_ns()}")
        return self.get(path)


def stored(titles: list[str], youngest_hours: int = 0) -> stage.Files:
    """Every third links to an earlier one."""
    chance, found = random.Random(2), {}
    for number, (title, text) in enumerate(zip(titles, texts.sentences(len(titles), 60), strict=True)):
        fields = Fields(
            text + (f" [[{slug_of(titles[chance.randrange(number)])}]]" if number % 3 == 1 else ""),
            title,
            slug_of(title),
            chance.choice(CATEGORIES),
            tuple(chance.sample(texts.WORDS[:40], 2)),
            project=chance.choice(PROJECTS),
        )
        name, at = (
            stage.uuid(number),
            clock.stamp(clock.now() - timedelta(hours=chance.randrange(youngest_hours, 9000))),
        )
        found[path_of(name, name)] = files.encode(Version(name, fields, (), at, "dev"))
    return found


def _add_one_of_each(team: Bound) -> None:
    """A record for each page that is not about memories."""
    ana = team.machine
    ana.ox("config", "set", "sessions.record", "local")
    ana.run(sys.executable, "-c", _SESSION, measure.OX[1].removesuffix("ox.py"))
    ana.ox("plan", "save", stdin=b"# Push jobs\n\nIn May.\n")
    ana.ox("memory", "put", "Printers jam in the heat")
    ana.ox("memory", "distill")
    (ana.project / "AGENTS.md").write_text("Ana: The printer is slow.\nBen: Replace it.\n")
    ana.git(ana.project, "add", ".")
    ana.git(ana.project, "commit", "--quiet", "--message", "Rules")
    ana.ox("import", "AGENTS.md")
    (ana.home / "talk.txt").write_text("Ana: The till is slow.\nBen: Replace it.\n")
    ana.ox("conversation", "import", ana.home / "talk.txt", "--no-extract")
    ana.ox("config", "set", "--team", "review.required", "true")
    ana.run("env", "CLAUDECODE=1", *measure.OX, "remember", "Tickets print twice")
    ana.ox("sync")
    for repository, text in ((team.checkout, b"Deploy on Friday.\n"), (team.remote, b"Deploy on Monday.\n")):
        ana.commit(repository, [{"docs/deploy.md": text, "data/deploy.txt": text}])
    ana.run("sh", "-c", '"$@"; test $? = 3', "sync", *measure.OX, "sync")


@contextmanager
def serving(count: int) -> Iterator[Server]:
    with stage.temporary() as root:
        team = Bound(root, [stored(texts.sentences(count, 6, seed=3))])
        ana = team.machine
        ana.variables["OX_BACKGROUND"] = "0"
        used = " ".join(map(stage.uuid, range(0, count, 2)))
        ana.run(sys.executable, "-c", _USE, measure.OX[1].removesuffix("ox.py"), stdin=used.encode())
        _add_one_of_each(team)
        with served(ana) as get:
            yield Server(ana, get)


@contextmanager
def served(machine: stage.Machine) -> Iterator[Callable[..., Cost]]:
    """Yields a function that times one page."""
    command = [*measure.OX, "ui", "--no-open"]
    with subprocess.Popen(
        command, cwd=machine.project, env=machine.variables, stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            address = server.stdout.readline().strip()
            with httpx.Client(base_url=address.partition("/?")[0], timeout=300, trust_env=False) as client:
                first = client.get(address).text
                while 'name="key"' not in first:  # the index is being built
                    first = client.get(address).text
                home = re.search('data-home="([^"]+)"', first)[1]
                form = {"key": re.search('name="key" value="([^"]+)"', first)[1]}

                def get(path: str, upload: bytes = b"") -> Cost:
                    if upload:
                        answer = client.post(home + path, data=form, files={"file": ("notes.md", upload)})
                        path = answer.headers["location"].removeprefix(home)
                    start = time.perf_counter()
                    page = client.get(home + path).raise_for_status()
                    if page.status_code == 202:  # a cache is being built
                        return get(path)
                    return Cost(time.perf_counter() - start, 0, page.content)

                yield get
        finally:
            server.kill()


def main(count: int = 10_000) -> None:
    lists = {
        "list": "",
        "second page": "page=2",
        **{f"sorted: {order}": f"sort={order}" for order in ("oldest", "title", "used")},
        "one category": "category=gotcha",
        "one project and tag": f"within={PROJECTS[1]}&tag={texts.WORDS[3]}",
        "a filter that nothing passes": "state=retired",
        "search: a title's words": "q=" + "+".join(texts.sentences(FEW, 6, seed=3)[50].split()[:4]),
        **{f"search: the word of rank {rank + 1}": f"q={texts.WORDS[rank]}" for rank in (0, 30, 100, 300, 3000)},
        "search: no such word": "q=nowhere",
    }
    memory = f"memories/{stage.uuid(0)}"
    others = f"""counts digest attention attention?tab=check attention?tab=disputed attention?tab=unused conflicts
        conflicts/log suggestions {memory} {memory}/history {memory}/edit memories/new memories?state=deleted
        memories/graph memories/graph?around={stage.uuid(0)} memories/transfer browse browse/plans/push-jobs
        browse/sessions browse/discussions browse/summaries browse/summary browse/search?q={texts.WORDS[30]}
        browse/search?q={texts.WORDS[300]} agent agent/memories agent/prompt
        agent/prompt?prompt={"+".join(texts.WORDS[100:104])} settings"""
    pages = {"home": "", **{f"memories, {name}": f"memories?{query}" for name, query in lists.items()}}
    pages |= {path.replace(stage.uuid(0), "ID"): path for path in others.split()}
    with serving(FEW) as few, serving(count) as many:
        print(f"{count:,} memories / {FEW}, half of them used")
        paths = [(server, pages | server.addresses()) for server in (many, few)]
        for name in paths[0][1]:
            jobs = [partial(server.get, its[name]) for server, its in paths]
            large, small = (each.seconds for each in measure.in_turns(ROUNDS, *jobs))
            jobs = [partial(server.get_after_write, its[name]) for server, its in paths]
            first = " / ".join(f"{each.seconds * 1e3:.0f}" for each in measure.in_turns(ROUNDS_AFTER_WRITE, *jobs))
            label = f"{name}: {large * 1e3:.1f} / {small * 1e3:.1f} ms (after a write: {first})"
            measure.report(label, large / small, at_most=2)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:2]))
