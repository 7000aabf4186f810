"""Search by meaning, where it is switched on and can work. Nothing heavy is imported until then."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing

from core.search import index
from core.search.index import Filters
from core.search.ranking import Hit
from core.search.searcher import Progress, Searcher
from core.workspace import background
from core.workspace.scope import CODE, View

TYPE_CHECKING = False
if TYPE_CHECKING:
    from core.search.meaning.model import Model

_STEP = 100  # passages
_SAID_SECONDS = 86400


def is_on(view: View) -> bool:
    return bool(view.settings.get("search.meaning"))


def _load(view: View) -> "Model":
    from core.search.meaning import files

    found = files.find(str(view.settings["search.model"]))
    from core.search.meaning import model

    return model.load(found)


def model_of(view: View) -> "Model | None":
    if not is_on(view):
        return None
    from core.search.meaning.files import Missing

    try:
        return _load(view)
    except Missing:
        return None


def obstacle(view: View, *, once: bool = False) -> str:
    """What is missing and what to type, if it is switched on and cannot work. With `once`, at most once a day."""
    if not is_on(view):
        return ""
    from core.search.meaning.files import Missing

    try:
        _load(view)
    except Missing as missing:
        if not once or background.due("meaning", missing.message, _SAID_SECONDS):
            return f"Searching by words alone. {missing}"
    return ""


def ranked(searcher: Searcher, text: str, by_words: list[Hit], filters: Filters, limit: int) -> list[Hit]:
    """The hits that words have found, with those near in meaning, best first."""
    model = model_of(searcher.view)
    if model is None or not model.can_read(text):
        return by_words
    from core.search.meaning import fusion

    nearness = fusion.Nearness(searcher, model, text)
    hits = fusion.fused(nearness, text, by_words, filters, limit)
    if nearness.behind:
        background.index_soon(searcher.view.root)
    return hits


def near(searcher: Searcher, text: str, filters: Filters, limit: int) -> list[Hit]:
    """By meaning alone, each with its likeness as its score."""
    model = model_of(searcher.view)
    if model is None or not model.can_read(text):
        return []
    from core.search.meaning import fusion

    nearness = fusion.Nearness(searcher, model, text)
    hits = nearness.find(filters, limit, ())
    for hit in hits:
        hit.score = nearness.likeness[hit.document.digest]
    return sorted(hits, key=lambda hit: hit.score, reverse=True)


def fetch_model(view: View, say: Callable[[str], None]) -> None:
    """For a person's `ox index` alone. Raises `files.Missing` if the model cannot be had."""
    from core.search.meaning import files

    name = str(view.settings["search.model"])
    try:
        files.find(name)
    except files.NotDownloaded:
        say(f"Downloading the model {name}, once.")
        files.download(name)
    _load(view)


def embed_all(searcher: Searcher, progress: Progress | None, *, seconds: float | None = None) -> int:
    """Returns how many passages it embedded. With `seconds` it is unattended: it waits for nobody, on one core."""
    from core import locks
    from core.workspace import cache

    model = model_of(searcher.view)
    if model is None:
        return 0
    from core.search.meaning.vectors import Vectors

    end = None if seconds is None else time.monotonic() + seconds
    count = 0
    for each in searcher.indexes:
        path = cache.writable_file(f"{index.vectors_name(each.repo)}lock")
        lock = path and (locks.held(path, 86400) if end is None else locks.claim(path))
        if not lock:
            continue
        with lock, closing(Vectors(each, model)) as vectors:
            waiting = list(vectors.missing().values())
            for step in _steps(waiting, each.repo.kind, progress, end):
                vectors.add(step, (os.cpu_count() or 1) if end is None else 1)
                count += len(step)
            if waiting and not vectors.missing(1) and each.repo.kind != CODE:  # another branch may need those again
                vectors.drop_unused()
    return count


def _steps(waiting: Sequence[int], kind: str, progress: Progress | None, end: float | None) -> Iterator[Sequence[int]]:
    for start in range(0, len(waiting), _STEP):
        if end is not None and time.monotonic() > end:
            return
        if progress:
            progress(f"embedding {kind}: {start:,} of {len(waiting):,}")
        yield waiting[start : start + _STEP]
