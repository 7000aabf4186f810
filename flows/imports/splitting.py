"""Turns a note into one memory for each section.

A section's headings become its title, since a list of memories and an excerpt both keep the title and cut the text.
"""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from core import front_matter, markdown, sections
from core.sections import Section
from flows.imports import first_release
from flows.imports.reading import Item
from teamctx.memories.model import Fields

_WARNING = re.compile(
    r"(?i)\b(?:never|not?|don['’]?ts?|cannot|avoid\w*|forbid\w*|prohibit\w*|banned|disallow\w*|deprecated|obsolete"
    r"|rejected|bad|wrong|incorrect|mistakes?|pitfalls?|anti-?patterns?)\b|n['’]t\b|[❌🚫⛔]"
)
_LONGEST_NOTE = 3000  # characters
_SHOWN_WHOLE = 280  # a longer note is cut in the list that a new session gets
_USUAL_TITLE = 100


def warns(heading: str) -> bool:
    """Whether what stands below it could mean the opposite without it."""
    return bool(_WARNING.search(heading))


def reads_better_split(body: str) -> bool:
    """A long note, or one that an excerpt could part from a heading such as "Never"."""
    if len(body) > _LONGEST_NOTE:
        return True
    return len(body) > _SHOWN_WHOLE and any(warns(each.text) for each in markdown.headings(body) if each.line)


def whole(note: Item, content: str) -> Item:
    """The note as it is, which an import may have stored in parts before."""
    body = first_release.page_of(content).body
    by_line = tuple(fields for _, fields in first_release.fragments(body))
    parts = sections.split(front_matter.parse(content).body)
    by_heading = tuple(_worded(part.headings, part.whole) for part in parts if part.headings)
    has_all_parts = len(by_heading) == len(parts)
    return replace(note, other_forms=(*note.other_forms, by_heading if has_all_parts else ()), fragments=by_line)


def by_section(note: Item, content: str, is_named_by_file: bool) -> list[Item]:
    """A link to the note leads to its first section. `is_named_by_file` allows the file's name in the titles."""
    page = front_matter.parse(content)
    parts = sections.split(page.body)
    if not parts:
        return [note]
    title = note.versions[0].fields.title
    is_file_name = title == PurePosixPath(note.source).stem
    lines_above = content[: content.rfind(page.body)].count("\n")
    summary = "" if page.word("description") in page.body else page.word("description")
    found: list[Item] = []
    for part, by_line in zip(parts, _fragments_by_section(content, page.body, parts), strict=True):
        text = part.whole if found or not summary else f"{summary}\n\n{part.whole}"
        titled = _worded(part.headings if title in part.headings[:1] else (title, *part.headings), text)
        untitled = _worded(part.headings, text)
        own, other = (untitled, titled) if is_file_name and not is_named_by_file else (titled, untitled)
        anchors = tuple(f"{name}#{heading}" for name in note.names[:2] for heading in part.headings[::-1])
        item = replace(
            note.with_fields(title=own.title, text=own.text),
            source=f"{note.source}:{lines_above + part.line + 1}",
            identity=f"{note.identity} {own.title} {own.text}" if note.identity else "",
            names=anchors if found else (*note.names, *anchors),
            other_forms=(*note.other_forms, (other,) if is_file_name else ()),
            fragments=by_line,
        )
        found.append(item)
    return found


def _worded(headings: Sequence[str], text: str) -> Fields:
    """Outer headings that would crowd the rule out of a list move below the text, unless they could reverse it."""
    kept = list(headings)
    for heading in headings[:-1]:
        is_english = all(letter.isascii() for letter in heading if letter.isalpha())
        if len(" > ".join(kept)) > _USUAL_TITLE and is_english and not warns(heading):
            kept.remove(heading)
    if len(kept) < len(headings):
        text = f"{text}\n\nFrom: {' > '.join(headings)}"
    return Fields(text, " > ".join(kept))


def _fragments_by_section(content: str, body: str, parts: Sequence[Section]) -> list[tuple[Fields, ...]]:
    old_body = first_release.page_of(content).body
    shift = old_body.count("\n") - body.count("\n")
    starts = [part.line + shift for part in parts]
    found: list[list[Fields]] = [[] for _ in parts]
    for line, fields in first_release.fragments(old_body):
        found[max(bisect_right(starts, line) - 1, 0)].append(fields)
    any_fragment = next(filter(None, found), [])[:1]  # stands in where a section gave none
    return [tuple(each or any_fragment) for each in found]
