"""A table's own exports. By its values alone, a file cannot prove that its 1.234 is not one of the table's 1,234."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress

from django.db import IntegrityError

from ingest.blocks import Reader
from ingest.exports.unchanged import read_back
from ingest.hashing import sha256_of
from ingest.schema import Column
from ingest.source import Source
from ingest.types import ColumnType
from scrydon.tables.models import Table
from scrydon.tables.records import digest

BYTE_ORDER_MARK = b"\xef\xbb\xbf"


def remembered(
    chunks: Iterator[bytes], table: Table, columns: Sequence[Column], format: str, *, raw: bool
) -> Iterator[bytes]:
    sha256, size = hashlib.sha256(), 0
    for chunk in chunks:
        sha256.update(chunk)
        size += len(chunk)
        yield chunk
    described = {"format": format, "raw": raw, "columns": [(column.name, str(column.type)) for column in columns]}
    with suppress(IntegrityError):  # The table was purged meanwhile.
        table.exports.update_or_create(size=size, checksum=digest(sha256.hexdigest()), defaults=described)


def open_unchanged(sources: Sequence[Source], table: Table) -> Reader | None:
    source, *others = sources
    if others or source.partial or not (size := source.path.stat().st_size):
        return None
    if not (alike := table.exports.filter(size=size)).exists():
        return None
    export = alike.filter(checksum=digest(sha256_of([source]))).first()
    if export is None:
        return None
    uses = Counter(column.header.casefold() for column in table.schema.columns)
    headers = {c.name: c.header for c in table.schema.included if c.header and uses[c.header.casefold()] == 1}
    columns = [(headers.get(name, name), ColumnType.parse(kind)) for name, kind in export.columns]
    return read_back(source, export.format, columns, raw=export.raw)


def may_be_edited_csv(sources: Sequence[Source], table: Table) -> bool:
    """Whether the table has given out CSV with guards against formulas, and these files begin as that did."""

    def is_marked(source: Source) -> bool:
        with source.path.open("rb") as file:
            return file.read(len(BYTE_ORDER_MARK)) == BYTE_ORDER_MARK

    return table.exports.filter(format="csv", raw=False).exists() and all(map(is_marked, sources))
