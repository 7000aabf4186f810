"""Moves a team context or a ledger to another branch or host, with its history.

The history is pushed as it is, so every teammate's checkout is still related to it. What they have not pushed by then,
or push to the old place, is carried over when they follow.
"""

import re
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from core.errors import BadInput, OxError
from core.repo import create, git, transport
from core.repo.checkout import BASE_REF, Checkout
from core.workspace import bindings, workspace
from core.workspace.workspace import Workspace
from flows.sync import large_files, rules
from flows.sync.runner import Mode
from merge import engine


def fetch_what_is_left(old: Checkout, here: Workspace, mode: Mode) -> None:
    """The old place may be gone, or refuse every push. What this machine has of it then has to do."""
    if old.exists and old.remote:
        engine.sync(old, rules.RULES[old.kind], engine.Options(mode.network(here.key), push=False))


def push_history(old: Checkout, new: Checkout, here: Workspace, mode: Mode) -> str:
    """Returns the commit that it pushed. None is, where the new place has that history, as after a teammate's move."""
    history = old.resolve(BASE_REF) if old.exists else None
    if history is None:
        return ""
    network = mode.network(here.key)
    draft = create.draft(new, here.git)
    try:
        tip = engine.fetch(draft, network)
        first_commits = git.text(old.path, "rev-list", "--max-parents=0", history, "--").split()
        if tip is None:
            transport.copy_history(old, history, draft, network)
            return history
        if not any(commit in draft.repository for commit in first_commits):
            raise BadInput(
                f"{new.remote} has a history of its own, so the {old.kind} repository cannot move there.",
                "Nothing was changed. Give an empty repository, or a new branch as URL#branch.",
            )
    except transport.PushRejected as error:
        hint = "Nothing was moved. Choose another place, or have the rule lifted, since the history goes as it is."
        raise OxError(error.message, hint) from None
    finally:
        create.discard(draft)
    return ""


def parse_places(moved_from: Sequence[str]) -> dict[str, str]:
    """From `.ox.toml`: each place that was left, with the commit that it had then."""
    places = (each.partition("@") for each in moved_from)
    return {name: commit if re.fullmatch("[0-9a-f]{40}", commit) else "" for name, _, commit in places}


def spell_places(places: Mapping[str, str]) -> tuple[str, ...]:
    return tuple(f"{name}@{commit}".removesuffix("@") for name, commit in places.items())


def keep_fetched_texts(old: Checkout, new: Checkout) -> None:
    """What this machine has fetched from Git LFS stays readable, though the new place may lack it."""
    with suppress(OSError):
        shutil.copytree(old.git_dir / "lfs/objects", new.git_dir / "lfs/objects", dirs_exist_ok=True)


def left_behind(old: Checkout) -> Iterator[str]:
    for binding in bindings.read():
        if old.path in {each.path for each in workspace.of_binding(binding).checkouts()}:
            yield f"{binding.root} still uses the old place. Run the same command there, and in any other project."
    if old.exists and ((old.git_dir / "lfs/objects").is_dir() or large_files.all_missing(old)):
        yield f'Texts in Git LFS are still at {old.remote}. "Moving a store" in the manual says how to copy them.'
