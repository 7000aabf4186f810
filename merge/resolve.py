"""Saves what a person decided about conflicts, and takes decisions back. The commands and the page both call this."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from core import clock, ids, locks, secrets, wording
from core.errors import BadInput, NeedsPerson
from core.repo import hand_edits, history, store, worktree
from core.repo.checkout import Checkout
from core.repo.identity import Author
from core.repo.pending import Write
from core.repo.snapshot import Snapshot
from merge import checks, conflicts
from merge.conflicts import Conflict, Folder, Resolution
from merge.deciding import answers, today, undo
from merge.deciding.answers import OtherChanges, Outcome, Pick
from merge.deciding.case import Case, Today
from merge.policy import OWN_FOLDER

Take = Literal["local", "remote", "both"]
LONGEST_WHY = 1000  # characters
_TO_KEEP = "To get them, reopen it and add --from-current."
_SYNC_WAITS = 180  # seconds


@dataclass(frozen=True)
class Decision:
    case: Case
    outcome: Outcome
    how: str
    copy: str = ""  # the path under which the local version is kept too

    @property
    def remarks(self) -> list[str]:
        """What the person may not expect of it."""
        case, result = self.case, self.outcome.result
        path = case.today.path
        if self.copy:
            return []
        if case.is_whole:
            is_kept = case.clashes[0].is_edited and result == case.today.data
            return [f"{path} has changed since it was parked, and stays as it is today."] if is_kept else []
        edited = [clash for clash in case.clashes if clash.is_edited and clash.today and clash.today in (result or b"")]
        remarks = [
            f"{path}, line {clash.line}, was edited after the parking, and that edit stays: {_quoted(clash.today)}"
            for clash in edited
        ]
        waiting = [case.frame.slots[number].at.start for number, text in case.waiting.items() if text]
        left_out = set(waiting) - set(self.outcome.brought)
        if left_out:
            number = wording.count(len(left_out), "other change")
            remarks.append(f"{path} lacks {number} from {case.conflict.side_name('local')} version. {_TO_KEEP}")
        return remarks


def _quoted(text: bytes | None) -> str:
    return '"' + wording.shortened((text or b"").decode(errors="replace"), 120) + '"'


def require_readable(conflict: Conflict) -> None:
    if not conflict.is_readable:
        raise BadInput(f"The conflict in {conflict.path} cannot be resolved: {conflict.reason}.", "Run `ox doctor`.")


def by_picks(case: Case, picks: Sequence[Pick], how: str) -> Decision:
    """A pick for each of the case's clashes."""
    outcome = answers.by_picks(case, picks)
    if outcome.result and outcome.result != case.today.data and any(pick.is_typed for pick in picks):
        _require_fit_to_commit(case, outcome.result)
    return Decision(case, outcome, how)


def by_file(case: Case, content: bytes, seen: bytes | None, others: OtherChanges = "as given") -> Decision:
    """A whole file, which the person wrote from the version `seen`."""
    versions = case.versions
    require_editable(case)
    if not content.strip() and all(side and side.strip() for side in (versions.remote, versions.local)):
        raise BadInput(
            f"Not saved: the text is empty, and would wipe {versions.path}.", "Give the whole resolved file."
        )
    _require_fit_to_commit(case, content, seen)
    return Decision(case, answers.by_file(case, content, seen, others), "edited")


def require_fit_text(case: Case, text: bytes) -> None:
    """Raises unless a person's text for one clash is free of conflict markers and secrets."""
    sides = b"\n".join(side or b"" for side in (case.versions.remote, case.versions.local, case.today.data))
    why = hand_edits.objection(text, sides)
    if why:
        raise BadInput(f"That text was not saved: {why}.", "Nothing was changed. Correct it and try again.")


def require_editable(case: Case) -> None:
    if not case.conflict.plain_files:
        raise BadInput(
            f"{case.conflict.path} cannot be resolved by editing: {case.conflict.reason}.",
            "Use `--take remote`, `--take local`, or `--take local --to PATH`.",
        )


def _require_fit_to_commit(case: Case, content: bytes, seen: bytes | None = None) -> None:
    versions = case.versions
    sides = b"\n".join(side or b"" for side in (versions.remote, versions.local, case.today.data, seen))
    why = checks.failure(versions, content) or hand_edits.objection(content, sides, versions.path)
    if why:
        raise BadInput(f"{case.today.path} was not saved: {why}.", "Nothing was changed. Correct it and try again.")


