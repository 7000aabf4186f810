"""Whether something was said before: by a memory, or by a suggestion that waits or was decided."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property

from core.search import disputes, similarity
from core.search.english import Wording
from flows.suggestions import review, storage
from flows.suggestions.request import Survey
from flows.suggestions.suggestion import Suggestion
from teamctx.memories.model import Memory

_REWORDED = 0.6  # the share of words that a rewording keeps


def same(one: Wording, other: Wording) -> bool:
    return one.key == other.key


def reworded(one: Wording, other: Wording) -> bool:
    """Looser than `same`, so that a rejected suggestion does not come back in a model's other words.

    A negation, another number or name, or the same words in another order make another claim. Negations are known
    only in English, so a text that merely adds words to the other counts as new.
    """
    if same(one, other):
        return True
    own_kinds, other_kinds = ({token.kind for token in side} for side in disputes.differences(one, other))
    if (one.negations - other.negations) % 2 or own_kinds & other_kinds & {"number", "name"}:
        return False
    first = set(one.stems)
    second = set(other.stems)
    if first <= second or second <= first:
        return False
    return 2 * len(first & second) > _REWORDED * (len(first) + len(second))


def _titles_conflict(one: Memory, other: Memory) -> bool:
    """One text may stand under "Do this" and under "Never do this"."""
    first, second = Wording(one.now.title), Wording(other.now.title)
    return first.negations != second.negations


def duplicates(memories: Iterable[Memory], may_join: Callable[[Memory, Memory], bool]) -> list[list[Memory]]:
    """Groups of memories that say the same and may be merged."""
    groups_by_text: dict[str, list[list[Memory]]] = defaultdict(list)
    for memory in sorted(memories, key=lambda each: not each.now.pinned):
        groups = groups_by_text[similarity.normal_form(memory.now.text)]
        # Only a few are tried, or many copies of one text would take quadratic time.
        for group in groups[-4:]:
            if all(may_join(each, memory) and not _titles_conflict(each, memory) for each in group[:20]):
                group.append(memory)
                break
        else:
            groups.append([memory])
    return [group for groups in groups_by_text.values() for group in groups if len(group) > 1]


class Earlier:
    """A project's suggestions so far, by the memories that they change."""

    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        self._by_targets: dict[frozenset[str], list[Suggestion]] = defaultdict(list)
        self._apart: dict[str, set[str]] = defaultdict(set)  # a memory: the rejected merges that it was in
        self.busy: set[str] = set()  # memories with a change that waits
        self.outdated: dict[frozenset[str], Suggestion] = {}
        for each in storage.every(survey.here, storage.DECIDED):
            # An approved change may be due again. An approved memory is not, however it was edited since.
            if each.state == "rejected" or not each.targets:
                self.add(each)
        for waiting in review.waiting(survey.here):
            if waiting.out_of_date:
                self.outdated[waiting.suggestion.targets] = waiting.suggestion
            else:
                self.add(waiting.suggestion)

    def add(self, one: Suggestion) -> None:
        self._by_targets[one.targets].append(one)
        if one.state == storage.WAITING:
            self.busy |= one.targets
        elif one.action == "merge":
            for each in one.targets:
                self._apart[each].add(one.id)

    def kept_apart(self, one: str, other: str) -> bool:
        return not self._apart[one].isdisjoint(self._apart[other])

    @cached_property
    def _known_texts(self) -> set[str]:
        """The normal form of each memory. Retired and deleted ones count, as someone wanted those gone."""
        seen = (each for each in self._survey.visible if each.now.project in ("", self._survey.here.key))
        texts = (next((it.fields.text for it in reversed(each.versions) if it.fields.text), "") for each in seen)
        return set(map(similarity.normal_form, texts))

    def has(self, one: Suggestion) -> bool:
        if one.action == "merge":
            rejected = [merge for each in one.targets for merge in self._apart[each]]
            return len(set(rejected)) < len(rejected) or any(
                it.action == "merge" for it in self._by_targets[one.targets]
            )
        wording = Wording(one.fields.text)
        before = (each for each in self._by_targets[one.targets] if each.action == one.action)
        if any(_repeats(one, wording, each, text) for each in before for text in each.texts):
            return True
        return one.action == "add" and wording.key in self._known_texts


def _repeats(one: Suggestion, wording: Wording, earlier: Suggestion, text: str) -> bool:
    if one.action == "edit":
        if not (one.model and earlier.model):
            return one.reason == earlier.reason  # what no model made, the reason spells out
        # Any two edits of a long memory read alike, so what they add must be alike too.
        added = _added(one, one.fields.text)
        added_before = _added(earlier, text)
        if added and added_before and added.isdisjoint(added_before):
            return False
    return (reworded if earlier.state == "rejected" else same)(wording, Wording(text))


def _added(edit: Suggestion, text: str) -> set[str]:
    before = edit.changes[0].before
    return set(Wording(text).stems) - set(Wording(before.text if before else "").stems)
