"""Steps and suggestions on the confirmation page."""

import html
import io
import json
import re

import msgspec
import polars as pl
import pytest

from ingest.schema import Edit
from ingest.steps import (
    STEPS,
    CleanText,
    DropDuplicates,
    DropRows,
    FillDown,
    MergeSpellings,
    RowsIntoColumns,
    SpellingGroup,
)
from scrydon.tables import purging
from scrydon.uploads import editing
from scrydon.uploads.page.tokens import token_of
from scrydon.uploads.step_lists import tokens_of
from tests.scrydon.uploads.test_tabs import Tab

TEAMS = "team,place\nSales,Leeds; UK\n,Oslo; NO\nLegal,Lima; PE\n"
BUDGET = "Team,Jan,Feb,Mar\nSales,10,12,14\nLegal,20,21,22\n"
FILL = FillDown(("team",))


def entries(kind, replaces="", **fields):
    """Return what a step's form posts."""
    posted = {f"step-{name}": value for name, value in fields.items()}
    return {"save": "true", "kind": kind, "replaces": replaces, **posted}


def with_steps(page, *steps):
    editing.set_steps(actor=page.draft.uploader, draft=page.draft, steps=steps)
    return tokens_of(steps)


def offered_columns(page):
    picks = re.search('class="picks">(.*?)</div>', page.html)[1]
    return [json.loads(html.unescape(each)) for each in re.findall('value="(.*?)"', picks)]


def as_parquet(text):
    pl.read_csv(text.encode()).write_parquet(content := io.BytesIO())
    return content.getvalue()


def test_a_clean_file_has_no_list_of_steps_and_no_suggestion(upload):
    page = upload("id,city\n1,Oslo\n2,Lima\n")
    page.look()
    assert 'id="steps"' not in page.html
    assert 'id="suggestions"' not in page.html


def test_every_kind_of_step_has_a_control_for_each_of_its_fields(upload):
    page = upload(TEAMS)
    for kind in STEPS:
        page.look(add=kind.__struct_config__.tag, column=token_of("team"))
        assert re.findall(r'name="step-(\w+)"', page.html) == list(kind.__struct_fields__)


def test_a_step_that_is_sent_twice_is_added_changed_moved_and_removed_once(upload):
    page = upload(TEAMS)

    def twice(**posted):
        for _ in range(2):
            assert "steps have changed since" not in page.post("steps", **posted)
        return page.draft.load.steps

    assert twice(**entries("fill_down", columns='["team"]')) == (FILL,)
    assert "Fill team down. 1 cell changed" in page.look()
    fill, duplicates = tokens_of(twice(**entries("drop_duplicates")))
    assert twice(move=f"{duplicates} before {fill}") == (DropDuplicates(), FILL)
    assert twice(**entries("fill_down", fill, columns='["place"]')) == (DropDuplicates(), FillDown(("place",)))
    assert twice(remove=duplicates) == (FillDown(("place",)),)
    assert twice(remove=with_steps(page, FILL, DropDuplicates(), FILL)[0]) == (DropDuplicates(), FILL)


@pytest.mark.parametrize(
    ("posted", "says"),
    [
        (entries("fill_down", columns="[]"), "“Columns” is empty."),
        (entries("fill_down", columns="team"), "“Columns” could not be read."),
        (entries("split_column", column='"place"', separator=";", into="City"), "“New columns” needs at least 2."),
        (entries("headings_into_column", column='"team"', header=" "), "“New column” is empty."),
        (entries("keep_rows", column='"team"', test="equals"), "The step was not saved."),
        (entries("fill_down", "gone", columns='["team"]'), "steps have changed since"),
        (entries("sort"), "no such kind of step"),
        ({"apply": "{"}, "does not say what to do"),
    ],
)
def test_a_wrong_entry_is_refused_in_the_words_of_the_form(upload, posted, says):
    page = upload(TEAMS)
    assert says in page.post("steps", **posted)
    assert page.draft.load.steps is None


