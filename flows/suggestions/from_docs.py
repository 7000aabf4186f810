"""Asks what the project's README, docs and build files say that the memories lack or contradict."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from core import secrets, text, wording
from core.errors import BadInput
from core.repo import git
from flows.suggestions.request import Request, Survey, digest, fitting, in_full
from teamctx.memories.citations import ProjectTree

_ROOM, _MEMORIES_ROOM, _LONGEST_FILE = 40_000, 12_000, 12_000  # characters
_LARGEST_FILE, _MOST_FILES = 2**20, 500
_PROSE = r"\.(md|mdx|markdown|rst|txt|adoc)"
_DOCS = re.compile(rf"(readme|contributing|architecture|development|hacking)({_PROSE})?|docs?/.+{_PROSE}", re.I)
# Sent only when git tracks them, as one that it does not may be this machine's own.
_BUILD = re.compile(
    r"(gnu)?makefile|justfile|dockerfile|taskfile\.ya?ml|cmakelists\.txt|meson\.build|package\.json|pyproject\.toml"
    r"|setup\.cfg|tox\.ini|cargo\.toml|go\.mod|gemfile|pom\.xml|build\.gradle(\.kts)?|composer\.json|mix\.exs"
    r"|\.github/workflows/[^/]+\.ya?ml|\.gitlab-ci\.yml",
    re.I,
)
_TASK = (
    "You keep a software team's memory. From these files of its project, pick what a new teammate would most need: "
    "how to build, test and release, conventions, and traps. Edit a listed memory if the files contradict it. "
    "Every suggestion must cite the file, and the lines if they are numbered, that it rests on."
)


def requests(survey: Survey) -> Iterator[Request]:
    """One request. Files that are new or changed go first, so that later runs get through a large manual."""
    pages = dict(_pages(survey))
    marks = {path: digest(page) for path, page in pages.items()}
    order = sorted(pages, key=lambda path: survey.progress.read.get(f"file {path}") == marks[path])
    paths, material = fitting(order, pages.__getitem__, _ROOM)
    if not paths:
        survey.skipped.append(("docs", "The project has no README, docs or build files."))
        return
    memories, listed = in_full(survey.related(material), _MEMORIES_ROOM)
    data = {"files": material, "memories": listed}
    read = {f"file {path}": marks[path] for path in paths}
    yield Request("docs", wording.some(paths), _TASK, ("add", "edit"), data, memories, read, citable=paths)


def _pages(survey: Survey) -> Iterator[tuple[str, str]]:
    code = ProjectTree(survey.here.root, survey.here.key)
    tracked = _tracked(code.root)
    wanted = (it for it in code.files if _DOCS.fullmatch(it) or (it in tracked and _BUILD.fullmatch(it)))
    ordered = sorted(wanted, key=lambda path: (path.count("/"), not path.lower().startswith("readme"), path))
    for path in ordered[:_MOST_FILES]:
        file = code.root / path
        if not path.isprintable() or os.path.realpath(file) != str(file):
            survey.skipped.append((path, "It is behind a link, or its name is not text."))
        elif file.is_file():
            try:
                content = text.read(file, _LARGEST_FILE)
                if content.strip():
                    yield path, _page(path, content)
            except BadInput as error:
                survey.skipped.append((path, error.message))


def _tracked(root: Path) -> set[str]:
    return set(os.fsdecode(git.attempt(None, "-C", str(root), "ls-files", "-z").stdout).split("\0"))


def _page(path: str, content: str) -> str:
    clean = secrets.redact(content)
    lines = clean[:_LONGEST_FILE].rstrip("\n").split("\n")
    if clean.count("\n") == content.count("\n"):  # else the numbers would no longer be the file's
        lines = [f"{number}| {line}" for number, line in enumerate(lines, 1)]
    return "\n".join([f"=== {path} ===", *lines])[:_LONGEST_FILE]
