"""Dates that a spreadsheet saved into a text file as serial numbers."""

from datetime import date

import pytest

import ingest
from tests.ingest.formats.text_tables import saved


def offered(path, **settings):
    notices = ingest.infer(path, **settings).notices
    return [notice.problem.column for notice in notices if notice.problem.code == "may-be-serial-dates"]


def test_a_column_of_serial_numbers_is_offered_as_dates(tmp_path):
    path = saved(tmp_path, "Order,Order Date,Amount\nA,45366,45300\nB,,45310\nC,45380,45320\n").path
    assert offered(path) == ["Order Date"]
    assert ingest.read(path)["Order_Date"].dropna().to_list() == [45366, 45380]
    assert offered(path, serial_dates=("order date",)) == []
    days = ingest.read(path, serial_dates=("order date",))["Order_Date"].dropna().to_list()
    assert days == [date(2024, 3, 15), date(2024, 3, 29)]


@pytest.mark.parametrize(("header", "value"), [("Zip", 45202), ("Amount due", 45000), ("Updates", 45000), ("Day", 17)])
def test_other_numbers_are_not_offered(tmp_path, header, value):
    assert offered(saved(tmp_path, f"Name,{header}\nAnn,{value}\nBo,{value + 1}\n").path) == []
