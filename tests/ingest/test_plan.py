import pytest

from ingest.plan import SAMPLE_CELLS, CellChange
from ingest.schema import Edit
from tests.ingest.store.loaded_table import LoadedTable, refused


@pytest.fixture
def live(tmp_path):
    return LoadedTable(tmp_path, "id,city,pay\n1,Oslo,100\n2,Rome,200\n3,Bern,300\n", id=Edit(primary_key=True))


def counts(plan):
    return plan.inserted, plan.changed, plan.unchanged, plan.removed


@pytest.mark.parametrize(
    ("mode", "expected"), [("append", (1, 0, 3, 0)), ("upsert", (1, 1, 2, 0)), ("replace", (1, 1, 1, 1))]
)
def test_rows_are_counted_and_nothing_is_written(live, mode, expected):
    before = live.files()
    assert counts(live.plan("id,city,pay\n4,Riga,400\n2,Rome,250\n1,Oslo,100\n", mode)) == expected
    assert live.files() == before


def test_the_sample_shows_old_and_new_and_a_widening_is_no_change(live):
    plan = live.plan("id,city,pay\n2,,200.5\n1,Oslo,100\n", "upsert")
    assert plan.changed_cells == {"city": 1, "pay": 1}
    assert plan.sample[0] == CellChange({"id": "2"}, "city", "Rome", None)
    assert [(float(cell.old), cell.new) for cell in plan.sample[1:]] == [(200, "200.5")]


def test_a_missing_column_is_kept_by_an_upsert_and_emptied_by_a_replace(live):
    assert live.plan("id,city\n1,Oslo\n", "upsert").changed_cells == {}
    assert live.plan("id,city\n1,Oslo\n", "replace").changed_cells == {"pay": 1}


@pytest.mark.parametrize("mode", ["upsert", "replace"])
@pytest.mark.parametrize(("hidden", "wrong_guess"), [("pay", "1,Bonn,999"), ("id", "9,Bonn,100")])
def test_a_right_guess_at_a_hidden_value_looks_like_a_wrong_one(live, mode, hidden, wrong_guess):
    right, wrong = (live.plan(f"id,city,pay\n{row}\n", mode, [hidden]) for row in ("1,Bonn,100", wrong_guess))
    assert right == wrong
    assert right.uncompared == (hidden,)


def test_without_a_key_a_replace_removes_every_row(tmp_path):
    assert counts(LoadedTable(tmp_path, "n\n1\n2\n").plan("n\n1\n", "replace")) == (1, 0, 0, 2)


def test_a_plan_stays_equal_until_the_table_changes(live):
    text = "id,city,pay\n1,Oslo,101\n"
    approved = live.plan(text, "upsert")
    assert live.plan(text, "upsert") == approved
    live.load("id,city\n3,Graz\n", "upsert")
    assert live.plan(text, "upsert") != approved


def test_the_sample_is_short_and_the_counts_are_whole(tmp_path):
    live = LoadedTable(tmp_path, "id,v\n" + "".join(f"{n},a\n" for n in range(99)), id=Edit(primary_key=True))
    plan = live.plan("id,v\n" + "".join(f"{n},b\n" for n in range(99)), "upsert")
    assert (plan.changed, len(plan.sample)) == (99, SAMPLE_CELLS)


def test_an_unknown_mode_is_refused(live):
    with refused("unknown-mode"):
        live.plan("id\n1\n", "merge")
