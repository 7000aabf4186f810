"""A plan as it is handed in, checked before any repository is opened."""

import re
import unicodedata
from binascii import crc32
from dataclasses import dataclass

from core import letters, secrets
from core.errors import BadInput
from ledger.checks import one_of
from ledger.plans.plan import KINDS, heading

LARGEST = 2**20  # bytes; the format keeps a larger page outside git
LONGEST_SLUG = 80
SLUG = re.compile(rf"[a-z0-9][a-z0-9_.-]{{0,{LONGEST_SLUG + 19}}}(?<!\.)")  # room for a folder's date
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_UNFORMATTED = ["b", "strong", "i", "em", "img"]
# HTML lets a tag end these open ones, but Python's parser nests it inside them.
_ENDS = {"li": ("li", "p"), "td": ("td", "th", "p"), "th": ("td", "th", "p"), "tr": ("tr", "td", "th", "p")}


@dataclass(frozen=True)
class Draft:
    text: str
    topic: str
    slug: str  # empty unless the user chose it
    kind: str = ""
    page: str = ""  # the HTML that `text` was derived from
    source: str = ""
    annotations: object = None


def checked(content: str, source: str = "", slug: str = "", kind: str = "", topic: str = "") -> Draft:
    """`source` is the name of the file, if there is one."""
    slug = slug.strip().lower()
    if slug and not SLUG.fullmatch(slug):
        raise BadInput(f"{slug[:100]!r} cannot be a slug.", "Use up to 100 letters, digits and dashes: push-jobs.")
    kind = one_of(KINDS, kind, "kind") if kind.strip() else ""
    is_page = source.lower().endswith((".html", ".htm")) or content.lstrip()[:14].lower() == "<!doctype html"
    text = _to_markdown(content) if is_page else content.rstrip("\n") + "\n"
    if not text.strip():
        raise BadInput("The plan is empty.", "Nothing was saved. Write it in Markdown, with its topic as a heading.")
    for each in {content, text, f"{slug} {topic} {source}"}:
        secrets.refuse(each, "The plan")
    uncoloured = _COLOUR.sub("", text)
    topic = one_line(topic or heading(uncoloured) or uncoloured.strip().partition("\n")[0])[:200]
    return Draft(text, topic, slug, kind, content if is_page else "", source)


def one_line(name: str) -> str:
    """The name on one line, in Unicode's composed form and without a terminal's colours."""
    return " ".join(unicodedata.normalize("NFC", _COLOUR.sub("", name)).split())


def slug_of(topic: str) -> str:
    """A slug is ASCII. So where the topic's first words have other letters, it ends in a digest of them."""
    words = letters.words(topic)[:4]
    slug = first_slug_of(topic)
    if letters.plain(" ".join(words)).isascii():
        return slug
    return f"{slug.removeprefix('untitled-')}-{crc32(' '.join(words).encode(errors='replace')):08x}"


def first_slug_of(topic: str) -> str:
    """As the first release made it, and SageOx does."""
    plain = "".join(each for each in unicodedata.normalize("NFKD", topic) if not unicodedata.combining(each))
    return "-".join(re.findall("[a-z0-9]+", plain.lower())[:4])[:LONGEST_SLUG].strip("-") or "untitled-plan"


def _to_markdown(html: str) -> str:
    """A page's words, so that it can be searched, merged and read in a terminal."""
    from bs4 import BeautifulSoup, ParserRejectedMarkup
    from markdownify import MarkdownConverter

    converter = MarkdownConverter(
        heading_style="atx", bullets="-", strip=_UNFORMATTED, escape_underscores=False, escape_asterisks=False
    )
    try:
        page = BeautifulSoup(html, "html.parser")
        title = page.title.get_text().strip() if page.title else ""
        for hidden in page(["title", "script", "style"]):
            hidden.extract()
        for item in page(list(_ENDS)):
            while item.parent and item.parent.name in _ENDS[item.name]:
                item.parent.insert_after(item)
        text = converter.convert_soup(page).strip()
    except (ParserRejectedMarkup, RecursionError):
        raise BadInput("The page cannot be read as HTML.", "Mend it, or save the plan as Markdown.") from None
    return f"# {title}\n\n{text}\n" if title and not heading(text) else f"{text}\n"
