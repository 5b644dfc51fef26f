"""What holds for every step: rows keep their origin, and no result depends on where blocks are cut."""

import json
from dataclasses import replace

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ingest import blocks, documents, parts
from ingest.exports.bad_rows import stream_bad_rows
from ingest.formats import json as json_format
from ingest.input_file import InputFile
from ingest.options import Options
from ingest.problems import Refusal
from ingest.schema import Edit
from ingest.steps import AddFileName, Expand, FillDown, Step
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
        found = check_files(given, edits, folder, steps=steps)
    columns = [(column.header, column.type, column.nullable) for column in found.schema.columns]
    counts = found.rows, found.bad_rows, found.filtered, found.added, found.rows_in_file
    rows, problems = parts.read_rows(folder, found).collect(), parts.read_problems(folder, found).collect()
    return (columns, counts, rows.rows(), problems.rows()), len(found.parts)


CELLS = st.sampled_from([None, "1", "2", "x"])
RECORDS = st.fixed_dictionaries(
    {"n": st.integers(0, 3)},
    optional={"group": CELLS, "id": CELLS, "to": st.dictionaries(st.sampled_from("ab"), CELLS) | st.none()},
)
FIRST = {"n": 1, "group": None, "id": "0", "to": {"a": None}}
STEPS = st.lists(
    st.sampled_from([FillDown(("group",)), FillDown(("id", "group")), Expand(("to",)), AddFileName("File"), Repeat()]),
    unique=True,
)
EDITS = st.sampled_from([{}, {"id": Edit(primary_key=True)}, {"group": Edit(type=BIGINT, nullable=False)}])


@given(st.lists(st.lists(RECORDS, min_size=4, max_size=25), min_size=1, max_size=2), STEPS, EDITS, st.integers(10, 90))
def test_no_recipes_result_depends_on_where_blocks_are_cut(tmp_path_factory, contents, steps, edits, block_bytes):
    folder = tmp_path_factory.mktemp("steps")
    texts = ["".join(json.dumps(record) + "\n" for record in [FIRST, *records]) for records in contents]
    chosen = files(folder, *texts, sample_rows=2)
    whole, few = outcome(chosen, tuple(steps), folder / "whole", blocks.BLOCK_BYTES, edits)
    cut, many = outcome(chosen, tuple(steps), folder / "cut", block_bytes, edits)
    assert cut == whole
    assert many >= few
    assert whole[1][-1] == sum(len(records) + 1 for records in contents)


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
