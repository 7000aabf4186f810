"""Accept-theirs, in git's words for a rebase: the local side wins. Only where the policy allows it."""

from merge.versions import Merged, Verdict, Versions


def merge(versions: Versions) -> Verdict:
    if versions.local is None:
        return Merged(versions.remote, lost="local")  # an edit beats a deletion
    return Merged(versions.local, lost="remote")
