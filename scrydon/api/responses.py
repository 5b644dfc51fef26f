"""The responses that several operations give."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, Self
from uuid import UUID

import msgspec
import polars as pl
from django.http import HttpResponse
from ninja import Status as Answer
from pydantic import BaseModel, Field

from ingest import exports
from ingest.problems import Problem
from ingest.schema import Column
from scrydon.accounts.models import Role, User
from scrydon.governance import ColumnVisibility
from scrydon.tables.models import Change, Status
from scrydon.tables.reading import ChangeView
from scrydon.tables.records import plain

TEXT = "text/plain; charset=utf-8"
CSV = exports.FORMATS["csv"].media_type


class Problems(BaseModel):
    """The reasons why a request was refused."""

    problems: list[Problem]


class Rows(BaseModel):
    """One page of rows."""

    total: int = Field(description="The rows that match, on all pages.")
    rows: list[dict[str, Any]] = Field(description="Spelled as in a JSON Lines export.")


class ChangeSummary(BaseModel):
    """A change in a list."""

    id: UUID
    team: str
    table: str
    kind: str
    status: Status
    summary: str
    author: str | None = Field(description="Null for the operator.")
    created_at: datetime

    @classmethod
    def of(cls, change: Change, **more: Any) -> Self:
        """Describe a change. `more` holds the fields that a subclass adds."""
        return cls(
            id=change.id,
            team=change.team.slug,
            table=change.table_name,
            kind=change.kind,
            status=Status(change.status),
            summary=change.summary,
            author=change.author.username if change.author else None,
            created_at=change.created_at,
            **more,
        )


class ChangeState(ChangeSummary):
    """A change with its risks, its schema changes and, once a load is applied, its receipt."""

    note: str = Field(description="The reviewer's note.")
    fingerprint: str = Field(description="A hash of everything that an approval covers.")
    reasons: list[str] = Field(description="Why it is risky.")
    schema_changes: list[str]
    amendments: list[str] = Field(description="What reviewers altered, and who.")
    version: int | None = Field(description="The table's version that it made.")
    receipt: dict[str, Any] | None = Field(description="Only for a load that was applied.")

    @classmethod
    def seen_by(cls, reader: User, change: Change, **more: Any) -> Self:
        """Describe a change without anything that is hidden from the reader."""
        view, visibility = ChangeView(reader=reader, change=change), ColumnVisibility.of(reader, change.team)
        return cls.of(
            change,
            note=change.note if change.author == reader or change.team.grants(reader, Role.ADMIN) else "",
            fingerprint=change.fingerprint,
            reasons=list(view.reasons),
            schema_changes=[str(difference) for difference in view.differences],
            amendments=[
                f"{each} (by {amendment.by or 'the operator'})"
                for amendment in view.amendments
                for each in amendment.differences
            ],
            version=change.version.number if hasattr(change, "version") else None,
            receipt=plain(change.receipt.document(visibility)) if hasattr(change, "receipt") else None,
            **more,
        )


APPLIED_OR_WAITING = {200: ChangeState, 202: ChangeState}


def applied_or_waiting(actor: User, change: Change) -> Answer[ChangeState]:
    """Answer a write with its change: 200 if that is applied, and 202 if it waits for review."""
    return Answer(202 if change.status == Status.WAITING else 200, ChangeState.seen_by(actor, change))


def as_json(document: object, status: int = 200) -> HttpResponse:
    """Return a response with the document as JSON."""
    return HttpResponse(msgspec.json.encode(document), content_type="application/json", status=status)


def page_of(rows: pl.DataFrame, columns: Sequence[Column], total: int) -> HttpResponse:
    """Return a page of rows. They are a JSON Lines export's own lines, so that no number passes through a double."""
    lines = b"".join(exports.stream([rows], columns, "jsonl")).splitlines()
    return as_json({"total": total, "rows": [msgspec.Raw(line) for line in lines]})


def gives(*media_types: str) -> dict[str, Any]:
    """Return the OpenAPI description of a response that is not JSON."""
    return {"responses": {200: {"description": "OK", "content": {each: {} for each in media_types}}}}
