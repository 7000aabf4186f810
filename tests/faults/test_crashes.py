import signal
import sys

import pytest

from tests.faults import scenes
from tests.support import crash

# The scene, how many tests share its steps, and the stride of a quick run. Most steps of the last two are a
# put's and a sync's over again.
PLANS = [(scenes.put, 1, 1), (scenes.sync, 2, 1), (scenes.resolve, 1, 5), (scenes.init, 1, 8)]


@pytest.mark.parametrize(
    ("build", "share", "stride"),
    [
        pytest.param(build, (which, shares), stride, id=f"{build.__name__}-{which + 1}of{shares}")
        for build, shares, stride in PLANS
        for which in range(shares)
    ],
)
def test_the_next_command_recovers_from_a_kill_at_any_step(team, build, share, stride):
    scene = build(team)
    crash.at_every_step(
        team.root, scene.member, scene.command, lambda turn: scene.recover(team, turn % 2), share, stride
    )


def test_lock_files_that_git_left_a_moment_ago_stop_nothing(team):
    scene = scenes.sync(team)
    for name in ("index", "HEAD", "packed-refs", "refs/heads/main", "refs/remotes/origin/main", "refs/ox/base"):
        (scene.member.path() / f".git/{name}.lock").touch()
    scene.recover(team, put_first=True)


HOLDER = """
import pathlib, sys, time
sys.path.insert(0, sys.argv[1])
from core import locks
own = pathlib.Path(sys.argv[2], ".git/ox")
with locks.held(own / "sync.lock", 1), locks.held(own / "write.lock", 1):
    print("held", flush=True)
    time.sleep(120)
"""


def test_a_write_outlasts_a_lock_holder_that_hangs_and_then_dies(team, request):
    scene = scenes.put(team)
    ana = scene.member
    with ana.spawn(request.config.rootpath, ana.path(), command=[sys.executable, "-c", HOLDER]) as holder:
        try:
            assert holder.stdout.readline() == b"held\n"
            ana.ox(*scene.command)
            assert ana.facts() == ["before"]
        finally:
            holder.send_signal(signal.SIGKILL)
    scene.recover(team, put_first=False, acknowledged=True)


def test_a_config_lock_does_not_wedge_a_job_that_is_bound_by_its_environment(team, solo):
    solo.env["OX_TEAM_URL"] = str(team.remote)
    solo.put("kept")
    (solo.path() / ".git/config.lock").touch()
    crash.age_lock_files(solo.home)
    solo.sync()
    assert scenes.facts(scenes.at_rest(team, solo)) == ["kept"]