@dataclass
class Batch:
    """Decisions in one repository that become one commit. Each sees the files as those before it left them."""

    checkout: Checkout
    decisions: list[Decision] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._files = today.Files(self.checkout)
        self._decided: dict[str, Today] = {}

    def case(self, folder: Folder) -> Case:
        require_readable(folder.conflict)
        now = self._files.of(folder)
        return Case(folder, now if folder.conflict.stops_the_sync else self._decided.get(now.path, now))

    def by_copy(self, case: Case, to: str) -> Decision:
        """Keeps the local version under another name, and leaves the file that is in place as it is."""
        if case.versions.local is None:
            raise BadInput("The local side deleted the file, so there is no version to keep.", "Take a side instead.")
        if not worktree.is_safe(to) or to.startswith(OWN_FOLDER):
            raise BadInput(f"{to!r} is not a path inside the checkout.", "Choose another path.")
        if today.is_taken(self._files.head, to) or self._files.tree.mode(to):
            raise BadInput(f"{to} is already taken.", "Choose another path.")
        as_it_is = Outcome(
            [slot.was for slot in case.frame.slots], case.today.data, case.today.mode, [], case.today.data
        )
        return Decision(case, as_it_is, f"local saved as {to}", to)

    def add(self, decision: Decision) -> None:
        self.decisions.append(decision)
        now = decision.case.today
        self._decided[now.path] = replace(now, data=decision.outcome.result, mode=decision.outcome.mode)

    def save(self, author: Author, why: str = "") -> None:
        require_sayable(why)
        head = Snapshot.of(self.checkout)
        decisions = [each for each in self.decisions if not _is_saved(head, each)]
        writes = []
        on_this_machine = {}
        for each in decisions:
            case = each.case
            record = _record(each, author, why)
            if each.copy:
                writes.append(Write(each.copy, case.versions.local, mode=case.conflict.mode("local")))
            if case.conflict.parked:
                writes += _record_writes(case.conflict.id, record)
                writes += _file_writes(case.today, each.outcome.result, each.outcome.mode)
            else:
                on_this_machine[case.conflict.id] = record
        if writes:
            store.save(self.checkout, writes, _message(decisions, why), author)
        for name, record in on_this_machine.items():
            conflicts.store_aborted(self.checkout, name, record)


def require_sayable(why: str) -> None:
    if len(why) > LONGEST_WHY:
        raise BadInput(f"The reason is longer than {LONGEST_WHY:,} characters.", "Nothing was changed. Shorten it.")
    for secret in secrets.find_all(why):
        raise BadInput(f"The reason holds a secret ({secret.kind}).", "Nothing was changed. Leave it out.")


def _is_saved(head: Snapshot, decision: Decision) -> bool:
    """True for the repeat of a decision that a crash left waiting. Raises if anyone has decided otherwise meanwhile."""
    case = decision.case
    latest = conflicts.parked(head, case.conflict.id) if case.conflict.parked else None
    if latest is None or latest.conflict.resolutions == case.conflict.resolutions:
        return False
    if {each.chosen for each in latest.conflict.resolutions} == {_id(case.frame.render(decision.outcome.texts))}:
        return True
    raise NeedsPerson(
        f"Someone decided the conflict in {case.conflict.path} meanwhile.",
        f"Nothing was changed. See `ox conflicts show {ids.short(case.conflict.id)}`.",
    )


def _id(data: bytes | None) -> str | None:
    return None if data is None else history.blob_id(data)


def _record(decision: Decision, author: Author, why: str) -> dict[str, bytes]:
    case, outcome = decision.case, decision.outcome
    now = case.today
    # After an aborted sync no file is written yet, so the version holds the person's other edits too.
    chosen = case.frame.render(outcome.texts) if case.conflict.parked else outcome.result
    resolution = Resolution(
        id=ids.new(),
        by=author.name,
        at=clock.stamp(),
        how=decision.how,
        chosen=_id(chosen),
        onto=_id(now.data),
        result=_id(outcome.result),
        replaces=[each.id for each in case.conflict.resolutions],
        why=why,
        texts=None if case.is_whole else _decoded(outcome.texts),
        brought=outcome.brought,
        moved_to=now.path if now.path != case.conflict.path else "",
        mode_before=now.mode if now.mode != outcome.mode else "",
        copy=decision.copy,
        written=None if case.is_whole or outcome.written is None else _decoded(outcome.written),
    )
    before = now.data if now.data != case.versions.remote else None
    after = outcome.after if outcome.after != chosen and not case.is_whole else None
    return conflicts.resolution_files(resolution, chosen, before, after)


def _decoded(texts: Sequence[bytes | None]) -> list[str]:
    return [(text or b"").decode(errors="replace") for text in texts]


