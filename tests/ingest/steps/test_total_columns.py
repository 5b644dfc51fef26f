"""A total among the columns that become rows is left out if the file proves it, and asked about if it may be one."""

import pytest

import ingest
from ingest.problems import Refusal
from ingest.steps import ColumnsIntoRows
from tests.ingest.steps.test_each_step import check, table
from tests.ingest.steps.test_step import files, outcome

GROUPS = "t,Q1 Hours,Q1 Cost,Q2 Hours,Q2 Cost,Total Hours,Total Cost|a,1,10.5,3,7.5,4,18|b,2,21.5,4,15,6,36.5"


def step(more=""):
    return f"{{step: columns_into_rows, keep: [t], {more}}}"


def names(folder, text, more=""):
    return list(dict.fromkeys(row.split(",")[1] for row in table(folder, text, step(more)).split("|")[1:]))


@pytest.mark.parametrize(
    ("text", "more", "loaded", "left_out"),
    [
        ("t,Apr,May,TOTAL|a,10,20,30|b,1,2,3", "", "Apr May", ["TOTAL"]),
        ("t,Apr,May,TOTAL|a,10,20,31", "leave_out: [Total]", "Apr May", ["TOTAL"]),
        ("t,Jan,Feb,Total,YTD|a,10,20,30,30|b,1,2,3,3", "leave_out: [Total]", "Jan Feb", ["Total", "YTD"]),
        ("t,Jan,Feb,Both|a,10,20,30|b,1,2,3|c,8,8,16", "", "Jan Feb", ["Both"]),
        ("t,Feb,Mar,Q1,Apr,May,Q2|a,1,2,3,4,5,9|b,2,2,4,1,7,8|c,5,1,6,3,3,6", "", "Feb Mar Apr May", ["Q1", "Q2"]),
        ('t,Jan,Feb,Summe|a,"1,5",2,"3,5"|b,"2,25",1,"3,25"', "", "Jan Feb", ["Summe"]),
        (GROUPS, "measures: [Hours, Cost]", "Q1 Q2", ["Total Hours", "Total Cost"]),
        ("t,Apr,May,TOTAL|a,10,20,30|b,1,2,3", "not_totals: [total]", "Apr May TOTAL", []),
        ("t,Jan,Feb,Mar|a,10,20,30|b,1,2,3", "leave_out: [Total]", "Jan Feb Mar", []),
    ],
)
def test_a_total_is_left_out_with_a_notice_and_a_month_is_not(tmp_path, text, more, loaded, left_out):
    assert names(tmp_path, text, more) == loaded.split()
    (tmp_path / "again").mkdir()
    notices = [each.problem for each in check(tmp_path / "again", text, step(more)).notices]
    assert [each.column for each in notices if each.code == "total-column-skipped"] == left_out


@pytest.mark.parametrize(
    ("text", "column"),
    [
        ("t,Apr,May,YTD|a,10,20,90|b,1,2,9", "YTD"),
        ("t,Apr,May,Total|a,10,20,30", "Total"),
        ("t,Apr,May,Both|a,10,20,30|b,1,2,3", "Both"),
        ("t,Jan,Feb,Mar|a,10,20,30|b,1,2,3|c,4,5,9", "Mar"),
    ],
)
def test_a_possible_total_stops_the_load(tmp_path, text, column):
    with pytest.raises(Refusal) as refusal:
        check(tmp_path, text, step())
    assert [(each.code, each.column) for each in refusal.value.problems] == [("step-possible-total", column)]


@pytest.mark.parametrize("block_bytes", [60, 100_000])
def test_a_row_after_the_sample_counts_wherever_blocks_are_cut(tmp_path, block_bytes):
    rows = "".join(f"r{n},{n},2,{n + 2}\n" for n in range(1, 30)) + "last,1,2,9\n"
    steps = (ColumnsIntoRows(("t",)),)
    given = files(tmp_path, "t,Jan,Feb,Other\n" + rows, suffix="csv", sample_rows=5)
    (_, _, loaded, _), _ = outcome(given, steps, tmp_path / "other", block_bytes)
    assert len(loaded) == 90
    given = files(tmp_path, "t,Jan,Feb,Total\n" + rows, suffix="csv", sample_rows=5)
    with pytest.raises(Refusal, match="not their sum in every row"):
        outcome(given, steps, tmp_path / "total", block_bytes)


def test_the_suggestion_for_repeating_groups_leaves_out_their_total(tmp_path):
    (path := tmp_path / "hours.csv").write_text(GROUPS.replace("|", "\n"))
    first = ingest.suggest_steps(path)[0]
    assert first["says"].endswith("Leave out Total, which is the total of the others.")
    assert ingest.read(path, steps=first["steps"])["Hours"].sum() == 10
