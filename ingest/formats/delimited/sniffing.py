"""Detects the dialect of delimited text: the one that gives the most regular table and the best-typed cells."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import islice
from statistics import fmean, mode

from ingest.formats.delimited import breaks
from ingest.formats.delimited.dialect import Dialect
from ingest.formats.delimited.grammar import ParsedRow, grammar_of
from ingest.formats.delimited.ruler import Ruler, title_key
from ingest.layout.kinds import TEXT, is_column_name, is_rule, kind_of
from ingest.options import Options, wrong_setting
from ingest.problems import Refusal

_COMMON = ",;\t|"
_SNIFFED_BYTES = 24 * 1024
_MOST_SNIFFED_BYTES = 256 * 1024
_SNIFFED_ROWS = 100
_DRAWN_LINES = 5
_SEP_LINE = re.compile(r'(?i)"?sep=([^\r\n"])"?[,;]*[\r\n]')

_ALIGNED = Dialect(delimiter=" ", quote="", aligned=True)
_ROWS_PER_TITLE = 10
"""In aligned text, the first tenth of the rows may be titles."""
_BYTES_AFTER_BACKSLASH = 1024
_SEP_LINE_BYTES = 20

DELIMITERS = dict.fromkeys((",", ";", "\t", "|", "||", "~|~", "|~|", "\x01", "\x1f"), 1.0)
"""The weight of each delimiter. Those below 1 are also common inside values, as the colon is in `12:30`."""
DELIMITERS |= {"^": 0.9, "~": 0.9, "::": 0.9, " ": 0.8, ":": 0.7}
_OTHER_DELIMITER_WEIGHT = 0.8
_OTHER_DELIMITER = re.compile(r"""[^\w\s.'"()\[\]{}<>\\\0\ufdd0-\ufdef\ufffd-]|[\x1c-\x1e]""")
"""Any other mark may be the delimiter, except those that belong to numbers and words, or come in pairs."""
_PARTS_OF_VALUES = "/@+=&%$€£*?°"
_MOST_OTHER_DELIMITERS = 3
_IRREGULAR_WEIGHT = 0.8
"""An unusual delimiter weighs this much less again if the first and last rows differ in length."""
_STRICT_LINE_END_WEIGHT = 0.97

_SCORED_CELLS = 600
_FEWEST_SCORED_CELLS_IN_A_ROW = 10
_SCORED_CHARACTERS = 200
_JSON = re.compile(r'\{"[^{}]*\}|\[[^\[\]]*,[^\[\]]*\]')

# The quality of a cell, from 0 to 1.
_TYPED, _EMPTY, _WORDS, _POOR = 1.0, 0.75, 0.7, 0.4
_LEADING_SPACE_PENALTY = 0.1
_SIGNS_OF_A_WRONG_CUT = (
    (re.compile(r"\t"), 0.0),
    (re.compile(r"""^"|"$(?<!\d")|^'.*'$|["'][,;|]["']|[\x01\x1f]|\\$"""), 0.2),  # "Oslo or a","b
    (re.compile(r"""\||;(?! )|^~|~$|^[\[{]["{\[][^\]}]*$"""), 0.25),  # a|b or a;b or half of some JSON
    (re.compile(r",(?! )"), _POOR),  # a,b
    (re.compile(r"; "), 0.55),  # a; b
)

# The credit for a row, from 0 to 1. A row of the usual length has all of it.
_OTHER_LENGTH_CREDIT = 0.5
_ONE_CELL_CREDIT = 0.15
_DOUBTFUL_QUOTES_WEIGHT = 0.5
_HEADER_SHARE = 0.25
"""The first row is likely the header, and so decides this share of the score by itself."""
_BONUS_PER_COLUMN = 0.07
_MOST_BONUS_COLUMNS = 4
_UNSPLIT_WEIGHT = 0.25
"""One column weighs this much if its lines look like rows that should have been split."""
_REGULAR_SHARE = 0.7


def detect_dialect(head: bytes, options: Options) -> Dialect:
    """Return the dialect of a file that starts with `head`, keeping any settings that the person gave."""
    table = _after_skipped_rows(head, options)
    text = _text_to_sniff(table)
    may_detect = options.breaks is None and not (options.delimiter or options.quote or options.escape)
    may_detect = may_detect and options.row_delimiter in (None, "\n", "\r\n", "\r")
    lines = breaks.first_lines(table)
    if ruler := breaks.drawn_ruler(lines) if may_detect else breaks.given_ruler(lines, options):
        return _cut_by(ruler)
    dialect = _best_dialect(text, options)
    if may_detect and "  " in text and (ruler := _ruler_of_gaps(lines, dialect)):
        return _cut_by(ruler)
    drawn = dialect.delimiter == "|" and any(is_rule([line]) for line in text.splitlines()[:_DRAWN_LINES])
    return replace(dialect, drawn=drawn, formulas=b"=" in head and bool(re.search(rb'"=""[^"]*"""', head)))


def _cut_by(ruler: Ruler) -> Dialect:
    """Return the dialect of text that is cut into cells by position."""
    return Dialect(delimiter="\x1f", quote="", multiline=False, ruler=ruler)


def _ruler_of_gaps(lines: list[str], rival: Dialect) -> Ruler | None:
    """Return the ruler of text that spaces line up, unless the rival dialect splits its header as it does its rows."""
    if rival.delimiter == "\t" or not (ruler := breaks.ruler_of_gaps(lines)):
        return None
    table = [line for line in lines if breaks.has_values(line) and title_key(line) not in ruler.titles]
    lengths = [len(row.cells or ()) for row in _rows("\n".join(table), rival)] or [0]
    is_split = lengths[0] > 1 and (rival.delimiter not in " :" or len(set(lengths)) == 1)
    if rival.delimiter == " " and breaks.leading_comments(lines):
        return ruler  # Split at spaces, a comment's `#` would be a cell, and push each name to the next column.
    is_too_fine = rival.aligned and lengths[0] > len(ruler.breaks) + 1
    return None if is_split and not is_too_fine else ruler


def _regular_marks(text: str) -> list[str]:
    """Return the unusual characters that nearly every line has equally often, as `#` in `id#city` and `1#Oslo`."""
    lines = [line for line in re.split(r"[\r\n]+", text)[:_SNIFFED_ROWS] if line.strip()]
    if len(lines) < 2:
        return []
    marks = []
    for mark in dict.fromkeys(_OTHER_DELIMITER.findall(lines[len(lines) // 2])):
        counts = [line.count(mark) for line in lines]
        if mark in DELIMITERS or not (usual := mode(counts)) or counts.count(usual) < _REGULAR_SHARE * len(lines):
            continue
        first = lines[counts.index(usual)].split(mark)
        has_header = counts[0] == usual and not re.search(r"[\d.]", lines[0]) and re.search(r"\d", lines[1])
        if first[0].strip() and first[1].strip() and (has_header or mark not in _PARTS_OF_VALUES):
            marks += [mark] if usual > 1 or counts[0] == usual else []
    return marks[:_MOST_OTHER_DELIMITERS]


def _weight_of(delimiter: str) -> float:
    """Return how likely a delimiter is, from 0 to 1."""
    return DELIMITERS.get(delimiter, _OTHER_DELIMITER_WEIGHT)


def _best_dialect(text: str, options: Options) -> Dialect:
    """Return the dialect with the highest score, or that of a single column if no delimiter gives a better table."""
    given = _given_delimiter(text, options)
    known = [*DELIMITERS, *_regular_marks(text)]
    delimiters = [given] if given else [each for each in known if each in text and _is_free(each, options)]
    candidates = (dialect for each in delimiters for dialect in _candidate_dialects(each, text, options))
    tables = {dialect: _rows(text, dialect) for dialect in candidates}
    scores = {each: table_score(rows) * prior_weight(each, rows, given) for each, rows in tables.items()}
    best = max(scores, key=scores.__getitem__, default=None)
    if not given:
        column, lines = _single_column(text, options)
        if best is None or scores[best] <= one_column_score(lines, best) or is_column_of_lists(tables[best], best):
            usual = replace(column, delimiter=_usual_delimiter(options))
            return usual if all(len(row.cells or ()) == 1 for row in _rows(text, usual)) else column
    assert best
    return replace(best, padded=_is_padded(text, best, tables[best]))


def _given_delimiter(text: str, options: Options) -> str:
    """Return the delimiter that the person chose or that a first line such as `sep=;` announces, if there is one."""
    announced = _SEP_LINE.match(text)
    return options.delimiter or (announced[1] if announced and _is_free(announced[1], options) else "")


def _usual_delimiter(options: Options) -> str:
    """Return the delimiter to show for a file that has only one column."""
    return next(each for each in ("|" if options.format == "text" else ",") + ";\t" if _is_free(each, options))


def _single_column(text: str, options: Options) -> tuple[Dialect, list[ParsedRow]]:
    """Return the best dialect whose delimiter is not in the text, and the rows of one cell that it gives."""
    usual = _usual_delimiter(options)
    unused = next((each for each in usual + _COMMON + "\x1f" if each not in text and _is_free(each, options)), usual)
    columns = {each: _rows(text, each) for each in _candidate_dialects(unused, text, options)}
    best = max(columns, key=lambda each: one_column_score(columns[each], None))
    return best, columns[best]


def _after_skipped_rows(head: bytes, options: Options) -> bytes:
    """Return the text below the rows that the person skips, which say nothing about the table."""
    if not options.skip_rows or _SEP_LINE.match(head[:_SEP_LINE_BYTES].decode(errors="ignore")):
        return head
    end = re.escape(options.row_delimiter.encode()) if options.row_delimiter else rb"\r\n?|\n"
    return re.split(end, head, maxsplit=min(options.skip_rows, len(head)))[-1] or head


def _text_to_sniff(head: bytes) -> str:
    """Return the first lines, on which the dialects are tried."""
    head = head.lstrip(b"\r\n")
    end = _SNIFFED_BYTES
    if len(head) > end:
        ends = [found.end() for found in islice(re.finditer(rb"\r\n?|\n", head), _SNIFFED_ROWS)]
        end = max([*ends[:3], *(each for each in ends if each <= end)], default=end)
    return head[: min(end, _MOST_SNIFFED_BYTES)].decode(errors="ignore")


def _is_free(delimiter: str, options: Options) -> bool:
    """Tell whether a delimiter has no character that the person has given another meaning."""
    taken = (options.quote or "") + (options.escape or "") + (options.row_delimiter or "")
    return not set(delimiter) & set(taken)


def _candidate_dialects(delimiter: str, text: str, options: Options) -> Iterator[Dialect]:
    """Yield the dialects with this delimiter that are worth trying. The usual one comes first, and so wins a tie."""
    multiline = options.multiline is not False
    for quote in _candidate_quotes(delimiter, text, options):
        for escape in _candidate_escapes(delimiter, quote, text, options):
            for end in _candidate_row_delimiters(delimiter, text, options):
                yield Dialect(delimiter=delimiter, quote=quote, escape=escape, row_delimiter=end, multiline=multiline)
    if delimiter == " " and _is_aligned(text, options):
        yield _ALIGNED


def _candidate_quotes(delimiter: str, text: str, options: Options) -> list[str]:
    """Return the double quote, and the single quote too if a cell starts with one, as in `1,'Oslo'`."""
    if options.quote is not None:
        return [options.quote]
    cell_start = rf"(?:^|{re.escape(delimiter)}|[\r\n])"
    quotes = ['"', "'"] if "'" in text and re.search(rf"{cell_start} ?'", text) else ['"']
    return [quote for quote in quotes if quote not in delimiter + (options.row_delimiter or "")] or [""]


def _candidate_escapes(delimiter: str, quote: str, text: str, options: Options) -> list[str]:
    """Return no escape, and the backslash too if one stands before a quote or a delimiter."""
    if options.escape is not None:
        return ["" if options.escape in (quote, '"') else options.escape]
    is_free = "\\" not in delimiter + (options.row_delimiter or "") + quote
    return ["", "\\"] if is_free and any("\\" + mark in text for mark in (quote, delimiter) if mark) else [""]


def _candidate_row_delimiters(delimiter: str, text: str, options: Options) -> list[str]:
    """Return any line end, and CRLF or CR alone too if the lone line feeds may be line breaks inside cells."""
    if options.row_delimiter is not None:
        return [_row_delimiter(text, options.row_delimiter)]
    # A line feed that follows a row's first cell, or a number, surely ends a row.
    row_end = rf'(?:\r\n?+[^\r\n"{re.escape(delimiter)}]*+|{re.escape(delimiter)}-?\d[\d.:/-]*+)\n'
    if "\r" in text and re.search(r"(?<!\r)\n", text) and not re.search(row_end, text):
        return ["", "\r\n" if "\r\n" in text else "\r"]
    return [""]


def _is_aligned(text: str, options: Options) -> bool:
    """Tell whether runs of spaces line up the columns, as in `Oslo    12` above `Bergen   7`."""
    if "  " not in text or '"' in text or options.quote or options.escape:
        return False
    # An empty cell would shift the later ones, so every row below the titles must be whole.
    lengths = [len(row.cells or ()) for row in _rows(text, _ALIGNED)]
    is_regular = len(set(lengths[len(lengths) // _ROWS_PER_TITLE :])) == 1
    return is_regular and options.row_delimiter in (None, "\n", "\r\n", "\r")


def _row_delimiter(text: str, given: str) -> str:
    """Return the given row delimiter, or nothing if it is the text's only kind of line end.

    One that the text lacks is refused.
    """
    if given not in text and re.search(r"[\r\n].", text.strip()):
        raise wrong_setting("row_delimiter", "is not what ends the rows of this file")
    others = text.replace("\r\n", "") if given == "\n" else text
    others = others.replace(given, "")
    return "" if given in ("\n", "\r\n", "\r") and "\r" not in others and "\n" not in others else given


def _rows(text: str, dialect: Dialect) -> list[ParsedRow]:
    """Return the first rows in this dialect, without blank lines and leading `#` comments."""
    data = dialect.collapse_spaces(dialect.to_plain(text.encode()))
    rows: list[ParsedRow] = []
    with suppress(Refusal):  # That speaks against this dialect, not against the file.
        rows = [row for row in islice(grammar_of(dialect).records(data), _SNIFFED_ROWS) if row.cells != [""]]
    first = next((number for number, row in enumerate(rows) if not data.startswith(b"#", row.start)), 0)
    return rows[first:] if len(rows) - first > 1 else rows


def _is_padded(text: str, dialect: Dialect, rows: list[ParsedRow]) -> bool:
    """Tell whether a space follows every delimiter, as when a person types `a, b, c`."""
    if dialect.delimiter not in _COMMON or dialect.delimiter + " " not in text:
        return False
    data = dialect.to_plain(text.encode())
    quote, delimiter = re.escape(dialect.plain_quote or '"'), re.escape(dialect.plain_delimiter)
    lines = b"".join(data[row.start : row.end] for row in rows if len(row.cells or ()) > 1).decode()
    unquoted = re.sub(f"{quote}[^{quote}]*{quote}", "\n", lines)
    return f"{dialect.delimiter} " in unquoted and not re.search(rf"{delimiter}[^ \r\n{delimiter}]", unquoted)


def shows_backslash_escapes(data: bytes, dialect: Dialect) -> bool | None:
    r"""Tell whether the first backslash before a quote escapes it, or return None if there is none.

    It does in `"a \"big\" one"`, and does not in `"C:\temp\"`.
    """
    place = data.find(b"\\" + dialect.plain_quote.encode()) if b"\\" in data else -1
    if place < 0:
        return None
    start = data.rfind(b"\n", 0, place) + 1
    text = data[start : max(place + _BYTES_AFTER_BACKSLASH, start + _SNIFFED_BYTES)].decode(errors="ignore")
    plain = Dialect(delimiter=dialect.plain_delimiter, quote=dialect.plain_quote, multiline=dialect.multiline)
    doubts = [sum(row.doubtful for row in _rows(text, each)) for each in (plain, replace(plain, escape="\\"))]
    return doubts[1] < doubts[0]


@lru_cache(maxsize=4096)
def _quality(cell: str) -> float:
    """Return how much a cell looks like one whole value, from 1 for `12.5` down to 0 for text with a tab in it."""
    stripped = cell.strip(" \t")
    if "\t" not in stripped and (kind_of(stripped) != TEXT or _JSON.fullmatch(stripped)):
        return _TYPED if stripped else _EMPTY
    words = _WORDS - _LEADING_SPACE_PENALTY * cell.startswith(" ")
    return next((worth for sign, worth in _SIGNS_OF_A_WRONG_CUT if sign.search(stripped)), words)


def _mean_quality(rows: list[list[str]]) -> float:
    """Return the mean quality of some cells from each row."""
    share = max(_FEWEST_SCORED_CELLS_IN_A_ROW, _SCORED_CELLS // max(1, len(rows)))
    cells = [
        cell[:_SCORED_CHARACTERS]
        for row in rows
        for cell in (row if len(row) <= share else row[: share - 2] + row[-2:])
    ]
    return fmean(map(_quality, cells)) if cells else 0


def table_score(rows: list[ParsedRow]) -> float:
    """Return how good a table these rows make: how alike their lengths are, and how well typed their cells."""
    lengths = Counter(len(row.cells) for row in rows if row.cells and len(row.cells) > 1)
    if not lengths:
        return 0
    usual = max(lengths, key=lambda length: (lengths[length], length))

    def credit(row: ParsedRow) -> float:
        length = len(row.cells or ())
        unusual = _OTHER_LENGTH_CREDIT if length > 1 else _ONE_CELL_CREDIT * length
        return (1 if length == usual else unusual) * (_DOUBTFUL_QUOTES_WEIGHT if row.doubtful else 1)

    quality = _mean_quality([row.cells for row in rows if row.cells and len(row.cells) > 1])
    header = 1 - _HEADER_SHARE + _HEADER_SHARE * credit(rows[0])
    width_bonus = 1 + _BONUS_PER_COLUMN * min(usual - 2, _MOST_BONUS_COLUMNS)
    return fmean(map(credit, rows)) * header * quality * width_bonus


def prior_weight(dialect: Dialect, rows: list[ParsedRow], given: str) -> float:
    """Return how likely a dialect is whatever its cells hold: a comma is likelier than a colon."""
    weight = 1 if given else _weight_of(dialect.delimiter)
    if weight < 1 and (len(rows) < 2 or len({len(row.cells or ()) for row in rows[:2] + rows[-2:]}) > 1):
        weight *= _IRREGULAR_WEIGHT
    return weight * (_STRICT_LINE_END_WEIGHT if dialect.row_delimiter else 1)


def one_column_score(rows: list[ParsedRow], rival: Dialect | None) -> float:
    """Return the score of reading each line as one cell.

    One column is always regular, so it counts for little if its lines look like rows of the rival dialect.
    """
    cells = [(row.cells or ['"'])[0] for row in rows]
    score = _mean_quality([[cell] for cell in cells]) * (1 - sum(row.doubtful for row in rows) / 2 / max(1, len(rows)))
    if rival is None or not cells:
        return score
    look_unsplit = _look_unsplit if _weight_of(rival.delimiter) == 1 else _stand_under_names
    return score * (_UNSPLIT_WEIGHT if look_unsplit(cells, rival.delimiter) else 1)


def _stand_under_names(lines: list[str], mark: str) -> bool:
    """Tell whether an unusual mark parts a header into names, as in `name#town`, and each line below as often.

    A mark that values often hold, such as `/` or a space, needs better evidence than this.
    """
    names = [name.strip() for name in lines[0].split(mark)]
    if mark in f" ::{_PARTS_OF_VALUES}" or len(names) < 2 or len(set(names)) < len(names) or len(lines) < 2:
        return False
    are_names = all(re.fullmatch(r"[^\W\d][\w ()-]*", name) for name in names)
    return are_names and all(line.count(mark) == len(names) - 1 for line in lines)


def _look_unsplit(lines: list[str], delimiter: str) -> bool:
    """Tell whether lines such as `1,Oslo` hold the delimiter from the first on, or regularly below some titles."""
    counts = [line.count(delimiter) for line in lines]
    delimited = [number for number, count in enumerate(counts) if count]
    poor = [number for number in delimited if _quality(lines[number][:_SCORED_CHARACTERS]) <= _POOR]
    if counts[0] and (any(counts[1:]) or len(lines) == 1 or 0 in poor):
        return True
    table = counts[poor[0] : delimited[-1] + 1] if poor else []
    return len(table) > 1 and table.count(max(1, mode(table))) >= _REGULAR_SHARE * len(table)


def is_column_of_lists(rows: list[ParsedRow], dialect: Dialect) -> bool:
    """Tell whether one name stands right above lists of like things, as `tags` does above `a|b`, and is not a title."""
    if dialect.delimiter not in ("|", ";") or len(rows) < 2 or rows[0].end != rows[1].start:
        return False
    name, first, *others = (row.cells or [""] for row in rows)
    kinds = {kind_of(cell.strip()) for row in (first, *others) for cell in row}
    is_name = len(name) == 1 and ((name[0].isidentifier() and name[0].islower()) or is_column_name(name[0]))
    return is_name and len(kinds) == 1 and not any(map(is_column_name, first))
