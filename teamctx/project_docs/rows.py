"""A project's decision records and rules files as rows of the index, a section each."""

import posixpath
import re
from collections import Counter
from collections.abc import Collection, Iterator

from core import front_matter, markdown, sections, wording
from core.search.document import STALE, Document
from core.search.writer import PASSAGE
from teamctx.project_docs import decisions, places, rule_files

_LENGTH = 1200  # characters, so that a section seldom has to be cut short for an agent
_ONLY_ABOUT_THE_RECORD = re.compile(
    r"(?i)\W*(?:status|date|authors?|deciders?|decision.makers|consulted|informed|tags)\b"
)
_THE_DECISION = re.compile(r"(?i)\W*(?:\d+\W+)?(?:decisions?|outcome|decision outcome|resolution)\W*")
_OTHER_SECTIONS = 0.8  # what is left of the score of a decision's context, options and consequences


def documents(path: str, kind: str, content: str, others: Collection[str]) -> Iterator[Document]:
    """`others` are the paths of all the files that are read."""
    if kind == places.DECISION:
        return _of_decision(path, content, others)
    if kind == places.RULE:
        return _of_rules(path, content)
    page = front_matter.parse(content)
    return _by_section(path, kind, page.body, page.word("title"), ())


def included(path: str, content: str) -> list[str]:
    """The files that a rules file pulls in with `@path`, which an agent that loads it has too."""
    names = re.findall(r"(?<!\S)@([\w./-]+\w)", markdown.without_code(content)) if "@" in content else []
    return [posixpath.normpath(posixpath.join(posixpath.dirname(path), name)) for name in names]


def _of_rules(path: str, content: str) -> Iterator[Document]:
    rules = rule_files.parse(path, content)
    body = rules.body.strip()
    files = rules.paths or (("*",) if rules.names_every_file else ())
    if files and 0 < len(body) <= PASSAGE:  # it arrives with a file, and then all of it applies
        found = [Document(id=path, kind=places.RULE, path=path, title=rules.description, text=body, files=files)]
    else:
        found = list(_by_section(path, places.RULE, rules.body, rules.description, files))
    for document in found:
        document.details = {"except_files": rules.excluded} if rules.excluded else {}
        yield document


def _by_section(path: str, kind: str, body: str, title: str, files: tuple[str, ...]) -> Iterator[Document]:
    seen = Counter[str]()
    for section in sections.split(body, _LENGTH):
        anchor = "-".join(re.findall(r"\w+", "".join(section.headings[-1:]).casefold()))[:60]
        name = f"{path}#{anchor}" + (f"-{seen[anchor]}" if seen[anchor] else "")
        seen[anchor] += 1
        if not re.fullmatch(r"(?:@\S+\s*)+", section.text):
            heading = section.title or title or path
            yield Document(id=name.rstrip("#"), kind=kind, path=path, title=heading, text=section.whole, files=files)


def _of_decision(path: str, content: str, others: Collection[str]) -> Iterator[Document]:
    """Its sections share one id, so that a search gives each decision once."""
    decision = decisions.parse(path, content)
    successor = _successor(path, decision, others) if decision.has_ended else ""
    note = "" if decision.status == "accepted" else decision.status
    every = sections.split(decision.body, _LENGTH)
    outcome = next((each.text for each in every if _is_the_decision(each)), "")
    for section in [each for each in every if not _is_only_about_the_record(each)] or every[:1]:
        is_the_decision = _is_the_decision(section)
        # Another section may describe an option that was turned down.
        decided = f"decided: {wording.shortened(outcome, 140)}" if outcome and not is_the_decision else ""
        headings = section.headings if decision.title in section.headings else (decision.title, *section.headings)
        yield Document(
            id=path,
            kind=places.DECISION,
            path=path,
            title=" > ".join(headings),
            text=section.whole,
            author=decision.author,
            time=decision.date,
            state=STALE if decision.has_ended else "",
            note=f"{note} by {successor}" if successor else "; ".join(filter(None, (note, decided))),
            details={"successor": successor or None, "weight": 1 if is_the_decision else _OTHER_SECTIONS},
        )


def _is_the_decision(section: sections.Section) -> bool:
    return any(map(_THE_DECISION.fullmatch, section.headings[-1:]))


def _is_only_about_the_record(section: sections.Section) -> bool:
    if len(section.headings) > 1 and re.fullmatch(r"(?i)\W*(?:status|date)\W*", section.headings[-1]):
        return True
    return all(_ONLY_ABOUT_THE_RECORD.match(line) for line in section.text.split("\n") if line.strip())


def _successor(path: str, decision: decisions.Decision, others: Collection[str]) -> str:
    if decision.successor_path in others:
        return decision.successor_path
    neighbours = (
        each for each in sorted(others) if posixpath.dirname(each) == posixpath.dirname(path) and each != path
    )
    number = decision.successor_number
    return next((each for each in neighbours if number is not None and decisions.number_of(each) == number), "")
