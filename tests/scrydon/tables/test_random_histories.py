"""Random loads, drift, deletions, restores and compactions, beside a plain list of dictionaries."""

import itertools

from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from ingest.store import compaction
from scrydon.tables import compacting, undoing
from scrydon.tables.filters import Filter
from scrydon.tables.reading import TableView
from scrydon.upkeep import doctor

NAMES = (f"table_{number}" for number in itertools.count())
VALUES = {"n": st.sampled_from([1, 2, 2.5, None]), "word": st.sampled_from(["x", "y", None]), "late": st.integers(7, 9)}

files = st.lists(st.sampled_from(list(VALUES)), unique=True).flatmap(
    lambda names: st.lists(
        st.fixed_dictionaries({"id": st.integers(2, 7)} | {name: VALUES[name] for name in names}),
        min_size=1,
        max_size=4,
        unique_by=lambda row: row["id"],
    )
)
steps = st.one_of(
    st.tuples(st.sampled_from(["append", "upsert", "replace"]), files),
    st.tuples(st.sampled_from(["restore", "delete"]), st.integers(2, 7)),
)


def as_csv(rows):
    lines = [list(rows[0]), *(["" if row[name] is None else str(row[name]) for name in rows[0]] for row in rows)]
    return "".join(",".join(line) + "\n" for line in lines)


def loaded(model, mode, file):
    columns, rows = model
    held = {} if mode == "replace" else {row["id"]: row for row in rows}
    for row in file:
        if mode == "upsert" or row["id"] not in held:
            held[row["id"]] = held.get(row["id"], {}) | row
    return list(dict.fromkeys([*columns, *file[0]])), list(held.values())


# Each example writes real tables, so shrinking a failure would take minutes.
@settings(max_examples=15, phases=[Phase.generate], suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(steps, min_size=3, max_size=7))
def test_the_table_and_its_history_always_agree_with_a_plain_model(load, monkeypatch, script):
    monkeypatch.setattr(compaction, "FEWEST_SAVED", 1)
    monkeypatch.setattr(compacting, "_last_loaded", lambda _: 0)  # Or few of these tables would have parts to join.
    name = next(NAMES)
    table = load("id,n\n2,1\n", name=name, by=["id"]).table
    versions = [(["id", "n"], [{"id": 2, "n": 1}])]
    for action, argument in script:
        columns, rows = versions[-1]
        if action == "restore" and len(versions) > 1:
            number = argument % (len(versions) - 1) + 1
            undoing.restore(actor=None, table=table, version=number)
            versions.append(versions[number - 1])
        elif action == "delete" and (count := sum(row["id"] <= argument for row in rows)):
            table.refresh_from_db()
            undoing.delete_rows(actor=None, table=table, filters=[Filter("id", "le", str(argument))], count=count)
            versions.append((columns, [row for row in rows if row["id"] > argument]))
        elif action not in ("restore", "delete"):
            load(as_csv(argument), name=name, mode=action, again=True, bad_rows="skip")
            versions.append(loaded(versions[-1], action, argument))
        table.refresh_from_db()
        compacting.compact(table)
    assert list(doctor._log(table)) == []
    for number, (columns, rows) in enumerate(versions, 1):
        stored = TableView(reader=None, table=table, version=number).page().rows
        assert stored.columns == columns
        assert stored.to_dicts() == [dict.fromkeys(columns) | row for row in rows]