@pytest.mark.parametrize("encode", [str.encode, as_parquet])
def test_a_step_that_cannot_be_applied_says_why_and_is_mended_in_place(upload, encode):
    page = upload(encode(TEAMS), "teams")
    page.look()
    page.edit("team", description="Who spends it")
    page.post("steps", **entries("split_column", column='"place"', separator=";", into="team\r\nCountry"))
    assert "A step cannot be applied." in page.look()
    assert "the same header as an existing one" in page.html
    (token,) = tokens_of(page.draft.load.steps)
    assert "Leeds; UK" in page.look(step=token)
    page.post("steps", **entries("split_column", token, column='"place"', separator=";", into="City\r\nCountry"))
    assert "3 rows will load" in page.look()
    assert list(page.columns) == ["team", "City", "Country"]
    assert page.columns["team"].description == "Who spends it"


def test_a_step_is_offered_the_columns_that_reach_it_without_opening_a_binary_file(upload):
    page = upload(as_parquet(TEAMS), "teams.parquet")
    with_steps(page, FILL)
    page.post("steps", **entries("split_column", column='"place"', separator=";", into="City\nCountry"))
    page.look()
    page.draft.files[0].path.write_bytes(b"PAR1")
    assert "SalesOslo; NO" in page.look(step=tokens_of(page.draft.load.steps)[0])
    assert offered_columns(page) == ["team", "place"]
    page.look(add="fill_down")
    assert offered_columns(page) == ["team", "City", "Country"]


def test_a_step_whose_column_is_gone_names_it(upload):
    page = upload(TEAMS)
    (token,) = with_steps(page, FillDown(("unit",)))
    assert "unit: The file lacks a column that a step needs." in page.look(step=token)
    assert offered_columns(page) == ["unit", "team", "place"]


def test_a_remembered_step_that_lacks_its_column_says_so_once_and_the_plan_waits(upload):
    first = upload(TEAMS)
    with_steps(first, FILL)
    page = upload(TEAMS.replace("team", "unit"), table=first.confirm().table)
    assert page.look().count("The file lacks a column that a step needs.") == 1
    assert "Which column is which?" not in page.html
    assert 'id="plan"' not in page.html
    assert "Make a new table instead" in page.html
    with_steps(page, FillDown(("unit",)))
    assert "Which column is which?" in page.look()
    assert 'id="plan"' in page.html


def test_spellings_are_counted_beyond_the_sample(upload):
    page = upload("id,country\n" + "1,USA\n" * 30 + "2,usa \n")
    page.post("settings", sample_rows=10)
    page.look()
    shown = page.look(add="merge_spellings", column=token_of("country"))
    assert "“USA” 30 “usa ” 1" in shown


def test_a_suggestion_is_applied_once_and_not_on_top_of_another(upload):
    page = upload(BUDGET)
    assert "Turn Jan … Mar into rows." in page.look()
    steps = html.unescape(re.search('name="apply" value="(.*?)"', page.html)[1])
    after = re.search(r'"after": "(\w+)"', page.html)[1]
    put_off = re.search(r"not_now=([\w+]+)", page.html)[1].replace("+", " ")
    assert "Suggested" not in page.look(not_now=put_off)
    for _ in range(2):
        page.post("steps", apply=steps, after=after)
    assert "steps have changed since" in page.post("steps", apply=msgspec.json.encode([FILL]).decode(), after=after)
    assert "2 rows became 6" in page.look()


def test_a_tab_cannot_change_steps_that_it_has_not_seen(upload):
    page = upload(TEAMS)
    stale, other = Tab(page), Tab(page)
    other.post("steps", **entries("fill_down", columns='["team"]'))
    assert "The list of steps is now “Fill team down.”" in stale.post("steps", **entries("drop_duplicates"))
    assert page.draft.load.steps == (FILL,)


