"""One version of a conflicted file, with the text that it has in each of the conflict's slots."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from merge import choices, lines
from merge.deciding import places
from merge.deciding.clashes import Document, Frame, Slot, Text
from merge.deciding.places import Range, Sought
from merge.lines import Lines
from merge.tiers import union
from merge.versions import Merged, Versions


@dataclass(frozen=True)
class Located:
    frame: Frame
    data: bytes | None
    texts: list[Text]
    ranges: list[Range]
    nearest: Sequence[Text]  # the texts of the known version that it is most like
    document: Document | None = None

    def with_texts(self, texts: Sequence[Text]) -> bytes | None:
        if list(texts) == self.texts:
            return self.data
        if self.document is None or self.data == self.frame.versions.remote:
            return self.frame.render(texts)
        return self.document.replaced(self.ranges, texts)

    def changed(self, changes: Mapping[int, Text]) -> bytes | None:
        """This version with new texts in some of its slots."""
        return self.with_texts([changes.get(number, text) for number, text in enumerate(self.texts)])


def both(path: str, base: Text, first: Text, second: Text) -> Text:
    """What the two added, each once. None for texts that have no lines."""
    if first is None or second is None:
        return second if first is None else first
    verdict = union.both(Versions(path, base, first, second))
    return verdict.content if isinstance(verdict, Merged) else None


def known_texts(frame: Frame, number: int, decided: Sequence[Sequence[Text]]) -> list[Text]:
    """What a slot holds if nobody has edited it: a side, both sides, or what someone decided."""
    slot = frame.slots[number]
    known = [slot.remote, slot.local, slot.was, *(texts[number] for texts in decided)]
    if slot.is_clash and frame.document:
        base = None if frame.versions.base is None else slot.base
        orders = ((slot.remote, slot.local), (slot.local, slot.remote))
        known += [both(frame.versions.path, base, *order) for order in orders]
    return known


def locate(frame: Frame, data: bytes | None, decided: Sequence[Sequence[Text]] = ()) -> Located:
    """`decided` holds the texts of each decision that may have reached the file."""
    undecided = [slot.was for slot in frame.slots]
    if frame.document is None or data is None:
        return Located(frame, data, [data], [Range(0, 0)], undecided)
    document = Document.of(data)
    if data == frame.versions.remote:
        return Located(frame, data, undecided, [slot.at for slot in frame.slots], undecided, document)
    today = document.lines
    parked = frame.document.lines
    plain = b"".join(today)
    versions: list[Sequence[Text]] = [*decided, undecided, frame.side("remote"), frame.side("local")]
    nearest = min(
        versions, key=lambda texts: choices.distance(b"".join(_laid_out(parked, frame.slots, texts)[0]), plain)
    )
    reference, positions = _laid_out(parked, frame.slots, nearest)
    sought = []
    for number, slot in enumerate(frame.slots):
        known = [lines.split(text or b"") for text in known_texts(frame, number, decided)]
        sought.append(Sought(positions[number], known, is_addition=not (slot.is_clash or slot.was or nearest[number])))
    ranges = places.find(reference, today, sought)
    return Located(frame, data, [b"".join(today[at.start : at.end]) for at in ranges], ranges, nearest, document)


def _laid_out(parked: Lines, slots: Sequence[Slot], texts: Sequence[Text]) -> tuple[Lines, list[Range]]:
    """The parked lines with these texts in the slots, and where each text is."""
    result: Lines = []
    ranges = []
    at = 0
    for slot, text in zip(slots, texts, strict=True):
        result += parked[at : slot.at.start]
        start = len(result)
        result += lines.split(text or b"")
        ranges.append(Range(start, len(result)))
        at = slot.at.end
    return result + parked[at:], ranges
