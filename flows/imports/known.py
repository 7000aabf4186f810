"""What ox already holds, so that importing again adds nothing. Edited, moved and deleted memories count too."""

import hashlib
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace

from core.search import similarity
from core.workspace.workspace import Workspace
from flows.imports import batches, decision_records
from flows.imports.reading import Item
from teamctx.memories import lookup
from teamctx.memories.model import GONE, LINK, Fields, Memory, slug_of

_LINK_BY_ID = re.compile(r"\[\[[0-9a-f-]{36}[#\]]")


class Known:
    def __init__(self, here: Workspace) -> None:
        self.foreign: set[str] = set()  # the team's ids that were only ever another project's
        self._by_id: dict[str, dict[str, Memory]] = {}  # then by the kind of repository
        self._by_key: dict[tuple[str, str], Memory] = {}  # by the kind of repository, and an origin or a text's key
        self._first_with_origin: dict[str, Fields] = {}
        self._origins: dict[tuple[str, str], str] = {}  # by title and text, since each section asks for its whole file
        self._recorded = batches.imported_memories(here)
        self._undoing = batches.undoing_versions(here)
        self._written_by_imports = batches.imported_versions(here) | self._undoing
        self._by_title: dict[tuple[str, str], list[tuple[Fields, Memory]]] = {}  # imported ones, as they arrived
        ours = {"", here.key, *here.identities}
        for stored in lookup.every(here):
            memory, kind = stored.memory, stored.checkout.kind
            self._by_id.setdefault(memory.id, {})[kind] = memory
            versions = [each.fields for each in memory.versions if each.fields.project in ours]
            if not versions:
                self.foreign.add(memory.id)
            if memory.now.state in GONE and self.is_undone(memory):
                versions = []
            if versions and versions[0].origin:
                self._by_title.setdefault((kind, versions[0].title), []).append((versions[0], memory))
            for fields in versions:
                self._first_with_origin.setdefault(fields.origin, fields)
                for key in filter(None, (fields.origin, _stored_key(fields), _stored_key(replace(fields, title="")))):
                    self._by_key[kind, key] = memory

    def is_undone(self, memory: Memory) -> bool:
        """Whether the last that happened to it is that its import was undone."""
        return all(head.id in self._undoing for head in memory.heads)

    def is_as_imported(self, memory: Memory) -> bool:
        """Whether nobody has changed it in ox. The first release recorded no imports, but wrote one version."""
        return all(each.id in self._written_by_imports or not each.replaces for each in memory.versions)

    def with_other_status(self, record: Item, kind: str) -> Memory | None:
        """Returns a decision record that an earlier ox identified by its whole text, whatever its status was then."""
        for fields in (record.versions[0].fields, *record.other_forms[0]):
            for stored, memory in self._by_title.get((kind, " ".join(fields.title.split())), ()):
                is_known_by_text = memory.id not in self._recorded or stored.origin == _origin_of_text(stored)
                if is_known_by_text and _key_without_status(stored) == _key_without_status(fields):
                    return memory
        return None

    def in_other_form(self, item: Item, kind: str) -> list[Memory]:
        """Returns the memories that an earlier import made of the same text, cut differently."""
        fragments = self._all_imported(item.fragments, kind)
        # A recorded import made no fragments. Its "Use tabs" is an item of a plain list, not "Never > Use tabs".
        if fragments and not all(each.id in self._recorded for each in fragments):
            return fragments
        return next(filter(None, (self._all_imported(form, kind) for form in item.other_forms)), [])

    def _all_imported(self, parts: Sequence[Fields], kind: str) -> list[Memory]:
        """Empty unless every part was imported."""
        found = []
        for fields in parts:
            memory = self._by_key.get((kind, self._plain_origin(fields)))
            if memory is None:
                return []
            found.append(memory)
        return found

    def _plain_origin(self, fields: Fields) -> str:
        key = (fields.title, fields.text)
        if key not in self._origins:
            self._origins[key] = _origin_of_text(fields)
        return self._origins[key]

    def by_id(self, identifier: str, kind: str) -> Memory | None:
        """Prefers the copy in that kind of repository."""
        copies = self._by_id.get(identifier, {})
        return copies.get(kind) or next(iter(copies.values()), None)

    def by_content(self, fields: Fields, origin: str, kind: str) -> Memory | None:
        """Returns the memory that was imported from that origin, else one that says the same."""
        keys = (origin, _text_key(fields, with_links=True), _text_key(fields))
        return next((self._by_key[kind, key] for key in keys if (kind, key) in self._by_key), None)

    def origin_for(self, fields: Fields, identity: str) -> str:
        """Returns the value for `origin`, from which the memory's id is derived. Released values must not change."""
        if identity:
            return f"import:{_digest(identity)}"
        origin = _origin_of_text(fields)
        # The fingerprint ignores case, which can matter, as in `-f` and `-F`.
        first = self._first_with_origin.setdefault(origin, fields)
        if _fingerprint(first) == _fingerprint(fields) and not says_the_same(first, fields):
            return f"import:{_digest(_text_key(fields, with_links=True))}"
        return origin


def _origin_of_text(fields: Fields) -> str:
    return f"import:{_digest(_fingerprint(fields) + ' '.join(fields.links))}"


def says_the_same(one: Fields, other: Fields) -> bool:
    """Compares titles and texts, but not how their links are spelled, since an import rewrites those."""
    return _text_key(one) == _text_key(other)


def _key_without_status(fields: Fields) -> str:
    return _text_key(replace(fields, text=decision_records.without_status(fields.text)))


def _text_key(fields: Fields, with_links: bool = False) -> str:
    return similarity.normal_form(_whole_text(fields, with_links)) if fields.text else ""


def _stored_key(fields: Fields) -> str:
    """Keeps "[[a]] before [[b]]" apart from its reverse, unless a link has only an id and so no name to compare."""
    return _text_key(fields, with_links=not _LINK_BY_ID.search(fields.text + fields.rationale + fields.alternatives))


def _fingerprint(fields: Fields) -> str:
    return _digest(" ".join(_whole_text(fields).casefold().split())) if fields.text else ""


def _whole_text(fields: Fields, with_links: bool = False) -> str:
    """Joins the title and the texts. Each link is reduced to its label or name, or without `with_links` to `[[]]`."""
    title = f"{fields.title.strip()}:" if fields.title else ""
    text = unicodedata.normalize("NFC", f"{title} {fields.text} {fields.rationale} {fields.alternatives}")
    return re.sub(LINK, lambda link: f"[[{slug_of(link[3] or link[1]) if with_links else ''}]]", text)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:32]