def test_remembered_steps_are_shown_through_the_masks_and_can_be_put_back(upload, analyst):
    first = upload(TEAMS)
    saved = (MergeSpellings("place", (SpellingGroup("zq_into", ("zq_from",)),)), DropRows("place", values=("zq_x",)))
    tokens = with_steps(first, *saved, FILL)
    editing.edit_columns(
        actor=first.draft.uploader, draft=first.draft, edits={"place": Edit(classification="confidential")}
    )
    table = first.confirm().table
    assert "zq_from" in upload(TEAMS, table=table).look()

    page = upload("team,place\nAudit,Bonn; DE\n", actor=analyst, table=table)
    stale = Tab(page)
    for token in tokens[:2]:
        assert "Merge 1 spelling in place." in page.look(step=token)
        assert "hidden from you" in page.html
        assert "zq_" not in page.html
    assert page.html.count(">Remembered<") == 3
    page.post("steps", **entries("clean_text", columns='["team"]', trim="on", letter_case="upper"))
    assert page.draft.load.steps == (*saved, FILL, CleanText(("team",), letter_case="upper"))
    assert "zq_" not in stale.post("steps", remove=tokens[2]) + stale.html + page.html
    assert "Go back to the table’s steps" in page.look()
    page.post("steps", restore="true")
    assert page.draft.load.steps is None


@pytest.fixture
def borrowing(upload, analyst):
    """An analyst's page, whose own list of steps has one from the table that holds a value hidden from them."""
    first = upload(TEAMS)
    with_steps(first, DropRows("place", values=("zq_hidden",)))
    first.edit("place", classification="confidential")
    page = upload("team,place\nAudit,Bonn; DE\n", actor=analyst, table=first.confirm().table)
    page.post("steps", **entries("fill_down", columns='["team"]'))
    assert len(page.draft.load.steps) == 2
    return page


def test_a_step_that_would_write_a_masked_value_into_the_file_is_stopped_and_can_be_removed(upload, analyst):
    first = upload(TEAMS)
    with_steps(first, CleanText(("place",), find="Bonn", replace_with="zq_hidden"))
    first.edit("place", classification="confidential")
    page = upload("team,place\nAudit,Bonn\n", actor=analyst, table=first.confirm().table)
    assert "masked for you" in page.look()
    assert "zq_" not in page.look()

    with_steps(page)
    assert "Every row checked" in page.look()


def test_a_hidden_step_stays_behind_when_the_file_goes_to_another_table(borrowing):
    assert "zq_" not in borrowing.post("choices", table="") + borrowing.look()
    assert borrowing.draft.load.steps == (FILL,)


def test_a_hidden_step_that_the_table_gives_up_stays_hidden_and_goes_with_a_purge(borrowing, upload, owner):
    later = upload("team,place\nTax,Rome; IT\n", table=borrowing.draft.table)
    with_steps(later)
    table = later.confirm().table
    assert not table.recipes[0].steps
    assert "zq_" not in borrowing.look()
    purging.purge_history(actor=owner, table=table, erase_drafts=False)
    assert "zq_" not in borrowing.look()
    assert borrowing.draft.load.steps == (FILL,)


def test_a_hidden_step_that_the_table_gives_up_stays_hidden_in_the_uploaders_change(borrowing, upload):
    later = upload("team,place\nTax,Rome; IT\n", table=borrowing.draft.table)
    with_steps(later)
    later.confirm()
    borrowing.post("choices", check_again="true")
    review = borrowing.client.get(borrowing.confirm().get_absolute_url()).content.decode()
    assert "Fill team down." in review
    assert "zq_" not in review


def test_the_problems_tab_names_the_row_in_which_the_file_has_a_moved_cell(upload):
    page = upload("field,value\nName,Ada\nAge,3\nName,Bo\nTown,Oslo\nAge,x\n")
    with_steps(page, RowsIntoColumns("field", "value"))
    page.look()
    page.edit("Age", type="BIGINT")
    assert "from row 6, Age" in page.look(tab="problems")
