"""Seeded histories of one file: parked, edited meanwhile, decided, edited again, and reopened.

Every line is unique, so a line that is lost or doubled shows by its count.
"""

import json
import os
import random
from collections import Counter
from dataclasses import replace

import pytest

from core.repo import history
from merge import ladder
from merge.conflicts import Conflict, Folder, Resolution, Writer
from merge.deciding import answers, undo
from merge.deciding.case import Case, Today
from merge.policy import Policy
from merge.versions import Versions

SEEDS = range(int(os.environ.get("OX_SEEDS", "150")))
CHOICES = ("remote", "local", "both", "today")


class Author:
    """Makes edits whose lines look unlike each other, or with `alike`, differ only in a number."""

    def __init__(self, seed, prefix, alike):
        self.random, self.prefix, self.alike, self.count = random.Random(seed), prefix, alike, 0

    def line(self):
        self.count += 1
        word = "step" if self.alike else "".join(self.random.choices("abcdefghijklmnopqrstuvwxyz", k=12))
        return f"{self.prefix}{word} {self.count}\n".encode()

    def edited(self, data, most, at=None):
        lines = data.splitlines(keepends=True)
        if at is not None:
            lines[at] = self.line()
        for _ in range(self.random.randint(0, most)):
            start = self.random.randint(0, len(lines))
            removed, added = self.random.choice([(0, 1), (0, 2), (1, 0), (1, 1), (1, 1), (2, 1)])
            lines[start : start + removed] = [self.line() for _ in range(added)]
        return b"".join(lines)


def parked(versions):
    """None where a tier settles it."""
    if ladder.climb(versions, Policy()).merged:
        return None
    files = {"base": versions.base, "remote": versions.remote, "local": versions.local}
    return Folder(Conflict("c", versions.path, "", "", {}, Writer("Ana"), Writer("Ben")), files.get)


def decided(case, outcome):
    """The conflict's folder once the outcome is saved."""
    chosen = case.frame.render(outcome.texts)
    chosen_id, onto, result = map(history.blob_id, (chosen, case.today.data, outcome.result))
    texts = [text.decode() for text in outcome.texts]
    written = outcome.written and [text.decode() for text in outcome.written]
    resolution = Resolution(
        "r", "Ana", "", "", chosen_id, onto, result, [], "", texts, outcome.brought, written=written
    )
    files = {
        "resolution-r.version": chosen,
        "resolution-r.before": case.today.data,
        "resolution-r.after": outcome.after,
    }
    conflict = replace(case.conflict, resolutions=[resolution])
    return Folder(conflict, lambda name: files.get(name, case.folder.read(name)))


def lines(*texts):
    return {line for text in texts for line in text.splitlines()}


def doubled(data):
    return [line for line, count in Counter(data.splitlines()).items() if count > 1]


def histories(path, prefix, alike):
    for seed in SEEDS:
        author = Author(seed, prefix, alike)
        base = b"".join(author.line() for _ in range(author.random.randint(1, 24)))
        at = author.random.randrange(base.count(b"\n"))
        folder = parked(Versions(path, base, author.edited(base, 3, at), author.edited(base, 3, at)))
        if folder:
            yield seed, author, Case(folder, Today(path, author.edited(folder.read("remote"), 3)))


TEXTS = pytest.mark.parametrize(("path", "prefix"), [("notes.txt", ""), ("notes.md", "- "), ("notes.md", "")])
ALIKE = pytest.mark.parametrize("alike", [False, True])


@TEXTS
@ALIKE
def test_a_decision_changes_only_what_was_shown(path, prefix, alike):
    for seed, author, case in histories(path, prefix, alike):
        picks = [answers.pick(case, clash, author.random.choice(CHOICES)) for clash in case.clashes]
        result = answers.by_picks(case, picks).result
        versions, today = case.versions, case.today.data
        shown = lines(*(clash.today for clash in case.clashes), *(old for _, old, _ in case.other_changes))
        chosen = lines(*(pick.written for pick in picks))
        offered = lines(*(clash.local for clash in case.clashes))
        assert lines(today) - shown <= lines(result), seed
        assert chosen <= lines(result), seed
        assert lines(versions.local) - lines(versions.base) - offered <= lines(result), seed
        assert lines(result) - lines(today) <= chosen | (lines(versions.local) - lines(versions.base)), seed
        assert not doubled(result), seed


@TEXTS
@ALIKE
def test_a_later_line_goes_only_after_a_look(path, prefix, alike):
    for seed, author, case in histories(path, prefix, alike):
        picks = answers.pick_all(case, author.random.choice(CHOICES[:3]))
        later = lines(case.today.data) - lines(case.versions.remote)
        assert answers.need_a_look(case, picks) or later <= lines(answers.by_picks(case, picks).result), seed


@TEXTS
@ALIKE
def test_undo_gives_the_file_back_and_keeps_later_edits(path, prefix, alike):
    for seed, author, case in histories(path, prefix, alike):
        outcome = answers.by_picks(case, answers.pick_all(case, author.random.choice(CHOICES[:3])))
        folder = decided(case, outcome)
        assert undo.of(Case(folder, Today(path, outcome.result))).result == case.today.data, seed
        later = author.edited(outcome.result, 2)
        undone = undo.of(Case(folder, Today(path, later))).result
        assert lines(later) - lines(outcome.result) <= lines(undone), seed
        assert lines(later) & lines(case.today.data) <= lines(undone), seed
        assert not doubled(undone), seed


FORMS = {
    "a.json": lambda values: json.dumps(values, indent=2).encode() + b"\n",
    "one-line.json": lambda values: json.dumps(values).encode() + b"\n",
    "a.yaml": lambda values: "".join(f"{key}: {value}\n" for key, value in values.items()).encode(),
    "a.toml": lambda values: "".join(f"{key} = {value}\n" for key, value in values.items()).encode(),
}


def values_of(data):
    text = data.decode()
    if text.startswith("{"):
        return json.loads(text)
    return {line.split()[0].rstrip(":"): int(line.split()[-1]) for line in text.splitlines()}


@pytest.mark.parametrize("path", FORMS)
@pytest.mark.parametrize("take", ["remote", "local"])
def test_in_a_file_of_values_each_other_key_keeps_its_last_value(path, take):
    for seed in SEEDS[: len(SEEDS) // 5]:
        chance = random.Random(seed)
        base = {f"key{number}": number for number in range(8)}
        clash, *keys = chance.sample([*base], len(base))
        by_remote, by_local, later = (
            {key: chance.randrange(100, 999) for key in chance.sample([*own, f"new{side}"], chance.randint(0, 2))}
            for side, own in enumerate((keys[:2], keys[2:4], keys[4:]))
        )
        remote, local = base | by_remote | {clash: 50}, base | by_local | {clash: 60}
        folder = parked(Versions(path, *map(FORMS[path], (base, remote, local))))
        case = Case(folder, Today(path, FORMS[path](remote | later)))
        outcome = answers.by_picks(case, answers.pick_all(case, take))
        assert values_of(outcome.result) == remote | by_local | later | {clash: 60 if take == "local" else 50}, seed
        undone = undo.of(Case(decided(case, outcome), Today(path, outcome.result)))
        assert values_of(undone.result) == remote | later, seed
