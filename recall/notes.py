"""Which notes to offer at a moment: a prompt, a file or a failure.

The moment's wording never decides whether ox looks. Every candidate gets a verdict, which `ox agent explain` shows.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from datetime import timedelta

from core import clock, globs
from core.search import by_file, evidence, ranking
from core.search.document import DISTILLED, STALE, SUPERSEDED, Document
from core.search.evidence import Evidence, Question
from core.search.index import Filters
from core.search.ranking import Hit
from core.search.searcher import Searcher
from core.workspace import worktrees
from core.workspace.scope import CODE
from recall import project_docs
from recall.session import Session, name
from teamctx.handbook.source import applies_to
from teamctx.memories import visibility

PROMPT, FILE, FAILURE = "prompt", "file", "failure"
MOST_HITS = 4
MOST_FILES = 20  # of one tool call
_LONGEST_TITLE = 200
_SENTENCE_END = r"\n|[.!?](?:\s|$)|[。！？]"
_LAST_LINES, _ERROR_LINES, _LONGEST_LINE = 10, 15, 400
_ERROR_SIGNS = ("err", "fail", "fatal", "exception", "panic", "denied", "refused", "cannot", "not ", "timed out")
_ERROR_CODE = r"\b(?:[A-Z]{1,5}\d{3,6}|E(?!RROR|XPECT|XCEPT)[A-Z]{3,})\b"  # TS2589, EPERM
_FILE_KINDS = ("memory", "observation", "rule", "decision")
_FILE_CANDIDATES = 200
_FILE_RANKED = 40
_TIES = (by_file.COVERS, by_file.NAMES_FILE, by_file.NAMES_PATH, by_file.CITES)  # the closest last


class Moment:
    """A prompt, or else a tool call: the files that it touched, and the output of its command if that failed."""

    def __init__(
        self, *, prompt: str | None = None, files: Sequence[str] = (), command: str = "", failure: str = ""
    ) -> None:
        self.prompt = prompt
        self.files = files
        self.command = command
        self.failure = failure

    def within(self, root: str) -> "Moment":
        """With its files counted from the project's root, and without those that lie outside."""
        paths = (worktrees.relative(each, root) for each in self.files[:MOST_FILES])
        inside = [path for path in dict.fromkeys(paths) if path.partition("/")[0] not in (".", "..")]
        return Moment(prompt=self.prompt, files=inside, command=self.command, failure=self.failure)


class Verdict:
    def __init__(self, hit: Hit, reason: str, offered: bool) -> None:
        self.hit = hit
        self.reason = reason
        self.offered = offered

    def refuse(self, reason: str) -> None:
        self.reason = reason
        self.offered = False


