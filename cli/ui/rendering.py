"""The templates, and the filters that they may use."""

from pathlib import Path

import jinja2

from cli.ui import excerpts, markdown
from core import clock, ids, wording


def _label(name: str) -> str:
    return "How-to" if name == "howto" else name.capitalize()


TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.filters |= {
    "markdown": markdown.block,
    "inline": markdown.inline,
    "plain": markdown.plain,
    "titled": excerpts.title,
    "marked": excerpts.marked,
    "ago": clock.ago,
    "short": ids.short,
    "counted": wording.count,
    "label": _label,
    "labelled": lambda values, capital=True: {each: _label(each) if capital else each for each in values},
}
