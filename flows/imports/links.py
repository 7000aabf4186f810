"""Rewrites `[[links]]` outside code, for memories that come in or go out."""

import re
from collections.abc import Callable
from dataclasses import replace

from teamctx.memories.model import Fields

CODE = r"^```.*?(?:^```|\Z)|`[^`\n]*`"
LINK = r"\[\[(#?[^\[\]|#\n]{1,200})(#[^\[\]|\n]{0,200})?(?:\|([^\[\]\n]{0,200}))?\]\]"
_EITHER = re.compile(f"{CODE}|{LINK}", re.DOTALL | re.MULTILINE)


def rewritten(fields: Fields, lead: Callable[[str, str], tuple[str, str] | None]) -> Fields:
    """`lead` turns a target and its label into new ones. None leaves the link as it is."""

    def one(found: re.Match[str]) -> str:
        new = found[1] and lead(found[1].strip(), found[3] or "")
        return f"[[{new[0]}{found[2] or ''}{'|' if new[1] else ''}{new[1]}]]" if new else found[0]

    text, rationale, alternatives = (
        _EITHER.sub(one, each) if "[[" in each else each
        for each in (fields.text, fields.rationale, fields.alternatives)
    )
    return replace(fields, text=text, rationale=rationale, alternatives=alternatives)
