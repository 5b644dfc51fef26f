"""Searching an uploaded file as it was sent: every sheet and every file of an archive, whichever its draft reads."""

import codecs
import html
import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field

import polars as pl

from ingest.blocks import Reader, Restart
from ingest.exports.bad_rows import UNSPLIT
from ingest.formats.content import Content
from ingest.formats.opening import open_file
from ingest.formats.unpacking import ALL_MEMBERS, ZIP, unpack_all
from ingest.options import Options
from ingest.problems import Refusal
from ingest.steps.step import read_ahead
from scrydon.erasure import cells
from scrydon.erasure.cells import MOST_ROWS_KEPT
from scrydon.erasure.search import LONGEST_VALUE, Search
from scrydon.uploads.models import Draft

_PIECE_BYTES = 4 * 1024 * 1024
_CONTEXT = 10
"""So many characters on each side of a value settle whether it is mentioned or part of another."""
_TAG = re.compile(r"<[^<>]*>|^[^<]*>|<[^>]*$")


@dataclass
class DraftFiles:
    """What a draft's files hold of the person."""

    holds_person: bool = False
    is_unreadable: bool = False
    """A file could not be read as a table, so it was searched only as text."""
    frames: list[pl.DataFrame] = field(default_factory=list)

    @property
    def rows(self) -> pl.DataFrame:
        """The rows that hold the person, as text."""
        return pl.concat([pl.DataFrame(), *self.frames], how="diagonal")


def search_files(search: Search, draft: Draft) -> DraftFiles:
    """Search the rows of a draft's files, and then their whole text, which has the titles and notes too."""
    found = DraftFiles()
    for staged in (each for each in draft.files if each.received):
        try:
            contents = unpack_all(staged.input_file, ALL_MEMBERS, lambda *_: True).contents
        except Refusal:
            contents, found.is_unreadable = [Content(staged.input_file, staged.name, staged.received)], True
        except FileNotFoundError:  # The draft has just been loaded or discarded.
            continue
        for content in contents:
            _search_rows(search, draft, content, found)
            if search.distinctive and not (found.holds_person or search.keeps_mentions):
                with suppress(Refusal, zipfile.BadZipFile):
                    found.holds_person = _is_in_text(search.distinctive, content)
    return found


def _search_rows(search: Search, draft: Draft, content: Content, found: DraftFiles) -> None:
    names = {each.key: each.name for each in draft.preview.findings.schema.included} if draft.preview else {}
    table = draft.table.name if draft.table else draft.load.name

    def search_sheet(reader: Reader) -> None:
        try:
            frames = [cells.written(rows.filter(cells.holds(search, table, rows))) for rows in _frames(reader, names)]
        except Restart as restart:
            search_sheet(restart.reader)
        else:
            found.frames += [rows.head(MOST_ROWS_KEPT) for rows in frames if rows.height]
            found.holds_person |= bool(found.frames)

    # The draft's own settings may be all that makes its file readable, or may be wrong for this member.
    own = draft.load.options.without("sheet", "all_sheets", "range", "member", "keep_rows", "leave_out_rows")
    for options in dict.fromkeys((own, Options())):
        with suppress(Refusal):
            reader = open_file(content, options)
            search_sheet(reader)
            for sheet in reader.choices.get("sheet", ()):
                if reader.open_sheet and sheet.note != "empty" and sheet.value != reader.options.sheet:
                    search_sheet(reader.open_sheet(sheet.value))
            return
    found.is_unreadable = True


def _frames(reader: Reader, names: dict[str, str]) -> Iterator[pl.DataFrame]:
    """Yield the rows of each block under their physical names, and then the lines that could not be split."""
    for block, _ in read_ahead(reader):
        yield pl.DataFrame({names.get(each.key, each.key): values for each, values in block.columns.items()})
        yield pl.DataFrame({UNSPLIT: [reject.text for reject in block.rejects]}, {UNSPLIT: pl.String})


def _is_in_text(search: Search, content: Content) -> bool:
    """Tell whether a file mentions a value. Of a workbook, that is the text of its parts without their markup."""
    if (head := content.head(_PIECE_BYTES)).startswith(ZIP):
        with content.seekable() as file, zipfile.ZipFile(file) as archive:
            for name in (each for each in archive.namelist() if each.endswith(".xml")):
                with archive.open(name) as member:
                    pieces = (html.unescape(_TAG.sub("\n", each)) for each in _decoded(member.read, "utf-8"))
                    if _is_in_pieces(search, pieces):
                        return True
        return False
    is_ascii = all(value.isascii() for value in search.values)
    for encoding in ("utf-8", *(() if is_ascii else ("cp1252",)), *(("utf-16-le", "utf-16-be") if 0 in head else ())):
        with content.open() as stream:
            if _is_in_pieces(search, _decoded(stream.read, encoding)):
                return True
    return False


def _decoded(read: Callable[[int], bytes], encoding: str) -> Iterator[str]:
    return codecs.iterdecode(iter(lambda: read(_PIECE_BYTES), b""), encoding, errors="replace")


def _is_in_pieces(search: Search, pieces: Iterator[str]) -> bool:
    """Tell whether the text mentions a value. The end of each piece is judged together with the next."""
    tail = " " * _CONTEXT
    for piece in pieces:
        text = tail + piece
        if (mention := search.first_mention(text, _CONTEXT)) and mention.end() <= len(text) - _CONTEXT:
            return True
        tail = text[-(LONGEST_VALUE + 2 * _CONTEXT) :]
    return search.first_mention(tail, _CONTEXT) is not None
