"""Columns that still fit their type after a spreadsheet has changed them, and steady files that only look like it."""

import pytest

from ingest.problems import Refusal
from scrydon.tables.loading import Load, load_files

HEADER = "day,customer,amount\n"


def month(number, days=range(1, 29), *, day="{d:02}/{m:02}/2024", customer="{:05}", amount="{:.2f}"):
    return HEADER + "".join(
        f"{day.format(d=d, m=number)},{customer.format(d * 7 + number)},{amount.format(d * 11.113 + number)}\n"
        for d in days
    )


@pytest.fixture
def march(load):
    return load(month(3)).table


def test_codes_that_lost_their_zeros_stop_until_the_table_has_such_codes(load, refused, march):
    with pytest.raises(Refusal, match=r"have 5 digits.*lost their leading zeros.*'11'"):
        load(month(4, customer="{}"))
    assert refused(load, month(4, customer="{}"), mode="replace") == ["lost-zeros"]
    load(month(4, customer="{}"), accept=("lost-zeros",))
    load(month(5))
    assert load(month(6, customer="{}")).version.rows == 4 * 28


@pytest.mark.parametrize("customers", [["91234", "10001"], ["00012", "7"], ["none", "A-1"]])
def test_codes_that_have_no_zeros_to_lose_load(load, march, customers):
    assert load(HEADER + "".join(f"14/04/2024,{each},1.25\n" for each in customers)).receipt.rows_loaded == 2


@pytest.mark.parametrize("amount", ["{:.1f}", "{:.0f}"])
def test_a_file_saved_again_with_rounded_numbers_stops_and_a_new_one_does_not(load, refused, march, amount):
    assert refused(load, month(3, amount=amount)) == ["similar-rows"]
    assert load(month(4, amount=amount)).version.rows == 56
    assert load(month(3, amount=amount), accept=("similar-rows",)).version.rows == 84


def test_accepting_lost_zeros_does_not_load_the_rows_twice(load, refused, march):
    assert refused(load, month(3, customer="{}"), accept=("lost-zeros",)) == ["similar-rows"]


def test_a_file_saved_again_without_its_seconds_stops(load, refused):
    def visits(seconds):
        return "at,door\n" + "".join(f"2024-03-01 10:{n:02}:{seconds:02},Gate {n}\n" for n in range(9))

    load(visits(42))
    assert refused(load, visits(0)) == ["similar-rows"]


def test_the_first_days_of_a_month_with_the_month_first_stop(load, refused, rows, march):
    early = month(4, range(1, 11), day="{m:02}/{d:02}/2024")
    assert refused(load, early) == ["swapped-days"]
    table = load(early, read={"date_order": "mdy"}).table
    assert {row[0].month for row in rows(table)} == {3, 4}


def test_early_days_and_monthly_dates_that_are_right_load(load, march):
    assert load(month(4, range(1, 11))).version.rows == 38
    rents = "due,rent\n13/12/2023,5\n" + "".join(f"01/{n:02}/2024,5\n" for n in range(1, 5))
    load(rents, name="rents")
    assert load("due,rent\n01/05/2024,5\n01/06/2024,5\n01/07/2024,5\n", name="rents").version.rows == 8


def test_a_filter_that_reaches_beyond_the_files_dates_is_unusual(load, team, write_files, march):
    def unusual(*where):
        chosen = Load(name="people", mode="replace", where=where)
        files = write_files(month(3, range(2, 28)), "march.csv")
        return load_files(actor=None, team=team, files=files, load=chosen, dry_run=True).proposal.plan.unusual

    load(month(4))
    assert unusual("day>=2024-03-01", "day<2024-04-01") == ()
    assert list(map(str, unusual("day>=2024-03-01"))) == [
        "day: The rows that are replaced are dated 2024-03-01 to 2024-04-28, but the file's only 2024-03-02 to "
        "2024-03-27. So nothing replaces 30 rows."
    ]
