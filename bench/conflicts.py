"""The ladder on real JSON, YAML, TOML and Markdown conflicts, beside `git merge-file --union` and `--theirs`.

    python -m bench.conflicts conflicts.jsonl.gz [--differences]

Each line of the file is an object with `id`, `path`, `format`, `kind`, `base`, `ours`, `theirs` and `resolved`.
The kind is "same-line" where both sides changed one line of the base.
Results are judged by the formats' ordinary loaders, not by the readers that the merge itself uses.
"""

import argparse
import difflib
import gzip
import json
import subprocess
import sys
import tempfile
import tomllib
from collections import Counter
from functools import partial
from pathlib import Path

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from merge import ladder
from merge.policy import Policy
from merge.structured.tree import unique
from merge.tiers import structural
from merge.versions import Merged, Versions

LOADERS = {
    "json": partial(json.loads, object_pairs_hook=unique),
    "toml": tomllib.loads,
    "yaml": lambda text: list(YAML(typ="rt").load_all(text)),
}
COLUMNS = ("settled", "broken", "same data", "same bytes", "whole file")


def by_git(flag, versions):
    with tempfile.TemporaryDirectory() as folder:
        for name in ("remote", "base", "local"):
            Path(folder, name).write_bytes(getattr(versions, name))
        command = ["git", "merge-file", "-p", flag, "remote", "base", "local"]
        return subprocess.run(command, cwd=folder, capture_output=True, check=True).stdout


def by_ladder(policy, versions):
    merged = ladder.climb(versions, policy).merged
    return merged and merged.content


METHODS = {
    "git merge-file --union": partial(by_git, "--union"),
    "git merge-file --theirs": partial(by_git, "--theirs"),
    "ox": partial(by_ladder, Policy()),
    "ox, accept-theirs path": partial(by_ladder, Policy(theirs=lambda _path: True)),
}


def judge(case, content):
    if content is None:
        return []
    load = LOADERS[case["format"]]
    try:
        data = load(content.decode())
    except (ValueError, YAMLError):
        return ["settled", "broken"]
    same = {"same data": data == load(case["resolved"]), "same bytes": content.decode() == case["resolved"]}
    return ["settled", *(name for name, holds in same.items() if holds)]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("path", type=Path)
    parser.add_argument("--differences", action="store_true", help="show where ox differs from what was committed")
    arguments = parser.parse_args()
    with (gzip.open if arguments.path.suffix == ".gz" else open)(arguments.path, "rt", encoding="utf-8") as stream:
        cases = list(map(json.loads, stream))
    targets = structured([case for case in cases if case["format"] in LOADERS], arguments.differences)
    targets |= markdown([case for case in cases if case["format"] == "md"], arguments.differences)
    for target, met in targets.items():
        print("met   " if met else "MISSED", target)
    return int(not all(targets.values()))


def versions_of(case):
    return Versions(case["path"], *(case[side].encode() for side in ("base", "ours", "theirs")))


def show_difference(case, content):
    texts = (case["resolved"].splitlines(True), content.decode().splitlines(True))
    sys.stdout.writelines(difflib.unified_diff(*texts, f"{case['id']} {case['path']}", "ox", n=1))


def is_faithful(case, result):
    """No line is lost, revived or invented. Blank lines, and white space at a line's end, do not count."""
    texts = (case["base"], case["ours"], case["theirs"], result)
    base, ours, theirs, merged = ({line.rstrip() for line in text.splitlines()} - {""} for text in texts)
    return merged == (ours & theirs) | ((ours | theirs) - base)


def markdown(cases, differences):
    count = Counter()
    for case in cases:
        decision = ladder.climb(versions_of(case), Policy())
        is_apart = case["kind"] != "same-line"
        count["no line changed twice"] += is_apart
        if not decision.merged:
            if is_apart:
                print(f"refused {case['id']}: {decision.reason}")
            continue
        result = decision.merged.content.decode()
        count["settled, of those" if is_apart else "settled, of the others"] += 1
        count["as committed"] += result == case["resolved"]
        count["the committed lines"] += sorted(result.split("\n")) == sorted(case["resolved"].split("\n"))
        count["unfaithful"] += not is_faithful(case, result)
        if differences:
            show_difference(case, decision.merged.content)
    print(f"{len(cases)} Markdown conflicts:", "; ".join(f"{name} {number}" for name, number in count.items()))
    return {
        "at least 19 Markdown conflicts settled, where no line was changed twice": count["settled, of those"] >= 19,
        "no Markdown line lost, revived or invented": count["unfaithful"] == 0,
    }


def structured(cases, differences):
    counts = {name: Counter() for name in METHODS}
    for case in cases:
        versions = versions_of(case)
        results = {name: method(versions) for name, method in METHODS.items()}
        for name, content in results.items():
            counts[name].update(judge(case, content))
        by_value = structural.merge(versions, "local", keep_edits=True)
        counts["ox, accept-theirs path"]["whole file"] += not isinstance(by_value, Merged)
        if differences and results["ox"]:
            show_difference(case, results["ox"])
    print(f"{f'{len(cases)} conflicts':26}" + "".join(f"{column:>12}" for column in COLUMNS))
    for name, count in counts.items():
        print(f"{name:26}" + "".join(f"{count[column]:12}" for column in COLUMNS))
    anywhere, theirs = counts["ox"], counts["ox, accept-theirs path"]
    return {
        "no broken output": anywhere["broken"] + theirs["broken"] == 0,
        "every case settled on an accept-theirs path": theirs["settled"] == len(cases),
        "at least 20 settled elsewhere": anywhere["settled"] >= 20,
        "at least 11 of them equal to what was committed": anywhere["same data"] >= 11,
    }


if __name__ == "__main__":
    sys.exit(main())
