"""What the site and the engine's process say to each other about one query, in the order in which they say it.

    site                       engine
    Start              →
                       ←       TablesWanted
    Schemas            →
                       ←       ColumnsWanted
    Sources            →
                       ←       ResultColumns
                       ←       PartWanted, as often as it needs, each answered with Rows
                       ←       Rows, for each batch of the result
                       ←       Done

In place of any of its messages, the engine may send Failed. Messages are MessagePack, so none can run code.
"""

import msgspec


class Message(msgspec.Struct, tag=True):
    """Anything that one of the two processes sends."""


class Start(Message):
    """The query, the memory that it may take, and the rows after which it is to stop."""

    sql: str
    memory_bytes: int
    most_rows: int | None


class TableName(msgspec.Struct, frozen=True):
    """A table as the query names it."""

    team: str
    """This is empty unless the query names one, as in `marketing.campaigns`."""
    name: str
    offset: int | None
    """The number of characters before it in the query."""


class TablesWanted(Message):
    """The tables that the query names, each once. Later messages keep this order."""

    tables: list[TableName]


class Schemas(Message):
    """For each table, the name and the Scrydon type of each column that exists for the reader."""

    tables: list[dict[str, str]]


class ColumnsWanted(Message):
    """For each table, the columns that the query uses."""

    tables: list[list[str]]


class Source(msgspec.Struct, frozen=True):
    """Where the engine gets a table's rows."""

    parts: int
    files: list[str]
    """The Parquet files to read. If there are none, it asks for each part."""
    no_rows: bytes
    """An Arrow stream that has the columns of those parts."""


class Sources(Message):
    """The source of each table."""

    tables: list[Source]


class PartWanted(Message):
    """A request for the used columns of one part of a table. Both numbers count from 0."""

    table: int
    part: int


class ResultColumns(Message):
    """The name and the Scrydon type of each column of the result."""

    types: dict[str, str]
    wide_integers: list[str]
    """The whole numbers that may be too large for BIGINT, as a sum may. They are sent as DECIMAL."""


class Rows(Message):
    """Some rows, as an Arrow stream."""

    arrow: bytes


class Done(Message):
    """The result is complete."""


class Failed(Message):
    """Why the query cannot be answered."""

    kind: str
    """This is `wrong`, `not-allowed`, `memory`, `storage`, or `crash` for a fault of the engine's own."""
    message: str = ""
    fix: str = ""
    offset: int | None = None


FromSite = Start | Schemas | Sources | Rows
FromEngine = TablesWanted | ColumnsWanted | PartWanted | ResultColumns | Rows | Done | Failed
