"""A conflict beside today's file: its clashes as a person is shown them. Nothing here reads a repository."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from core.errors import BadInput, NeedsPerson
from core.repo import history
from merge import checks, choices, lines, meaning
from merge.conflicts import Folder, Resolution
from merge.deciding import clashes, located, places
from merge.deciding.clashes import Document, Frame, Slot, Text
from merge.deciding.located import Located
from merge.lines import Lines
from merge.syntax import MARKDOWN
from merge.versions import Merged, Refused, Side, Versions

_MOST_CHECKED_SINGLY = 10
_CONTEXT = 2


@dataclass(frozen=True)
class Today:
    """The conflicted file as it is now."""

    path: str
    data: bytes | None
    mode: str = history.FILE
    obstacle: str = ""  # why no file can be put there

    @property
    def is_file(self) -> bool:
        return self.data is not None and self.mode in (history.FILE, history.EXECUTABLE)


@dataclass(frozen=True)
class Clash:
    """A place that needs an answer. One of the local side's other changes is such a place once it is edited too."""

    index: int  # of its slot
    line: int  # in today's file; 0 where the file is decided whole
    base: Text
    remote: Text
    local: Text
    today: Text
    is_edited: bool  # today's text is neither a side's nor a decision's
    is_parked: bool  # False for one of the other changes
    decided: list[tuple[Resolution, Text]]  # in a conflict that was resolved in different ways
    above: bytes = b""
    below: bytes = b""


