"""What to do about a wrong query, where the cause is one that DuckDB's own message does not name."""

import re
from collections.abc import Sequence

from scrydon.queries.catalog import Catalog
from scrydon.queries.messages import Failed
from scrydon.queries.writing import KEYWORDS
from scrydon.tables.reading import TableView

_CURLY_QUOTES = re.compile("[‘’“”„]")
_ABOUT_TEXT = re.compile(r"\b(VARCHAR|string)\b")


def hint_for(failed: Failed, sql: str, catalog: Catalog, opened: Sequence[TableView]) -> str:
    """Return what to do, or empty text if nothing is known. `opened` holds the query's tables, once it has parsed."""
    if failed.message.startswith("Syntax error"):
        return _for_curly_quotes(failed) or _for_keyword(sql, failed.offset or 0, catalog)
    if failed.message.startswith("There is no"):
        return _for_curly_quotes(failed)
    return _for_mask(sql, opened) if _ABOUT_TEXT.search(failed.message) else ""


def _for_curly_quotes(failed: Failed) -> str:
    """Explain the quotes that a word processor or a chat program puts in place of those that were typed."""
    if _CURLY_QUOTES.search(failed.message):
        return "Type the curly quotes again as straight ones: ' around text, and \" around a name."
    return ""


def _for_keyword(sql: str, offset: int, catalog: Catalog) -> str:
    """Explain a column such as `Order`. The parser stumbles over that word, or over what follows it."""
    near = KEYWORDS.intersection([*_words(sql[:offset])[-1:], *_words(sql[offset:])[:1]])
    words = set(_words(sql))
    named = (table for table in catalog.tables.filter(team=catalog.team) if table.name.lower() in words)
    for table in named if near else ():
        for column in catalog.view(table).columns:
            if column.name.lower() in near:
                return f'{column.name} is a reserved word in SQL. If you mean the column, write "{column.name}".'
    return ""


def _for_mask(sql: str, opened: Sequence[TableView]) -> str:
    """Explain why a column of numbers or dates is text."""
    words = set(_words(sql))
    masked = (name for view in opened for name in view.masks if name not in view.in_clear)
    name = next((each for each in masked if each.lower() in words), None)
    return f"{name} is masked for you, so the query gets the mask's text and not its values." if name else ""


def _words(sql: str) -> list[str]:
    return re.findall(r"\w+", sql.lower())
