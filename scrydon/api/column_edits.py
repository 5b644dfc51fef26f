"""What a request may say about a column of a table, or of a change that waits. It is what the pages' forms offer."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from ingest.column_kinds import COLUMN_KINDS, NO_KIND
from ingest.column_rules import as_written
from ingest.problems import Refusal
from ingest.schema import Edit, Edits
from ingest.types import ColumnType
from scrydon.api.parameters import StrictModel, Text

Level = Literal["public", "internal", "confidential", "restricted"]
RuleName = Literal["allowed", "min", "max", "pattern", "unique", "references", "condition"]
_RULE = "A rule, with values as text in the spelling of an export. Empty removes it."
_WITH_TYPE = "With type, if reading the stored text raises this question."


class ColumnAmendment(StrictModel):
    """What a reviewer may change about a column. An entry that is left out stays as it is."""

    display_name: Text | None = Field(None, min_length=1)
    description: Text | None = None
    classification: Level | None = None
    kind: Text | None = Field(None, description=f"The kind of data: {NO_KIND}, {', '.join(COLUMN_KINDS)}.")
    masks: dict[Text, Text] | None = Field(None, description="All its masks, by role. Other roles get the level's.")
    type: Text | None = Field(None, description="Such as DECIMAL(12,2). Every value must fit it.")
    nullable: bool | None = None
    primary_key: bool | None = None


class ColumnChange(ColumnAmendment):
    """What can be changed about a table's column. An entry that is left out stays as it is."""

    drift: Literal["", "widen", "reject"] | None = Field(None, description="If a later file does not fit.")
    include: Literal[False] | None = Field(None, description="False drops the column.")
    allowed: Annotated[tuple[Text, ...] | None, BeforeValidator(as_written)] = Field(None, description=_RULE)
    min: Annotated[Text | None, BeforeValidator(as_written)] = Field(None, description=_RULE)
    max: Annotated[Text | None, BeforeValidator(as_written)] = Field(None, description=_RULE)
    pattern: Text | None = Field(None, description=_RULE)
    unique: bool | None = None
    references: Text | None = Field(None, description=_RULE)
    condition: Text | None = Field(None, description=_RULE)
    warn: tuple[RuleName, ...] | None = Field(None, description="The names of the rules that only warn.")
    decimal_mark: Literal[".", ","] | None = Field(None, description=_WITH_TYPE)
    negative_mark: Literal["DR", "CR"] | None = Field(None, description=_WITH_TYPE)
    date_order: Literal["dmy", "mdy", "ymd"] | None = Field(None, description=_WITH_TYPE)
    century: Literal["past", "future"] | None = Field(None, description=_WITH_TYPE)


def edits_of(columns: Mapping[str, ColumnAmendment]) -> Edits:
    """Return the edit that a request asks for in each column, or raise a Refusal for a type that does not exist."""
    edits = {}
    for name, entries in columns.items():
        given = entries.model_dump(exclude_none=True)
        try:
            if "type" in given:
                given["type"] = ColumnType.parse(given["type"])
        except Refusal as refusal:
            raise Refusal(*(replace(problem, column=name) for problem in refusal.problems)) from None
        edits[name] = Edit(**given)
    return edits
