"""Settings says how much room the history takes."""

from django.template.defaultfilters import filesizeformat

from scrydon.tables import filtering, purging, undoing
from scrydon.tables.filters import Filter
from scrydon.tables.history_cost import HistoryCost, history_cost


def stored_bytes(table):
    table.refresh_from_db()
    return sum(path.stat().st_size for path in table.location.glob("*.parquet"))


def test_the_cost_of_history_is_what_a_purge_frees(load, visit, owner):
    load("id,city\n1,Oslo\n2,Rome\n", by=["id"])
    table = load("id,city\n3,Graz\n").table
    assert "1 earlier version takes no more room" in visit(owner, "history_cost", table).text
    table = load("id,city\n1,Bern\n", mode="upsert").table
    undoing.restore(actor=None, table=table, version=2)
    before, cost, text = (
        stored_bytes(table),
        history_cost(reader=owner, table=table),
        visit(owner, "history_cost", table).text,
    )

    purging.purge_history(actor=None, table=table)
    after = stored_bytes(table)
    assert cost == HistoryCost(present=after, earlier=before - after, earlier_versions=3)
    assert " ".join(f"3 earlier versions take {filesizeformat(before - after)} more".split()) in text
    assert history_cost(reader=owner, table=table) == HistoryCost(present=after, earlier=0, earlier_versions=0)


def test_a_reader_with_a_row_filter_is_told_no_size(people, visit, admin):
    assert "The current rows take" in visit(admin, "history_cost", people).text
    filtering.set_row_filter(actor=None, table=people, audience="admin", tests=[Filter("city", "eq", "Oslo")])
    assert not any(each.isdigit() for each in visit(admin, "history_cost", people).text)
