"""Merges Markdown block by block, out of the three versions' own text. It loses nothing, so it may run anywhere."""

from collections.abc import Sequence

from core.markdown import split_front_matter
from merge import meaning, texts
from merge.markdown import blocks, drafts, order, spacing
from merge.markdown.blocks import Block
from merge.markdown.drafts import Draft, Name
from merge.outline import shown
from merge.structured.splice import changed
from merge.tiers import structural
from merge.versions import Merged, Refused, Verdict, Versions


def merge(versions: Versions) -> Verdict:
    try:
        sources, saved = texts.decoded(versions, blocks.LARGEST)
        base, remote, local = three = drafts.of(*map(blocks.read, sources))
        for keeper, deleter in ((remote, local), (local, remote)):
            _check_deletions(base, keeper, deleter)
        if versions.base is None:
            _check_drafts(remote, local)
        contents = {name: _content(name, three) for name in remote.blocks | local.blocks}
        reasons = []
        for first, second in ((remote, local), (local, remote)):
            merged = saved(_written(order.merged(base, first, second), contents, three))
            reason = meaning.failure(versions, merged)
            if reason is None:
                return Merged(merged)
            reasons.append(reason)
    except ValueError as error:
        return Refused(str(error))
    return Refused(reasons[0])


def _check_deletions(base: Draft, keeper: Draft, deleter: Draft) -> None:
    deleted = base.blocks.keys() - deleter.blocks.keys()
    for name, block in keeper.blocks.items():
        if name in deleted:
            old = base.blocks[name]
            if block.words != old.words:
                raise ValueError(f"the {keeper.side} side edited {_where(old)}, which the {deleter.side} side deleted")
        elif name not in base.blocks and name not in deleter.blocks:
            parent = next((each for each in block.ancestors if each.binds), None)
            if parent and keeper.names[parent] in deleted:
                raise ValueError(
                    f"the {keeper.side} side added its line {block.line + 1} under {shown(parent.text)}, "
                    f"which the {deleter.side} side deleted"
                )


def _check_drafts(remote: Draft, local: Draft) -> None:
    """Two new files may pool their lists and sections. Different prose in one place makes them rival drafts."""

    def own_prose(draft: Draft, other: Draft) -> dict[Name | None, Block]:
        own = ((name, block) for name, block in draft.blocks.items() if name not in other.blocks)
        return {draft.parent(name): block for name, block in own if block.kind in (blocks.PARAGRAPH, blocks.CODE)}

    theirs = own_prose(remote, local)
    for parent, block in own_prose(local, remote).items():
        if parent in theirs:
            raise ValueError(f"both sides created the file, and differ in {_where(block)}")


def _where(block: Block) -> str:
    return f"the {block.kind} at line {block.line + 1}, {shown(block.text)}, {block.section}"


def _content(name: Name, three: Sequence[Draft]) -> str:
    was, theirs, ours = (draft.blocks.get(name) for draft in three)
    if not (theirs and ours):
        return next(block.text for block in (theirs, ours) if block)
    old = was.text if was else None
    if theirs.text == ours.text or old in (theirs.text, ours.text):
        return changed(old, theirs.text, ours.text)
    if theirs.kind == blocks.FRONT_MATTER:
        return _front_matter(old, theirs.text, ours.text)
    if theirs.text.rstrip() == ours.text.rstrip() or (was is None and theirs.kind != blocks.CODE):
        return theirs.text  # only white space differs
    raise ValueError(f"both sides changed {_where(was or theirs)}")


def _front_matter(base: str | None, remote: str, local: str) -> str:
    inner = (text and (split_front_matter(text)[0] or "").encode() for text in (base, remote, local))
    verdict = structural.merge(Versions("front matter.yaml", *(each or b"" for each in inner)))
    if isinstance(verdict, Refused):
        raise ValueError(f"in the front matter at line 1, {verdict.reason}")
    return f"---\n{(verdict.content or b'').decode()}---\n"


def _written(names: list[Name], contents: dict[Name, str], three: Sequence[Draft]) -> str:
    # Front matter is only that on the first line.
    front = [name for draft in three[1:] for name, block in draft.blocks.items() if block.kind == blocks.FRONT_MATTER]
    names = sorted(names, key=lambda name: name not in front)
    pieces: list[str] = []
    for previous, name in zip([None, *names], names, strict=False):
        pieces += spacing.between(previous, name, three), contents[name]
    return "".join(pieces) + changed(*(draft.end for draft in three))
