"""What a tier is given, and the two things that it may answer."""

from dataclasses import dataclass
from typing import Literal

Side = Literal["remote", "local"]


@dataclass(frozen=True)
class Versions:
    """One path at the fork point, upstream and the local tip. None means that the file is not there."""

    path: str
    base: bytes | None
    remote: bytes | None
    local: bytes | None

    def side(self, side: Side) -> bytes | None:
        return self.remote if side == "remote" else self.local


@dataclass(frozen=True)
class Merged:
    content: bytes | None
    lost: Side | None = None  # whose change is not all in the result


@dataclass(frozen=True)
class Refused:
    reason: str


Verdict = Merged | Refused
