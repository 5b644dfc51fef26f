"""The Markdown pages of docs/, as HTML."""

import re
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

from django.conf import settings
from markdown_it import MarkdownIt

# A page that is not named here is listed after these.
READING_ORDER = (
    "getting-started",
    "uploading",
    "formats",
    "types",
    "schema-documents",
    "steps",
    "uploading-again",
    "senders",
    "unusual-files",
    "asking-for-files",
    "rules",
    "fixes",
    "tables",
    "summaries",
    "sql",
    "governance",
    "retention",
    "erasing-a-person",
    "row-filters",
    "sensitive-data",
    "record-of-processing",
    "exports",
    "spreadsheets",
    "publishing",
    "api",
    "problems",
)


@dataclass(frozen=True)
class ManualPage:
    """One page of the manual, as HTML."""

    title: str
    sections: dict[str, str]
    """Each heading below the title, by its anchor."""
    html: str


@cache
def pages() -> dict[str, ManualPage]:
    """Return the manual's pages in reading order, by file name without the extension."""
    files = {path.stem: path for path in sorted(settings.DOCS_DIR.glob("*.md"))}
    return {name: render(files[name].read_text("utf-8")) for name in dict.fromkeys([*READING_ORDER, *files])}


def render(text: str) -> ManualPage:
    """Turn Markdown into a page.

    Links stay as they are written, since pages and pictures are served side by side under their file names.
    """
    markdown = MarkdownIt("commonmark", {"html": False}).enable("table")
    tokens = markdown.parse(text)
    headings = {}
    for token, following in pairwise(tokens):
        if token.type == "heading_open":
            words = following.content.replace("`", "")
            anchor = re.sub(r"[^\w -]", "", words.lower()).replace(" ", "-")  # As on GitHub, so links work in both.
            token.attrSet("id", anchor)
            headings[anchor] = words
        elif token.attrs.pop("style", None) == "text-align:right":  # The Content-Security-Policy forbids the attribute.
            token.attrSet("class", "number")
    title = headings.pop(next(iter(headings)))
    return ManualPage(title, headings, markdown.renderer.render(tokens, markdown.options, {}))
