"""The shapes of what the catalog keeps as JSON. Only steps and rules in them may quote a cell."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

import msgspec
from django.utils.crypto import salted_hmac

from ingest.column_rules import RuleWarning
from ingest.fixes import RowId
from ingest.options import Options
from ingest.schema import Column, Schema
from scrydon.governance.risks import Classified
from scrydon.tables.differences import Difference

_SALT = "scrydon.tables.records"
"""Stored hashes were made with it, so it must never change."""


@dataclass(frozen=True)
class Dismissal:
    """A suggested level that a person turned down."""

    kind: str
    level: str
    reason: str
    by: str


@dataclass(frozen=True)
class Amendment:
    """What a reviewer altered in a change while it waited."""

    by: str
    """The username, which is empty for the operator."""
    at: datetime
    differences: list[Difference]


@dataclass(frozen=True)
class Dropped:
    """A dropped column's last level and masks, which go on covering the versions that had it."""

    column: Column
    last_version: int


@dataclass(frozen=True, kw_only=True)
class Delivery:
    """The figures of a load, from which its receipt is made."""

    file_name: str
    sha256: str
    mode: str
    options: Options
    """The settings that were in force, whether given or detected."""
    rows_loaded: int
    bad_rows: int
    skipped: int
    filtered: int = 0
    added: int = 0
    fixed: int = 0
    left_out: int = 0
    existing: int = 0
    erased: int = 0
    is_partial: bool = False
    """Only some of the stored rows are replaced."""
    replaces: int | None = None
    """If those are the rows of an earlier load, the version which that load made."""
    mends: int | None = None
    """If the rows are some that an earlier load set aside, the version which that load made."""
    mended_rows: tuple[RowId, ...] = ()
    is_download_of_bad_rows: bool = False
    is_export: bool = False
    """The file is one of the table's own exports, edited or not."""
    warnings: tuple[RuleWarning, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Outcome:
    """All that the catalog has to note once a change is in Delta, so that it can also be noted after a crash."""

    summary: str
    schema: Schema
    level: str
    name: str = ""
    description: str = ""
    """The description of a new table, whose name is `name`."""
    recipes: Any = None
    """The table's recipes as plain data, if the change alters them."""
    row_filters: Any = None
    """The table's row filters as plain data, if the change sets one."""
    dismissed: dict[str, Dismissal] = field(default_factory=dict)
    delivery: Delivery | None = None
    parts: tuple[str, ...] = ()
    bad_files: tuple[str, ...] = ()
    """The names of a load's files of bad rows. Those in `parts` hold its good rows."""
    restored: int | None = None

    @property
    def classified(self) -> Classified:
        """Return the schema that the change leaves, with the table's level."""
        return Classified(self.schema, self.level)

    def without_rule_values(self) -> "Outcome":
        """Return the outcome without the values in its schema's rules."""
        return replace(self, schema=self.schema.without_rule_values())


def plain(value: object) -> Any:
    """Return the value as the dictionaries, lists, text and numbers that JSON can hold."""
    return msgspec.json.decode(msgspec.json.encode(value, order="deterministic"))


def digest(*values: object) -> str:
    """Return a hash of the values. It is keyed, so that a cell among them cannot be found by guessing."""
    return salted_hmac(_SALT, msgspec.json.encode(values, order="deterministic"), algorithm="sha256").hexdigest()
