"""`.sageox/sync.manifest`: where accept-theirs may run, and how often to sync.

ox checks out everything, so `include` and `deny` lines mean nothing here.
"""

import re
from dataclasses import dataclass

from core import text

PATH = ".sageox/sync.manifest"
_IGNORED = ("include", "deny", "gc_interval_days")


@dataclass(frozen=True)
class Manifest:
    rules: tuple[tuple[str, bool], ...] = (("data/", True),)  # prefix, and whether it says `auto`
    interval_minutes: int = 5
    warnings: tuple[str, ...] = ()


def parse(data: bytes | None) -> Manifest:
    """Never fails: what cannot be read is skipped, with a warning."""
    if data is None:
        return Manifest()
    rules = []
    interval = Manifest.interval_minutes
    warnings = []
    versions = set()
    for number, line in enumerate(text.leniently(data).split("\n"), 1):
        words = line.split()
        match [*(word.lower() for word in words[:-1]), *words[-1:]]:  # the last word may be a path, and keeps its case
            case []:
                pass
            case [first, *_] if first.startswith("#") or first in _IGNORED:
                pass
            case ["version", version]:
                versions.add(version)
            case ["resolve", "auto" | "none" as mode, prefix] if ".." not in prefix:
                rules.append((re.sub(r"^(\.?/)+", "", prefix), mode == "auto"))
            case ["sync_interval_minutes", minutes] if re.fullmatch("[0-9]{1,6}", minutes):
                interval = max(1, int(minutes))
            case _:
                why = "has a comment after its directive" if "#" in line else "is not understood"
                warnings.append(f"line {number} {why}, and is skipped")
    if versions != {"1"}:
        return Manifest(warnings=("it does not say `version 1`, so the defaults apply",))
    return Manifest(tuple(rules) or Manifest.rules, interval, tuple(warnings))
