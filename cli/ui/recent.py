"""A table that the server's threads share, and that keeps only its newest entries."""

import threading
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

T = TypeVar("T")


class Recent(Generic[T]):
    def __init__(self, most: int) -> None:
        self._most = most
        self._entries: dict[Hashable, T] = {}
        self._lock = threading.Lock()

    def get(self, key: Hashable) -> T | None:
        return self._entries.get(key)

    def add(self, key: Hashable, value: T) -> T:
        """Returns the value that the key has afterwards: an earlier one stays."""
        with self._lock:
            kept = self._entries.setdefault(key, value)
            if len(self._entries) > self._most:
                del self._entries[next(iter(self._entries))]
            return kept

    def drop(self, key: Hashable) -> None:
        with self._lock:
            self._entries.pop(key, None)

    def drop_where(self, applies: Callable[[T], bool]) -> None:
        with self._lock:
            self._entries = {key: value for key, value in self._entries.items() if not applies(value)}
