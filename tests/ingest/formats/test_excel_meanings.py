"""What a workbook's cells mean beyond the values that they store."""

import re
from datetime import date, datetime
from pathlib import Path

import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.utils.datetime import CALENDAR_MAC_1904

from ingest.formats.excel import sheet_table
from tests.ingest.formats.test_excel import book_of, read, saved, zipped
from tests.ingest.formats.test_parquet import opened


def column_of(values, formats=(), header="Value"):
    """A workbook of one column beside the names of its rows. `formats` are those of its first cells."""
    book = book_of([["Name", header], *([f"Row {number}", value] for number, value in enumerate(values))])
    for row, number_format in enumerate(formats, 2):
        book.active.cell(row, 2).number_format = number_format
    return book


def values_and_codes(path, **options):
    columns, notices = read(path, **options)
    return list(columns.values())[1], [code for code, *_ in notices]


@pytest.mark.parametrize(
    ("value", "number_format", "text"),
    [
        (12.5, "#,##0.00 [$€-407]", "12.50 €"),
        (-3, '"£"#,##0.00;[Red]\\-"£"#,##0.00', "-3.00 £"),
        (1.239, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)', "1.239 $"),
        (0.1 + 0.7, "[$CHF] 0.00", "0.80 CHF"),
        (1200, "#,##0\\ \\k\\r", "1200 kr"),
        (7, "[$-409]0_$", "7"),
        (7, '0 "kg"', "7"),
        (500.5, '""0.00" Cr"', "500.50 Cr"),
        (-5, '0.00" Dr";0.00" Cr"', "-5"),
        (25_000_000, '0.00,,," Cr"', "25000000"),
        (12345, "0#####", "012345"),
        (612345678, '0#" "##" "##" "##" "##', "06 12 34 56 78"),
    ],
)
def test_a_number_is_read_with_what_its_format_says(tmp_path, value, number_format, text):
    path = saved(tmp_path, column_of([value], [number_format]))
    assert values_and_codes(path) == ([text], [])
    assert float(values_and_codes(path, stored_values=True)[0][0]) == pytest.approx(value)


def test_labels_reach_every_block_and_leave_the_header_alone(tmp_path, monkeypatch):
    monkeypatch.setattr(sheet_table, "_BLOCK_CELLS", 200)
    book = column_of(range(600), ['"$"0'] * 600, header=2024)
    book.active["B1"].number_format = '"$"0'
    columns, _ = read(saved(tmp_path, book), sample_rows=1, header=True)
    assert columns["2024"] == [f"{number} $" for number in range(600)]


def test_per_cent_is_a_fraction_and_is_not_confused_with_a_typed_sign(tmp_path):
    path = saved(tmp_path, column_of([0.125, 30], ["0.0%", '0"%"']))
    assert values_and_codes(path) == (["0.125", "30 %"], ["per-cent-cells"])


@pytest.mark.parametrize(("other", "values", "codes"), [(0, [None, None], ["unsaved-formulas"]), (8, ["0", "8"], [])])
def test_zeros_are_results_only_in_a_sheet_that_was_calculated(tmp_path, other, values, codes):
    results = iter([0, other])
    path = saved(
        tmp_path,
        column_of(["=1-1", "=4*2"]),
        lambda xml: re.sub("<v ?/>|<v></v>", lambda _: f"<v>{next(results)}</v>", xml),
    )
    assert values_and_codes(path) == (values, codes)
    assert values_and_codes(path, stored_values=True) == (["0", str(other)], [])


def test_zeros_that_a_spreadsheet_calculated_are_kept(tmp_path):
    book = column_of(["=1-1", 3])
    book.calculation.fullCalcOnLoad = False
    path = saved(tmp_path, book, lambda xml: re.sub("<v ?/>|<v></v>", "<v>0</v>", xml))
    assert values_and_codes(path) == (["0", "3"], [])


def test_every_cell_of_an_uncalculated_array_formula_is_null(tmp_path):
    formula = '<f t="array" ref="B2:B3">C2:C3</f><v>0</v>'
    path = saved(tmp_path, column_of([77, 0, 0]), lambda xml: xml.replace("<v>77</v>", formula))
    assert values_and_codes(path)[0] == [None, None, "0"]


@pytest.mark.parametrize(
    ("level", "raised", "text"),
    [
        ("2022", "3", "2022"),
        ("1,250.5", "1,2", "1,250.5"),
        ("10", "3", "10³"),
        ("$12", "99", "$12⁹⁹"),
        ("Q1 2022", "3", "Q1 2022³"),
        ("1", "st", "1st"),
    ],
)
def test_a_raised_digit_is_no_digit_of_the_number(tmp_path, level, raised, text):
    cell = CellRichText(level, TextBlock(InlineFont(vertAlign="superscript"), raised))
    path = saved(tmp_path, column_of([1, cell, 2]))
    assert values_and_codes(path) == (["1", text, "2"], ["footnote-marks"] * (text == level))


def test_serial_numbers_among_dates_are_dates(tmp_path):
    path = saved(tmp_path, column_of([date(2024, 3, 20), 45366, date(2024, 5, 2), 45400.5]))
    assert values_and_codes(path) == (
        ["2024-03-20", "2024-03-15", "2024-05-02", "2024-04-18T12:00:00"],
        ["serial-dates"],
    )


