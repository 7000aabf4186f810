import random

import pytest
from hypothesis import Phase, seed, settings
from hypothesis.stateful import run_state_machine_as_test

from tests.faults.fleet import NAMES, PATHS, PROTECTED, THEIRS, UNION, Fleet, World
from tests.support.crash import LONG


@pytest.fixture
def world(team):
    return World(team)


def test_at_rest_every_clone_holds_everything(world):
    def fleet():
        return Fleet(world)

    # Each step runs git many times, so shrinking a failure would take hours.
    effort = settings(max_examples=12 if LONG else 3, stateful_step_count=25 if LONG else 8, phases=[Phase.generate])
    run_state_machine_as_test(fleet if LONG else seed(1)(fleet), settings=effort)


def test_one_run_through_every_rule(world):
    """A few random runs cannot promise that."""
    fleet = Fleet(world)
    fleet.set_clocks((0, -7 * 86400, 3600, 0))
    fleet.edit_the_same_files(("ana", "ben"), PATHS, ("prepend", "prepend"))
    fleet.outage_begins_or_ends("cyd")
    fleet.clock_jumps_between_puts("cyd", -86400)
    fleet.edit("cyd", THEIRS, "rewrite")
    fleet.outage_begins_or_ends("cyd")
    fleet.lose_a_push_race(("ana", "ben"), UNION, "append")
    fleet.write_during_a_replay(("cyd", "ana"), UNION, UNION, "remove")
    fleet.write_during_a_replay(("ana", "ben"), UNION, THEIRS, "append")
    fleet.resolve("ben", "both")
    fleet.two_leads_resolve_one_conflict(("ana", "cyd"), ("local", "remote"))
    fleet.edit_the_same_files(("ben", "cyd"), PROTECTED, ("append", "append"))
    fleet.decide_edit_reopen_and_decide_again(("ana", "ben"), ("local", "both", "remote"), ("prepend", "append"))
    fleet.teardown()


@pytest.mark.slow
def test_deciding_twice_loses_and_doubles_no_line(world):
    chance = random.Random(1)
    fleet = Fleet(world)
    for _ in range(60 if LONG else 8):
        takes = chance.choices(["local", "remote", "both"], k=3)
        hows = chance.choices(["rewrite", "append", "prepend", "remove"], k=2)
        fleet.decide_edit_reopen_and_decide_again(chance.sample(NAMES, 2), takes, hows)
    fleet.teardown()
