"""Made-up files to try Scrydon on."""

import datetime
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from random import Random

from ingest import exports

PLACES = {"01067": "Dresden", "50667": "Köln", "80331": "München", "04109": "Leipzig", "40210": "Düsseldorf"}
PRODUCTS = ("Desk lamp", "Notebook", "Office chair", "Monitor arm", "Cable tray", "Whiteboard")
ACCOUNTS = {
    "Sales": ("Travel", "Events", "Samples"),
    "Warehouse": ("Packaging", "Fuel", "Repairs"),
    "Office": ("Software", "Postage"),
}
NEW_YEAR = datetime.datetime(2025, 1, 1)


@dataclass(frozen=True)
class Sample:
    """A made-up file that Home offers, with the function that makes it."""

    label: str
    about: str
    make: Callable[[Random], bytes]

    def content(self) -> bytes:
        """Return the file's bytes, which are made from the same seed each time."""
        return self.make(Random(0))


def _sales(dice: Random) -> bytes:
    lines = ["sale_id,sold_on,product,quantity,unit_price,gift_wrap"]
    for number in range(1, 501):
        day = (NEW_YEAR + datetime.timedelta(hours=4 * number)).date()
        price = dice.lognormvariate(3.5, 0.5)
        wrapped = dice.choice(["true", "false", "false"])
        lines.append(f"{number},{day},{dice.choice(PRODUCTS)},{dice.randint(1, 9)},{price:.2f},{wrapped}")
    return "\n".join([*lines, ""]).encode()


def _orders(dice: Random) -> bytes:
    lines = [
        "Orders, first quarter",
        "Exported from the web shop",
        "Order ID;Zip;City;Shipped;Total;Qty;Weight (kg);Email",
    ]
    for number in range(1, 2401):
        zip_code, city = dice.choice(list(PLACES.items()))
        total = f"{max(dice.gauss(1400, 450), 9):,.2f}".translate(str.maketrans(",.", ".,"))
        cells = (
            str(10_000 + number),
            zip_code,
            city,
            f"{dice.randint(1, 12):02}/{dice.randint(1, 3):02}/2025",
            total if number % 50 else "",
            str(dice.randint(1, 24)) if number % 700 else "tbc",
            f"{dice.uniform(0.2, 30):.1f}".replace(".", ",") if number % 90 else "?",
            f"buying@shop-{dice.randint(1, 400)}.example",
        )
        lines.append(";".join(cells))
    return "\r\n".join([*lines, ""]).encode("windows-1252")


def _readings(dice: Random) -> bytes:
    readings = (
        f'  <reading station="{dice.choice(list(PLACES.values()))}">'
        f"<taken>{(NEW_YEAR + datetime.timedelta(hours=hour)).isoformat()}Z</taken>"
        f"<celsius>{dice.gauss(4, 3):.1f}</celsius>"
        f"<wind><speed>{dice.randint(0, 60)}</speed><direction>{dice.choice('NESW')}</direction></wind></reading>"
        for hour in range(300)
    )
    return "\n".join(['<?xml version="1.0" encoding="utf-8"?>', "<weather>", *readings, "</weather>", ""]).encode()


def _stock(dice: Random) -> bytes:
    stock = [
        (f"{number:05}", dice.choice(PRODUCTS), dice.randint(0, 400), NEW_YEAR.date() + datetime.timedelta(number))
        for number in range(1, 121)
    ]
    return exports.workbook(
        {
            "Stock": [("Article", "Product", "In stock", "Counted on"), *stock],
            "Warehouses": [("Zip", "City"), *PLACES.items()],
        }
    )


def _spending(first_monday: datetime.date, dice: Random) -> bytes:
    """Return one month's report as people lay it out: a cover, a sheet for each region, weeks across, and subtotals."""
    dice.seed(first_monday.toordinal())
    mondays = (first_monday + datetime.timedelta(weeks=week) for week in range(5))
    weeks = [day for day in mondays if day.month == first_monday.month]
    title = f"Spending in {first_monday:%B %Y}"

    def totals(rows: list[list[int]]) -> list[int]:
        return [sum(column) for column in zip(*rows, strict=True)]

    def region(name: str) -> Iterator[Sequence[object]]:
        yield from ([f"{title}: {name}"], [], ["Department", "Account", *weeks])
        subtotals = []
        for department, accounts in ACCOUNTS.items():
            amounts = [[dice.randint(200, 900) for _ in weeks] for _ in accounts]
            for account, row in zip(accounts, amounts, strict=True):
                yield [department if account == accounts[0] else None, account, *row]
            subtotals.append(totals(amounts))
            yield [f"Total {department}", None, *subtotals[-1]]
        yield from (["Grand total", None, *totals(subtotals)], [], ["Note: all amounts are in euros, before tax."])

    cover = [[title], ["Prepared by the finance team"], ["Each region has a sheet of its own."]]
    return exports.workbook({"Cover": cover, "North": region("North"), "South": region("South")})


SAMPLES = {
    "sales.csv": Sample("A clean CSV", "Nothing to decide", _sales),
    "spending-march.xlsx": Sample(
        "A report to reshape", "Subtotals, with weeks across the top", partial(_spending, datetime.date(2025, 3, 3))
    ),
    "spending-april.xlsx": Sample(
        "Next month’s report", "Try it once March is a table", partial(_spending, datetime.date(2025, 4, 7))
    ),
    "orders-q1.csv": Sample("A messy European export", "Title lines and doubtful dates", _orders),
    "weather.xml": Sample("An XML feed", "Attributes and nested elements", _readings),
    "stock.xlsx": Sample("A workbook", "Two sheets to choose from", _stock),
}
"""The sample files, by file name."""
