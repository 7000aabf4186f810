"""How long the ladder takes on a large file, beside reading its three versions, and how much memory.

Usage: python -m bench.large_files [NAME ...]

Both sides append an entry and edit one, so the line merge fails. Each file is just under its format's size limit.
Each merge runs in a process of its own, and its time leaves out the start of Python and the imports.
"""

import json
import os
import statistics
import sys
import time
import tomllib
from pathlib import Path

import pygit2  # noqa: F401 (the merge would load it)
from markdown_it import MarkdownIt
from ruamel.yaml import YAML

from bench import measure
from merge import ladder
from merge.markdown import blocks
from merge.policy import Policy
from merge.structured import json_format, toml_format, yaml_format
from merge.versions import Versions


def item(number, note):
    return {"id": f"item-{number}", "name": f"Item {number}", "size": number, "tags": ["a", note]}


def json_list(notes):
    return json.dumps({"items": [item(*each) for each in notes.items()]}, indent=2)


def json_mapping(notes):
    return json.dumps({f"key-{number}": note for number, note in notes.items()}, indent=2)


def json_nested(notes):
    return json.dumps({f"key-{number}": item(number, note) for number, note in notes.items()}, indent=2)


def yaml_list(notes):
    return "items:\n" + "".join(
        f"  - id: item-{n}\n    size: {n}\n    tags: [a, {note}]\n" for n, note in notes.items()
    )


def toml_tables(notes):
    return "".join(f'[item-{n}]\nsize = {n}\ntags = ["a", "{note}"]\n\n' for n, note in notes.items())


def markdown_list(notes):
    heading = "\n## Section {}\n\n".format
    return "".join(heading(n) * (n % 20 == 1) + f"- Rule {n} says that the {note} stays\n" for n, note in notes.items())


# For each: its path, its size, the reader to compare with, and the most that the ratio may be.
CASES = {
    json_list: ("a.json", json_format.LARGEST, json.loads, 30),
    json_mapping: ("a.json", json_format.LARGEST, json.loads, 30),
    json_nested: ("a.json", json_format.LARGEST, json.loads, 30),
    yaml_list: ("a.yaml", yaml_format.LARGEST, lambda text: YAML(typ="safe", pure=True).load(text), 2),
    toml_tables: ("a.toml", toml_format.LARGEST, tomllib.loads, 30),
    markdown_list: ("a.md", blocks.LARGEST, MarkdownIt().disable("inline").parse, None),
}


def texts(write, size):
    sample = dict.fromkeys(range(100_000, 100_100), "old")
    count = int(0.98 * size * 100 / len(write(sample)))
    base = dict.fromkeys(range(100_000, 100_000 + count), "old")
    return [write(base | each) for each in ({}, {100_010: "remote", 900_002: "r"}, {100_500: "local", 900_003: "l"})]


def merge_once(write, share):
    """Prints the seconds of the merge, and of the reader."""
    path, size, read, _ = CASES[write]
    three = texts(write, size * share)
    reading = []
    for _ in range(1 if write is yaml_list else 3):
        started = time.perf_counter()
        for text in three:
            read(text)
        reading.append(time.perf_counter() - started)
    started = time.perf_counter()
    decision = ladder.climb(Versions(path, *map(str.encode, three)), Policy())
    seconds = time.perf_counter() - started
    assert decision.merged, decision.reason
    assert all(word in decision.merged.content for word in (b"remote", b"local", b"900002", b"900003"))
    print(json.dumps([seconds, statistics.median(reading)]))


def timed(write, share):
    program = f"from bench.large_files import *; merge_once({write.__name__}, {share})"
    cost = measure.process([sys.executable, "-c", program], Path(__file__).parents[1], os.environ)
    return *json.loads(cost.output), cost.megabytes


def main(names):
    for write, (_, size, _, most) in CASES.items():
        if names and write.__name__ not in names:
            continue
        seconds, reading, megabytes = timed(write, 1)
        label = f"{write.__name__}, {size // 1024:,} KB"
        measure.report(f"{label}: merging {seconds:.1f} s / reading", seconds / reading, at_most=most)
        measure.report(f"{label}: peak memory, MB", megabytes, at_most=300)
        measure.report(f"{label}: time / the time for a quarter of it", seconds / timed(write, 0.25)[0])


if __name__ == "__main__":
    main(sys.argv[1:])
