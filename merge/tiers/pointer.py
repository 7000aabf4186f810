"""An LFS pointer beats content. The pointer stands for a finished upload, which content would orphan."""

from core.repo import lfs
from merge.versions import Merged, Refused, Verdict, Versions


def applies(versions: Versions) -> bool:
    if versions.remote is None or versions.local is None:
        return False
    return lfs.is_pointer(versions.remote) != lfs.is_pointer(versions.local)


def merge(versions: Versions) -> Verdict:
    if not applies(versions):
        return Refused("it is not a pointer against content")
    if lfs.is_pointer(versions.remote or b""):
        return Merged(versions.remote, lost="local")
    return Merged(versions.local, lost="remote")
