"""Moves a team context or a ledger to another branch or host, with its history.

The history is pushed as it is, so every teammate's checkout is still related to it. What they have not pushed by then,
or push to the old place, is carried over when they follow.
"""

from core.errors import BadInput, OxError
from core.repo import create, git, transport
from core.repo.checkout import BASE_REF, Checkout
from core.workspace.workspace import Workspace
from flows.sync import rules
from flows.sync.runner import Mode
from merge import engine


def fetch_what_is_left(old: Checkout, here: Workspace, mode: Mode) -> None:
    """The old place may be gone, or refuse every push. What this machine has of it then has to do."""
    if old.exists and old.remote:
        engine.sync(old, rules.RULES[old.kind], engine.Options(mode.network(here.key), push=False))


def push_history(old: Checkout, new: Checkout, here: Workspace, mode: Mode) -> None:
    """Nothing is pushed where the new place has that history already, as after a teammate's move."""
    history = old.resolve(BASE_REF) if old.exists else None
    if history is None:
        return
    network = mode.network(here.key)
    draft = create.draft(new, here.git)
    try:
        tip = engine.fetch(draft, network)
        first_commits = git.text(old.path, "rev-list", "--max-parents=0", history, "--").split()
        if tip is None:
            transport.copy_history(old, history, draft, network)
        elif not any(commit in draft.repository for commit in first_commits):
            raise BadInput(
                f"{new.remote} has a history of its own, so the {old.kind} repository cannot move there.",
                "Nothing was changed. Give an empty repository, or a new branch as URL#branch.",
            )
    except transport.PushRejected as error:
        raise OxError(
            error.message, "Nothing was moved. The history goes as it is, so have that rule lifted for the move."
        ) from None
    finally:
        create.discard(draft)
