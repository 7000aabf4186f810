"""The list and search pages of `ox ui` with 10,000 memories, beside the same pages with 100.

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

FEW, ROUNDS = 100, 21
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
def serving(count: int) -> Iterator[Callable[[str], Cost]]:
    with stage.temporary() as root:
        ana = Bound(root, [stored(texts.sentences(count, 6, seed=3))]).machine
        used = " ".join(map(stage.uuid, range(0, count, 2)))
        ana.run(sys.executable, "-c", _USE, measure.OX[1].removesuffix("ox.py"), stdin=used.encode())
        with served(ana) as get:
            yield get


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
                    return Cost(time.perf_counter() - start, 0, page.content)

                yield get
        finally:
            server.kill()


def main(count: int = 10_000) -> None:
    pages = {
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
    with serving(FEW) as few, serving(count) as many:
        print(f"{count:,} memories / {FEW}, half of them used")
        for name, query in pages.items():
            jobs = [partial(get, f"memories?{query}") for get in (many, few)]
            rows = " / ".join(str(job().output.count(b'name="ids"')) for job in jobs)
            large, small = (each.seconds for each in measure.in_turns(ROUNDS, *jobs))
            measure.report(f"{name} ({rows} rows): {large * 1e3:.1f} / {small * 1e3:.1f} ms", large / small, at_most=2)
        picture = many("memories/graph")
        measure.report(f"link picture, in {picture.seconds * 1e3:.0f} ms: boxes", picture.output.count(b"<rect"))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:2]))
