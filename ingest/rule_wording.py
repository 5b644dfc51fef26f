"""A column's rules in words for someone who fills in a file, and knows neither patterns nor physical names."""

import re
from collections.abc import Sequence

from ingest import conditions
from ingest.schema import Column

EMAIL_PATTERN = r"[^@\s]+@[^@\s]+\.[^@\s]+"

_CLASSES = {
    "[0-9]": ("digit", "digits"),
    r"\d": ("digit", "digits"),
    "[A-Z]": ("capital letter", "capital letters"),
    "[a-z]": ("small letter", "small letters"),
    **dict.fromkeys(("[A-Za-z]", "[a-zA-Z]"), ("letter", "letters")),
    **dict.fromkeys(("[A-Z0-9]", "[0-9A-Z]"), ("capital letter or digit", "capital letters or digits")),
    **dict.fromkeys(("[a-z0-9]", "[0-9a-z]"), ("small letter or digit", "small letters or digits")),
    **dict.fromkeys(("[A-Za-z0-9]", "[a-zA-Z0-9]"), ("letter or digit", "letters or digits")),
    ".": ("character", "characters"),
}
_CHARACTER = r"(?:\\[^\w<>]|[^][\\.+*?(){}|^$])"
_PIECE = re.compile(
    rf"(?:(?P<kind>{'|'.join(map(re.escape, _CLASSES))})(?P<count>[+*?]|\{{[0-9]+(?:,[0-9]*)?\}})?"
    rf"|(?P<optional>{_CHARACTER})\?"
    rf"|(?P<text>(?:{_CHARACTER}(?![+*?{{]))+)"
    rf"|\((?:\?:)?(?P<choices>{_CHARACTER}+(?:\|{_CHARACTER}+)*)\))"
)
"""One piece of a simple pattern: a counted class, an optional character, plain text, or a choice of plain texts."""
_COUNTS = {"": "1", "+": "one or more", "*": "any number of", "?": "at most 1"}


def rule_in_words(column: Column, name: str, columns: Sequence[Column]) -> str:
    """Return what one of the column's rules asks. A condition calls the `columns` by their display names."""
    rules = column.rules
    if name == "pattern" and name not in rules.hidden:
        return pattern_in_words(rules.pattern)
    if name == "condition" and name not in rules.hidden:
        return conditions.in_words(rules.condition, {c.name.lower(): c.display_name or c.name for c in columns})
    return rules.in_words(name)


def pattern_in_words(pattern: str) -> str:
    """Return `written as “C-”, then 4 digits` for `C-[0-9]{4}`. A pattern too intricate for words is quoted."""
    if pattern == EMAIL_PATTERN:
        return "written as an email address"
    whole = re.sub(r"^\^|(?<!\\)\$$", "", pattern)
    pieces = list(_PIECE.finditer(whole))
    if not pieces or "".join(piece[0] for piece in pieces) != whole:
        return f"written to match the regular expression {pattern}"
    return "written as " + ", then ".join(map(_piece_in_words, pieces))


def _piece_in_words(piece: re.Match[str]) -> str:
    if piece["kind"]:
        one, several = _CLASSES[piece["kind"]]
        count = piece["count"] or ""
        count = _COUNTS.get(count) or count.strip("{").replace(",}", " or more").strip("}").replace(",", " to ")
        return f"{count} {one if count in ('1', 'at most 1') else several}"
    if piece["optional"]:
        return f"optionally {_quoted(piece['optional'])}"
    return " or ".join(map(_quoted, re.findall(f"{_CHARACTER}+", piece["text"] or piece["choices"])))


def _quoted(text: str) -> str:
    plain = re.sub(r"\\(.)", r"\1", text)
    return "a space" if plain == " " else f"“{plain}”"
