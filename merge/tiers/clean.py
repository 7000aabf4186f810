"""Git's three-way line merge: it succeeds when the two sides changed different places."""

from merge import lines, meaning
from merge.versions import Refused, Verdict, Versions


def merge(versions: Versions) -> Verdict:
    def refuse(clash: lines.Clash) -> Refused:
        if versions.base is None:
            return Refused("both sides created the file, with different contents")
        return Refused(f"both sides {'changed the text' if clash.base else 'added text'} at line {clash.line}")

    return meaning.checked(versions, lines.merge(versions, refuse))
