"""What holds for every step: rows keep their origin, and no result depends on where blocks are cut."""

import json
import pickle
from dataclasses import replace
from itertools import chain

import polars as pl
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from ingest import blocks, documents, parts
from ingest.blocks import StepEffect
from ingest.exports.bad_rows import stream_bad_rows
from ingest.formats import json as json_format
from ingest.input_file import InputFile
from ingest.options import Options
from ingest.problems import Refusal
from ingest.schema import Edit
from ingest.steps import (
    STEPS,
    AddColumn,
    AddFileName,
    AddSheetName,
    CleanText,
    ColumnsIntoRows,
    DropDuplicates,
    DropRows,
    Expand,
    FillDown,
    HeaderIntoRow,
    HeadingsIntoColumn,
    JoinColumns,
    KeepRows,
    MergeSpellings,
    RowForEachItem,
    RowsIntoColumns,
    SpellingGroup,
    SplitColumn,
    Step,
    SwapRowsAndColumns,
)
from ingest.types import BIGINT
from tests.ingest.checking import GivenFiles, check_files


class Repeat(Step, frozen=True):
    """Turns each row into as many as its column `n` says, which may be none."""

    def apply(self, cells, carry):
        counts = next(values for field, values in cells.columns.items() if field.key == "n")
        places = [place for place, count in enumerate(counts) for _ in range(int(count))]
        return cells.take(pl.Series(places, dtype=pl.Int64)), carry


def files(folder, *texts, suffix="jsonl", **options):
    for number, text in enumerate(texts):
        (folder / f"{number}.{suffix}").write_text(text)
    return GivenFiles([InputFile.at(folder / f"{number}.{suffix}") for number in range(len(texts))], Options(**options))


def outcome(given, steps, folder, block_bytes, edits=None):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(blocks, "BLOCK_BYTES", block_bytes)
        patch.setattr(blocks, "BLOCK_CELLS", min(block_bytes, blocks.BLOCK_CELLS))
        found = check_files(given, edits, folder, steps=steps)
    columns = [(c.header, c.type, c.nullable, set(found.columns[c.key].made_from or ())) for c in found.schema.columns]
    counts = found.effects, found.rows, found.bad_rows, found.filtered, found.added, found.rows_in_file
    rows, problems = parts.read_rows(folder, found).collect(), parts.read_problems(folder, found).collect()
    return (columns, counts, rows.rows(), problems.rows()), len(found.parts)


CELLS = st.sampled_from([None, "1", "2", "x"])
RECORDS = st.fixed_dictionaries(
    {"n": st.integers(0, 3), "tags": st.sampled_from([None, "a", "a, b", "b,,c"])},
    optional={
        "group": CELLS,
        "id": CELLS,
        "to": st.dictionaries(st.sampled_from("ab"), CELLS) | st.none(),
        "lines": st.lists(st.dictionaries(st.sampled_from("pq"), CELLS) | CELLS, max_size=3),
        "late": CELLS,
    },
) | st.fixed_dictionaries({"group": CELLS})
FIRST = {"n": 1, "tags": "a", "group": None, "id": "0", "to": {"a": None}, "lines": None}
# After each of these the columns have other headers, so they come last.
RESHAPING = [
    (ColumnsIntoRows(("id", "group")),),
    (ColumnsIntoRows(("group",), measures=("s", "d"), keep_empty=True),),
    (SwapRowsAndColumns(),),
    (HeaderIntoRow(),),
    (ColumnsIntoRows(("id",)), DropDuplicates(), SwapRowsAndColumns()),
    (ColumnsIntoRows((), keep_empty=True), RowsIntoColumns("Name", "Value")),
    (RowsIntoColumns("tags", "group"),),
]
KEEPING_COLUMNS = [
    FillDown(("group",)),
    FillDown(("id", "group")),
    HeadingsIntoColumn("group"),
    Expand(("to",)),
    RowForEachItem("lines"),
    RowForEachItem("tags", ","),
    SplitColumn("tags", ",", ("first", "rest"), keep_original=True),
    JoinColumns(("id", "group"), "both", keep_originals=True),
    CleanText(("group", "tags"), letter_case="upper", take_out=("2",)),
    MergeSpellings("group", (SpellingGroup("1", ("x",)),)),
    KeepRows("n", "at_least", ("1",)),
    DropRows("group", values=("2",)),
    DropDuplicates(),
    AddColumn("Year", value="2026"),
    AddFileName("File"),
    AddSheetName("Sheet"),
]
EDITS = st.sampled_from([{}, {"id": Edit(primary_key=True)}, {"group": Edit(type=BIGINT, nullable=False)}])
CONTENTS = st.lists(st.lists(RECORDS, min_size=4, max_size=12), min_size=1, max_size=2)


