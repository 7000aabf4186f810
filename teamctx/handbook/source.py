"""Which files are the team's handbook: the pages that people write for agents, in SageOx's places."""

from collections.abc import Sequence

from core.search.document import Reader, Source


def _load_reader() -> Reader:
    from teamctx.handbook import rows

    return rows.documents


SOURCE = Source("handbook", r"AGENTS\.md|(?:agents/rules|docs)/.+\.(?i:md|markdown|mdx|mdc|txt|rst)", _load_reader)


def applies_to(repos: Sequence[str] | None, project: str) -> bool:
    """A page that names repositories, as `owner/name`, is for those alone."""
    return not repos or any(f"/{project}".lower().endswith(f"/{each}".lower()) for each in repos)
