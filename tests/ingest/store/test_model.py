"""Random lives of a table, beside the same life in plain Python."""

import tempfile
from datetime import date, datetime, time
from pathlib import Path

import polars as pl
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from ingest import plan, store
from ingest.schema import Edit, Schema
from tests.ingest.store.loaded_table import LoadedTable, stamp

VALUES = {
    "amount": st.sampled_from([2, 3, -40, 2.5]),
    "day": st.sampled_from([date(2024, 1, 31), date(2025, 6, 1), datetime(2024, 1, 31, 9, 30)]),
    "note": st.sampled_from(["Größe", "two words", "x"]),
    "extra": st.sampled_from([7, 8]),
}
KEYS = st.tuples(st.sampled_from(["east", "west"]), st.integers(2, 5))


@st.composite
def files(draw):
    names = draw(st.lists(st.sampled_from(list(VALUES)), unique=True))
    cells = st.fixed_dictionaries({name: VALUES[name] | st.none() for name in names})
    return names, draw(st.lists(st.tuples(KEYS, cells), min_size=1, max_size=5))


def meaning(value):
    """Widening keeps what a value means: 2 equals 2.0 already, and a date is its midnight."""
    return datetime.combine(value, time()) if type(value) is date else value


class Life(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.scratch = tempfile.TemporaryDirectory()
        key = Edit(primary_key=True)
        self.live = LoadedTable(Path(self.scratch.name), "shop,n,amount\neast,2,3\nwest,2,2\n", shop=key, n=key)
        self.names = ["amount"]
        self.rows = {("east", 2): {"amount": 3}, ("west", 2): {"amount": 2}}
        self.history = []

    def teardown(self):
        self.scratch.cleanup()

    @rule(file=files(), mode=st.sampled_from(plan.MODES), spell=st.sampled_from([str, str.upper, " {} ".format]))
    def load(self, file, mode, spell):
        names, rows = file
        headers = [spell(name) if name in self.names else name for name in names]
        lines = [[*headers, "n", "shop"], *([*map(cells.get, names), n, shop] for (shop, n), cells in rows)]
        text = "".join(",".join("" if cell is None else str(cell) for cell in line) + "\n" for line in lines)
        differences, checked = self.live.check(text, mode)
        planned = plan.make(self.live.table, differences.schema, checked, mode)
        self.live.snapshot = getattr(store, mode)(self.live.table, differences.schema, checked, stamp())
        self.live.schema = differences.schema

        good = {}
        for key, cells in rows:
            if mode != "append" or key not in self.rows:
                good.setdefault(key, {name: meaning(value) for name, value in cells.items()})
        old, kept = self.rows, {} if mode == "replace" else self.rows
        self.rows = kept | {key: kept.get(key, {}) | cells for key, cells in good.items()}
        self.names = [*self.names, *(name for name in names if name not in self.names)]

        both = old.keys() & self.rows.keys()
        changed = sum(any(old[key].get(name) != self.rows[key].get(name) for name in self.names) for key in both)
        assert checked.findings.bad_rows == len(rows) - len(good)
        assert (planned.inserted, planned.removed) == (len(self.rows) - len(both), len(old) - len(both))
        assert (planned.changed, planned.unchanged) == (changed, len(both) - changed)

    @rule(least=st.integers(2, 5))
    def delete(self, least):
        self.live.snapshot = store.delete(self.live.table, pl.col("n") >= least, stamp())
        self.rows = {key: cells for key, cells in self.rows.items() if key[1] < least}

    @rule(name=st.sampled_from(list(VALUES)))
    def drop(self, name):
        self.live.alter(Schema(tuple(column for column in self.live.schema.columns if column.name != name)))
        self.names = [each for each in self.names if each != name]
        self.rows = {key: cells | {name: None} for key, cells in self.rows.items()}

    @rule(data=st.data())
    def restore(self, data):
        version = data.draw(st.integers(0, len(self.history) - 1))
        earlier, self.live.schema, self.names, self.rows = self.history[version]
        self.live.snapshot = store.restore(self.live.table, earlier, stamp())

    @invariant()
    def agree(self):
        assert [column.name for column in self.live.snapshot.columns] == ["shop", "n", *self.names]
        expected = [(*key, *map(cells.get, self.names)) for key, cells in self.rows.items()]
        assert [tuple(map(meaning, row)) for row in self.live.rows()] == expected
        assert store.orphans(self.live.folder, self.live.snapshot, idle=True) == []
        self.history.append((self.live.snapshot, self.live.schema, self.names, self.rows))


TestLife = Life.TestCase
TestLife.settings = settings(max_examples=20, stateful_step_count=12)
