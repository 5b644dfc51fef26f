"""What each kind of step makes of a small file, given as a schema document gives it."""

import polars as pl
import pytest

from ingest import documents, parts
from ingest.problems import Refusal
from ingest.steps import STEPS, AddColumn, SpellingGroup
from ingest.steps.fields import fields_of
from ingest.steps.merge_spellings import propose_groups
from ingest.steps.step import listed
from tests.ingest.checking import check_files
from tests.ingest.steps.test_step import files


def check(folder, text, steps, edits=None, **options):
    suffix = {"{": "jsonl", "<": "xml"}.get(text[0], "csv")
    settings = {"delimiter": ",", "header": True} if suffix == "csv" else {}
    given = files(folder, text.replace("|", "\n") + "\n", suffix=suffix, **settings | options)
    return check_files(given, edits, folder / "parts", steps=documents.parse(f"steps: [{steps}]").steps)


def table(folder, text, steps, **options):
    """Return the result in the form in which the tests give a file: CSV with a bar between the rows."""
    found = check(folder, text, steps, **options)
    rows = parts.read_rows(folder / "parts", found).collect()
    rows.columns = [column.key for column in found.schema.included]
    return rows.write_csv().strip("\n").replace("\n", "|")


EXAMPLES = [
    ("{step: columns_into_rows, keep: [t]}", "t,Jan,Feb|a,1,2|b,,4", "t,Name,Value|a,Jan,1|a,Feb,2|b,Feb,4"),
    ("{step: columns_into_rows, keep: [t], keep_empty: true}", "t,Jan,Feb|b,,4", "t,Name,Value|b,Jan,|b,Feb,4"),
    (
        "{step: columns_into_rows, keep: [t], names_to: Q, measures: [Hours, Cost]}",
        "t,Q1 Hours,Q1 Cost,Cost_Q2,Note|a,1,2,3,x",
        "t,Note,Q,Hours,Cost|a,x,Q1,1,2|a,x,Q2,,3",
    ),
    ("{step: swap_rows_and_columns}", "Name,Ada,Bo|Age,36,41|Town,Oslo,Rome", "Name,Age,Town|Ada,36,Oslo|Bo,41,Rome"),
    (
        "{step: rows_into_columns, names_from: k, values_from: v}",
        "k,v|Name,Ada|Age,36|Name,Bo|Town,Rome",
        "Name,Age,Town|Ada,36,|Bo,,Rome",
    ),
    ("{step: rows_into_columns, names_from: k, values_from: v}", "id,k,v|7,a,2|7,b,3|8,b,4", "id,a,b|7,2,3|8,,4"),
    (
        "{step: header_into_row}, {step: split_column, column: Column 1, separator: ':', into: [k, v]}, "
        "{step: rows_into_columns, names_from: k, values_from: v}",
        "Name: Ada|At: 9:30 sharp|Name: Bo",
        "Name,At|Ada,9:30 sharp|Bo,",
    ),
    (
        "{step: headings_into_column, column: i}",
        "i,p|Fruit,|Apple,3|Nuts,|Pecan,4|Cashew,5",
        "Section,i,p|Fruit,Apple,3|Nuts,Pecan,4|Nuts,Cashew,5",
    ),
    ("{step: row_for_each_item, column: t, separator: ;}", "i,t|7,a; b;|8,|9,;", "i,t|7,a|7,b|8,|9,"),
    (
        "{step: row_for_each_item, column: l}",
        '{"l": [{"s": "A"}, {"s": "B", "n": 2}], "i": 7}|{"l": [], "i": 8}|{"l": {"s": "C"}, "i": 9}',
        "l.s,l.n,i|A,,7|B,2,7|,,8|C,,9",
    ),
    ("{step: row_for_each_item, column: l}", '{"i": 7, "l": [2.5, 3]}|{"i": 8}', "i,l|7,2.5|7,3.0|8,"),
    (
        "{step: row_for_each_item, column: l}",
        "<r><o><i>7</i><l><s>A</s></l><l><s>B</s></l></o><o><i>8</i><l><s>C</s></l></o><o><i>9</i></o></r>",
        "i,l.s|7,A|7,B|8,C|9,",
    ),
    ("{step: split_column, column: p, separator: /, into: [a, b]}", "p,n|x / y/z,2|w,3", "a,b,n|x,y/z,2|w,,3"),
    ("{step: join_columns, columns: [b, a], header: c, separator: '-'}", "a,b,n|x,w,2|x,,3|,,4", "c,n|w-x,2|x,3|,4"),
    ("{step: clean_text, columns: [a], letter_case: title, single_spaces: true}", "a,n| aB  c ,2", "a,n|Ab C,2"),
    ("{step: clean_text, columns: [a], take_out: [kg, e]}", "a,n|12 kg,2|14e,3|kg,4", "a,n|12,2|14,3|,4"),
    ("{step: clean_text, columns: [a], find: ., replace_with: $0}", "a,n|x.y,2", "a,n|x$0y,2"),
    (
        "{step: clean_text, columns: [a], find: '(x)(y)', replace_with: '$2$1', is_pattern: true}",
        "a,n|xy,2",
        "a,n|yx,2",
    ),
    (
        "{step: merge_spellings, column: c, groups: [{into: USA, spellings: ['usa ', U.S.A.]}]}",
        "c,n|usa ,2|U.S.A.,3|UK,4",
        "c,n|USA,2|USA,3|UK,4",
    ),
    ("{step: keep_rows, column: a, values: [x, z]}", "a,n|x,2|w,3|,4", "a,n|x,2"),
    ("{step: drop_rows, column: a, test: starts_with, values: [x.]}", "a,n|x.1,2|xw,3|,4", "a,n|xw,3|,4"),
    ("{step: drop_rows, column: a, test: empty}", "a,n|x,2| ,3|,4", "a,n|x,2"),
    ("{step: keep_rows, column: n, test: more_than, values: [9]}", "a,n|x,9|w,10|z,", "a,n|w,10"),
    ("{step: keep_rows, column: d, test: at_least, values: [2026-02-01]}", "d|2026-01-31|2026-02-01", "d|2026-02-01"),
    ("{step: drop_duplicates}", "a,b|x,|,x|x,|xw,z|x,wz", "a,b|x,|,x|xw,z|x,wz"),
    ("{step: add_column, header: Year, value: 2026}", "a,n|x,2", "a,n,Year|x,2,2026"),
    (r"{step: add_column, header: Kind, source: file_name, pattern: '\.(\w+)'}", "a,n|x,2", "a,n,Kind|x,2,csv"),
]


