"""Fixes are applied to a finished check, and only ever to the cell that they were made for."""

from dataclasses import replace
from datetime import date

import pytest

from ingest import parts, pipeline
from ingest.bad_cells import BadRows
from ingest.fixes import MOST_FIXES, Fix, RowId, merged
from ingest.input_file import InputFile
from ingest.options import Options
from ingest.pipeline.mending import basis_of, mend
from ingest.problems import Refusal
from ingest.recipe import Choices
from ingest.recipe.resolve import resolve
from ingest.recipe.sources import InputFiles
from ingest.schema import Edit
from ingest.steps import ColumnsIntoRows, FillDown
from ingest.types import BIGINT, DATE

AGES = "id,name,age\n1,Ann,31\n2,Bo,4O\n3,Cy,52\n4,Di,4O\n5,Ed,x\n"
WHOLE_AGE = {"age": Edit(type=BIGINT)}


class Checked:
    """A finished check whose files have since been deleted, so that nothing can read them again."""

    def __init__(self, folder, *texts, edits=WHOLE_AGE, **choices):
        folder.mkdir(exist_ok=True)
        paths = [folder / f"{number}.csv" for number in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            path.write_text(text)
        files = InputFiles([InputFile(path, path.name) for path in paths])
        result = pipeline.run(files, resolve(files, None, Choices(edits=edits, **choices)), None, folder)
        self.folder, self.recipe, self.findings = folder, result.recipe, result.findings
        for path in paths:
            path.unlink()

    def fix(self, row, *cell, origin=0):
        return Fix(RowId(row, origin=origin), *cell, basis=basis_of(self.recipe, self.findings))

    def mended(self, *fixes):
        findings = mend(self.folder, self.findings, self.recipe, fixes, None)
        assert findings.rows_in_file == self.findings.rows_in_file
        return findings, parts.read_rows(self.folder, findings).collect()


def test_a_mended_row_goes_back_to_its_place_and_the_rest_stay_bad(tmp_path):
    checked = Checked(tmp_path, AGES)
    findings, rows = checked.mended(checked.fix(3, "age", "4O", "40"), checked.fix(6))
    assert rows.rows() == [(1, "Ann", 31), (2, "Bo", 40), (3, "Cy", 52)]
    assert (findings.rows, findings.bad_rows, findings.fixed, findings.left_out) == (3, 1, 1, 1)
    assert [(cause.first.row, cause.first.value, cause.count) for cause in findings.causes] == [(5, "4O", 1)]
    assert [row.cells for row in BadRows(tmp_path, findings).page(0, 9)] == [{"id": "4", "name": "Di", "age": "4O"}]


def test_a_fix_that_does_not_fit_leaves_its_row_bad_with_the_new_value(tmp_path):
    checked = Checked(tmp_path, AGES)
    findings, _ = checked.mended(checked.fix(3, "age", "4O", "forty"))
    assert findings.bad_rows == 3
    assert BadRows(tmp_path, findings).page(0, 1)[0].cells["age"] == "forty"


def test_emptying_a_cell_makes_its_column_nullable_unless_it_is_required(tmp_path):
    checked = Checked(tmp_path, AGES)
    findings, rows = checked.mended(checked.fix(6, "age", "x", None))
    assert (rows["age"].to_list(), findings.schema.columns[2].nullable) == ([31, 52, None], True)
    required = Checked(tmp_path / "required", AGES, edits={"age": Edit(type=BIGINT, nullable=False)})
    findings, _ = required.mended(required.fix(6, "age", "x", None))
    assert findings.causes[-1].first.code == "missing-value"


def test_a_mended_row_cannot_take_the_key_of_a_good_one(tmp_path):
    checked = Checked(tmp_path, "id,name\n1,a\n1,b\n1,c\n2,d\n", edits={"id": Edit(primary_key=True)})
    findings, rows = checked.mended(checked.fix(3, "id", "1", "2"), checked.fix(4, "id", "1", "3"))
    assert rows.rows() == [(1, "a"), (3, "c"), (2, "d")]
    assert [(cause.first.code, cause.first.row) for cause in findings.causes] == [("repeated-key", 3)]


def test_the_other_cells_of_a_mended_row_are_read_like_their_columns(tmp_path):
    text = "day;price\n25/03/2024;1.234,50\n03/04/2O24;2.000,00\n26/03/2024;7,25\n"
    checked = Checked(tmp_path, text, edits={"day": Edit(type=DATE)})
    _, rows = checked.mended(checked.fix(3, "day", "03/04/2O24", "03/04/2024"))
    assert rows.row(1) == (date(2024, 4, 3), 2000)


def test_rows_are_told_apart_across_files_and_blocks(tmp_path, monkeypatch):
    monkeypatch.setattr("ingest.blocks.BLOCK_BYTES", 200)
    text = "id,age\n" + "".join(f"{n},{'x' if n % 50 == 7 else n}\n" for n in range(150))
    checked = Checked(tmp_path, text, text, options=Options(sample_rows=10))
    assert len(checked.findings.parts) > 2
    like = BadRows(tmp_path, checked.findings).fixes_like(checked.fix(9, "age", "x", "-1"))
    assert checked.mended(*like)[1]["age"].to_list() == [-1 if n % 50 == 7 else n for n in range(150)] * 2
    _, rows = checked.mended(checked.fix(109, "age", "x", "-1", origin=1))
    assert rows["age"].to_list().index(-1) == 147 + 105
    before = checked.mended(*like)[0].parts
    after = mend(tmp_path, checked.findings, checked.recipe, [*like[1:], replace(like[0], new="-2")], None, before)
    assert len(set(after.parts) - set(before)) == 1
    assert parts.read_rows(tmp_path, after).collect()["age"][7] == -2


@pytest.mark.parametrize(
    "choices", [{"options": Options(delimiter=",", quote="'")}, {"steps": (FillDown(columns=("name",)),)}]
)
def test_a_fix_is_not_applied_under_other_settings_or_steps(tmp_path, choices):
    fix = Checked(tmp_path, AGES).fix(3, "age", "4O", "40")
    findings, _ = Checked(tmp_path / "other", AGES, **choices).mended(fix)
    assert (findings.bad_rows, findings.unapplied_fixes) == (3, (fix,))


def test_a_fix_is_not_applied_to_another_value_or_to_a_good_row(tmp_path):
    checked = Checked(tmp_path, AGES)
    fixes = (checked.fix(6, "age", "4O", "40"), checked.fix(2, "age", "31", "13"), checked.fix(4))
    assert checked.mended(*fixes)[0] == replace(checked.findings, unapplied_fixes=fixes)


def test_a_row_that_cannot_be_split_can_be_left_out(tmp_path):
    checked = Checked(tmp_path, "id,age\n1,2\n2,3,4,5\n3,4\n4,5\n")
    findings, rows = checked.mended(checked.fix(3))
    assert (findings.bad_rows, findings.left_out, findings.causes, rows.height) == (0, 1, (), 3)


def test_there_is_a_limit_to_the_number_of_fixes():
    with pytest.raises(Refusal, match="at most 5,000 fixes"):
        merged((), (Fix(RowId(row)) for row in range(MOST_FIXES + 1)))


def test_rows_that_a_step_made_from_one_are_mended_apart(tmp_path):
    steps = (ColumnsIntoRows(keep=("item",), names_to="month", values_to="amount"),)
    text, edits = "item,Jan,Feb\nink,x,x\npen,3,4\n", {"amount": Edit(type=BIGINT)}
    checked = Checked(tmp_path, text, edits=edits, steps=steps)
    fix = checked.fix(2, "amount", "x", "2")
    findings, rows = checked.mended(replace(fix, at=RowId(2, place=1)), replace(fix, new="y"))
    assert rows.rows() == [("ink", "Feb", 2), ("pen", "Jan", 3), ("pen", "Feb", 4)]
    assert [(cause.first.column, cause.first.value) for cause in findings.causes] == [("Jan", "y")]


@pytest.mark.parametrize(
    ("others", "written", "meant"),
    [
        ("25.01.2026 10.30.00", "26.01.2026 11.45.00", "2026-01-26 11:45:00"),
        ("3 mai 2026", "4 mai 2026", "2026-05-04"),
        ("01/01/2026", "02/02/2026", "2026-02-02"),
        ("45.50", "45.-", "45.0"),
    ],
)
def test_the_other_cells_of_a_mended_row_are_read_as_the_check_read_them(tmp_path, others, written, meant):
    checked = Checked(tmp_path, f"age;x\n1;{others}\n4O;{written}\n")
    assert checked.findings.schema.columns[1].type.name != "STRING"
    _, rows = checked.mended(checked.fix(3, "age", "4O", "40"))
    assert [str(value) for value in rows["x"]][1:] == [meant]


def test_a_typed_date_is_not_guessed_at_where_the_file_shows_no_order(tmp_path):
    checked = Checked(tmp_path, "id,day\n1,01/01/2026\n2,soon\n", edits={"day": Edit(type=DATE)})
    assert checked.mended(checked.fix(3, "day", "soon", "03/04/2026"))[0].bad_rows == 1
    assert checked.mended(checked.fix(3, "day", "soon", "2026-04-03"))[1]["day"][1] == date(2026, 4, 3)
