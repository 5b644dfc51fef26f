"""Made-up workbooks that several groups of tests share."""

from ingest import exports

BUDGET_HEADER = ("Department", "Account", "Amount")


def region(name, first_amount):
    """A title, two departments with a subtotal each, and a grand total of 10 times `first_amount`."""
    one, two, three, four = (first_amount * times for times in (1, 2, 3, 4))
    return [
        (f"Budget {name}",),
        (),
        BUDGET_HEADER,
        ("Sales", "Salaries", one),
        ("Sales", "Travel", two),
        ("Total Sales", None, one + two),
        ("Support", "Salaries", three),
        ("Support", "Tools", four),
        ("Total Support", None, three + four),
        ("Grand total", None, 10 * first_amount),
    ]


def budget(**more_sheets):
    """A cover and two regions, whose eight rows add up to 1,170."""
    cover = [("Budget 2026",), (), ("Prepared by the finance team",), ("Amounts in euros",)]
    return exports.workbook({"Cover": cover, "North": region("North", 100), "South": region("South", 17)} | more_sheets)