@pytest.mark.parametrize(("steps", "before", "after"), EXAMPLES)
def test_a_step_gives_its_table(tmp_path, steps, before, after):
    assert table(tmp_path, before, steps) == after


@pytest.mark.parametrize(
    ("steps", "text", "code"),
    [
        ("{step: rows_into_columns, names_from: k, values_from: v}", "k,v|a,1|b,2|b,3", "step-name-repeated"),
        ("{step: keep_rows, column: n, test: at_most, values: [9]}", "a,n|x,2|w,many", "step-cannot-compare"),
        ("{step: split_column, column: a, separator: /, into: [b, N]}", "a,n|x,2", "step-header-taken"),
        ("{step: columns_into_rows, keep: [a], measures: [Cost]}", "a,Q1 Hours|x,2", "step-column-missing"),
        ("{step: add_column, header: b, source: file_name, pattern: x}", "a,n|x,2", "step-value-missing"),
        ("{step: keep_rows, column: a, test: matches, values: ['(']}", "a,n|x,2", "wrong-schema-document"),
        ("{step: keep_rows, column: a, test: matches, values: ['(a{90}){90}']}", "a,n|x,2", "wrong-schema-document"),
        ("{step: clean_text, columns: [a], find: ., is_pattern: true}", f"a,n|{'x' * 5000},2", "past-a-limit"),
        (f"{{step: clean_text, columns: [a], find: x, replace_with: {'y' * 99}}}", f"a,n|{'x' * 99},2", "past-a-limit"),
    ],
    ids=range(9),
)
def test_a_step_that_cannot_be_done_safely_is_refused(tmp_path, steps, text, code):
    with pytest.raises(Refusal) as refusal:
        check(tmp_path, text, steps)
    assert refusal.value.problems[0].code == code


