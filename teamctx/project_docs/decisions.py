"""A decision record's title, status and date, as adr-tools, MADR and people write them."""

import posixpath
import re
from itertools import pairwise
from typing import NamedTuple
from urllib.parse import unquote

from core import clock, dates, front_matter, markdown
from core.errors import BadInput

_OPENING_LINES = 60
_LONGEST_FIELD = 2000
_LINK = re.compile(r"\[[^\[\]]*\]\(<?([^()\s>#]+)[^()]*\)")
_ENDED = re.compile(r"(?i)\b(?:supers?[ec]e?ded|replaced|deprecated|rejected|obsolete|withdrawn|retired|reverted)\b")
_ONLY_IN_PART = re.compile(r"(?i)\b(?:not|never|partly|partially|in part|may be|will be|might be|to be)\W+\Z")
_STATUSES = re.compile(r"(?i)\b(?:accepted|approved|adopted|implemented|proposed|draft|pending|open|on hold)\b")
_NUMBER = re.compile(r"(?i)(?:\A\W*|\bby\W+|\b(?:adr|decision|record)\W{0,3}|[\[#])(\d{1,5})(?!\d|[-/.]\d)")
_STRUCK_OUT = re.compile(r"(?s)~~.*?~~|<!--.*?-->")


class Decision(NamedTuple):
    title: str
    status: str  # one word, in small letters; empty if it has none
    status_text: str  # as written, on one line
    date: str  # as `clock.stamp` spells it; empty if it has none that can be read
    unread_date: str  # why not
    successor_path: str  # from the same folder as `path`; empty if it names none by a link
    successor_number: int | None  # as in "Superseded by ADR-0007"
    author: str
    body: str  # without the front matter

    @property
    def has_ended(self) -> bool:
        """Superseded, deprecated or rejected."""
        return bool(_ENDED.fullmatch(self.status))


def number_of(path: str) -> int | None:
    """As in `0007-use-postgres.md` or `ADR-007.md`."""
    found = re.match(r"(?i)(?:adr[-_ ]?)?(\d{1,6})(?!\d)", posixpath.basename(path))
    return int(found[1]) if found else None


def parse(path: str, content: str) -> Decision:
    page = front_matter.parse(content)
    body = page.body.replace("\N{NO-BREAK SPACE}", " ")
    headings = markdown.headings(body)
    status_text = page.word("status") or _field(body, headings, "status")
    plain = _STRUCK_OUT.sub("", status_text[:_LONGEST_FIELD])
    successor = page.word("superseded_by", "superseded-by", "supersededby") or _field(body, (), "superseded[ -]by")
    ending = next((each for each in _ENDED.finditer(plain) if _is_about_itself(plain, each)), None)
    if ending:
        status = re.sub(r"supers?[ec]e?ded|replaced", "superseded", ending[0].lower())
        successor = plain[ending.end() :] if re.search(r"\d|\]\(", plain[ending.end() :]) else successor
    elif re.search(r"\d|\]\(", successor):
        status = "superseded"
    else:
        found = _STATUSES.search(plain) or re.search(r"[^\W\d_]+", plain)
        status, successor = found[0].lower() if found else "", ""
    successor = re.split(r"(?i)\b(?:supersedes|replaces|amends)\b", successor[:_LONGEST_FIELD])[0]
    link = _LINK.search(successor)
    target = unquote(link[1]) if link else ""
    if "://" in target:
        target = posixpath.basename(target)
    number = _NUMBER.search(successor)
    date, unread_date = _date(page.word("date", "created") or _field(body, headings, "date"))
    return Decision(
        title=page.word("title") or next((each.text for each in headings), "") or posixpath.basename(path),
        status=status,
        status_text=" ".join(status_text.split())[:300],
        date=date,
        unread_date=unread_date,
        successor_path=posixpath.normpath(posixpath.join(posixpath.dirname(path), target)) if target else "",
        successor_number=int(number[1]) if number else None,
        author=(", ".join(_people(page)) or _field(body, (), "(?:authors?|deciders?|decision[ -]makers)"))[:100],
        body=page.body,
    )


def _is_about_itself(status: str, word: re.Match[str]) -> bool:
    """Not in "partly superseded", nor in "Supersedes [3. The deprecated API](…)" or a template's list of choices."""
    before = status[: word.start()]
    is_in_a_link = before.count("[") > before.count("]")
    is_a_choice = len(_STATUSES.findall(status)) > 1 and bool(re.search(r"[|/]\s*\Z", before))
    in_its_clause = re.split(r"[\n.;]", before)[-1]
    is_of_another = bool(re.search(r"(?i)\b(?:supersedes|replaces|amends|which|that)\b", in_its_clause))
    after = status[word.end() :]
    is_in_part = _ONLY_IN_PART.search(before) or re.match(r"(?i)\W*(?:in part|partly|partially)\b", after)
    has_object = re.match(r"(?i) +(?:the|an?|our)\b", after)  # "Accepted. Replaced the cron job."
    has_subject = _STATUSES.search(before) and re.search(r"[^\W\d] +\Z", in_its_clause)  # "Accepted, B was rejected"
    is_a_remark = has_subject and not re.search(r"(?i)\b(?:now|later|then|since|but|and) +\Z", in_its_clause)
    if is_a_remark and not re.match(r"(?i)[*_ ]*by\b", after):
        return False
    return not (is_in_a_link or is_a_choice or is_of_another or is_in_part or has_object)


def _people(page: front_matter.Page) -> tuple[str, ...]:
    keys = ("author", "authors", "deciders", "decision-makers")
    return next(filter(None, (front_matter.words(page.values.get(key)) for key in keys)), ())


def _field(body: str, headings: "list[markdown.Heading] | tuple[()]", name: str) -> str:
    """From a line such as `* Status: x`, a table's row or column, or a section of that name."""
    lines = body.split("\n")
    opening = [line[:500] for line in lines[:_OPENING_LINES]]
    for line in opening:
        found = re.match(rf"(?i)[\W_]*{name}[*_ ]*[:|][*_ ]*+([^\s|].*)", line)
        if found and not (line.lstrip().startswith("|") and line.count("|") > 3):
            return found[1].rstrip("| ")
    for head, rule, row in zip(opening, opening[1:], opening[2:], strict=False):
        cells = zip(head.strip(" |").split("|"), row.strip(" |").split("|"), strict=False)
        values = [value.strip() for title, value in cells if re.fullmatch(rf"(?i)[*_ ]*{name}[*_ ]*", title)]
        if values and "|" in head and re.fullmatch(r"[-|: ]+", rule):
            return values[0]
    ends = [*(each.line for each in headings[1:]), len(lines)]
    for heading, end in zip(headings, ends, strict=False):
        if re.fullmatch(rf"(?i)\W*(?:\d+\W+)?{name}\W*", heading.text):
            return "\n".join(lines[heading.line + (1 if heading.markup[0] == "#" else 2) : end]).strip()[
                :_LONGEST_FIELD
            ]
    filled = [line for line in opening if line.strip()]
    for label, value in pairwise(filled):
        if re.fullmatch(rf"(?i)[*_ ]*{name}[*_ :]*", label):
            return value.strip()
    return ""


def _date(written: str) -> tuple[str, str]:
    plain = re.search(r"\d{4}-\d\d-\d\d", written)
    try:
        spelt = plain[0] if plain else written.partition("\n")[0].strip("*_ ")
        return clock.stamp(dates.parse(spelt, "Its date")) if spelt else "", ""
    except BadInput as error:
        return "", error.message
