"""Turns an item's versions into ox's.

Nothing here depends on who imports, when, or from which path. Two teammates who import one source at once
therefore write the same files, which git merges into one copy.
"""

import hashlib
import json
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain
from uuid import UUID

from core import clock, secrets
from core.errors import BadInput
from flows.imports.reading import Item, Reading, Remark
from teamctx.memories import files, rules
from teamctx.memories.model import GONE, Fields, Memory, Version, slug_of


def derived_id(seed: bytes, at: str = "") -> str:
    """Returns an id in the form of a UUIDv7. Given a time, it sorts by that among the ids that ox makes."""
    digest = bytearray(hashlib.sha256(seed).digest()[:16])
    if moment := clock.parse(at):
        digest[:6] = max(int(moment.timestamp() * 1000), 0).to_bytes(6)
    digest[6] = digest[6] & 15 | 0x70
    digest[8] = digest[8] & 63 | 0x80
    return str(UUID(bytes=bytes(digest)))


def converted(reading: Reading, item: Item, memory: Memory, adapt: Callable[[Fields], Fields]) -> list[Version]:
    """Returns the versions to store. Raises BadInput if a current one is refused, and skips an earlier one that is."""
    heads = {each.id for each in memory.heads}
    stored_as: dict[str, tuple[str, ...]] = {}  # a version's new id, or if it was skipped the ids that it replaced
    kept, skipped = [], []
    for number, version in enumerate(memory.versions, 1):
        older = (stored_as.get(each, (each,) if item.exact else ()) for each in version.replaces)
        replaces = tuple(dict.fromkeys(chain.from_iterable(older)))
        try:
            if version.id in item.faults:
                raise BadInput(item.faults[version.id])
            if version.fields.scope == "personal" and memory.now.scope != "personal":
                raise BadInput("It was private, and the memory is shared.")
            new = _checked(replace(version, fields=adapt(version.fields), replaces=replaces), item.exact)
        except BadInput as error:
            if version.id in heads:
                raise
            skipped.append(Remark(f"{item.source}, earlier version {number}", error.message))
            stored_as[version.id] = replaces
            continue
        if not item.exact:
            new = replace(new, id=derived_id(memory.id.encode() + files.encode(new), new.at))
        stored_as[version.id] = (new.id,)
        kept.append(new)
    reading.skipped.extend(skipped)
    return kept


def _checked(version: Version, exact: bool) -> Version:
    fields = version.fields
    if not exact and len(fields.title) > rules.LONGEST["title"]:
        fields = replace(fields, title="", text=f"{fields.title}\n\n{fields.text}")
    tidy = rules.checked(fields, Fields() if exact and fields.state in GONE else None)
    for each in _unchecked(version):
        secrets.refuse(each, "A field of the memory")
    return version if exact else replace(version, fields=replace(tidy, slug=tidy.slug or slug_of(tidy.heading)))


def _unchecked(version: Version) -> Iterator[str]:
    """What ox itself would have filled in, and `rules` therefore trusts."""
    fields = version.fields
    cited = (value for each in fields.citations for value in (each.commit, each.hash))
    about = (version.author, version.agent, version.branch, version.commit, *version.replaces)
    yield "\n".join((*about, *cited, fields.slug, fields.origin, fields.successor))
    if fields.extra:
        extra = json.dumps(fields.extra, indent=0, ensure_ascii=False)
        if len(extra) > rules.LONGEST["rationale"]:
            raise BadInput("Its unknown fields are too large.")
        yield extra