class Chooser:
    """Chooses for one session. With `explain`, it also looks at the records that agents are never offered.

    `loads` are the patterns of the rules files that the agent reads by itself.
    """

    def __init__(
        self, searcher: Searcher, session: Session, *, explain: bool = False, loads: Sequence[str] = ()
    ) -> None:
        self.loads = loads
        self.searcher = searcher
        self.session = session
        self.explain = explain
        self.project = searcher.view.key
        oldest = _days_ago(searcher.view.settings["recall.days"])
        oldest_murmur = _days_ago(searcher.view.settings["recall.murmur_days"])
        self.since_by_kind = {"session": oldest, "plan": oldest, "feedback": oldest, "murmur": oldest_murmur}
        self.topic: list[str] = []  # the last prompt's words, for the session to keep

    def judge(self, moment: Moment) -> Iterator[tuple[str, Verdict]]:
        """Each verdict, with the kind of moment that it belongs to. A failure's notes come before a file's."""
        settings = self.searcher.view.settings
        if moment.prompt:
            yield from ((PROMPT, each) for each in self.for_prompt(moment.prompt))
        if moment.failure and settings["recall.on_failure"]:
            for verdict in self.for_failure(moment.command, moment.failure):
                if verdict.offered:
                    self.session.shown.add(name(verdict.hit))
                yield FAILURE, verdict
        if moment.files and settings["recall.on_file"]:
            yield from ((FILE, each) for each in self.for_files(moment.files))

    def for_prompt(self, prompt: str) -> list[Verdict]:
        prompt = _ends(prompt, 8000, 4000)
        title, _, body = prompt.strip().partition("\n")
        titled = bool(body) and len(title) <= _LONGEST_TITLE
        sentences = [title, *re.split(_SENTENCE_END, body)] if titled else re.split(_SENTENCE_END, prompt)
        question = Question(self.searcher, sentences, titled=titled)
        self.topic = question.known_words
        if not self.searcher.view.settings["recall.on_prompt"]:
            return []
        return self._choose(map(self._judge, self._weigh(question)))

    def for_failure(self, command: str, output: str) -> list[Verdict]:
        lines = _telling_lines(output)
        # "path:12: TypeError: the message" is found by its message, whatever stands before it.
        clauses = (clause for line in lines if ": " in line for clause in line.split(": ")[1:])
        question = Question(self.searcher, dict.fromkeys([command[:_LONGEST_LINE], *lines, *clauses]))
        rare = {question.word_of[stem] for stem, count in question.frequencies.items() if count <= MOST_HITS}
        rare_codes = {code for code in re.findall(_ERROR_CODE, "\n".join(lines)) if code.lower() in rare}
        found = self._weigh(question)
        for each in found:
            # In capitals, since ENABLED in a command's output has the look of a code too.
            named = rare_codes.intersection(re.findall(_ERROR_CODE, each.hit.document.text)) if rare_codes else ()
            if named and each.strength < evidence.BAR:  # an error's code is evidence enough
                each.strength = each.hit.score = evidence.BAR
                each.words = list(named)
        return self._choose(map(self._judge, found))

    def for_files(self, paths: Sequence[str]) -> list[Verdict]:
        """`paths` count from the project's root. The session's prompts only put the notes in order."""
        filters = Filters(kinds=_FILE_KINDS, superseded=self.explain)
        hits = self.searcher.each(
            lambda index: by_file.candidates(index, paths, filters, self.project, _FILE_CANDIDATES)
        )
        ties = self._ties(hits, paths)
        if self.session.topic and len(ties) > 1:
            question = Question(self.searcher, [" ".join(self.session.topic)])
            if len(ties) > _FILE_RANKED:  # too many to read: the closest, and those that the prompt finds
                closest = sorted(ties, key=lambda hit: _TIES.index(ties[hit][0]), reverse=True)[:_FILE_RANKED]
                ties = {hit: ties[hit] for hit in closest} | self._ties(question.candidates(filters), paths)
            question.rank(list(ties))
        verdicts = []
        for hit, (tie, path) in ties.items():
            hit.score = (hit.score + _TIES.index(tie) / 20) * ranking.trust(hit.document, self.project)
            reason = self._why_hidden(hit.document)
            verdicts.append(Verdict(hit, reason or f"it {tie} {path}", not reason))
        _refuse_imported_copies(verdicts)
        # Every rule for the file applies, so rules take no note's place, and those that were shown make way for more.
        rules = [each for each in verdicts if each.hit.document.kind == "rule" and each.hit.document.files]
        for each in rules:
            if each.offered and name(each.hit) in self.session.shown:
                each.refuse("the session has been shown it")
        return self._choose(rules) + self._choose(each for each in verdicts if each not in rules)

    def _ties(self, hits: Iterable[Hit], paths: Sequence[str]) -> dict[Hit, tuple[str, str]]:
        """For each hit that is about one of the files: how, and which."""
        ties = {}
        for hit in hits:
            note = hit.document
            # A team's memory may cite a file of the same name in another project.
            citations = note.details.get("citations", ())
            foreign = [each["path"] for each in citations if each["project"] not in ("", self.project)]
            named = [each for each in note.files if each not in foreign]
            excepted = note.details.get("except_files", ())
            touched = [path for path in paths if not any(globs.covers(each, path) for each in excepted)]
            tie = by_file.tie(named, f"{note.title} {note.text}", touched)
            is_touched = hit.repo.kind == CODE and note.path in paths
            if tie and not is_touched and note.project in ("", self.project):
                ties[hit] = tie
        return ties

    def _weigh(self, question: Question) -> list[Evidence]:
        hits = question.candidates(Filters(distilled=False, since_by_kind=self.since_by_kind))
        if self.explain:
            hidden = question.candidates(Filters(superseded=True))
            hits += [hit for hit in hidden if self._why_hidden(hit.document)]
        return question.weigh(hits)

    def _judge(self, found: Evidence) -> Verdict:
        hit = found.hit
        hit.score *= ranking.trust(hit.document, self.project)
        hidden = self._why_hidden(hit.document)
        if hidden:
            return Verdict(hit, hidden, offered=False)
        words = ", ".join(sorted(found.words)[:8])
        if not found.strength:
            return Verdict(hit, f"it shares too few telling words ({words})", offered=False)
        bar = evidence.BAR
        reason = f"it shares {words}, and scores {found.strength:.2f}"
        if hit.document.project not in ("", self.project) or hit.document.state == STALE:
            bar *= 1.5
            reason += ", but is stale" if hit.document.state == STALE else ", but is another project's"
        return Verdict(hit, f"{reason}; the bar is {bar:.2f}", offered=found.strength >= bar)

    def _why_hidden(self, note: Document) -> str:
        """Why it is not offered, however well it matches."""
        hidden = visibility.why_hidden(note) or (note.state if note.state == SUPERSEDED else "")
        if hidden:
            return f"it is {hidden}"
        if note.state == DISTILLED:
            return "it is a summary, which only repeats observations"
        if not visibility.is_offered(note):
            return "it is shown only when searched"
        if not applies_to(note.details.get("repos"), self.project):
            return "it is a rule for other projects"
        kind = "session" if "points_to" in note.details else note.kind
        if note.time < self.since_by_kind.get(kind, ""):
            return f"it is too old for a {kind}"
        return ""

    def _choose(self, verdicts: Iterable[Verdict]) -> list[Verdict]:
        """One verdict for each record, best first, with at most MOST_HITS still offered."""
        by_hit = {each.hit: each for each in verdicts}
        _refuse_imported_copies(by_hit.values())
        self._refuse_loaded([each for each in by_hit.values() if each.hit.repo.kind == CODE])
        ordered = sorted(ranking.ordered(list(by_hit)), key=lambda hit: not by_hit[hit].offered)
        # What was shown still takes its place, so that asking again does not bring up ever worse notes.
        best = ranking.distinct((hit for hit in ordered if by_hit[hit].offered), MOST_HITS)
        chosen: dict[str, Verdict] = {}
        for hit in ordered:
            verdict = chosen.setdefault(name(hit), by_hit[hit])
            if verdict.hit is not hit or not verdict.offered:
                continue
            if any(hit in each.repeats for each in best):
                verdict.refuse("a note that says the same ranks above it")
            elif hit not in best:
                verdict.refuse(f"{MOST_HITS} better notes come first")
            elif any(self.session.wrote(each.document) for each in (hit, *hit.repeats)):
                verdict.refuse("the session wrote it")
            elif any(name(each) in self.session.shown for each in (hit, *hit.repeats)):
                verdict.refuse("the session has been shown it")
        return list(chosen.values())

    def _refuse_loaded(self, verdicts: Sequence[Verdict]) -> None:
        """Teams often keep the same text in each agent's file."""
        if not any(each.offered for each in verdicts):
            return
        found = [each.hit.document for each in verdicts]
        loaded = {path for path in {it.path for it in found} if project_docs.is_loaded(self.searcher, path, self.loads)}
        texts = {each.text for each in found if each.path in loaded}
        for each in verdicts:
            if each.offered and each.hit.document.text in texts:
                each.refuse("the agent loads it by itself")


