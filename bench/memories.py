"""Search, priming and writing among 10,000 curated memories, beside wadachi 0.16 with the same ones.

Usage: python -m bench.memories WADACHI_PYTHON [MEMORIES]

WADACHI_PYTHON is the interpreter of a virtual environment with `pip install "wadachi==0.16.*"`. Without its `semantic`
extra wadachi searches by keyword, as ox does, and needs no network.
"""

import itertools
import json
import statistics
import sys
import time
from collections.abc import Sequence
from pathlib import Path

import anyio
from mcp import Client, StdioServerParameters

from bench import measure, stage, texts
from bench.scale import Bound
from core import clock
from teamctx.memories import files
from teamctx.memories.model import Fields, Version, path_of, slug_of

ROUNDS, WRITES = 15, 15
PROJECT = "example.com/acme/lantern"
# wadachi rewrites its whole catalogue after each write, so filling leaves that to the end. The store is the same.
_FILL = """
import json, sys
from wadachi.store import MemoryStore
store = MemoryStore()
catalogue, store.rebuild_index = store.rebuild_index, lambda: None
for title, text in json.load(sys.stdin):
    store.store_memory(text, title, "lantern")
catalogue()
"""
_RECALL = "import sys, wadachi.server as server; print(server.recall(sys.argv[1], 'lantern'))"
_STORE = "import sys, wadachi.server as server; server.store_memory(sys.argv[1], sys.argv[1][:40], 'lantern')"
# Runs a server, and notes its peak memory. It is small, since a child's peak starts at its parent's.
_WATCH = """
import os, sys
quiet = [(os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0)]
used = os.wait4(os.posix_spawn(sys.argv[2], sys.argv[2:], os.environ, file_actions=quiet), 0)[2]
open(sys.argv[1], "w").write(str(used.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)))
"""

Calls = Sequence[tuple[str, dict[str, object]]]


def stored(notes: Sequence[tuple[str, str]]) -> stage.Files:
    return {
        path_of(stage.uuid(number), stage.uuid(number)): files.encode(
            Version(stage.uuid(number), Fields(text, title, slug_of(title), project=PROJECT), (), clock.stamp(), "dev")
        )
        for number, (title, text) in enumerate(notes)
    }


async def served(ana: stage.Machine, *servers: tuple[Sequence[str], Calls]) -> list[list[tuple[float, str]]]:
    """The time and the answer of each call, for two servers that take turns."""

    def started(number: int) -> Client:
        watched = ["-S", "-E", "-c", _WATCH, str(ana.home / f"peak-{number}"), *servers[number][0]]
        parameters = StdioServerParameters(command=sys.executable, args=watched, cwd=ana.project, env=ana.variables)
        return Client(parameters, mode="legacy")

    runs: list[list[tuple[float, str]]] = [[], []]
    async with started(0) as first, started(1) as second:
        for turn in zip(*(calls for _, calls in servers), strict=True):
            for client, call, run in zip((first, second), turn, runs, strict=True):
                start = time.perf_counter()
                result = await client.call_tool(*call)
                run.append((time.perf_counter() - start, result.content[0].text))
                if result.is_error:
                    raise SystemExit(f"{call[0]} failed: {run[-1][1]}")
    return runs


def compare(what: str, ours: float, theirs: float, at_least: float | None = None) -> None:
    label = f"{what}: wadachi {theirs * 1e3:.1f} ms / ox {ours * 1e3:.1f} ms"
    measure.report(label, theirs / ours, at_least=at_least)


def main(python: str, count: int = 10_000) -> None:
    notes = list(zip(texts.sentences(count, 6, seed=3), texts.sentences(count, 60), strict=True))
    sought = [notes[number * count // (ROUNDS + 1)][0] for number in range(ROUNDS + 1)]
    queries, new = [" ".join(title.split()[:4]) for title in sought], texts.sentences(WRITES, 60, seed=4)
    with stage.temporary() as root:
        ana = Bound(root, [stored(notes)]).machine
        ana.variables |= {"BRAIN_DIR": str(root / "brain"), "WADACHI_LOG": "ERROR", "OX_BACKGROUND": "0"}
        ana.run(python, "-c", _FILL, stdin=json.dumps(notes).encode())
        print(f"{count:,} memories")

        ours = [("memory_search", {"query": each, "limit": 5}) for each in queries]
        ours += [("memory_write", {"text": each, "title": each[:40]}) for each in new]
        theirs = [("recall", {"query": each, "limit": 5, "project": "lantern"}) for each in queries]
        theirs += [("store_memory", {"content": each, "title": each[:40], "project": "lantern"}) for each in new]
        runs = anyio.run(served, ana, ([*measure.OX, "mcp"], ours), ([python, "-m", "wadachi.server"], theirs))
        for name, run in zip(("ox", "wadachi"), runs, strict=True):
            found = sum(title in answer for title, (_, answer) in zip(sought, run, strict=False))
            measure.report(f"{name}: share of searches that found the memory sought", found / len(sought))
        searching, writing = (
            [statistics.median(seconds for seconds, _ in run[part]) for run in runs]
            for part in (slice(1, len(queries)), slice(len(queries), None))  # the first call warms each up
        )
        compare("search, running server", *searching, at_least=40)

        asked, other = itertools.cycle(queries), itertools.cycle(queries)
        query, recall, prime, bare = measure.in_turns(
            7,
            lambda: ana.ox("query", next(asked)),
            lambda: ana.run(python, "-c", _RECALL, next(other)),
            lambda: ana.ox("agent", "prime"),
            lambda: ana.run(sys.executable, "-c", "import json, sqlite3"),
        )
        compare("search, fresh process", query.seconds, recall.seconds, at_least=20)
        label = f"priming {prime.seconds * 1e3:.0f} ms / bare interpreter {bare.seconds * 1e3:.0f} ms"
        measure.report(label, prime.seconds / bare.seconds, at_most=8)
        primer = ana.ox("agent", "prime").output.decode()
        measure.report("memories in the primer", sum(title in primer for title, _ in notes))

        compare("write, running server", *writing, at_least=1)
        remember, store = measure.in_turns(
            3, lambda: ana.ox("remember", new.pop()), lambda: ana.run(python, "-c", _STORE, new.pop())
        )
        compare("write, fresh process", remember.seconds, store.seconds)
        server, rival = (float((ana.home / f"peak-{number}").read_text()) for number in range(2))
        peaks = {
            "mcp": server,
            "query": query.megabytes,
            "agent prime": prime.megabytes,
            "remember": remember.megabytes,
        }
        for name, peak in peaks.items():
            measure.report(f"peak memory of ox {name}, MB", peak, at_most=200)
        measure.report("peak memory of wadachi's server, MB", rival)


if __name__ == "__main__":
    if len(sys.argv) < 2 or not Path(sys.argv[1]).is_file():
        raise SystemExit(__doc__)
    main(str(Path(sys.argv[1]).absolute()), *map(int, sys.argv[2:3]))
