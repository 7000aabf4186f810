"""What the check on meaning needs to know of a Markdown page."""

from collections import Counter
from collections.abc import Hashable, Iterator

from merge.markdown.blocks import CODE, FRONT_MATTER, HEADING, HTML, ITEM, LINK, Block, Page, unnumbered
from merge.outline import Line, Outline, Place, shown


def of(page: Page) -> Outline:
    """Without the front matter, which is checked as YAML."""
    return Outline(_lines(page), is_prose=True)


def _lines(page: Page) -> Iterator[Line]:
    titles = [block for block in page.blocks if block.level == 1 and block.kind == HEADING]
    title = titles[0] if len(titles) == 1 else None
    for block in page.blocks:
        if block.kind == FRONT_MATTER:
            continue
        place = Place(block.kind, _parents(block, title))
        lead_in = block.parent
        above = lead_in.words if lead_in and not lead_in.binds and block.kind == ITEM else ""
        whole = block.words if block.kind in (CODE, HTML) else ""
        first, *rest = block.text.split("\n")[:-1]
        first = unnumbered(first.strip())
        yield Line(first, place, block.line + 1, whole, above)
        if rest and block.kind == ITEM:
            place = Place(ITEM, (*place.parents, first))
        for number, line in enumerate(rest, block.line + 2):
            yield Line(unnumbered(line.strip()), place, number, whole)


def _parents(block: Block, title: Block | None) -> tuple[str, ...]:
    """A page's one title says nothing that the heading of a section does not."""
    chain = [each for each in block.ancestors if each.binds]
    if chain and chain[-1] is title and any(each.kind == HEADING for each in (block, *chain[:-1])):
        chain.pop()
    return tuple(each.words for each in reversed(chain))


def doubled(base: Page, remote: Page, local: Page, result: Page) -> str | None:
    """Names a block that the result has twice, since both sides added or moved it."""
    pages = (base, remote, local, result)
    was, theirs, ours, now = (Counter(map(_key, page.blocks)) for page in pages)
    before, *on_sides, after = (Counter(block.words for block in page.blocks) for page in pages)
    for block in result.blocks:
        key = _key(block)
        if now[key] > max(theirs[key], ours[key]) and min(theirs[key], ours[key]) > was[key] and block.stands_alone:
            return f"both sides added {shown(block.text)} {block.section}, and it would be there twice"
        words = block.words
        if after[words] > before[words] >= max(each[words] for each in on_sides) > 0 and block.stands_alone:
            return f"both sides moved {shown(block.text)}, differently"
    *by_sides, in_result = (_meanings(page) for page in (remote, local, result))
    for label, count in in_result.items():
        if count > max(1, *(each[label] for each in by_sides)):
            return f"both sides defined {shown(label)}, differently"
    return None


def _key(block: Block) -> Hashable:
    return block.words, _parents(block, None)


def _meanings(page: Page) -> Counter[str]:
    """How many different definitions each label of a link or a footnote has."""
    definitions = {block.words.casefold() for block in page.blocks if block.kind == LINK}
    return Counter(each.partition("]:")[0] + "]" for each in definitions)