def _refuse_imported_copies(verdicts: Collection[Verdict]) -> None:
    """A team may have imported a file that is now read where it lies."""
    in_place = [each.hit.document.text for each in verdicts if each.hit.repo.kind == CODE]
    for each in verdicts:
        copy = each.hit.document
        if not (each.offered and "origin" in copy.details):
            continue
        # An import may put a description before the text.
        if any(copy.text.strip() in text or copy.text.strip().endswith(f"\n{text}") for text in in_place):
            each.refuse("it is a copy of what a file of the project says")


def over_budget(session: Session, kind: str, settings: Mapping[str, bool | int | str]) -> bool:
    """Files may use half of the budget, so that reading many leaves room for the next prompt or failure."""
    budget = int(settings["recall.session_bytes"])
    return sum(session.spent.values()) >= budget or (kind == FILE and session.spent.get(FILE, 0) >= budget / 2)


def _telling_lines(output: str) -> list[str]:
    """Of a failed command's output: the last lines, and the first and last of those that look like an error."""
    lines = [line.strip()[:_LONGEST_LINE] for line in _ends(output, 20_000, 80_000).splitlines() if line.strip()]
    if "\x1b" in output:
        lines = [re.sub(r"\x1b\[[\d;]*m", "", line) for line in lines]
    errors = list(dict.fromkeys(line for line in lines if any(map(line.lower().__contains__, _ERROR_SIGNS))))
    return list(dict.fromkeys([*lines[:2], *errors[:_ERROR_LINES], *errors[-_ERROR_LINES:], *lines[-_LAST_LINES:]]))


def _ends(text: str, first: int, last: int) -> str:
    """The middle of a longer text is not searched."""
    return text if len(text) <= first + last else f"{text[:first]}\n{text[-last:]}"


def _days_ago(days: bool | int | str) -> str:
    return clock.stamp(clock.now() - timedelta(int(days)))
