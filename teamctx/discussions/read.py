"""Reading discussions, for the command line and the web page. Each function returns the `data` of its command."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from core import dates, formats, text, wording
from core.json_values import Record
from core.repo.snapshot import Snapshot
from core.workspace.workspace import Workspace
from teamctx.discussions import cues, lookup, times
from teamctx.discussions.cues import Cue
from teamctx.discussions.discussion import TRANSCRIPT, Discussion
from teamctx.discussions.folding import Distillation
from teamctx.discussions.lookup import Failure

FIRST_CUES = 100
_MOST_WARNINGS = 20


@dataclass(frozen=True)
class Answer:
    data: Record
    warnings: Sequence[str] = ()
    guidance: str = ""


def _snapshot(here: Workspace) -> Snapshot:
    checkout = here.checkout("team")
    if not checkout.exists:
        hint = "Run `ox init`, or import a transcript with `ox conversation import FILE`."
        raise Failure("no_team_context", "This project has no team context on this machine.", hint)
    return Snapshot.of(checkout)


def every(here: Workspace) -> list[Discussion]:
    return lookup.every(_snapshot(here))


def find(here: Workspace, name: str) -> Discussion:
    return lookup.find(lookup.candidates(here, _snapshot(here), name), name)


def distillation_of(discussion: Discussion, *, needed: bool = True) -> Distillation:
    found = discussion.distillation
    if found.failure:
        hint = "" if found.failure.endswith(formats.NEWER) else "`ox doctor` says where to mend it."
        raise Failure("read_error", f"{discussion.path(found.failure)}.", hint)
    if needed and not found.episode:
        hint = "`ox conversation add` writes an atom, and `ox conversation extract` asks a model for them."
        raise Failure("no_distillation", f"{discussion.id} has no topics or atoms yet.", hint)
    return found


def pick(records: dict[str, Record], typed: str, noun: str) -> Record:
    """A topic or an atom, by its id or the end of it."""
    if typed in records:
        return records[typed]
    wanted = typed.strip().lower()
    found = [each for name, each in records.items() if len(wanted) >= 8 and name.lower().endswith(wanted)]
    if len(found) == 1:
        return found[0]
    code = f"{noun}_not_found" if re.fullmatch(r"(tp_|at_)?[0-9a-f-]{8,36}", wanted) else "invalid_id"
    hint = "`ox conversation topics ID` lists its topics, and `ox conversation topic ID TP_ID` their atoms."
    raise Failure(code, f"This discussion has no {noun} {typed[:100]!r}.", hint)


def cues_of(discussion: Discussion, *, needed: bool = True) -> list[Cue]:
    data = discussion.read(TRANSCRIPT)
    if data is None and needed:
        hint = (
            "It has none, or it is kept in Git LFS and could not be fetched. `ox conversation show` gives the summary."
        )
        raise Failure("transcript_not_available", f"The transcript of {discussion.id} is not here.", hint)
    return cues.stored(text.leniently(data or b""))


def _answer(discussion: Discussion, **data: object) -> Answer:
    warnings = [discussion.path(fault) for fault in discussion.distillation.faults[:_MOST_WARNINGS]]
    return Answer({"recording_id": discussion.id, **data}, warnings)


def between(here: Workspace, since: str, until: str = "") -> list[Discussion]:
    first = dates.bound(since, "--since") if since else ""
    last = dates.bound(until, "--until", end=True) if until else None
    return [each for each in lookup.distinct(every(here)) if first <= each.time <= (last or each.time)]


def listed(here: Workspace, limit: int = 20, since: str = "") -> Answer:
    first = dates.bound(since, "--since") if since else ""
    snapshot = _snapshot(here)
    folders = [each.folder for each in lookup.summaries(here, snapshot.commit) if each.time >= first]
    shown = lookup.load(snapshot, folders[: limit or None])
    guidance = "" if folders else "No discussions. `ox conversation import FILE` adds one."
    if len(shown) < len(folders):
        guidance = f"{len(folders) - len(shown):,} more: --limit 0 shows them all."
    return Answer({"conversations": [each.entry() for each in shown], "total": len(folders)}, guidance=guidance)


def show(here: Workspace, name: str, superseded: bool = False) -> Answer:
    discussion = find(here, name)
    folded = discussion.distillation
    details = {"summary": discussion.summary, "episode": folded.episode or None, "atoms": folded.shown(superseded)}
    return _answer(discussion, **discussion.entry(), **details, has_transcript=discussion.read(TRANSCRIPT) is not None)


def topics(here: Workspace, name: str, superseded: bool = False) -> Answer:
    discussion = find(here, name)
    folded = distillation_of(discussion)
    counts = Counter(atom["topic_id"] for atom in folded.shown(superseded))
    counted = [each | {"atom_count": counts[each["id"]]} for each in folded.topics.values()]
    return _answer(discussion, episode=folded.episode, topics=counted)


def topic(here: Workspace, name: str, topic_id: str, superseded: bool = False) -> Answer:
    discussion = find(here, name)
    folded = distillation_of(discussion)
    chosen = pick(folded.topics, topic_id, "topic")
    atoms = [atom for atom in folded.shown(superseded) if atom["topic_id"] == chosen["id"]]
    return _answer(discussion, topic=chosen, atoms=atoms)


def transcript(
    here: Workspace, name: str, span: str = "", start: str = "", end: str = "", full: bool = False
) -> Answer:
    """`span` is N or N-M, and defaults to the cues of a citation. `start` and `end` are times in the recording."""
    selectors = [each for each in (span, start or end, full) if each]
    if len(selectors) > 1:
        raise Failure("invalid_selector", "--cues, --from with --to, and --full exclude each other.", "Give one.")
    if not selectors:
        span = name.partition("#cue=")[2]
    numbers = _parse_span(span) if span else None
    earliest = _parse_offset(start, 0)
    latest = _parse_offset(end, 2**62)
    if earliest > latest:
        raise Failure("invalid_selector", "--from is later than --to.", "Swap them.")
    discussion = find(here, name)
    chosen = cues_of(discussion)
    total = chosen[-1].number if chosen else 0
    guidance = ""
    if numbers:
        if numbers.start > total:
            raise Failure("invalid_selector", f"The transcript has only {wording.count(total, 'cue')}.")
        chosen = [cue for cue in chosen if cue.number in numbers]
    elif start or end:
        if any(cue.start is None for cue in chosen):
            raise Failure("invalid_selector", "This transcript has no times.", "Use --cues.")
        chosen = [cue for cue in chosen if (cue.start or 0) <= latest and (cue.end or 0) > earliest]
    elif not full and total > FIRST_CUES:
        chosen = [cue for cue in chosen if cue.number <= FIRST_CUES]
        guidance = f"These are the first {FIRST_CUES} of {total:,} cues. Use --cues N-M or --full for more."
    data = {"cues": [cue.fields() for cue in chosen], "total_cues": total, "truncated": bool(guidance)}
    return Answer({"recording_id": discussion.id, **data}, guidance=guidance)


def _parse_span(span: str) -> range:
    found = re.fullmatch(r"(\d{1,9})(?:-(\d{1,9}))?", span.strip())
    if found:
        first, last = int(found[1]), int(found[2] or found[1])
        if 1 <= first <= last:
            return range(first, last + 1)
    raise Failure("invalid_selector", f"{span[:40]!r} is not a range of cues.", "Write it as 3 or 3-5, from 1 up.")


def _parse_offset(typed: str, default: int) -> int:
    """In milliseconds."""
    typed = typed.strip().lower()
    if not typed:
        return default
    units = re.fullmatch(r"(?:(\d{1,4})h)?(?:(\d{1,6})m)?(?:(\d{1,8})s?)?", typed)
    if units:
        hours, minutes, seconds = map(int, units.groups("0"))
        return (hours * 3600 + minutes * 60 + seconds) * 1000
    time = times.milliseconds(typed)
    if time is None:
        raise Failure("invalid_selector", f"{typed[:40]!r} is not a time in a recording.", "Write 12:30 or 12m30s.")
    return time
