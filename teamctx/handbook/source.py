"""Which files are the team's handbook: the pages that people write for agents, in SageOx's places."""

from collections.abc import Sequence

from core.search.document import Reader, Source


def _load_reader() -> Reader:
    from teamctx.handbook import rows

    return rows.documents


# docs/REDACT.md is left out, since it lists what must not be passed on.
_PAGES = r"(?:AGENTS|CLAUDE|agent-context/distilled-discussions|discussions/[^/]+)\.md"
_FOLDERS = r"(?!docs/REDACT\.md$)(?:agents/rules|docs|coworkers)/.+\.(?i:md|markdown|mdx|mdc|txt|rst)"
SOURCE = Source("handbook", f"{_PAGES}|{_FOLDERS}", _load_reader)


def applies_to(repos: Sequence[str] | None, project: str) -> bool:
    """A page that names repositories, as `owner/name`, is for those alone."""
    return not repos or any(f"/{project}".lower().endswith(f"/{each}".lower()) for each in repos)
