"""The fleet model with curated memories. An edit keeps each mark that its writer saw, and adds one."""

from hypothesis import Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import initialize, rule, run_state_machine_as_test

from tests.faults.fleet import CLONES, NAMES, PAIRS, Fleet, World, marks
from tests.support.crash import LONG

ACTS = st.sampled_from(["edit", "edit", "retire", "delete", "restore", "pin"])
WHICH = st.integers(0, 1)


class MemoryFleet(Fleet):
    def __init__(self, world):
        super().__init__(world)
        self.said = {}  # the marks written into each memory
        self.let_go = set()  # marks that someone had in view as they deleted

    @initialize()
    def share_two_memories(self):
        for _ in range(2):
            mark = f"mark-{next(self.numbers)}"
            self.said[self.clones[NAMES[0]].ox("remember", mark, "--json").json["id"]] = {mark}
        for who in NAMES:
            self.sync(who)

    def seen(self, who, name):
        """None when it is deleted."""
        ran = self.clones[who].ox("memory", "show", name, "--json", status=None)
        assert ran.status == 0 or "is deleted" in ran.err
        return None if ran.status else ran.json

    @rule(who=CLONES, which=WHICH, act=ACTS)
    def change_a_memory(self, who, which, act):
        name = list(self.said)[which]
        seen, flags = self.seen(who, name), []
        if seen is None:
            act = "restore"
        elif act == "edit":
            self.said[name].add(mark := f"mark-{next(self.numbers)}")
            flags = ["--text", " ".join((*sorted(_in_view(seen)), mark))]
        elif act == "delete":
            self.let_go |= _in_view(seen)
            flags = ["--yes"]
        self.clones[who].ox("memory", act, name, *flags)

    @rule(pair=PAIRS, which=WHICH, acts=st.tuples(ACTS, ACTS))
    def change_one_memory_at_once(self, pair, which, acts):
        for who, act in zip(pair, acts, strict=True):
            self.change_a_memory(who, which, act)
        for who in pair:
            report = self.synced(who)
            assert not [each for each in report["resolved"] + report["conflicts"] if "/notes/" in each["path"]]

    def check(self, files):
        super().check(files)
        for name, written in self.said.items():
            first, *others = (self.seen(who, name) for who in NAMES)
            assert all(each == first for each in others), "the clones read one memory differently"
            assert written - self.let_go <= _in_view(first), "an edit vanished"
            assert written == set(marks(self.clones[NAMES[-1]].ox("memory", "history", name).out))
        assert not [each for each in self.clones[NAMES[0]].conflicts() if "/notes/" in each["path"]]


def _in_view(memory):
    return set(marks(" ".join((memory["text"], *memory["forks"])))) if memory else set()


def test_memories_converge(team):
    world = World(team)

    def fleet():
        return MemoryFleet(world)

    effort = settings(max_examples=12 if LONG else 2, stateful_step_count=25 if LONG else 5, phases=[Phase.generate])
    run_state_machine_as_test(fleet if LONG else seed(1)(fleet), settings=effort)


def test_each_kind_of_collision(team):
    fleet = MemoryFleet(World(team))
    fleet.set_clocks((0, -7 * 86400, 3600, 0))
    fleet.share_two_memories()
    fleet.change_a_memory("cyd", 0, "edit")
    fleet.change_one_memory_at_once(("ana", "ben"), 0, ("edit", "edit"))
    fleet.change_one_memory_at_once(("ben", "ana"), 0, ("retire", "pin"))
    fleet.change_one_memory_at_once(("ana", "cyd"), 1, ("delete", "edit"))
    fleet.change_one_memory_at_once(("ben", "ana"), 1, ("delete", "restore"))
    fleet.teardown()
    forked, survivor = (fleet.seen("cyd", name) for name in fleet.said)
    assert (len(forked["forks"]), forked["state"], forked["pinned"]) == (3, "retired", True)
    assert (survivor["state"], survivor["forks"]) == ("active", [])
