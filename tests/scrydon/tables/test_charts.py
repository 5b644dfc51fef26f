"""A chart draws what the table beside it says, and says what it leaves out."""

from datetime import date, timedelta

import polars as pl
import pytest
from lxml import etree

from ingest.schema import Column
from ingest.summaries import Grouping, Measure, summarise
from ingest.types import BIGINT, DATE, DOUBLE, STRING
from scrydon.tables.charts import chart_of

TYPES = {"day": DATE, "product": STRING, "amount": DOUBLE, "year": BIGINT}
COLUMNS = {name: Column(key=name, header=name, name=name, display_name=name, type=kind) for name, kind in TYPES.items()}


def draw(kind, by, **values):
    groupings = [Grouping(COLUMNS[name], period) for name, _, period in (each.partition(":") for each in by)]
    rows = pl.LazyFrame(values).cast({"amount": pl.Float64})
    summary = summarise(rows, groupings, Measure("sum", COLUMNS["amount"]))
    chart = chart_of(summary, summary.page(0, 25), kind, lambda group: f"?rows={group.rows}")
    return etree.fromstring(chart.svg or "<svg/>"), " ".join(chart.notes)


def test_a_negative_bar_ends_at_zero_and_an_empty_group_has_none():
    svg, _ = draw("bar", ["product"], product=["<b>", "b", "c", None], amount=[-10.5, 21, None, 0])
    assert svg.xpath("//title/text()") == ["<b>: -10.50", "b: 21.00", "c: NULL", "NULL: 0.00"]
    (left, short), (zero, long) = ((float(bar.get("x")), float(bar.get("width"))) for bar in svg.xpath("//rect[@x]"))
    assert left + short == pytest.approx(zero, abs=0.2)
    assert long == pytest.approx(2 * short, abs=0.2)


def test_a_month_with_no_rows_keeps_its_place_and_breaks_the_line():
    days = [date(2025, 12, 5), date(2026, 1, 31), date(2026, 3, 1), None]
    svg, notes = draw("line", ["day:month"], day=days, amount=[1, 2, 3, 4])
    assert svg.xpath("//*[@class='tick middle']/text()") == ["Dec 2025", "Jan 2026", "Feb 2026", "Mar 2026"]
    assert [each for each in svg.xpath("//*[@class='line']/@d")[0] if each.isalpha()] == ["M", "L", "M"]
    assert notes == "Rows in which day is NULL are only in the table. Where there is a gap, there are no values."


def test_years_held_as_numbers_are_the_axis_and_have_no_thousands_mark():
    svg, _ = draw("line", ["year", "product"], year=[2023, 2025], product=["a", "a"], amount=[1, 2])
    assert svg.xpath("//*[@class='tick middle']/text()") == ["2023", "2024", "2025"]


def test_one_date_far_away_does_not_squeeze_the_others():
    days = [date(1, 1, 1), date(2026, 1, 1), date(2026, 1, 2), date(9999, 12, 31)]
    svg, notes = draw("bar", ["day:day"], day=days, amount=[1, 2, 3, 4])
    assert svg.xpath("//*[@class='tick middle']/text()")[:4] == ["0001-01-01", "⋯", "2026-01-01", "2026-01-02"]
    assert "cut short" in notes


@pytest.mark.parametrize(("kind", "days"), [("line", 400), ("bar", 25)])
def test_very_many_groups_give_the_largest_series_over_the_last_periods(kind, days):
    dates = [date(2020, 1, 1) + timedelta(n // 8) for n in range(4000)]
    svg, notes = draw(kind, ["product", "day:day"], day=dates, product=list("abcdefgh") * 500, amount=[*range(8)] * 500)
    assert svg.xpath("//g/text/text()") == list("cdefgh")
    assert len(svg.xpath("//a")) == 6 * days
    assert notes.startswith(f"The 6 largest of 8 values of product are drawn. The last {days} of 500 values of day")
    shapes = svg.xpath("//g/path[@class='marker']/@d" if kind == "line" else "//*[@class='hatching']/@d")
    assert len({shape.partition("m")[2] or shape for shape in shapes}) == (6 if kind == "line" else 5)


@pytest.mark.parametrize("kind", ["bar", "line"])
@pytest.mark.parametrize("amounts", [[0, 0], [-3, -3], [1.7e308, -1.7e308], [5e-324, 1e-320], [float("nan"), 1]])
def test_any_numbers_are_drawn_inside_the_chart(kind, amounts):
    svg, _ = draw(kind, ["product"], product=["a", "b"], amount=amounts)
    assert all(0 <= float(place) <= 720 for place in svg.xpath("//@x | //@y | //@width"))
    assert all(len(label) < 12 for label in svg.xpath("//*[contains(@class, 'tick')]/text()"))


@pytest.mark.parametrize("kind", ["bar", "line"])
def test_with_no_number_there_is_no_chart(kind):
    assert draw(kind, ["product"], product=["a"], amount=[None])[1] == "There is no number to draw."
    no_day = pl.Series([None], dtype=pl.Date)
    assert draw(kind, ["day:year"], day=no_day, amount=[1])[1] == "There is no number to draw."
