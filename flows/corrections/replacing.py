"""Replaces records with a successor, and takes that back.

A memory is retired by a new version, which the first release and a review both understand. An observation or a document
gets a ruling. So does a memory whose successor is a branch's fact, since everyone else keeps it until the merge.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from core import ids
from core.errors import BadInput, NeedsPerson
from core.repo import store
from core.repo.pending import Write
from core.search import records, standing
from core.search.document import Document
from core.search.standing import Effect
from core.workspace import branch_work
from core.workspace.workspace import Workspace
from flows.sync import branch_facts
from recall import related
from teamctx import named, rulings
from teamctx.memories import lookup, rows, rules, visibility
from teamctx.memories.editor import Editor
from teamctx.named import Record
from teamctx.rulings import Ruling


@dataclass
class Terms:
    """What a successor replaces, and who sees it. Making one checks all of it, before anything is written."""

    editor: Editor
    kind: str  # of the successor's repository
    replaced: list[Record]
    conditions: list[Mapping[str, object]]  # of the successor's holds
    repeats: list[str] = field(init=False)  # other observations that say the same as a replaced one

    def __post_init__(self) -> None:
        # The limits of an agent's tools hold in its shell too, since it may replace a note in passing.
        self.editor = replace(self.editor, limited=self.editor.limited or bool(self.editor.agent))
        for old in self.replaced:
            self._check(old)
        said = [each for each in self.replaced if each.observation]
        root = str(self.editor.here.root)
        self.repeats = [name for each in said for name in related.repeats(root, each.title, each.project)]

    @classmethod
    def of_new(
        cls, editor: Editor, kind: str, replaces: Sequence[str], branch_only: bool, *, is_draft: bool = False
    ) -> "Terms":
        here = editor.here
        conditions: list[Mapping[str, object]] = []
        if branch_only:
            conditions.append(branch_work.describe(str(here.root), here.key).as_data())
        if is_draft and replaces:
            conditions.append({"author": here.author.name})
        return cls(editor, kind, _find_all(here, replaces), conditions)

    @property
    def branch(self) -> str:
        return next((str(each["branch"]) for each in self.conditions if "branch" in each), "")

    def _check(self, old: Record) -> None:
        editor = self.editor
        short = ids.short(old.id)
        if self.kind == "personal" and old.checkout.kind == "team":
            raise BadInput(
                f"A personal memory cannot replace {short}, which the team shares.",
                "Nothing was changed. Give the new one the scope project or team.",
            )
        if editor.limited and old.project not in ("", editor.here.key):
            raise BadInput(f"An agent may not replace {short}, which is another project's.", "Nothing was changed.")
        if not old.stored:
            return
        editor.check_may_retire(old.stored)
        if self.branch and old.checkout.kind == "team" and editor.needs_review:
            raise NeedsPerson(
                f"This team reviews what agents change, and a branch's fact would replace {short} with no review.",
                "Nothing was changed. Record it without --replaces, and ask your user to run `ox memory replace`.",
            )

    def writes(self, successors: list[str], kind: str = "", *, with_holds: bool = True) -> list[Write]:
        """The rulings for one repository: by default the successors' own, to go into one commit with them."""
        ours = [each for each in self.replaced if each.checkout.kind == (kind or self.kind)]
        names = [each.id for each in ours if self.branch or not each.stored]
        names += self.repeats if any(each.observation for each in ours) else []
        replaces = tuple(name for name in dict.fromkeys(names) if name not in successors)
        found = [Ruling(holds=tuple(successors), condition=each) for each in self.conditions if with_holds]
        if replaces:
            retracts = () if self.conditions else replaces
            found.append(Ruling(retracts, replaces=replaces, successor=successors[0], session=self.editor.session))
        elif kind:
            return []
        return [rulings.new_file(each, self.editor.here.author) for each in found]

    def finish(self, successor: str) -> list[Record]:
        """Does what could not go into the successor's commit. Returns the replaced records."""
        if self.kind == "team":
            _save(self.editor.here, "personal", self.writes([successor], "personal"), "replace: a memory")
        return [
            named.of_memory(self.editor.supersede(old.stored, successor)) if old.stored and not self.branch else old
            for old in self.replaced
        ]


def _find_all(here: Workspace, typed: Sequence[str]) -> list[Record]:
    found = (named.find(here, each) for names in typed for each in names.split(","))
    return list({each.id: each for each in found}.values())


def _save(here: Workspace, kind: str, writes: Sequence[Write], subject: str) -> None:
    if writes:
        store.save(here.open(kind), writes, f"{subject}\n", here.author)


def replace_by(editor: Editor, typed: Sequence[str], typed_successor: str) -> tuple[list[Record], Record]:
    """For a successor that is recorded already."""
    here = editor.here
    successor = named.find(here, typed_successor)
    replaced = _find_all(here, typed)
    if any(each.id == successor.id for each in replaced):
        raise BadInput("A record cannot replace itself.", "Name the newer one with --by.")
    effects = effects_on(here, successor)
    _check_is_current(successor, effects)
    conditions: list[Mapping[str, object]] = [json.loads(it.other) for it in effects if it.how == standing.HELD]
    memory = successor.stored.memory if successor.stored else None
    is_held = bool(conditions)
    if memory and len(memory.drafts) == len(memory.versions) and not any(map(rulings.is_for_review, _holds(effects))):
        conditions.append({"author": here.author.name})
        is_held = False
    terms = Terms(editor, successor.checkout.kind, replaced, conditions)
    writes = terms.writes([successor.id], with_holds=not is_held)
    # A teammate may have chosen the other way at the same time. This choice was made with both in view.
    overruled = [each for each in effects_on(here, successor, holding=False) if each.how in standing.WITHDRAWALS]
    if overruled:
        writes.append(rulings.new_file(Ruling(undoes=rulings.undoing(overruled), session=editor.session), here.author))
    _save(here, successor.checkout.kind, writes, f"replace: {ids.short(replaced[0].id)}")
    return terms.finish(successor.id), successor


