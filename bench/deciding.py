"""Listing 300 conflicts, and resolving them by a glob, against the same for one.

Usage: python -m bench.deciding [ROUNDS]
"""

import sys
from functools import partial
from pathlib import Path

from bench import measure, stage
from bench.measure import Cost
from bench.stage import Files, Machine

MANY = 300


def _pages(count: int, day: str, last_line: str) -> list[Files]:
    """Each page has 40 lines, of which one clashes."""
    steps = "".join(f"Step {number} of the release.\n" for number in range(18))
    text = f"# Runbook\n\n{steps}Deploy on {day}.\n{steps}{last_line}\n"
    return [{f"docs/part-{n % 10}/page-{n}.md": f"{text}Page {n}.\n".encode() for n in range(count)}]


def _lead_with(root: Path, count: int) -> Machine:
    lead = Machine(root, f"lead-{count}")
    remote = lead.remote(f"team-{count}")
    lead.commit(remote, _pages(count, "Mondays", "Done."))
    lead.ox("init", "--team", remote)
    lead.commit(lead.checkout("team"), _pages(count, "Fridays", "Tell the team."))
    lead.commit(remote, _pages(count, "Tuesdays", "Done."))
    lead.run("sh", "-c", '"$@"; test $? = 3', "sync", *measure.OX, "sync")
    assert lead.ox("conflicts", "list").output.count(b"1 clash") == count
    return lead


def _resolve(lead: Machine) -> Cost:
    cost = lead.ox("conflicts", "resolve", "docs/**", "--take", "local", "--yes")
    assert lead.ox("conflicts", "list").output == b""
    lead.ox("conflicts", "reopen", "docs/**", "--yes")
    return cost


def main(rounds: int) -> None:
    with stage.temporary() as root:
        leads = [_lead_with(root, count) for count in (1, MANY)]
        for what, job in (("list", lambda lead: lead.ox("conflicts", "list")), ("resolve", _resolve)):
            one, many = measure.in_turns(rounds, *(partial(job, lead) for lead in leads))
            measure.report(f"{what} one: seconds", one.seconds)
            measure.report(f"{what} {MANY}: times as long as one", many.seconds / one.seconds, at_most=5)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 5)