def test_the_property_below_covers_every_kind_of_step():
    assert {type(step) for step in chain(KEEPING_COLUMNS, *RESHAPING)} == set(STEPS)


@pytest.mark.parametrize("last", [*((step,) for step in KEEPING_COLUMNS), *RESHAPING], ids=lambda s: s[-1].title)
@settings(max_examples=3, phases=[Phase.generate])
@given(CONTENTS, st.lists(st.sampled_from(KEEPING_COLUMNS), unique=True, max_size=3), EDITS, st.integers(30, 150))
def test_no_recipes_result_depends_on_where_blocks_are_cut(tmp_path_factory, last, contents, first, edits, block_bytes):
    folder, steps = tmp_path_factory.mktemp("steps"), (*(step for step in first if step not in last), *last)
    texts = ["".join(json.dumps(record) + "\n" for record in [FIRST, *records]) for records in contents]
    chosen = files(folder, *texts, sample_rows=2)

    def result(name, size):
        try:
            found, _ = outcome(chosen, steps, folder / name, size, edits)
        except Refusal as refusal:
            return refusal.problems[0].code
        assert found[1][-1] == sum(len(records) + 1 for records in contents)
        return found

    whole = result("whole", blocks.BLOCK_BYTES)
    assert result("cut", block_bytes) == whole
    assert not isinstance(whole, str) or whole == "step-name-repeated"


@pytest.mark.parametrize("step", [*KEEPING_COLUMNS, *(steps[0] for steps in RESHAPING)], ids=lambda step: step.title)
def test_the_blocks_of_every_step_can_be_sent_to_another_machine(tmp_path, step):
    opened, recipe = files(tmp_path, json.dumps(FIRST | {"late": "x"}) + "\n").resolved(steps=(step,))
    (block,) = recipe.apply_steps(opened.open(recipe), whole_file=True).blocks()
    sent, here = pickle.loads(pickle.dumps(block)).read(), block.read()
    assert (list(sent.columns), sent.effects) == (list(here.columns), here.effects)


@pytest.mark.parametrize(
    ("text", "steps", "key", "cell"),
    [
        ("t,Jan,Feb\na,1,2\nb,3,x\n", [ColumnsIntoRows(("t",))], "Value", (3, "Feb")),
        ("t,Ada,Bo\nTown,a,b\nAge,3,x\n", [SwapRowsAndColumns()], "Age", (3, "Age, in column 3 of the table")),
        ("k,v\nName,Ada\nAge,3\nName,Bo\nTown,a\nAge,x\n", [RowsIntoColumns("k", "v")], "Age", (6, "Age")),
        ("p,n\na/1,2\nb/x,3\n", [SplitColumn("p", "/", ("a", "b"))], "b", (3, "p")),
        ("a,n\n1,2\nx,3\n,4\n,5\n", [FillDown(("a",))], "a", (3, "a")),
    ],
)
def test_a_problem_points_to_its_cell_in_the_file_wherever_a_step_has_moved_it(tmp_path, text, steps, key, cell):
    chosen = files(tmp_path, text, suffix="csv", header=True)
    found = check_files(chosen, {key: Edit(type=BIGINT)}, tmp_path / "parts", steps=tuple(steps))
    assert [(cause.first.row, cause.first.column) for cause in found.causes] == [cell]
    assert set(parts.read_problems(tmp_path / "parts", found).select("cell_row", "column").collect().rows()) == {cell}


