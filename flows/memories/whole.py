"""Every memory with its history, read in one pass, for jobs that need them all.

Looking each folder up by its path would parse the folder of all memories again each time, which is quadratic.
"""

from collections import defaultdict
from collections.abc import Iterator

from core import history, snapshot
from flows.memories.finding import KINDS, Stored
from flows.workspace import Workspace
from teamctx.memories import folding
from teamctx.memories.model import FOLDER


def every(here: Workspace) -> Iterator[Stored]:
    for checkout in filter(lambda each: each.exists, map(here.checkout, KINDS)):
        folders: dict[str, dict[str, bytes]] = defaultdict(dict)
        for path, (_, entry) in history.difference(checkout, None, checkout.head(), FOLDER).items():
            if entry and entry.is_file and path.startswith(f"{FOLDER}/"):
                folders[path.split("/")[2]][path] = snapshot.blob(checkout, entry.id)
        memories = (folding.parse(name, contents)[0] for name, contents in folders.items())
        yield from (Stored(checkout, memory) for memory in memories if memory)
