"""Rewrites `[[links]]`, for memories that come in or go out."""

from collections.abc import Callable, Container
from dataclasses import replace

from teamctx.memories.model import Fields, Link, replace_links


def rewritten(
    fields: Fields, lead: Callable[[str, str], tuple[str, str] | None], sections: Container[str] = ()
) -> Fields:
    """`lead` turns a target and its label into new ones. None leaves the link as it is.

    `sections` holds each `note#heading` that is a target of its own, in small letters.
    """

    def rewrite(link: Link) -> Link | None:
        if link.anchor and (link.target + link.anchor).casefold() in sections:
            link = Link(link.target + link.anchor, "", link.label)
        new = lead(link.target, link.label)
        return Link(new[0], link.anchor, new[1]) if new else None

    return replace(
        fields,
        text=replace_links(fields.text, rewrite),
        rationale=replace_links(fields.rationale, rewrite),
        alternatives=replace_links(fields.alternatives, rewrite),
    )
