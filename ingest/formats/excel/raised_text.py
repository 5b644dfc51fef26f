"""Reads text with raised digits, which calamine runs together: 2022 with the footnote 3 would be 20223."""

import html
import re

SUPERSCRIPT = r"""<vertAlign val=["']superscript"""
_RUN = re.compile(r"<r>(.*?)</r>", re.DOTALL)
_TEXT = re.compile(r"<t(?: [^>]*)?>([^<]*)</t>")
_ITEM = re.compile(r"<si\b[^>]*/>|<si\b.*?</si>", re.DOTALL)
_PREFIX = re.compile(r"(</?)[\w.-]+:")
_FIGURE = re.compile(r"[-+−(]?[.,]?\d(?:[\d\s.,'’/:-]*\d)?\s?%?\)?")
_FOOTNOTE = re.compile(r"[\s,]*(?:[(\[]?\d{1,3}[)\]]?[\s,]*)++")
_RAISED = str.maketrans("0123456789+-−()", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁽⁾")


def raised_shared_strings(markup: bytes) -> dict[str, str]:
    """Return the XML of each shared string that has raised characters, by the index that cells refer to it by."""
    if b"superscript" not in markup:
        return {}
    items = _ITEM.findall(_PREFIX.sub(r"\1", markup.decode(errors="replace")))
    return {str(index): item for index, item in enumerate(items) if re.search(SUPERSCRIPT, item)}


def runs_of(markup: str) -> list[tuple[str, bool]]:
    """Return each run of characters in the XML of a cell's text, with whether it is raised."""
    return [
        (html.unescape("".join(_TEXT.findall(run))), bool(re.search(SUPERSCRIPT, run))) for run in _RUN.findall(markup)
    ]


def read_raised(runs: list[tuple[str, bool]]) -> tuple[str | None, bool]:
    """Return the text of a cell that has raised characters, and whether a footnote mark was left out of it.

    A number or date loses its mark, so `2022³` is `2022`. In any other text with a digit, such as `10³` or `Q1 2022³`,
    the raised digits stay raised. The text is None if calamine's cannot be taken for another number, as with `m2`.
    """
    level = "".join(text for text, is_raised in runs if not is_raised).strip()
    marks = [text for text, is_raised in runs if is_raised and text.strip()]
    if not re.search(r"\d", level) or not re.search(r"\d", "".join(marks)):
        return None, False
    is_power = level.lstrip("-−") == "10"
    if _FIGURE.fullmatch(level) and not is_power and all(map(_FOOTNOTE.fullmatch, marks)):
        return level, True
    return "".join(text.translate(_RAISED) if is_raised else text for text, is_raised in runs), False
