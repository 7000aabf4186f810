"""Which version of a plan someone's own file was made from.

Syncs run in the background, so a teammate's revision can arrive while a copy is being edited. Saving that copy
over the current text would undo the revision with no conflict at all. So this machine remembers what it last
saved and last showed, and a save is an edit of the version that it is nearest to.
"""

from collections import Counter
from contextlib import suppress
from pathlib import Path

from core import durable, text
from core.repo.checkout import Checkout
from ledger.plans.plan import TEXT, Plan


def _file(checkout: Checkout, plan: Plan, name: str) -> Path:
    return checkout.own / "plans" / plan.name / name


def remember_shown(checkout: Checkout, plan: Plan) -> None:
    with suppress(OSError):  # reading must work on a full or read-only disk
        durable.write(_file(checkout, plan, "shown"), plan.files.get(TEXT, b""))


def remember_saved(checkout: Checkout, plan: Plan, data: bytes) -> None:
    with suppress(OSError):  # the save itself is safe by now
        durable.write(_file(checkout, plan, "saved"), data)
        _file(checkout, plan, "shown").unlink(missing_ok=True)


def origin(checkout: Checkout, plan: Plan, edited: bytes) -> bytes | None:
    """The version that `edited` differs least from. On a tie, the one that this machine saw last."""
    current = plan.files.get(TEXT)
    if current is None:
        return None
    files = (_file(checkout, plan, "shown"), _file(checkout, plan, "saved"))
    versions = [*(file.read_bytes() for file in files if file.exists()), current]
    new = _lines(edited)

    def distance(version: bytes) -> int:
        old = _lines(version)
        return (old - new).total() + (new - old).total()

    return min(versions, key=distance)


def _lines(data: bytes) -> Counter[str]:
    return Counter(filter(str.strip, text.leniently(data).split("\n")))
