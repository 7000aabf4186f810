"""A model of a team at work: real clones of one real remote, driven at random, and judged once at rest.

Every edit writes a line that is unique, its mark, so the model needs no merge of its own: it only asks where
each mark is. To bring in another record type, subclass `Fleet`, add rules, and extend `check`.
"""

import re
import time
from contextlib import contextmanager
from datetime import UTC, datetime
from itertools import count
from unittest import mock

from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, precondition, rule

from core import clock
from core.repo import transport
from merge import plan
from tests.faults import scenes
from tests.support.crash import LONG, Saved
from tests.support.team import Member

UNION, LOG, THEIRS, PROTECTED = "AGENTS.md", "events.jsonl", "data/state.txt", ("MEMORY.md", "docs/new.md")
PATHS = (*PROTECTED, UNION, LOG, THEIRS)
NAMES = ("ana", "ben", "cyd", "dev") if LONG else ("ana", "ben", "cyd")
CLONES = st.sampled_from(NAMES)
PAIRS = st.permutations(NAMES).map(lambda names: names[:2])
EDITS = st.sampled_from(["rewrite", "append", "prepend", "remove"])
TAKES = st.sampled_from(["local", "remote", "both"])
_TIME_NS = time.time_ns


def marks(text):
    return re.findall(r"mark-\d+", text or "")


class Clone(Member):
    """A member whose clock may be wrong."""

    skew = 0

    @contextmanager
    def machine(self, env=None, cwd=None):
        with (
            super().machine(env, cwd),
            mock.patch.object(time, "time_ns", lambda: _TIME_NS() + self.skew * 10**9),
            mock.patch.object(time, "time", lambda: time.time_ns() / 10**9),
            mock.patch.object(clock, "now", lambda: datetime.fromtimestamp(time.time(), UTC)),
            # An id never goes back in time within a process, and here one process plays every machine.
            mock.patch("core.ids._last_tick", 0),
        ):
            yield


class World:
    """Built once, and restored for each run of the machine."""

    def __init__(self, team):
        self.team = team
        self.clones = {name: scenes.join(team, Clone(team.root, name)) for name in NAMES}
        for path in (UNION, THEIRS, PROTECTED[0]):
            self.clones[NAMES[0]].write(path, "first\nsecond\nthird\nfourth\n")
        for clone in self.clones.values():
            clone.sync()
        self.saved = Saved(team.root)


@contextmanager
def just_before(module, name, happening):
    """Lets something else happen at the first call of a function, which then runs as usual."""
    real, waiting = getattr(module, name), [happening]

    def delayed(*arguments, **options):
        if waiting:
            waiting.pop()()
        return real(*arguments, **options)

    with mock.patch.object(module, name, delayed):
        yield


