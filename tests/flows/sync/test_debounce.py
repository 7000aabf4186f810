import threading
import time

from core import locks, log
from core.workspace import background, workspace
from flows.sync import debounce
from tests.support.team import git

ON = {"OX_BACKGROUND": "1"}


def until(holds):
    deadline = time.monotonic() + 60
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def pushed(team):
    return git(team.ledger, "log", "--all", "--format=%s")


def requests_of(here):
    return background.SyncRequests([str(each.path) for each in here.checkouts()])


def test_a_murmur_is_pushed_by_a_detached_process(team, ana):
    ana.run("murmur", "on its way", env=ON)
    until(lambda: "on its way" in pushed(team))
    with ana.machine():
        until(lambda: (claim := requests_of(workspace.current()).claim()) and not claim.close())


def test_nothing_is_asked_for_when_switched_off_or_with_no_remote(ana, solo):
    for member, env in ((ana, {}), (solo, ON)):
        with member.machine(env):
            background.sync_soon(str(member.project))
        assert not list(member.home.glob(".local/state/ox/started/sync*"))


def test_requests_in_the_quiet_period_share_one_trailing_sync(team, ana):
    ana.ox("murmur", "late")
    with ana.machine(ON):
        here = workspace.current()
        requests = requests_of(here)
        assert background.due("sync", requests.key, 1)
        requests.add()
        with requests.claim():
            for _ in range(5):
                background.sync_soon(str(ana.project))
        debounce.serve(here, quiet=0.5)
        assert len(log.tail("sync", 99)) == len(here.checkouts()) and not requests.waiting()
    assert "late" in pushed(team)


def test_a_request_outlasts_another_sync(team, ana):
    ana.ox("murmur", "patient")
    with ana.machine():
        here = workspace.current()
        requests_of(here).add()
        server = threading.Thread(target=debounce.serve, args=(here, 0.2))
        with locks.held(here.checkout("ledger").own / "sync.lock", 1):
            server.start()
            until(lambda: "another sync is running" in "".join(log.tail("sync", 99)))
        server.join()
    assert "patient" in pushed(team)
