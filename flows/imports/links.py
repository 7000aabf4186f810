"""Rewrites `[[links]]`, for memories that come in or go out."""

from collections.abc import Callable
from dataclasses import replace

from teamctx.memories.model import Fields, Link, replace_links


def rewritten(fields: Fields, lead: Callable[[str, str], tuple[str, str] | None]) -> Fields:
    """`lead` turns a target and its label into new ones. None leaves the link as it is."""

    def rewrite(link: Link) -> Link | None:
        new = lead(link.target, link.label)
        return Link(new[0], link.anchor, new[1]) if new else None

    return replace(
        fields,
        text=replace_links(fields.text, rewrite),
        rationale=replace_links(fields.rationale, rewrite),
        alternatives=replace_links(fields.alternatives, rewrite),
    )
