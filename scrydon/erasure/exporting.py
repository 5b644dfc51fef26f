"""What was found of a person as a file, to answer their request for access."""

import msgspec

from ingest import exports
from ingest.problems import Problem, Refusal
from scrydon import audit
from scrydon.accounts.models import Team, User
from scrydon.erasure import finding
from scrydon.erasure.cells import MOST_ROWS_KEPT
from scrydon.erasure.search import Search

MEDIA_TYPES = {"xlsx": exports.FORMATS["xlsx"].media_type, "json": "application/json"}
_LONGEST_SHEET_NAME = 31


def export(*, actor: User | None, team: Team, search: Search, format: str) -> bytes:
    """Return every place and the person's rows in it. Of another person's row there is only the text of a mention."""
    if format not in MEDIA_TYPES:
        raise Refusal(Problem("unknown-export-format", "What was found can be exported as xlsx or json."))
    found = finding.find(actor=actor, team=team, search=search)
    if not found.is_complete:
        message = f"A table has more than {MOST_ROWS_KEPT:,} such rows, so nothing was exported."
        raise Refusal(Problem("too-many-rows", message, "Filter that table, and export it from its own page."))
    content = _as_workbook(found) if format == "xlsx" else _as_json(found)
    rows = sum(each.height for each in found.rows.values())
    audit.record(action="person.exported", actor=actor, team=team, subject=team, rows=rows, format=format)
    return content


def _as_json(found: finding.Found) -> bytes:
    places = [
        {"table": each.table, "kind": each.kind, "count": each.count, "detail": each.detail}
        | {"rows": found.rows[each].to_dicts() if each in found.rows else []}
        for each in found.places
    ]
    return msgspec.json.format(msgspec.json.encode({"places": places})) + b"\n"


def _as_workbook(found: finding.Found) -> bytes:
    names = {
        place: f"{number} {place.table or 'upload'}"[:_LONGEST_SHEET_NAME] for number, place in enumerate(found.rows, 1)
    }
    overview = [(each.table, each.label, each.amount, each.detail, names.get(each)) for each in found.places]
    sheets = {names[place]: [rows.columns, *rows.rows()] for place, rows in found.rows.items()}
    return exports.workbook({"Found": [("Table", "Where", "How much", "Detail", "Sheet"), *overview], **sheets})