def test_each_file_gives_its_own_cell_above_the_table(tmp_path):
    texts = [f"Sales as of 2026-0{month}-28\n\nteam,n,m\na,2,3\nb,4,5\n" for month in (1, 2)]
    steps = (AddColumn("Day", "cell", cell="a1", pattern=r"\d[\d-]+"),)
    found = check_files(files(tmp_path, *texts, suffix="csv"), None, tmp_path / "parts", steps=steps)
    assert [day.month for day in parts.read_rows(tmp_path / "parts", found).collect()["Day"]] == [1, 1, 2, 2]
    with pytest.raises(Refusal, match="does not have the value"):
        check_files(files(tmp_path, *texts, suffix="csv"), steps=(AddColumn("Day", "cell", cell="A4"),))


def test_the_files_total_proves_nothing_of_a_column_that_a_step_has_changed(tmp_path):
    text = "a,n|x,12|w,30|z,45|Total,87"
    assert check(tmp_path, text, "{step: clean_text, columns: [a], letter_case: upper}").proven_total
    assert not check(tmp_path, text, "{step: clean_text, columns: [n], take_out: [2]}").proven_total


def test_a_pattern_that_would_make_another_engine_backtrack_for_years_is_answered(tmp_path):
    steps = "{step: drop_rows, column: a, test: matches, values: ['^(a+)+$']}"
    assert check(tmp_path, f"a,n|{'a' * 200}!,2|aaa,3", steps).rows == 1


@pytest.mark.parametrize("kind", [*STEPS, SpellingGroup])
def test_every_field_of_a_step_has_a_label_and_help(kind):
    assert all(each.label and each.help.endswith(".") for each in fields_of(kind))


def test_spellings_are_proposed_in_groups_with_their_counts():
    pieces = [["usa ", "usa ", "USA", "1.5", "15", "A-", "A", None], ["U.S.A.", "USA", "usa ", "Zürich", "zurich"]]
    usa, zurich = propose_groups(map(pl.Series, pieces))
    assert list(usa.counts.items()) == [("USA", 2), ("U.S.A.", 1), ("usa ", 3)]
    assert usa.group == SpellingGroup("USA", ("U.S.A.", "usa "))
    assert zurich.counts == {"Zürich": 1, "zurich": 1}


@pytest.mark.parametrize(
    ("cells", "mark", "bound", "kept"),
    [
        ("1.234|950|2.000,50|12 345,5", ",", "1000", "acd"),
        ("1.234|950|2.000,50", None, "1000", "ac"),  # The last cell proves the comma.
        ("1,234.5|950|1.234", None, "1000", "a"),
        ("1.234|950", ".", "1000", ""),
        ("1.234|950", None, "1", "ab"),  # Either way, both pass.
        ("1.234|950", None, "1000", "Set the decimal mark"),
        ("1,5|2.5", ",", "1", "with a decimal comma"),
        ("1,5|950", ",", "1.234", "Write 1234"),
    ],
)
def test_rows_are_compared_as_their_column_writes_numbers(tmp_path, cells, mark, bound, kept):
    text = "|".join(["name;n", *map("{};{}".format, "abcd", cells.split("|"))])
    step = f"{{step: keep_rows, column: n, test: at_least, values: ['{bound}']}}"
    if " " in kept:
        with pytest.raises(Refusal, match=kept):
            check(tmp_path, text, step, delimiter=";", decimal_mark=mark)
    else:
        lines = table(tmp_path, text, step, delimiter=";", decimal_mark=mark).split("|")[1:]
        assert "".join(line[0] for line in lines) == kept


def test_a_header_with_punctuation_is_quoted_in_a_sentence():
    assert listed(["Section", "USD m, except shares.", "a.b"]) == "Section, “USD m, except shares.” and a.b"
