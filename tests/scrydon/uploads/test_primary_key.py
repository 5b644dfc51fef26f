"""The primary key changes only when a person says so, and the plan shows it."""

import pytest

from ingest.problems import Refusal
from ingest.recipe.resolve import NamedColumns
from scrydon.cli.plan_text import proposal_lines
from scrydon.tables import loading


@pytest.fixture
def table(upload):
    draft_page = upload("id,city\n1,Oslo\n2,Lima\n")
    draft_page.edit("id", primary_key="true")
    return draft_page.confirm().table


@pytest.mark.parametrize("tab", ["fields", "problems"])
def test_no_remedy_for_an_empty_or_repeated_key_removes_the_key(upload, table, tab):
    shown = upload("id,city\n3,Rome\n3,Kyiv\n,Bern\n", table=table).look(tab=tab)
    assert "Let its cells be empty" not in shown
    assert "A key cannot be empty" in shown


def test_making_a_column_nullable_changes_nothing_else(upload):
    draft_page = upload("id,city\n1,\n2,Lima\n")
    draft_page.edit("city", nullable="false")
    draft_page.look()
    draft_page.press("Let its cells be empty", "city")
    assert draft_page.draft.load.edits["city"].given() == {"nullable": True}


def test_a_remedy_is_offered_only_for_the_cause_that_it_mends(upload):
    draft_page = upload("id,n\n1,\n2,40020\n")
    draft_page.edit("n", type="SMALLINT", nullable="false")
    draft_page.look(tab="problems")
    cards = draft_page.html.split('class="card cause')[1:]
    offered = {"needs a value" in card: ("Let its cells be empty" in card, "Use BIGINT" in card) for card in cards}
    assert offered == {True: (True, False), False: (False, True)}


@pytest.mark.parametrize("key", [["id"], ["id", "city"]])
def test_a_column_cannot_be_left_out_while_it_is_in_the_key(upload, key):
    draft_page = upload("id,city,n\n1,Oslo,5\n2,Oslo,6\n")
    draft_page.edit(*key, primary_key="true")
    assert "This column is in the primary key" in draft_page.edit("id", include="false")
    assert "This column is in the primary key" in draft_page.look(attention="true")
    with pytest.raises(Refusal, match="in the primary key"):
        draft_page.confirm()
    draft_page.edit(*key, primary_key="false")
    assert draft_page.confirm().table.schema.primary_key == ()


def test_a_tables_key_column_cannot_be_left_out(upload, table):
    draft_page = upload("id,city\n3,Rome\n", table=table)
    draft_page.edit("id", include="false")
    with pytest.raises(Refusal, match="key"):
        draft_page.confirm()


@pytest.mark.parametrize(("new_key", "words"), [([], "id → none"), (["city"], "id → city")])
def test_a_change_of_key_is_in_the_plan(upload, table, new_key, words):
    draft_page = upload("id,city\n3,Rome\n", table=table)
    assert "Primary key" not in draft_page.look()
    draft_page.edit("id", primary_key="false")
    for key in new_key:
        draft_page.edit(key, primary_key="true")
    assert f"Primary key{words}" in draft_page.look()
    assert f"Primary key: {words}" in list(proposal_lines(draft_page.state.proposal))


def test_the_plan_of_a_new_table_names_its_key(upload, owner, team):
    files, load = upload("id,city\n1,Oslo\n").draft.input_files, loading.Load(name="towns")
    named = NamedColumns(primary_key=["id"])
    loaded = loading.load_files(actor=owner, team=team, files=files, load=load, named=named, dry_run=True)
    assert "Primary key: id" in list(proposal_lines(loaded.proposal))
