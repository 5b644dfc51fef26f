"""What requests may say. Settings and edits are made from the confirmation page's controls, and checked by them."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Any, Self

from django import forms as django_forms
from ninja import Header
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationInfo, create_model, model_validator

from ingest.column_rules import as_written
from ingest.options import SETTINGS, Setting
from ingest.problems import Problem, Refusal
from scrydon.uploads import forms

MOST_ROWS = 10_000

Text = Annotated[str, Field(max_length=forms.LONGEST_TEXT, pattern=r"^[^\x00]*$")]
Offset = Annotated[int, Field(ge=0, le=2**53)]
IdempotencyKey = Annotated[
    str, Header(alias="Idempotency-Key", description="Any text that names this request, so that a retry is known.")
]


class StrictModel(BaseModel):
    """A part of a request in which an unknown entry is refused."""

    model_config = ConfigDict(extra="forbid")

    def as_posted(self) -> dict[str, Any]:
        """Return the entries that were given, as the page's controls would post them."""
        given = self.model_dump(exclude_unset=True)
        return {name: "\n".join(value) if isinstance(value, list) else value for name, value in given.items()}


class Parameters(StrictModel):
    """The whole query string of an operation."""

    @model_validator(mode="after")
    def _no_others(self, info: ValidationInfo) -> Self:
        known = [field.alias or name for name, field in type(self).model_fields.items()]
        # Ignored, a misspelt mode=replace would append.
        if info.context and (unknown := info.context["request"].GET.keys() - known):
            fix = f"Use {', '.join(known)}."
            raise Refusal(Problem("wrong-entry", "There is no such parameter.", fix, setting=min(unknown)))
        return self


class Paging(Parameters):
    """Which page of a list to give."""

    offset: Offset = 0
    limit: int = Field(100, ge=0, le=MOST_ROWS)

    @property
    def part(self) -> slice:
        """Return the slice of the list that is asked for."""
        return slice(self.offset, self.offset + self.limit)


class SchemaParameters(Parameters):
    """The system for which a schema is written."""

    target: str = Field(
        "yaml",
        alias="as",
        description="yaml, frictionless, odcs, postgres, duckdb, snowflake, bigquery, databricks or starrocks.",
    )


def _model(name: str, controls: Mapping[str, django_forms.Field], helps: Mapping[str, str]) -> type[StrictModel]:
    kinds = {django_forms.NullBooleanField: bool, django_forms.IntegerField: int, forms.Lines: list[str]}
    fields: dict[str, Any] = {
        entry: (kinds.get(type(control), str) | None, Field(None, description=helps.get(entry)))
        for entry, control in controls.items()
    }
    for entry, control in controls.items():
        if isinstance(control, forms.Names):
            fields[entry] = (Annotated[list[str] | None, BeforeValidator(_as_list)], fields[entry][1])
        if entry in ("allowed", "min", "max"):
            fields[entry] = (Annotated[fields[entry][0], BeforeValidator(as_written)], fields[entry][1])
    return create_model(name, __base__=StrictModel, **fields)


def _as_list(value: object) -> object:
    """Take one name for a list of one."""
    return [value] if isinstance(value, str) else value


def _help(setting: Setting) -> str:
    more = "Write tab, space, lf, crlf or none as words." if setting.kind == "characters" else _one_of(setting.choices)
    return f"{setting.label}. {setting.help} {more}".strip()


def _one_of(choices: Any) -> str:
    return f"One of {', '.join(map(repr, choices))}." if choices else ""


if TYPE_CHECKING:

    class Settings(StrictModel): ...

    class ColumnEdit(StrictModel): ...

else:
    Settings = _model(
        "Settings",
        forms.OPTIONS,
        {name: _help(setting) for name, setting in SETTINGS.items()},
    )
    ColumnEdit = _model(
        "ColumnEdit",
        forms.COLUMN,
        {name: _one_of(dict(getattr(control, "choices", ()))) for name, control in forms.COLUMN.items()},
    )
