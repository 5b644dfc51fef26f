"""The person in the catalog's own records: History, recipes, schemas, settings, comments and notes.

Each model that can quote a cell or keep typed text is listed in `of_table` or `of_team`.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import msgspec
from django.db import models
from django.db.models import QuerySet

from ingest.erasing import without_quotes
from scrydon.accounts.models import Team
from scrydon.collecting.models import SentFile
from scrydon.erasure.loads import LOADS
from scrydon.erasure.places import Kind, Place
from scrydon.erasure.quotes import Redactor, texts_in
from scrydon.reviews.models import Comment, Item, Protection
from scrydon.tables.jobs.models import Job
from scrydon.tables.loading.request import LoadRequest
from scrydon.tables.models import Change, Receipt, Status, Table
from scrydon.tables.models.fields import RecordField
from scrydon.tables.records import plain
from scrydon.uploads.models import Draft

_TEXTS_REMEMBERED = 1_000
"""The records of a table's loads repeat the same few names and codes."""
_OF_CHANGE = ("summary", "note", "request", "stored_outcome", "diff", "stored_risks", "stored_amendments")
_STANDS_FOR = {"summary": "summary", "subject": "summary", "lines": "summary"}
"""The fields with Scrydon's own sentences, and the field of `quotes` that each is treated as. Other text is a note."""


@dataclass(frozen=True)
class Records:
    """Some of the catalog's rows, and those of their fields that may hold the person."""

    kind: Kind
    rows: QuerySet[Any]
    fields: tuple[str, ...]


def of_table(table: Table) -> list[Records]:
    """Return a table's records. A change that waits is not rewritten, since its reviewers have to see what it is."""
    return [
        *_of_changes(table.changes.exclude(status=Status.WAITING)),
        Records(Kind.NOTES, Comment.objects.filter(change__table=table), ("text",)),
        Records(Kind.RECIPES, table.recipe_versions.all(), ("definition",)),
        Records(Kind.SCHEMAS, table.schema_versions.all(), ("definition", "diff")),
        Records(
            Kind.SETTINGS,
            Table.objects.filter(pk=table.pk),
            ("description", "purpose", "row_filters", "dropped_columns", "dismissals"),
        ),
        Records(Kind.NOTES, Protection.objects.filter(table=table, dismissal__isnull=False), ("dismissal",)),
        Records(Kind.NOTES, Receipt.objects.filter(version__table=table), ("file_name", "settings")),
        Records(Kind.NOTES, table.upload_links.all(), ("name", "message")),
        Records(
            Kind.NOTES, SentFile.objects.filter(link__table=table), ("file_name", "name", "email", "note", "reply")
        ),
        Records(Kind.NOTES, table.publications.all(), ("stored_problems",)),
    ]


def of_team(team: Team) -> list[Records]:
    """Return the team's records that belong to no table."""
    return [
        *_of_changes(team.changes.filter(table=None).exclude(status=Status.WAITING)),
        Records(Kind.NOTES, Comment.objects.filter(change__team=team, change__table=None), ("text",)),
        Records(Kind.NOTES, Draft.objects.filter(team=team), ("title",)),
        Records(Kind.NOTES, Job.objects.filter(team=team), ("form", "stored_problems")),
        Records(Kind.NOTES, team.reviews.all(), ("note",)),
        Records(Kind.NOTES, Item.objects.filter(review__team=team), ("subject", "lines", "note")),
        Records(Kind.NOTES, team.erasures.all(), ("reference",)),
    ]


def _of_changes(changes: QuerySet[Change]) -> list[Records]:
    return [Records(Kind.CHANGES, changes, _OF_CHANGE)]


def places_in(records: list[Records], redactor: Redactor, table: Table | None) -> list[Place]:
    """Return the places among these records that hold the person."""
    counts = Counter(each.kind for each in records for _ in _edits(each, redactor, drops_examples=False))
    return [Place(kind, str(table or ""), count, id=str(table.pk) if table else "") for kind, count in counts.items()]


def redact(records: list[Records], redactor: Redactor, *, drops_examples: bool) -> None:
    """Take the person out of these records. With `drops_examples`, loads lose their examples of cells in any case."""
    for each in records:
        for pk, fields in list(_edits(each, redactor, drops_examples=drops_examples)):
            each.rows.model.objects.filter(pk=pk).update(**fields)


def still_mention(records: list[Records], redactor: Redactor) -> bool:
    """Tell whether a distinctive value would remain in these records, as it does in a column's header."""
    search = redactor.search.distinctive
    is_in = lru_cache(_TEXTS_REMEMBERED)(search.is_in)

    def mentions(data: Any) -> bool:
        return any(map(is_in, texts_in(data)))

    for each in records if search else ():
        for row in each.rows.values(*each.fields).iterator(chunk_size=20):
            for name, stored in row.items():
                if mentions(stored) and mentions(_redacted(each, redactor, name, stored)):
                    return True
    return False


def holds_person(change: Change, redactor: Redactor) -> bool:
    """Tell whether a change's own fields hold the person."""
    records = _of_changes(Change.objects.filter(pk=change.pk))[0]
    return any(_edits(records, redactor, drops_examples=False))


def _edits(records: Records, redactor: Redactor, *, drops_examples: bool) -> Iterator[tuple[object, dict[str, Any]]]:
    """Yield the id of each row that has to change, with its new fields."""
    is_change = records.rows.model is Change
    wanted = records.rows.values("pk", *records.fields, *(["kind"] if is_change else []))
    for row in wanted.iterator(chunk_size=20) if redactor.search else ():
        new = {name: _redacted(records, redactor, name, row[name]) for name in records.fields}
        if (
            is_change
            and row["kind"] in LOADS
            and row["request"]
            and (drops_examples or new["request"] != row["request"])
        ):
            change = Change.objects.light().get(pk=row["pk"])
            new["request"] = change.shortened(_without_examples(change.in_full(new["request"])))
        if changed := {name: value for name, value in new.items() if value != row[name]}:
            yield row["pk"], changed


def _redacted(records: Records, redactor: Redactor, name: str, stored: Any) -> Any:
    field = records.rows.model._meta.get_field(name)
    if isinstance(field, RecordField | models.JSONField):
        return redactor.redacted(stored, _STANDS_FOR.get(name, ""))
    redacted = redactor.redacted(stored, _STANDS_FOR.get(name, "note"))
    if isinstance(field, models.EmailField) and redacted != stored:
        return ""
    return redacted[: field.max_length]


def _without_examples(stored: Any) -> Any:
    """Return a load's request without the first values of its file. The person's other cells may be among them."""
    request = msgspec.convert(stored, LoadRequest)
    checked = replace(
        request.checked,
        findings=without_quotes(request.checked.findings),
        unmended=request.checked.unmended and without_quotes(request.checked.unmended),
        doubts=tuple(replace(each, value=None) for each in request.checked.doubts),
    )
    return plain(replace(request, checked=checked))
