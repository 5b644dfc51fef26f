"""What each reader gets of a load's bad rows, and what becomes of them once they are mended."""

import pytest

from ingest.exports.bad_rows import UNKNOWN_MARK
from ingest.options import Options
from ingest.problems import Refusal
from ingest.schema import Edit
from ingest.steps import FillDown, JoinColumns
from ingest.types import BIGINT
from scrydon.tables.loading import Load, load_files
from scrydon.tables.reading import ChangeView

HEADER = "id,city,pay,age\n"
SHIFTED = {
    "short": "2,71234,40\n",
    "unsplit": "2;Rome;71234;40\n",
    "failed a type": "2,Rome,40,71234.5\n",
    "surplus cell": "2,Rome,x,71234,40\n",
    "short, with a taken key": "1,71234,40\n",
}


@pytest.fixture
def staff(load):
    edits = {"pay": Edit(classification="restricted"), "id": Edit(type=BIGINT), "age": Edit(type=BIGINT)}
    return load(HEADER + "1,Oslo,50000,30\n", by=["id"], edits=edits).table


def seen(change, reader, **more):
    view = ChangeView(reader=reader, change=change, **more)
    return b"".join(view.bad_rows()).decode() + str(view.problems())


@pytest.mark.parametrize("row", SHIFTED)
def test_whoever_has_a_column_masked_sees_nothing_of_a_row_that_may_be_shifted(
    staff, load, viewer, analyst, admin, owner, row
):
    edits = {"age": Edit(nullable=False)} if row == "short" else {}
    change = load(f"{HEADER}{SHIFTED[row]}8,Bern,1,1\n9,Bonn,1,1\n", analyst, bad_rows="skip", edits=edits)
    for text in (seen(change, viewer), seen(change, admin), seen(change, owner, view_as="viewer")):
        assert "row 2" in text
        assert "71234" not in text
        assert "Rome" not in text
    assert "71234" in seen(change, analyst)
    assert "71234" in seen(change, owner)


def test_a_masked_column_that_the_file_lacks_counts_too(staff, load, viewer):
    change = load("id,city,age\n2,Rome,71234.5\n3,Bern,1\n", bad_rows="skip")
    assert "71234" not in seen(change, viewer)


def test_a_value_of_a_left_out_column_does_not_show_in_another(load, viewer, owner):
    edits = {"pay": Edit(include=False), "age": Edit(type=BIGINT, nullable=False)}
    change = load(HEADER + "2,71234,40\n3,Bern,1,1\n4,Bonn,1,1\n", bad_rows="skip", edits=edits)
    assert "71234" not in seen(change, viewer)
    assert "71234" in seen(change, owner)


def test_a_whole_row_whose_only_fault_is_its_key_is_shown_through_the_masks(staff, load, viewer):
    text = seen(load(HEADER + "1,Rome,71234,40\n3,Bern,1,1\n", bad_rows="skip"), viewer)
    assert "1,Rome,40" in text
    assert "71234" not in text


def test_a_hidden_row_cannot_be_loaded_as_an_empty_one(load, viewer, refused):
    edits = {"pay": Edit(classification="restricted"), "age": Edit(type=BIGINT)}
    change = load(HEADER + "2,Rome,1,x\n3,Bern,1,1\n", bad_rows="skip", edits=edits)
    assert "bad-rows" in refused(load, b"".join(ChangeView(reader=viewer, change=change).bad_rows()))


@pytest.mark.parametrize("names", [["north.csv"], ["north.csv", "south.csv"]])
def test_mended_rows_keep_the_name_of_the_file_that_they_came_from(team, write_files, load, rows, names):
    files = [file for name in names for file in write_files("a,b\n1,2\n3,many\n4,5,6\n7,8\n", name)]
    chosen = Load(name="t", options=Options(file_name_column="From"), edits={"b": Edit(type=BIGINT)}, bad_rows="skip")
    change = load_files(actor=None, team=team, files=files, load=chosen).change
    download = b"".join(ChangeView(reader=None, change=change).bad_rows()).decode()
    for name in names:
        download = download.replace(f',,,{name},"4,5,6"', f",4,5,{name}")
    load(download.replace(",many,", ",9,"), name="t", file="bad-rows.csv")
    assert rows(change.table)[2 * len(names) :] == [(a, b, name) for name in names for a, b in ((3, 9), (4, 5))]


def test_a_short_row_that_would_fit_is_bad_in_a_table_with_a_masked_column(load, rows, refused, analyst, viewer):
    table = load("id,dept,pay\n1,ops,50000\n", edits={"pay": Edit(classification="restricted")}).table
    text = "id,dept,pay\n2,ops,60000\n3,71234\n4,ops,60001\n"
    assert refused(load, text, analyst) == ["bad-rows"]
    change = load(text, analyst, bad_rows="skip")
    assert rows(table, viewer) == [(1, "ops"), (2, "ops"), (4, "ops")]
    assert "71234" not in seen(change, viewer)
    assert table.remembered_settings == []
    assert load(text, analyst, read={"short_rows": "fill"}, again=True).status == "waiting"


def test_short_rows_are_a_question_when_a_level_is_only_suggested(load, rows, refused):
    text = "id,dept,email\n" + "".join(f"{n},ops,person{n}@example.com\n" for n in range(30)) + "31,x@example.com\n"
    assert refused(load, text) == ["short-rows-beside-masks"]
    assert load(text, read={"short_rows": "bad"}, bad_rows="skip").table.rows == 30


def test_unsplit_text_counts_as_restricted_even_if_no_column_is_masked(load, analyst, viewer, owner):
    load("id,x\n1,none\n")
    change = load("id,x\n2,none\n3,none\n0,none,4242424242424242\n4,none\n", analyst, bad_rows="skip")
    assert ["4242" in seen(change, reader) for reader in (viewer, analyst, owner)] == [False, True, True]


@pytest.mark.parametrize(
    ("more", "typed", "label"),
    [((), "B", "B"), ((), "", None), ((JoinColumns(("team", "town"), "place"),), "B", "B Rome")],
)
def test_a_cell_that_a_step_could_not_tell_stays_bad_in_the_download_until_it_is_typed(load, rows, more, typed, label):
    text = "team,town,age\n,Bonn,30\nA,Oslo,31\n,Bern,32\nB,x,Hull,33\n,Rome,34\nC,Cork,35\n"
    change = load(text, bad_rows="skip", steps=(FillDown(("team",)), *more))
    header, _unsplit, row = b"".join(ChangeView(reader=None, change=change).bad_rows()).decode().splitlines(True)
    with pytest.raises(Refusal, match="has 1 bad row"):
        load(header + row)
    load(header + row.replace(UNKNOWN_MARK, typed))
    assert label in rows(change.table)[-1]
