"""A rules file's text, and the paths that it is limited to, for each agent's format."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from core import front_matter

_GLOB_KEYS = ("globs", "paths", "applyto")  # Cursor's, Claude Code's and Copilot's
_OWN_FOLDER = re.compile(r"(?:\A|/)\.(?:cursor|claude|github)/.*")
_EVERYTHING = ("*", "**", "**/*")
_MOST_GLOBS = 50


class Rules(NamedTuple):
    description: str
    paths: tuple[str, ...]  # folders and globs, from the project's root; empty if it holds everywhere
    body: str
    excluded: tuple[str, ...] = ()  # from globs that start with `!`
    names_every_file: bool = False  # by a glob, and so is not for a session that touches none


def parse(path: str, content: str) -> Rules:
    """`path` counts from the project's root, since a file in a folder holds for that folder."""
    page = front_matter.parse(content)
    folder = _OWN_FOLDER.sub("", path) if _OWN_FOLDER.search(path) else posixpath.dirname(path)
    applies_always = page.word("alwaysapply").lower().startswith(("true", "yes"))
    globs = [] if applies_always else list(globs_of(page))
    excluded = tuple(_from_root(folder, each[1:]) for each in globs if each.startswith("!"))[:_MOST_GLOBS]
    names_every_file = not set(globs).isdisjoint(_EVERYTHING)
    globs = [] if names_every_file else [each for each in globs if not each.startswith("!")]
    paths = [_from_root(folder, each) for each in globs] or [folder]
    distinct = tuple(dict.fromkeys(filter(None, paths)))[:_MOST_GLOBS]
    return Rules(page.word("description"), distinct, page.body, excluded, names_every_file)


def globs_of(page: front_matter.Page) -> Iterator[str]:
    """They are often no valid YAML: an unquoted `*.py`, or several with commas between."""
    value = next((page.values[key] for key in _GLOB_KEYS if page.values.get(key)), "")
    for listed in value if isinstance(value, list) else [value]:
        written = str(listed).partition(" # ")[0].strip()
        if written.startswith("[") and written.endswith("]"):
            written = written[1:-1]
        for glob in re.findall(r"(?:\{[^{}]*\}|[^,])+", re.sub(r"(?:\A| )- ", ",", written[:10_000])):
            yield from filter(None, _expanded(glob.strip(" \"'`")))


def _expanded(glob: str) -> list[str]:
    """`*.{ts,tsx}` as two globs."""
    globs = [glob]
    while len(globs) <= _MOST_GLOBS and (found := re.search(r"\{([^{}]*)\}", globs[0])):
        first = globs.pop(0)
        globs += [first[: found.start()] + each.strip() + first[found.end() :] for each in found[1].split(",")]
    return globs


def _from_root(folder: str, glob: str) -> str:
    """A name with no slash matches in any folder, as in `.gitignore`."""
    anywhere = "" if "/" in glob or glob.startswith("*") else "**/"
    return posixpath.join(folder, anywhere + glob.removeprefix("./").lstrip("/"))