@pytest.mark.parametrize(
    "values",
    [
        [date(2024, 3, 20), date(2024, 5, 2), 2024],
        [date(2024, 3, 20), 45366, 45400, 45100],
        [date(2024, 3, 20), date(2024, 5, 2), "Mill", "Open", 45366],
    ],
)
def test_other_numbers_beside_dates_stay_numbers(tmp_path, values):
    assert values_and_codes(saved(tmp_path, column_of(values)))[0][-1] == str(values[-1])


def test_a_column_of_serial_numbers_is_offered_as_dates_and_read_by_the_workbooks_calendar(tmp_path):
    book = column_of([43904, 30000], header="Order date")
    book.epoch = CALENDAR_MAC_1904
    path = saved(tmp_path, book)
    assert values_and_codes(path) == (["43904", "30000"], ["may-be-serial-dates"])
    assert values_and_codes(path, serial_dates=["order date"]) == (["2024-03-15", "1986-02-19"], ["serial-dates"])
    assert values_and_codes(saved(tmp_path, column_of([43904, 30000], header="Salary")))[1] == []


def test_half_converted_dates_are_a_question_that_a_setting_answers(tmp_path):
    path = saved(tmp_path, column_of([datetime(2024, 8, 3, 9, 30), "13/03/2024"]))
    (question,) = opened(path).sample.notices
    assert question.answers == (("swap", "8 March 2024"), ("keep", "3 August 2024"))
    assert values_and_codes(path, swapped_dates="swap") == (["2024-03-08T09:30:00", "13/03/2024"], ["dates-swapped"])
    assert values_and_codes(path, swapped_dates="keep") == (["2024-08-03T09:30:00", "13/03/2024"], [])


@pytest.mark.parametrize(
    "values",
    [[date(2024, 8, 3), date(2024, 8, 20), "13/03/2024"], [date(2024, 3, 3), "13/03/2024"], [date(2024, 8, 3)]],
)
def test_dates_that_cannot_have_been_swapped_are_no_question(tmp_path, values):
    assert values_and_codes(saved(tmp_path, column_of(values)))[1] == []


def test_one_retyped_date_does_not_hide_that_the_others_may_be_swapped(tmp_path):
    converted = [date(2024, month, 3) for month in range(1, 11)]
    path = saved(tmp_path, column_of([date(2024, 3, 14), *converted, "13/03/2024"]))
    (question,) = opened(path).sample.notices
    assert question.answers == (("swap", "1 March 2024"), ("keep", "3 January 2024"))
    swapped = [f"2024-03-{day:02}" for day in range(1, 11)]
    assert values_and_codes(path, swapped_dates="swap")[0] == ["2024-03-14", *swapped, "13/03/2024"]


def test_a_hidden_column_is_read_with_a_notice(tmp_path):
    book = column_of([1, 2])
    book.active.column_dimensions["B"].hidden = True
    assert read(saved(tmp_path, book)) == (
        {"Name": ["Row 0", "Row 1"], "Value": ["1", "2"]},
        [("hidden-columns", None, "Value", 1)],
    )


def test_an_xls_cell_is_read_with_what_its_formatting_says():
    path = Path(__file__).with_name("formatted.xls")
    columns, notices = read(path)
    assert columns == {
        "Code": ["000501", "012345"],
        "Price": ["12.50 €", "3.00 €"],
        "Balance": ["500.50 Dr", "75.00 Cr"],
        "Year": ["2021", "2022"],
    }
    assert {(code, column) for code, _, column, _ in notices} == {
        ("footnote-marks", "Year"),
        ("hidden-columns", "Price"),
    }
    assert [cells[1] for cells in read(path, stored_values=True)[0].values()] == ["12345", "3", "75", "20223"]


def test_an_ods_cell_is_read_with_what_it_shows(tmp_path):
    def cell(shown, attributes='office:value-type="string"'):
        return f"<table:table-cell {attributes}><text:p>{shown}</text:p></table:table-cell>"

    def number(shown, stored, more='office:value-type="float"'):
        return cell(shown, f'office:value="{stored}" {more}')

    spaces = " ".join(
        f'xmlns:{each}="urn:oasis:names:tc:opendocument:xmlns:{each}:1.0"' for each in ("office", "table", "text")
    )
    euros = 'office:value-type="currency" office:currency="EUR"'
    content = (
        f"<office:document-content {spaces}><office:body><office:spreadsheet>"
        '<table:table table:name="Prices"><table:table-column table:number-columns-repeated="2"/>'
        '<table:table-column table:visibility="collapse"/>'
        f"<table:table-row>{cell('Code')}{cell('Price')}{cell('Balance')}</table:table-row>"
        '<table:table-row table:number-rows-repeated="2">'
        f"{number('00501', 501)}{number('12,50 €', 12.5, euros)}{number('75.00 Cr', 75)}</table:table-row>"
        "</table:table></office:spreadsheet></office:body></office:document-content>"
    )
    parts = {"mimetype": "application/vnd.oasis.opendocument.spreadsheet", "META-INF/manifest.xml": "<manifest/>"}
    columns, notices = read(zipped(tmp_path / "a.ods", parts | {"content.xml": content}))
    assert columns == {"Code": ["00501"] * 2, "Price": ["12.50 EUR"] * 2, "Balance": ["75.00 Cr"] * 2}
    assert notices == [("hidden-columns", None, "Balance", 1)]
