"""A plan as it is handed in, checked before any repository is opened."""

import re
import unicodedata
from dataclasses import dataclass
from html.parser import HTMLParser

from core import secrets
from core.errors import BadInput
from ledger.plans import plan as plans

LARGEST = 2**20  # bytes; the format keeps a larger page outside git
LONGEST_SLUG = 80
SLUG = re.compile(rf"[a-z0-9][a-z0-9_.-]{{0,{LONGEST_SLUG + 19}}}(?<!\.)")  # room for a folder's date
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_STARTS = {f"h{level}": f"\n\n{'#' * level} " for level in range(1, 7)} | {"li": "\n- ", "td": " | ", "th": " | "}
_STARTS |= {"br": "\n", "tr": "\n"} | dict.fromkeys(("p", "div", "section", "table", "ul", "ol", "blockquote"), "\n\n")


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
    slug, kind = slug.strip().lower(), kind.strip().lower()
    if slug and not SLUG.fullmatch(slug):
        raise BadInput(f"{slug[:100]!r} cannot be a slug.", "Use up to 100 letters, digits and dashes: push-jobs.")
    if kind and kind not in plans.KINDS:
        raise BadInput(f"There is no kind {kind!r}.", f"Choose from {', '.join(plans.KINDS)}.")
    is_page = source.lower().endswith((".html", ".htm")) or content.lstrip()[:14].lower() == "<!doctype html"
    text = _markdown(content) if is_page else content.rstrip("\n") + "\n"
    if not text.strip():
        raise BadInput("The plan is empty.", "Nothing was saved. Write it in Markdown, with its topic as a heading.")
    for each in {content, text, f"{slug} {topic} {source}"}:
        secrets.refuse(each, "The plan")
    bare = _COLOUR.sub("", text)
    topic = one_line(topic or plans.heading(bare) or bare.strip().partition("\n")[0])[:200]
    return Draft(text, topic, slug, kind, content if is_page else "", source)


def one_line(name: str) -> str:
    """Spelled one way, however an editor or a terminal wrote it."""
    return " ".join(unicodedata.normalize("NFC", _COLOUR.sub("", name)).split())


def slug_of(topic: str) -> str:
    plain = "".join(each for each in unicodedata.normalize("NFKD", topic) if not unicodedata.combining(each))
    return "-".join(re.findall("[a-z0-9]+", plain.lower())[:4])[:LONGEST_SLUG].strip("-") or "untitled-plan"


class _Page(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []
        self.title, self.inside, self.verbatim = "", "", False

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self.inside = tag
        self.verbatim |= tag == "pre"
        self.parts.append("\n\n```\n" if tag == "pre" else _STARTS.get(tag, ""))

    def handle_endtag(self, tag: str) -> None:
        self.inside = ""
        self.verbatim &= tag != "pre"
        self.parts.append("\n```\n\n" if tag == "pre" else "\n\n" * _STARTS.get(tag, "").startswith("\n\n"))

    def handle_data(self, data: str) -> None:
        if self.inside == "title":
            self.title = self.title or data.strip()
        elif self.inside not in ("script", "style"):
            self.parts.append(data if self.verbatim else re.sub(r"\s+", " ", data))


def _markdown(html: str) -> str:
    """A page's words, so that it can be searched, merged and read in a terminal."""
    page = _Page()
    try:
        page.feed(html)
        page.close()
    except AssertionError as error:  # how html.parser refuses a broken declaration
        raise BadInput(f"The page is not HTML: {error}.", "Mend it, or save the plan as Markdown.") from None
    text = re.sub(r"\n{3,}", "\n\n", "\n".join(line.rstrip() for line in "".join(page.parts).split("\n"))).strip()
    return (f"# {page.title}\n\n" if page.title and not plans.heading(text) else "") + text + "\n"