def _record_writes(name: str, files: dict[str, bytes]) -> list[Write]:
    return [Write(f"{conflicts.FOLDER}/{name}/{file}", data) for file, data in files.items()]


def _file_writes(now: Today, result: bytes | None, mode: str) -> list[Write]:
    if result == now.data and (result is None or mode == now.mode):
        return []
    return [Write(now.path, result, replaces=None if now.mode == history.SUBMODULE else now.data, mode=mode)]


def _message(decisions: Sequence[Decision], why: str) -> str:
    named = [ascii(f"{each.case.today.path} ({each.how})")[1:-1] for each in decisions]
    is_single = len(named) == 1
    subject = named[0] if is_single else wording.count(len(named), "conflict")
    paragraphs = [f"resolve: {subject}", _one_line(why), "" if is_single else "\n".join(named)]
    return "\n\n".join(filter(None, paragraphs)) + "\n"


def _one_line(why: str) -> str:
    """It cannot pass for one of ox's trailers."""
    return why and "Why: " + " ".join(why.replace("\0", " ").split())


@dataclass(frozen=True)
class Reopened:
    conflict: Conflict
    before: Today
    undone: undo.Undone


def reopen(
    checkout: Checkout, folders: Sequence[Folder], author: Author, why: str, is_record: Callable[[str], bool]
) -> list[Reopened]:
    """Takes back the decisions on closed conflicts, the newest first, in one commit."""
    require_sayable(why)
    # A sync that is applying a decision must end first.
    with locks.held(checkout.own / "sync.lock", _SYNC_WAITS):
        today.commit_edits(checkout, (each.conflict.path for each in folders), is_record)
        latest = {each.conflict.id: each for each in conflicts.every(checkout)}
        files = today.Files(checkout)
        changed: dict[str, Today] = {}
        writes: list[Write] = []
        reopened = []
        for folder in folders:
            conflict = folder.conflict
            if conflict.id not in latest or latest[conflict.id].conflict != conflict:
                raise NeedsPerson(f"The conflict in {conflict.path} has changed meanwhile.", "Look at it again.")
        for folder in sorted(folders, key=lambda each: each.conflict.resolutions[0].id, reverse=True):
            now = files.of(folder)
            now = changed.get(now.path, now)
            undone = undo.Undone(now.data, now.mode, [], True)
            if not folder.conflict.stops_the_sync:
                undone = undo.of(Case(folder, now))
            changed[now.path] = replace(now, data=undone.result, mode=undone.mode)
            reopened.append(Reopened(folder.conflict, now, undone))
            writes += _undo_writes(checkout, reopened[-1], author, why) + _copy_removals(files, folder)
        if writes:
            paths = wording.some([ascii(each.before.path)[1:-1] for each in reopened])
            store.save(checkout, writes, f"reopen: {paths}\n\n{_one_line(why)}".strip() + "\n", author)
        for each in reopened:
            if each.conflict.stops_the_sync:
                conflicts.store_aborted(checkout, each.conflict.id, _undo_record(each, author, why))
            elif each.conflict.applied:
                conflicts.drop_applied(checkout, each.conflict.id)
    return reopened


def _undo_writes(checkout: Checkout, reopened: Reopened, author: Author, why: str) -> list[Write]:
    conflict = reopened.conflict
    if conflict.stops_the_sync:
        return []
    record = _undo_record(reopened, author, why)
    if conflict.applied:  # the sync is long over, so from here on it is parked like any other
        record |= conflicts.applied_files(checkout, conflict.id)
    return _record_writes(conflict.id, record) + _file_writes(
        reopened.before, reopened.undone.result, reopened.undone.mode
    )


def _undo_record(reopened: Reopened, author: Author, why: str) -> dict[str, bytes]:
    conflict, now, undone = reopened.conflict, reopened.before, reopened.undone
    name = ids.new()
    resolution = Resolution(
        id=name,
        by=author.name,
        at=clock.stamp(),
        how="reopened",
        chosen=None,
        onto=_id(now.data),
        result=_id(undone.result),
        replaces=[*(each.id for each in conflict.resolutions), name],
        why=why,
        brought=undone.stayed,
        kept_edit=not undone.is_complete,
        moved_to=now.path if now.path != conflict.path else "",
    )
    return conflicts.resolution_files(resolution, None)


def _copy_removals(files: today.Files, folder: Folder) -> list[Write]:
    """A copy of the local version goes again, unless someone has edited it."""
    copies = [files.at(each.copy) for each in folder.conflict.resolutions if each.copy]
    return [
        write for each in copies if each.data == folder.read("local") for write in _file_writes(each, None, each.mode)
    ]