class Case:
    def __init__(self, folder: Folder, today: Today, *, whole: bool = False, by_value: bool = True) -> None:
        self.folder = folder
        self.conflict = folder.conflict
        self.today = today
        self.versions = folder.versions()
        frame = clashes.frame(self.versions, self.conflict.plain_files)
        has_lines = today.is_file and b"\0" not in (today.data or b"")
        self._has_values = by_value and choices.has_values(self.versions.path)
        self.frame: Frame = frame if has_lines and not whole else frame.as_whole()

    @property
    def is_whole(self) -> bool:
        return self.frame.document is None

    @property
    def has_text(self) -> bool:
        """Whether a person can edit it, or keep both sides."""
        versions = (self.versions.remote, self.versions.local, self.today.data)
        return self.conflict.plain_files and not any(b"\0" in (data or b"") for data in versions)

    @property
    def edits_are_of_remote(self) -> bool:
        """Whether a later edit of a clash was made to the remote side's text, and not to one that was taken back."""
        return not any(undo.kept_edit for undo in self.conflict.undos)

    @cached_property
    def decided(self) -> list[list[Text]]:
        """The texts of each resolution that stands."""
        return [self._texts_of(each) for each in self.conflict.resolutions]

    def _texts_of(self, resolution: Resolution) -> list[Text]:
        chosen = self.folder.chosen(resolution)
        if self.is_whole:
            return [chosen]
        stored: list[Text] = [text.encode(errors="replace") for text in resolution.texts or ()]
        if len(stored) == len(self.frame.slots) and self.frame.render(stored) == chosen:
            return stored
        return self.locate(chosen or b"", ()).texts

    @cached_property
    def written(self) -> list[list[Text]]:
        """What those resolutions left in the slots that had been edited since the parking."""
        stored = (each.written for each in self.conflict.resolutions)
        fitting = (texts for texts in stored if texts and len(texts) == len(self.frame.slots))
        return [[text.encode(errors="replace") for text in texts] for texts in fitting]

    def locate(self, data: bytes | None, decided: Sequence[Sequence[Text]] | None = None) -> Located:
        return located.locate(self.frame, data, [*self.written, *self.decided] if decided is None else decided)

    @cached_property
    def others(self) -> set[int]:
        """The slots of the local side's other changes."""
        return set() if self.is_whole else {n for n, slot in enumerate(self.frame.slots) if not slot.is_clash}

    @cached_property
    def settled(self) -> set[int]:
        """The other changes that were brought in already. One that was deleted since does not come again."""
        if self.conflict.resolutions:
            return self.others
        stayed = {line for undo in self.conflict.undos for line in undo.brought or ()}
        return {number for number in self.others if self.frame.slots[number].at.start in stayed}

    @cached_property
    def by_line(self) -> Located:
        return self.locate(self.today.data)

    @cached_property
    def found(self) -> Located:
        """Today's places. Where only other values on their lines have changed, the nearest known version's."""
        now = self.by_line
        if self.is_whole or not self._has_values or now.data == self.versions.remote:
            return now
        sides = [self.frame.side("remote"), self.frame.side("local")]
        is_edited = any(self._is_edited(now, number) for number in range(len(now.texts)))
        if not (is_edited or any(self.failure(now.with_texts(texts)) for texts in sides)):
            return now
        texts = list(now.nearest)
        for number, slot in enumerate(self.frame.slots):
            # Likeness is no proof that the local side's other values have come in.
            if texts[number] == slot.remote and not (self.decided or number in self.settled):
                texts[number] = slot.was
        known = self.locate(self.frame.render(texts))
        of_clashes = ({n: text for n, text in enumerate(texts) if n not in self.others} for texts in sides)
        fits = all(isinstance(self._by_value(known.data, known.changed(each)), Merged) for each in of_clashes)
        return known if fits else now

    @property
    def is_by_value(self) -> bool:
        """Whether changes are made to a known version, and then merged onto today's file value by value."""
        return self.found is not self.by_line

    def _by_value(self, was: bytes | None, chosen: bytes | None, winner: Side | None = None) -> Merged | Refused:
        return choices.by_value(Versions(self.versions.path, was, self.today.data, chosen), winner)

    @cached_property
    def _colliding(self) -> dict[int, Text]:
        """The other changes to keys that have another value today, each with today's lines for those keys."""
        known = self.found
        if not self.is_by_value or isinstance(self._by_value(known.data, known.changed(self.waiting)), Merged):
            return {}
        old_lines = set(self._lines)
        new_lines = [line for line in Document.of(self.today.data or b"").lines if line not in old_lines]
        found: dict[int, Text] = {}
        for number, text in self.waiting.items():
            if isinstance(self._by_value(known.data, known.changed({number: text})), Refused):
                keys = {clashes.key_of(line) for line in lines.split((text or b"") + (known.texts[number] or b""))}
                found[number] = b"".join(line for line in new_lines if clashes.key_of(line) in keys - {None})
        return found

    def _is_edited(self, now: Located, number: int) -> bool:
        if number in self.settled or now.texts[number] == self.frame.slots[number].was:
            return False
        return now.texts[number] not in located.known_texts(self.frame, number, self.decided)

    def failure(self, result: bytes | None) -> str | None:
        return checks.failure(replace(self.versions, remote=self.today.data), result)

    @cached_property
    def clashes(self) -> list[Clash]:
        moved = self._under_new_parents() | self._colliding.keys()
        found = []
        for number, slot in enumerate(self.frame.slots):
            is_edited = number in moved or self._is_edited(self.found, number)
            if slot.is_clash or is_edited or self.is_whole:
                found.append(self._clash(number, slot, is_edited))
        return found

    def _clash(self, number: int, slot: Slot, is_edited: bool) -> Clash:
        now = self.found
        at = now.ranges[number]
        text = self._lines
        is_parked_clash = slot.is_clash or self.is_whole
        return Clash(
            index=number,
            line=0 if self.is_whole else at.start + 1,
            base=slot.base if is_parked_clash else slot.was,
            remote=slot.remote if is_parked_clash else slot.was,
            local=slot.local,
            today=self._colliding.get(number, now.texts[number]),
            is_edited=is_edited,
            is_parked=is_parked_clash,
            decided=[
                (each, texts[number]) for each, texts in zip(self.conflict.resolutions, self.decided, strict=True)
            ],
            above=b"".join(text[max(0, at.start - _CONTEXT) : at.start]),
            below=b"".join(text[at.end : at.end + _CONTEXT]),
        )

    @cached_property
    def _lines(self) -> Lines:
        return self.found.document.lines if self.found.document else []

    @cached_property
    def waiting(self) -> dict[int, Text]:
        """The other changes that are still to come in, and the text for each."""
        slots, texts = self.frame.slots, self.found.texts
        waiting = (number for number in sorted(self.others - self.settled) if texts[number] == slots[number].was)
        return {number: self._not_yet_there(number) for number in waiting}

    def _not_yet_there(self, number: int) -> Text:
        """A person whose lines were parked often types them again, and not always in the same spot."""
        slot = self.frame.slots[number]
        if slot.was or not self._is_markdown or self.frame.document is None or self.found.data == self.versions.remote:
            return slot.local
        retyped = set(_section(self._lines, self.found.ranges[number].start)) - set(self.frame.document.lines)
        added = lines.split(slot.local or b"")
        worded = {line for line in added if places.has_words(line)}
        if worded and worded <= retyped:
            return b""
        return b"".join(line for line in added if not (line in retyped and clashes.ITEM.match(line)))

    @property
    def _is_markdown(self) -> bool:
        return self.versions.path.lower().endswith(MARKDOWN)

    def _under_new_parents(self) -> set[int]:
        """The other changes that would mean something else today, as under a heading that was renamed since."""
        if not (self.waiting and self._is_markdown) or self.today.data == self.versions.remote:
            return set()
        parked = self.locate(self.versions.remote)

        def changes_meaning(numbers: Sequence[int]) -> bool:
            changes = {number: self.waiting[number] for number in numbers}
            versions = Versions(self.versions.path, parked.data, self.found.data, parked.changed(changes))
            return bool(meaning.failure(versions, self.found.changed(changes) or b""))

        waiting = list(self.waiting)
        if not changes_meaning(waiting):
            return set()
        return {number for number in waiting if len(waiting) > _MOST_CHECKED_SINGLY or changes_meaning([number])}

    @property
    def other_changes(self) -> list[tuple[int, Text, Text]]:
        """The line, today's text and the new text of each change that any decision brings in."""
        asked = {clash.index for clash in self.clashes}
        changes = [
            (self.found.ranges[n].start + 1, self.found.texts[n], text)
            for n, text in self.waiting.items()
            if n not in asked
        ]
        return [each for each in changes if each[1] != each[2]]

    @property
    def fingerprint(self) -> str:
        """Changes when anything that a decision would replace does, or when someone else decides."""
        shown = [self.today.path, *(each.id for each in self.conflict.resolutions)]
        return history.blob_id(ascii([*shown, *((each.index, each.today) for each in self.clashes)]).encode())

    def holder(self, clash: Clash) -> str:
        """Whose text stands there today, as in "Ana decided". Empty if it is nobody's."""
        holders = [(f"{each.by} decided", text) for each, text in clash.decided]
        holders.append((f"in {self.conflict.side_name('remote')} version", clash.remote))
        holders.append((f"in {self.conflict.side_name('local')} version", clash.local))
        return "" if clash.is_edited else next((name for name, text in holders if text == clash.today), "")

    def filled(self, texts: dict[int, Text]) -> bytes | None:
        """Today's file with these texts in their slots, and with the other changes that are still to come."""
        return self.rewritten(self.waiting | texts)

    def rewritten(self, texts: dict[int, Text]) -> bytes | None:
        """Today's file with these texts in their slots."""
        now = self.found
        result = now.changed(texts)
        if now.data == self.today.data:
            return result
        why = self.failure(result)
        if why:
            raise self.unworkable(why)
        # Where a value collides, the person has been asked, and their answer is in the result.
        verdict = self._by_value(now.data, result, "local" if self._colliding else None)
        if isinstance(verdict, Refused):
            raise self.misfit(verdict)
        return verdict.content

    def unworkable(self, why: str) -> BadInput:
        return BadInput(
            f"That choice does not work for {self.today.path}: {why}.",
            f"Nothing was changed. Write the result yourself: ox conflicts resolve {self.conflict.id} --edit",
        )

    def misfit(self, refusal: Refused) -> NeedsPerson:
        return NeedsPerson(
            f"That resolution does not fit {self.today.path} as it is now: {refusal.reason}.",
            f"Nothing was changed. Start from today's file, with `ox conflicts resolve {self.conflict.id} --edit`, "
            "or `--file F --from-current`.",
        )

    @cached_property
    def brought(self) -> set[int]:
        """The first lines of the other changes that the standing resolutions brought in."""
        found: set[int] = set()
        for resolution, texts in zip(self.conflict.resolutions, self.decided, strict=True):
            slots = self.frame.slots
            by_text = [slots[number].at.start for number in self.others if texts[number] == slots[number].local]
            found.update(by_text if resolution.brought is None else resolution.brought)
        return found


def _section(text: Lines, at: int) -> Lines:
    """The lines around a position, as far as the heading above it and the one below."""
    start = max((number for number in range(at) if text[number].startswith(b"#")), default=0)
    end = next((number for number in range(at, len(text)) if text[number].startswith(b"#")), len(text))
    return text[start:end]
