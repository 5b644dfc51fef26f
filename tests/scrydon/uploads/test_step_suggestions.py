"""A draft has suggestions for its file, which only its own folder holds."""

import io

import openpyxl
from django.core import serializers

from scrydon.tables.models import Change
from scrydon.uploads.step_suggestions import suggestions_for

BUDGET = [["Team", "Jan", "Feb", "Mar"], ["Sales", 10, 12, 14], ["Legal", 20, 21, 22]]
TEXT = "".join(",".join(map(str, row)) + "\n" for row in BUDGET)


def test_a_text_file_has_suggestions_before_the_worker_begins_and_the_same_afterwards(upload, run_jobs):
    page = upload(TEXT)
    early = suggestions_for(page.draft)
    run_jobs()
    assert early[0].says == "Turn Jan … Mar into rows."
    assert suggestions_for(page.draft) == early
    assert list(page.columns) == BUDGET[0]


def test_a_workbook_has_suggestions_once_a_worker_has_opened_it(upload, run_jobs):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for row in BUDGET:
        book.active.append(row)
    book.save(content)
    page = upload(content.getvalue(), "budget.xlsx")
    assert suggestions_for(page.draft) == ()
    run_jobs()
    assert suggestions_for(page.draft)[0].after.rows[0] == ("Sales", "Jan", "10")


def test_suggestions_stay_out_of_the_catalog_and_go_when_the_draft_is_loaded(upload, run_jobs):
    page = upload(TEXT)
    run_jobs()
    folder = page.draft.folder
    assert list(folder.rglob("step-suggestions"))
    assert "into rows" not in serializers.serialize("json", [page.draft, page.state.check])
    page.confirm()
    run_jobs()
    assert "into rows" not in serializers.serialize("json", Change.objects.all())
    assert not list(folder.rglob("step-suggestions"))
    assert suggestions_for(page.draft) == ()


def test_a_file_that_has_the_shape_of_its_table_gets_no_suggestion(upload, run_jobs):
    table = upload(TEXT).confirm().table
    page = upload(TEXT.replace("Sales", "Audit"), table=table)
    run_jobs()
    assert suggestions_for(page.draft) == ()
