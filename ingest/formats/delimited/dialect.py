"""Describes how a delimited file is written, and translates it into the one form that the parsers know."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from ingest.formats.decoding import Chunk
from ingest.formats.delimited.ruler import Ruler
from ingest.options import Options, wrong_setting

_MARK = "\ufdd0"  # Unicode sets this one aside for a program's own use.
_DELIMITER, _QUOTE = "\x1f", "\x1e"
_CONTINUATION = bytes(range(0x80, 0xC0))
_LONGEST_DELIMITER = 20


@dataclass(frozen=True, kw_only=True)
class Dialect:
    """The delimiters, quote and escape of a file, and their translation into the plain form.

    The plain form has a delimiter and a quote of one byte, doubles its quotes, and ends rows with any line end.

    Other dialects are translated into it: what would be misread is swapped for a stand-in, and put back in the cells.
    """

    delimiter: str
    quote: str = '"'
    escape: str = ""
    """It is empty if quotes are only doubled."""
    row_delimiter: str = ""
    """It is empty if LF, CRLF and CR all end a row."""
    multiline: bool = True
    padded: bool = False
    """A space follows each delimiter."""
    aligned: bool = False
    """Runs of spaces line the columns up, and nothing is quoted."""
    drawn: bool = False
    """The table is drawn with bars and rules, and its cells are filled up with spaces."""
    formulas: bool = False
    """Cells are written `="007"`, and then quoted again."""
    ruler: Ruler | None = None
    """Lines are cut into cells by position. Nothing is quoted, and the delimiter has no part."""

    @property
    def plain_delimiter(self) -> str:
        """Return the one-byte delimiter of the plain form."""
        return self.delimiter if len(self.delimiter.encode()) == 1 and self.delimiter not in "\r\n" else _DELIMITER

    @property
    def plain_quote(self) -> str:
        """Return the one-byte quote of the plain form, which is empty if nothing is quoted."""
        return self.quote if self.quote.isascii() else _QUOTE

    @cached_property
    def _swaps(self) -> list[tuple[str, str, str]]:
        """Return each text that is translated: as written, in the plain form, and as meant inside a cell."""
        swaps, hidden = [], []
        for written, plain in ((self.delimiter, self.plain_delimiter), (self.quote, self.plain_quote)):
            if written != plain:
                swaps.append((written, plain, written))
                hidden.append((plain, plain))
        if self.row_delimiter:
            swaps.append((self.row_delimiter, "\n", self.row_delimiter))
            hidden += [(end, end) for end in "\r\n" if end not in (self.row_delimiter, self.delimiter)]
        if self.row_delimiter == "\n":
            swaps.append(("\r\n", "\r\n", "\r\n"))
        if self.escape:
            hidden += [(self.escape + meant, meant) for meant in (self.escape, self.quote, self.delimiter) if meant]
        if hidden:
            hidden.append((_MARK, _MARK))
        swaps += [(written, f"{_MARK}{chr(0xFDD1 + number)}", meant) for number, (written, meant) in enumerate(hidden)]
        return sorted(swaps, key=lambda swap: -len(swap[0]))

    @property
    def is_plain(self) -> bool:
        """Tell whether the file needs no translation."""
        return not self._swaps

    def to_plain(self, data: bytes) -> bytes:
        """Translate UTF-8 text into the plain form."""
        if self.is_plain or not data:
            return data
        written, plain, _ = zip(*self._swaps, strict=True)
        text = pl.Series([data]).cast(pl.String).str.replace_many(list(written), list(plain), leftmost=True)
        translated: bytes = text.cast(pl.Binary).item()
        return translated

    def plain_chunks(self, chunks: Iterable[Chunk]) -> Iterator[Chunk]:
        """Translate chunks of text into the plain form, wherever they were cut."""
        if self.is_plain:
            yield from chunks
            return
        # Hold back the end of each chunk, from the last byte that cannot be the middle of a swap.
        middles = _CONTINUATION + b"".join(written.encode()[1:] for written, _, _ in self._swaps)
        held = b""
        for chunk in chunks:
            data = held + chunk.data
            end = max(0, len(data.rstrip(middles)) - 1)
            held = data[end:]
            yield Chunk(self.to_plain(data[:end]), chunk.progress)
        yield Chunk(self.to_plain(held), 1)

    def collapse_spaces(self, data: bytes) -> bytes:
        """Return whole rows of the plain form with one space wherever aligned text has several."""
        if not self.aligned:
            return data
        text = pl.Series([data.decode()]).str.replace_all(r"(?mR)^ +| +$", "").str.replace_all("  +", " ")
        closed: bytes = text.cast(pl.Binary).item()
        return closed

    def restore_cells(self, frame: pl.DataFrame) -> pl.DataFrame:
        """Translate cells back from the plain form, without the padding of drawn tables or the `="…"` of formulas."""
        if not self.is_plain:
            _, plain, meant = zip(*self._swaps, strict=True)
            frame = frame.select(pl.all().str.replace_many(list(plain), list(meant), leftmost=True))
        if self.drawn:
            frame = frame.select(pl.all().str.strip_chars(" ").replace("", None))
        if self.formulas:
            frame = frame.select(pl.all().str.replace(r'^="([^"]*)"$', "${1}").replace("", None))
        return frame

    def restore(self, text: str, *, as_written: bool = False) -> str:
        """Translate text back from the plain form, to what it means or to how the file wrote it."""
        if self.is_plain:
            return text
        back = {plain: written if as_written else meant for written, plain, meant in self._swaps}
        return re.sub("|".join(map(re.escape, back)), lambda found: back[found[0]], text)


def validate_settings(options: Options) -> None:
    """Raise a Refusal if the delimiters, quote or escape that the person gave cannot be used."""
    for name in ("delimiter", "row_delimiter"):
        if not 1 <= len(getattr(options, name) or "") <= _LONGEST_DELIMITER and getattr(options, name) is not None:
            raise wrong_setting(name, f"must be 1 to {_LONGEST_DELIMITER} characters")
    for name in ("quote", "escape"):
        given = getattr(options, name) or ""
        if len(given) > 1 or given.isspace() or given.isalnum() or given == "=":
            other = "'" if name == "quote" else "\\"
            raise wrong_setting(name, f'must be one punctuation mark, such as " or {other}')
    _refuse_overlaps(options)


def _refuse_overlaps(options: Options) -> None:
    """Raise a Refusal if the same character is given two meanings."""
    delimiter, row_delimiter = options.delimiter or "", options.row_delimiter or ""
    if delimiter and (row_delimiter in delimiter if row_delimiter else {"\r", "\n"} & set(delimiter)):
        raise wrong_setting("delimiter", "must not contain the row delimiter")
    for name in ("quote", "escape"):
        if (given := getattr(options, name)) and given in delimiter + row_delimiter:
            raise wrong_setting(name, "must not be part of a delimiter")