class Fleet(RuleBasedStateMachine):
    def __init__(self, world):
        super().__init__()
        world.saved.restore()
        self.team, self.clones = world.team, world.clones
        self.numbers, self.online = count(), True
        self.acknowledged = []
        self.written = {path: set() for path in PATHS}
        self.removed = set()  # marks that a person saw, and took out
        self.up_for_decision = {}  # by path, the only marks that a decision may drop

    @initialize(skews=st.tuples(*[st.sampled_from([0, -90, 3600, -7 * 86400, 400 * 86400])] * len(NAMES)))
    def set_clocks(self, skews):
        for clone, skew in zip(self.clones.values(), skews, strict=False):
            clone.skew = skew

    @rule(who=CLONES, seconds=st.sampled_from([-86400, -5, 86400]))
    def clock_jumps_between_puts(self, who, seconds):
        self.put(who)
        self.clones[who].skew += seconds
        self.put(who)

    @rule(who=CLONES)
    def put(self, who):
        text = f"fact {next(self.numbers)}"
        self.clones[who].put(text)
        self.acknowledged.append(text)

    @rule(who=CLONES, path=st.sampled_from(PATHS), how=EDITS)
    def edit_by_hand(self, who, path, how):
        self.edit(who, path, how)

    def edit(self, who, path, how):
        clone, mark = self.clones[who], f"mark-{next(self.numbers)}"
        before = clone.read(path).splitlines() if (clone.path() / path).exists() else []
        after = {
            "append": [*before, mark],
            "prepend": [mark, *before],
            "rewrite": [mark, *before[1:]],
            "remove": [mark, *before[:-1]],
        }["append" if path == LOG else how]
        clone.write(path, "".join(f"{line}\n" for line in after))
        self.written[path].add(mark)
        self.removed |= set(before) - set(after)
        return mark

    @rule(who=CLONES)
    def sync(self, who):
        self.synced(who)

    def synced(self, who):
        report = self.clones[who].sync(status=None)
        assert (report["outcome"] == "failed") != self.online, report
        return report

    @rule(pair=PAIRS, paths=st.sets(st.sampled_from(PATHS), min_size=2), hows=st.tuples(EDITS, EDITS))
    def edit_the_same_files(self, pair, paths, hows):
        for who, how in zip(pair, hows, strict=True):
            for path in sorted(paths):
                self.edit(who, path, how)
            self.sync(who)

    @rule(who=CLONES)
    def outage_begins_or_ends(self, who):
        there, away = self.team.remote, self.team.remote.with_suffix(".away")
        there.rename(away) if self.online else away.rename(there)
        self.online = not self.online
        self.sync(who)

    @precondition(lambda self: self.online)
    @rule(pair=PAIRS, path=st.sampled_from(PATHS), how=EDITS)
    def lose_a_push_race(self, pair, path, how):
        for who in pair:
            self.put(who)
            self.edit(who, path, how)
        with just_before(transport, "push", lambda: self.sync(pair[1])):
            assert self.synced(pair[0])["rejected_pushes"] == 1

    @precondition(lambda self: self.online)
    @rule(pair=PAIRS, incoming=st.sampled_from(PATHS), path=st.sampled_from(PATHS), how=EDITS)
    def write_during_a_replay(self, pair, incoming, path, how):
        self.edit(pair[1], incoming, how)
        self.sync(pair[1])
        self.put(pair[0])
        with just_before(plan, "make", lambda: (self.put(pair[0]), self.edit(pair[0], path, how))):
            self.sync(pair[0])

    @rule(who=CLONES, take=TAKES)
    def resolve(self, who, take):
        for conflict in self.clones[who].conflicts()[:2]:
            self._take(who, conflict["id"], take)

    def _take(self, who, conflict, take):
        """Exit 3 says that the file has since changed in the same place."""
        status = self.clones[who].ox("conflicts", "resolve", conflict, "--take", take, status=None).status
        assert status in (0, 3)
        return status == 0

    @precondition(lambda self: self.online)
    @rule(pair=PAIRS, takes=st.tuples(TAKES, TAKES))
    def two_leads_resolve_one_conflict(self, pair, takes):
        for who in pair:
            self.edit(who, PROTECTED[0], "rewrite")
        parked = [conflict["id"] for who in (*pair, pair[0]) for conflict in self.synced(who)["conflicts"]]
        for conflict in parked[-1:]:
            taken = {take for who, take in zip(pair, takes, strict=True) if self._take(who, conflict, take)}
            for who in pair:
                self.sync(who)
            if taken == {"local", "remote"}:
                assert conflict in [each["id"] for each in self.clones[pair[1]].conflicts()]

    @precondition(lambda self: self.online)
    @rule(pair=PAIRS, takes=st.tuples(TAKES, TAKES, TAKES), hows=st.tuples(EDITS, EDITS))
    def decide_edit_reopen_and_decide_again(self, pair, takes, hows):
        """Only the lines of the clash may go, since no other was up for a decision."""
        first, second = pair
        path = f"docs/page-{next(self.numbers)}.md"
        self.written[path] = set()
        self.clones[first].write(path, "first\nsecond\nthird\nfourth\nfifth\n")
        for who in pair:
            self.sync(who)
        sides = {self.edit(who, path, "rewrite") for who in pair}
        self.edit(second, path, "append")
        (conflict,) = {
            each["id"] for who in (*pair, first) for each in self.synced(who)["conflicts"] if each["path"] == path
        }
        self.edit(first, path, hows[0])
        for who in pair:
            self.sync(who)
        for who, take in zip(pair, takes, strict=False):
            self._take(who, conflict, take)
        self.edit(second, path, hows[1])
        for who in (*pair, first):
            self.sync(who)
        assert self.clones[first].ox("conflicts", "reopen", conflict, status=None).status in (0, 2)
        self.sync(first)
        self.sync(second)
        assert conflict in [each["id"] for each in self.clones[second].conflicts()]
        self._take(second, conflict, takes[2])
        self.up_for_decision[path] = sides

    def teardown(self):
        if not self.online:
            self.outage_begins_or_ends(NAMES[0])
        for who in (*NAMES, *NAMES[:-1]):
            self.sync(who)
        for clone in self.clones.values():
            files = scenes.at_rest(self.team, clone)
        self.check(files)

    def check(self, files):
        """`files` is the tree that every clone holds."""
        assert scenes.facts(files) == sorted(self.acknowledged)
        lead = self.clones[NAMES[-1]]
        log = lead.ox("conflicts", "log", "--limit", "0", "--json").json["resolutions"]
        assert {each["path"] for each in log if each["tier"] == "theirs"} <= {THEIRS}
        still_open = {each["id"] for each in lead.conflicts()}
        for path in PATHS:
            text = files.get(path, "")
            lost = {mark for each in log if each["path"] == path for mark in marks(each["lost_content"])}
            folders = [name.removesuffix("conflict.json") for name in files if _is_conflict(files, name, path)]
            for folder in folders:
                lost |= _left_out(files, folder, folder.split("/")[2] in still_open)
            assert self.written[path] - self.removed - set(marks(text)) - lost == set(), f"edits to {path} vanished"
            assert not re.search("^[<=>|]{7}", text, re.MULTILINE)
            if path != THEIRS and not folders:
                assert len(marks(text)) == len(set(marks(text))), f"a line of {path} is there twice"
                assert not self.removed & set(marks(text)), f"a removed line of {path} is back"
            assert not (path == LOG and folders), "a log that only grows needs no person"
        for path, sides in self.up_for_decision.items():
            there = marks(files[path])
            folders = [name.removesuffix("conflict.json") for name in files if _is_conflict(files, name, path)]
            waiting = {
                mark for each in folders if each.split("/")[2] in still_open for mark in marks(files[each + "local"])
            }
            later = {mark for each in sorted(folders)[1:] for mark in _left_out(files, each, False)}
            assert self.written[path] - self.removed - sides - waiting - later <= set(there), f"{path} lost a line"
            assert len(there) == len(set(there)), f"a line of {path} is there twice"


def _is_conflict(files, name, path):
    return name.endswith("/conflict.json") and f'"path": "{path}"' in files[name]


def _left_out(files, folder, is_open):
    """The marks that wait in a conflict, or that a person decided against."""
    remote, local = (set(marks(files.get(folder + side))) for side in ("remote", "local"))
    found = local - remote if is_open else set()
    for name, chosen in files.items():
        if name.startswith(folder) and name.endswith(".version"):
            found |= (remote | local) - set(marks(chosen))
    return found
