from ingest import exports
from scrydon.uploads import staging
from scrydon.uploads.models import Draft

BOOK = exports.workbook({name: [("Account", "Amount"), ("Rent", 1)] for name in ("North", "South", "East")})


def test_a_load_takes_one_sheet_or_several(api):
    for table, query, rows in [("a", "sheet=South", 1), ("b", "sheet=North&sheet=East", 2), ("c", "all_sheets=1", 3)]:
        loaded = api(f"PUT /teams/finance/tables/{table}/files/a.xlsx?create=true&{query}", BOOK, status=201)
        assert loaded["receipt"]["rows_loaded"] == rows


def test_a_drafts_sheet_is_one_text_or_a_list(api, owner, team):
    draft = staging.start_with(actor=owner, team=team, name="a.xlsx", content=BOOK)
    for given, stored in [("South", "South"), (["North", "East"], ("North", "East")), (None, None)]:
        api(f"PATCH /drafts/{draft.pk}/settings", {"sheet": given})
        assert Draft.objects.get().load.options.sheet == stored