def _holds(effects: Sequence[Effect]) -> list[Effect]:
    return [each for each in effects if each.how == standing.HELD]


def _check_is_current(successor: Record, effects: Sequence[Effect]) -> None:
    why = next((each.how for each in effects if each.how in standing.WITHDRAWALS), "")
    if successor.stored:
        rules.check_format(successor.stored.memory)
        state = successor.stored.memory.now.state
        why = (
            why or visibility.why_hidden(rows.document(successor.stored.memory)) or ("" if state == "active" else state)
        )
    if why:
        short = ids.short(successor.id)
        raise BadInput(
            f"{short} is {'retracted' if why == standing.LOST else why} itself, so it cannot replace anything.",
            f"Nothing was changed. To bring it back: ox memory restore {short}",
        )


def effects_on(here: Workspace, record: Record, *, holding: bool = True) -> list[Effect]:
    with records.opened(here, rulings.SOURCE, record.checkout.kind) as searcher:
        return records.effects_on(searcher, [record.id], holding=holding)


def standing_of(here: Workspace, record: Record) -> Document:
    """A document with no text, whose state, note and details say whether the record is current here."""
    found = Document(id=record.id, kind=record.kind, path="", text="")
    with records.opened(here, rulings.SOURCE, record.checkout.kind) as searcher:
        records.mark_standing(searcher, [found])
    return found


def restore(editor: Editor, record: Record) -> tuple[Record, bool]:
    """Makes a replaced, retracted, stale or retired record current again. Returns whether that changed anything."""
    here = editor.here
    is_out = any(each.how != standing.HELD for each in effects_on(here, record))
    if is_out and record.stored and record.checkout.kind == "team" and editor.needs_review:
        raise NeedsPerson(
            "This team reviews what agents change, so only a person can restore that.", "Ask your user to."
        )
    if is_out:
        withdrawals = [it for it in effects_on(here, record, holding=False) if it.how in standing.WITHDRAWALS]
        retractions = {each.ruling for each in withdrawals if each.how == standing.RETRACTED}
        ruling = Ruling(
            undoes=rulings.undoing([*withdrawals, *_revivals(here, record, retractions)]), session=editor.session
        )
        rulings.record(record.checkout, ruling, here.author, f"restore: {record.kind} {ids.short(record.id)}")
        for stored in lookup.once_replaced_by(here, record.id) if retractions else ():
            editor.supersede(stored, record.id)
    if not record.stored:
        return record, is_out
    restored = editor.restore(record.stored)
    return named.of_memory(restored), is_out or restored is not record.stored


def _revivals(here: Workspace, record: Record, retractions: set[str]) -> list[Effect]:
    """How these retractions of the record brought back what it had replaced."""
    with records.opened(here, rulings.SOURCE, record.checkout.kind) as searcher:
        predecessors = {each.id for each in records.replaced_by(searcher, [record.id])}
        effects = records.effects_on(searcher, predecessors, holding=False)
    return [each for each in effects if each.how == standing.UNDONE and each.ruling in retractions]


def confirm(editor: Editor, record: Record) -> tuple[Record, bool]:
    """It is true of the code as that is here: a memory's citations are renewed.

    The fact of an abandoned branch becomes one for everyone. Returns whether anything changed.
    """
    here = editor.here
    abandoned = [each.hold for each in branch_facts.abandoned(here) if each.hold.id == record.id]
    details = standing_of(here, record).details
    if "branch_only" in details and "set_aside" in details and not abandoned:
        raise BadInput(
            f"It is true only of the branch {details['branch_only']}, which is still open.", "Confirm it there."
        )
    if abandoned and editor.agent:
        raise NeedsPerson("Only a person can give an abandoned branch's fact to everyone.", "Ask your user to.")
    if abandoned:
        ruling = Ruling(undoes=rulings.undoing(abandoned))
        rulings.record(record.checkout, ruling, here.author, f"confirm: {record.kind} {ids.short(record.id)}")
    if not record.stored:
        return record, bool(abandoned)
    confirmed = editor.confirm(record.stored)
    return named.of_memory(confirmed), bool(abandoned) or confirmed is not record.stored


def find(here: Workspace, typed: str, *, deleted: bool = False) -> Record:
    """As `named.find`, for the commands that took only memories: a name that fits a memory means that memory."""
    try:
        stored = lookup.find(here, typed, deleted=deleted)
    except BadInput as error:
        try:
            record = named.find(here, typed)
        except BadInput:
            raise error from None
        if record.stored:
            raise
        return record
    rules.check_format(stored.memory)
    return named.of_memory(stored)
