"""Rules files of Claude Code, Codex, Gemini, Cursor and Copilot, which may hold only for some paths."""

import posixpath
import re
from dataclasses import replace

from core import front_matter
from flows.imports.reading import Item
from flows.imports.source import Source
from teamctx.project_docs import rule_files

KEYS = ("globs", "paths", "applyto", "alwaysapply")
_FOR_ITS_FOLDER = re.compile(r"(?:CLAUDE|AGENTS|GEMINI)(?:\.local|\.override)?\.md|\.cursorrules")
_GENERAL = re.compile(r"(?i)copilot-instructions\.md|\.(?:windsurf|cline)rules|(?:rules|conventions|guidelines)\.md")
_AGENT_FOLDER = re.compile(r"(?:\A|/)\.(?:cursor/rules|claude/rules|github/instructions)/")
_OWN_TO_A_PERSON = "CLAUDE.local.md"


def is_general(name: str) -> bool:
    """Whether it is a file for all of a project's rules, as against one for a single topic."""
    base = posixpath.basename(name)
    return bool(_FOR_ITS_FOLDER.fullmatch(base) or _GENERAL.fullmatch(base))


def paths_of(source: Source, name: str, content: str) -> tuple[str, ...]:
    path = posixpath.join(source.folder, name)
    base = posixpath.basename(name)
    is_in_place = _FOR_ITS_FOLDER.fullmatch(base) or _AGENT_FOLDER.search(path)
    return rule_files.parse(path if is_in_place else base, content).paths


def is_personal(name: str) -> bool:
    return posixpath.basename(name) == _OWN_TO_A_PERSON


def adapted(source: Source, note: Item, content: str) -> Item:
    """Gives a note the paths that it holds for. Any other note stays as it is."""
    if is_personal(note.source):
        note = note.with_fields(scope="personal")
    page = front_matter.parse(content)
    paths = paths_of(source, note.source, content)
    if paths:
        fields = note.versions[0].fields
        identity = f"rule {paths} {fields.title} {fields.text}"  # the same words may hold for two folders
        return replace(note.with_fields(paths=paths, shown="files"), identity=identity)
    if page.word("alwaysapply").lower() == "false" and not any(rule_files.globs_of(page)):
        # Cursor loads such a rule when its description fits, and one with none only when it is named.
        return note.with_fields(shown="title" if page.word("description") else "search")
    return note
