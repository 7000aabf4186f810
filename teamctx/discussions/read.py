"""Reading discussions, for the command line and the web page. Each function returns the `data` of its command."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from core import dates, text, wording
from core.json_values import Record
from core.repo.snapshot import Snapshot
from core.workspace.workspace import Workspace
from teamctx.discussions import cues, lookup
from teamctx.discussions.cues import Cue
from teamctx.discussions.discussion import TRANSCRIPT, Discussion
from teamctx.discussions.folding import Distillation
from teamctx.discussions.lookup import Failure

FIRST_CUES, _MOST_WARNINGS = 100, 20


@dataclass(frozen=True)
class Answer:
    data: Record
    warnings: Sequence[str] = ()
    guidance: str = ""


def every(here: Workspace) -> list[Discussion]:
    checkout = here.checkout("team")
    if not checkout.exists:
        hint = "Run `ox init`, or import a transcript with `ox conversation import FILE`."
        raise Failure("no_team_context", "This project has no team context on this machine.", hint)
    return lookup.every(Snapshot.of(checkout))


def find(here: Workspace, name: str) -> Discussion:
    return lookup.find(every(here), name)


def folded(discussion: Discussion, *, needed: bool = True) -> Distillation:
    found = discussion.distillation
    if found.failure:
        raise Failure("read_error", f"{discussion.path(found.failure)}.", "`ox doctor` says where to mend it.")
    if needed and not found.episode:
        hint = "`ox conversation add` writes an atom, and `ox conversation extract` asks a model for them."
        raise Failure("no_distillation", f"{discussion.id} has no topics or atoms yet.", hint)
    return found


def one_of(records: dict[str, Record], typed: str, noun: str) -> Record:
    """A topic or an atom, by its id or the end of it."""
    wanted = typed.strip().lower()
    found = [each for name, each in records.items() if len(wanted) >= 8 and name.lower().endswith(wanted)]
    if record := records.get(typed) or (found[0] if len(found) == 1 else None):
        return record
    code = f"{noun}_not_found" if re.fullmatch(r"(tp_|at_)?[0-9a-f-]{8,36}", wanted) else "invalid_id"
    hint = "`ox conversation topics ID` lists its topics, and `ox conversation topic ID TP_ID` their atoms."
    raise Failure(code, f"This discussion has no {noun} {typed[:100]!r}.", hint)


def said(discussion: Discussion, *, needed: bool = True) -> list[Cue]:
    data = discussion.read(TRANSCRIPT)
    if data is None and needed:
        hint = "It has none, or only a pointer into an LFS store. `ox conversation show` gives the summary."
        raise Failure("transcript_not_available", f"The transcript of {discussion.id} is not here.", hint)
    return cues.stored(text.leniently(data or b""))


def _about(discussion: Discussion, **data: object) -> Answer:
    faults = filter(None, (discussion.distillation.failure, *discussion.distillation.skipped[:_MOST_WARNINGS]))
    return Answer({"recording_id": discussion.id, **data}, [*map(discussion.path, faults)])


def between(here: Workspace, since: str, until: str = "") -> list[Discussion]:
    first = dates.bound(since, "--since") if since else ""
    last = dates.bound(until, "--until", end=True) if until else None
    return [each for each in lookup.distinct(every(here)) if first <= each.time <= (last or each.time)]


def listed(here: Workspace, limit: int = 20, since: str = "") -> Answer:
    found = between(here, since)
    shown = found[: limit or None]
    guidance = "" if found else "No discussions. `ox conversation import FILE` adds one."
    if len(shown) < len(found):
        guidance = f"{len(found) - len(shown):,} more: --limit 0 shows them all."
    return Answer({"conversations": [each.entry() for each in shown], "total": len(found)}, guidance=guidance)


def show(here: Workspace, name: str, superseded: bool = False) -> Answer:
    one = find(here, name)
    found, has_transcript = one.distillation, one.read(TRANSCRIPT) is not None
    details = {"summary": one.summary, "episode": found.episode or None, "atoms": found.shown(superseded)}
    return _about(one, **one.entry(), **details, has_transcript=has_transcript)


def topics(here: Workspace, name: str, superseded: bool = False) -> Answer:
    found = folded(one := find(here, name))
    owners = [atom["topic_id"] for atom in found.shown(superseded)]
    counted = [each | {"atom_count": owners.count(each["id"])} for each in found.topics.values()]
    return _about(one, episode=found.episode, topics=counted)


def topic(here: Workspace, name: str, topic_id: str, superseded: bool = False) -> Answer:
    found = folded(one := find(here, name))
    chosen = one_of(found.topics, topic_id, "topic")
    return _about(
        one, topic=chosen, atoms=[each for each in found.shown(superseded) if each["topic_id"] == chosen["id"]]
    )


def transcript(
    here: Workspace, name: str, span: str = "", start: str = "", end: str = "", full: bool = False
) -> Answer:
    """`span` is N or N-M, and defaults to the cues of a citation. `start` and `end` are times in the recording."""
    if sum(map(bool, (span, start or end, full))) > 1:
        raise Failure("invalid_selector", "--cues, --from with --to, and --full exclude each other.", "Give one.")
    span = span or ("" if start or end or full else name.partition("#cue=")[2])
    numbers, (earliest, latest) = _numbers(span) if span else None, (_offset(start, 0), _offset(end, 2**62))
    if earliest > latest:
        raise Failure("invalid_selector", "--from is later than --to.", "Swap them.")
    chosen = whole = said(one := find(here, name))
    total, guidance = whole[-1].number if whole else 0, ""
    if numbers:
        if numbers.start > total:
            raise Failure("invalid_selector", f"The transcript has only {wording.count(total, 'cue')}.")
        chosen = [cue for cue in whole if cue.number in numbers]
    elif start or end:
        if any(cue.start is None for cue in whole):
            raise Failure("invalid_selector", "This transcript has no times.", "Use --cues.")
        chosen = [cue for cue in whole if (cue.start or 0) <= latest and (cue.end or 0) > earliest]
    elif not full and total > FIRST_CUES:
        chosen = [cue for cue in whole if cue.number <= FIRST_CUES]
        guidance = f"These are the first {FIRST_CUES} of {total:,} cues. Use --cues N-M or --full for more."
    data = {"cues": [cue.fields() for cue in chosen], "total_cues": total, "truncated": bool(guidance)}
    return Answer({"recording_id": one.id, **data}, guidance=guidance)


def _numbers(span: str) -> range:
    found = re.fullmatch(r"(\d{1,9})(?:-(\d{1,9}))?", span.strip())
    if not found or not 1 <= int(found[1]) <= int(found[2] or found[1]):
        raise Failure("invalid_selector", f"{span[:40]!r} is not a range of cues.", "Write it as 3 or 3-5, from 1 up.")
    return range(int(found[1]), int(found[2] or found[1]) + 1)


def _offset(typed: str, default: int) -> int:
    if not (typed := typed.strip().lower()):
        return default
    if units := re.fullmatch(r"(?:(\d{1,4})h)?(?:(\d{1,6})m)?(?:(\d{1,8})s?)?", typed):
        return sum(int(part or 0) * size for part, size in zip(units.groups(), (3_600_000, 60_000, 1000), strict=True))
    if (time := cues.milliseconds(typed)) is None:
        raise Failure("invalid_selector", f"{typed[:40]!r} is not a time in a recording.", "Write 12:30 or 12m30s.")
    return time