def test_each_step_counts_what_it_did(tmp_path):
    steps = (FillDown(("a",)), CleanText(("a",), letter_case="upper"), DropDuplicates())
    found = check_files(files(tmp_path, "a,n\nx,1\n,1\nZ,2\n", suffix="csv"), steps=steps)
    assert found.effects == (StepEffect(3, 3, changed_cells=1), StepEffect(3, 3, changed_cells=2), StepEffect(3, 2))


@pytest.mark.parametrize(
    ("variable", "step"),
    [
        ("SCRYDON_MAX_STEP_CELLS", SwapRowsAndColumns()),
        ("SCRYDON_MAX_STEP_CELLS", RowForEachItem("b", "/")),
        ("SCRYDON_MAX_STEP_CELLS", ColumnsIntoRows(())),
        ("SCRYDON_MAX_DISTINCT_ROWS", DropDuplicates()),
    ],
)
def test_a_step_that_holds_or_multiplies_rows_has_a_limit(tmp_path, monkeypatch, variable, step):
    monkeypatch.setenv(variable, "2")
    with pytest.raises(Refusal, match=variable):
        check_files(files(tmp_path, "a,b\n1,x/y\n2,x\n3,y\n", suffix="csv"), steps=(step,))


def test_a_bad_row_that_a_step_made_points_to_its_row_of_the_file(tmp_path):
    chosen = files(tmp_path, "n,amount\n0,5\n1,6\n2,many\n3,7\n", suffix="csv")
    found = check_files(chosen, {"amount": Edit(type=BIGINT)}, tmp_path / "parts", steps=(Repeat(),))
    assert (found.rows, found.bad_rows, found.filtered, found.added, found.rows_in_file) == (4, 2, 1, 3, 4)
    assert parts.read_problems(tmp_path / "parts", found).select("row", "place").collect().rows() == [(4, 0), (4, 1)]
    _, *lines = b"".join(stream_bad_rows(tmp_path / "parts", found)).decode().splitlines()
    assert [(line.count("row 4"), line.count("amount:"), line[-7:]) for line in lines] == [(1, 1, ",2,many")] * 2


def test_fill_down_takes_no_value_from_the_file_before(tmp_path):
    chosen = files(tmp_path, "region,town\nNorth,Oslo\n,Bergen\n", "region,town\n,Rome\nSouth,Bari\n", suffix="csv")
    (_, _, rows, _), _ = outcome(chosen, (FillDown(("REGION",)),), tmp_path / "parts", 20)
    assert rows == [("North", "Oslo"), ("North", "Bergen"), (None, "Rome"), ("South", "Bari")]


def test_a_step_whose_column_is_missing_stops_the_load_and_names_both(tmp_path):
    with pytest.raises(Refusal) as refusal:
        check_files(files(tmp_path, "a,b\n1,2\n", suffix="csv"), steps=(FillDown(("region",)),))
    (problem,) = refusal.value.problems
    assert (problem.code, problem.column) == ("step-column-missing", "region")
    assert "Fill region down." in problem.message


@pytest.mark.parametrize("step", [ColumnsIntoRows(("id",)), RowForEachItem("a", ";")], ids=lambda step: step.title)
def test_a_step_that_multiplies_rows_makes_no_block_longer_than_a_reader_would(tmp_path, monkeypatch, step):
    monkeypatch.setattr(blocks, "BLOCK_ROWS", 30)
    text = "id,a,b,c\n" + "".join(f"{number},p;q;r,s,t\n" for number in range(25))
    opened, recipe = files(tmp_path, text, suffix="csv", header=True, delimiter=",").resolved(steps=(step,))
    heights = [each.read().height for each in recipe.apply_steps(opened.open(recipe), whole_file=True).blocks()]
    assert sum(heights) == 75
    assert max(heights) <= 30


