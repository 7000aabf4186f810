"""Every page of `ox ui` with 10,000 memories, beside the same page with 100.

Some pages remember what they worked out until the next write, so the first visit after one is timed too.

Usage: python -m bench.pages [MEMORIES]
"""

import random
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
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


@contextmanager
def serving(count: int) -> Iterator[tuple[Callable[[str], Cost], Callable[[], Cost]]]:
    """Yields a function that times one page, and one that writes a record."""
    with stage.temporary() as root:
        ana = Bound(root, [stored(texts.sentences(count, 6, seed=3))]).machine
        used = " ".join(map(stage.uuid, range(0, count, 2)))
        ana.run(sys.executable, "-c", _USE, measure.OX[1].removesuffix("ox.py"), stdin=used.encode())
        ana.ox("plan", "save", stdin=b"# Push jobs\n\nIn May.\n")
        ana.ox("memory", "put", "Printers jam in the heat")
        ana.ox("memory", "distill")
        with served(ana) as get:
            yield get, lambda: ana.ox("memory", "put", f"Fact {time.time_ns()}")


@contextmanager
def served(machine: stage.Machine) -> Iterator[Callable[[str], Cost]]:
    """Yields a function that times one page."""
    command = [*measure.OX, "ui", "--no-open"]
    with subprocess.Popen(
        command, cwd=machine.project, env=machine.variables, stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            address = server.stdout.readline().strip()
            with httpx.Client(base_url=address.partition("/?")[0], timeout=300, trust_env=False) as client:
                home = re.search('data-home="([^"]+)"', client.get(address).text)[1]

                def get(path: str) -> Cost:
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
        for name, path in pages.items():
            jobs = [partial(get, path) for get, _ in (many, few)]
            large, small = (each.seconds for each in measure.in_turns(ROUNDS, *jobs))
            jobs = [partial(_after_write, *each, path) for each in (many, few)]
            first = " / ".join(f"{each.seconds * 1e3:.0f}" for each in measure.in_turns(ROUNDS_AFTER_WRITE, *jobs))
            label = f"{name}: {large * 1e3:.1f} / {small * 1e3:.1f} ms (after a write: {first})"
            measure.report(label, large / small, at_most=2)


def _after_write(get: Callable[[str], Cost], write: Callable[[], Cost], path: str) -> Cost:
    write()
    return get(path)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:2]))
