"""Accept-theirs, in git's words for a rebase: the local side wins. Only where the policy allows it."""

from dataclasses import replace

from merge import checks, syntax
from merge.rows import is_rows
from merge.tiers import rows, structural
from merge.versions import Merged, Verdict, Versions


def merge(versions: Versions) -> Verdict:
    if versions.local is None:
        return Merged(versions.remote, lost="local")  # an edit beats a deletion
    if is_rows(versions.path):
        by_value = checks.checked(versions, rows.merge(versions, "local"))
    else:
        by_value = checks.checked(versions, structural.merge(versions, "local", keep_edits=True))
    if not isinstance(by_value, Merged) and versions.base and syntax.problem(versions.path, versions.base):
        return merge(replace(versions, base=None))  # both sides mended a broken file, and both may have fields to keep
    return by_value if isinstance(by_value, Merged) else Merged(versions.local, lost="remote")