def test_a_schema_document_may_hold_nothing_but_steps():
    assert documents.parse("steps: [{step: fill_down, columns: [a]}]").steps == (FillDown(("a",)),)
    for wrong in ("{step: fill_up}", "{step: fill_down, columns: [a], colour: red}", "{step: fill_down}"):
        with pytest.raises(Refusal, match="steps"):
            documents.parse(f"steps: [{wrong}]")


def test_expanding_six_columns_reads_the_file_twice(tmp_path, monkeypatch):
    passes, open_reader = [], json_format.open_reader

    def counting(content, options):
        reader = open_reader(content, options)
        return replace(reader, blocks=lambda: passes.append(1) or reader.blocks())

    monkeypatch.setattr(json_format, "open_reader", counting)
    records = [{name: {"k": row} | ({"late": "x"} if row == 49 else {}) for name in "abcdef"} for row in range(50)]
    chosen = files(tmp_path, "\n".join(map(json.dumps, records)), expand=tuple("abcdef"), sample_rows=5)
    assert [column.header for column in check_files(chosen).schema.columns][:3] == ["a.k", "a.late", "b.k"]
    assert len(passes) == 2


LABELS = "g,n\nA,1\n,2\nB,x,3\n,4\n,4\nC,6\n,7\n"
PIVOT = RowsIntoColumns("k", "v")


@pytest.mark.parametrize("block_bytes", [8, 20, blocks.BLOCK_BYTES])
@pytest.mark.parametrize(
    ("text", "steps", "good", "dependent"),
    [
        (LABELS, [FillDown(("g",))], [("A", 1), ("A", 2), ("C", 6), ("C", 7)], [5, 6]),
        (LABELS, [FillDown(("g",)), DropDuplicates(), KeepRows("g", values=("C",))], [("C", 6), ("C", 7)], [5, 6]),
        (LABELS, [DropRows("n", values=("2",)), FillDown(("g",)), KeepRows("n", values=("7",))], [("C", 7)], []),
        ("g,n\nA,\np,1\nB,b,x\nq,2\nC,\nr,3\n", [HeadingsIntoColumn("g")], [("A", "p", 1), ("C", "r", 3)], [5]),
        ("k,v\nN,a\nT,p\nN,b\nN,c,c\nT,q\nN,d\n", [PIVOT], [("a", "p"), ("d", None)], [4, 6]),
        ("i,k,v\n5,N,a\n5,T,p\n6,N,b\n6,T,q,q\n7,N,c\n7,T,r\n", [PIVOT], [(5, "a", "p"), (7, "c", "r")], [4]),
    ],
)
def test_no_step_carries_a_value_past_a_row_that_cannot_be_read(tmp_path, text, steps, good, dependent, block_bytes):
    chosen = files(tmp_path, text, suffix="csv", header=True, delimiter=",")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(blocks, "BLOCK_BYTES", block_bytes)
        patch.setattr(blocks, "BLOCK_CELLS", min(block_bytes, blocks.BLOCK_CELLS))
        found = check_files(chosen, None, tmp_path / "parts", steps=tuple(steps))
    problems = parts.read_problems(tmp_path / "parts", found).collect()
    assert parts.read_rows(tmp_path / "parts", found).collect().rows() == good
    assert problems.filter(code="depends-on-unreadable-row")["row"].to_list() == dependent
    assert (found.bad_rows, found.rows_in_file) == (len(dependent) + 1, text.count("\n") - 1)
    assert found.columns[found.schema.columns[0].key].nulls == 0
