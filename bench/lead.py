"""The inbox, the team, a week's digest and Home at 100,000 records, against 1,000 with the same amount shown.

Usage: python -m bench.lead [RECORDS]
"""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import date, timedelta
from functools import partial

from bench import measure, pages, stage, texts
from bench.measure import Cost
from bench.scale import Bound

FEW, THIS_WEEK, ROUNDS = 1000, 100, 9
_PER_COMMIT = 5


def _history(records: int) -> list[stage.Files]:
    """One record in twenty is a curated memory. All but `THIS_WEEK` are more than a month old."""
    memories = pages.stored(texts.sentences(records // 20, 6, seed=3), youngest_hours=800)
    said = texts.sentences(records - len(memories), 14)
    ages = [30 + number * 335 // len(said) for number in reversed(range(len(said) - THIS_WEEK))] + [1] * THIS_WEEK
    files = [
        stage.observation(n, text, date.today() - timedelta(age))
        for n, (text, age) in enumerate(zip(said, ages, strict=True))
    ]
    return [memories, *(stage.at_once(files[at : at + _PER_COMMIT])[0] for at in range(0, len(files), _PER_COMMIT))]


@contextmanager
def _jobs(records: int) -> Iterator[dict[str, Callable[[], Cost]]]:
    with stage.temporary() as root:
        lead = Bound(root, _history(records)).machine
        lead.ox("config", "set", "--team", "team.heartbeat", "health")
        lead.ox("sync")
        jobs = {f"ox {name}": partial(lead.ox, name) for name in ("inbox", "team", "digest")}
        for name, job in jobs.items():
            measure.report(f"{name} at {records:,}, the first time: seconds", job().seconds)
        with pages.served(lead) as get:
            yield jobs | {"Home": partial(get, "")}


def main(records: int) -> None:
    with ExitStack() as stack:
        small, large = (stack.enter_context(_jobs(count)) for count in (FEW, records))
        for name in small:
            few, many = measure.in_turns(ROUNDS, small[name], large[name])
            measure.report(f"{name} at {FEW:,}: seconds", few.seconds)
            measure.report(f"{name} at {records:,}: times as long", many.seconds / few.seconds, at_most=2)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100_000)
