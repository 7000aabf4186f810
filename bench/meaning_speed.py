"""What search by meaning costs, beside words alone. `bench.retrieval --speed` runs it.

Usage: python -m bench.meaning_speed [RECORDS]
"""

import os
import statistics
import sys
from functools import partial
from pathlib import Path

import anyio

from bench import measure, stage, texts
from bench.memories import served
from bench.scale import Bound

SEARCHES = 60


def embedded(root: Path, notes: list[str]) -> tuple[stage.Machine, float]:
    ana = Bound(root, stage.at_once(stage.a_year_of(notes))).machine
    ana.variables |= {name: value for name, value in os.environ.items() if name.startswith(("HF_", "SSL_"))}
    ana.variables.setdefault("HF_HOME", os.path.expanduser("~/.cache/huggingface"))
    ana.ox("index")
    ana.ox("config", "set", "search.meaning", "true")
    return ana, ana.ox("index").seconds


def by_words(ana: stage.Machine) -> list[str]:
    """What makes a command search the same store by words alone: other settings."""
    settings = ana.home / "by-words/ox"
    settings.mkdir(parents=True)
    (settings / "bindings.json").write_bytes((ana.home / ".config/ox/bindings.json").read_bytes())
    return ["/usr/bin/env", f"XDG_CONFIG_HOME={settings.parent}", f"XDG_STATE_HOME={settings.parent}"]


def main(records: int = 100_000) -> None:
    with stage.temporary() as root:
        seconds = embedded(root, texts.sentences(records // 10))[1]
        measure.report(f"embedding {records // 10:,} records of a sentence, seconds", seconds)
    with stage.temporary() as root:
        notes = texts.sentences(records)
        ana, _ = embedded(root, notes)
        plain = by_words(ana)
        queries = [" ".join(notes[number * 13].split()[:5]) for number in range(SEARCHES)]
        cold = measure.in_turns(7, *(partial(ana.run, *it, *measure.OX, "query", queries[0]) for it in ((), plain)))
        measure.report(f"a cold query at {records:,} records, seconds", cold[0].seconds)
        measure.report("a cold query / by words alone", cold[0].seconds / cold[1].seconds)
        calls = [("memory_search", {"query": each}) for each in queries]
        server = [*map(str, measure.OX), "mcp"]
        answers = anyio.run(served, ana, (server, calls), ([*plain, *server], calls))
        warm, warm_by_words = (statistics.median(seconds for seconds, _ in each[1:]) for each in answers)
        measure.report(f"a warm MCP search ({warm * 1000:.0f} ms) / by words alone", warm / warm_by_words, at_most=3)
        measure.report("the server's peak memory, MB", float((ana.home / "peak-0").read_text()), at_most=500)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
