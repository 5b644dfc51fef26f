"""The confirmation page shows each doubt about a later file with a way on, and replaces some of a table's rows."""

import html
import re

import pytest

from scrydon.uploads.page.tokens import token_of

MARCH = "day,takings\n2024-03-30,5\n2024-03-31,6\n"


@pytest.fixture
def table(upload):
    return upload(MARCH).confirm().table


def test_one_click_leaves_out_the_rows_that_the_table_has(upload, table):
    draft_page = upload("day,takings\n2024-03-31,6\n2024-04-01,7\n", table=table)
    assert "already has 1 of this file's 2 rows" in draft_page.look()
    draft_page.post("choices", skip_existing="on")
    assert "Left out: 1 row" in draft_page.look()
    draft_page.post("choices", mode="replace")
    assert "2 inserted" in draft_page.look()
    draft_page.post("choices", mode="append")
    draft_page.post("choices", skip_existing="on")
    draft_page.look()
    assert draft_page.confirm().table.rows == 3


def test_a_filter_limits_a_replace(upload, table):
    draft_page = upload("day,takings\n2024-03-31,9\n", table=table)
    draft_page.post("choices", mode="replace")
    draft_page.post("choices", where="date>=2024-03-31")
    assert "no such column" in draft_page.look()
    draft_page.post("choices", where="day>=2024-03-31")
    assert "1 inserted 0 changed 1 left alone 1 removed" in draft_page.look()
    assert draft_page.confirm().table.stored.rows().collect()["takings"].to_list() == [5, 9]


def test_similar_keys_can_be_accepted(upload):
    first = upload("code,n\nAB1,1\n")
    first.edit("code", primary_key="true")
    draft_page = upload("code,n\nab1,2\n", table=first.confirm().table)
    assert "It is right as it is" in draft_page.look()
    draft_page.post("choices", accept="similar-keys")
    assert draft_page.confirm().table.rows == 2


def test_a_shifted_column_is_mapped_with_one_click(upload):
    table = upload("Bought,Unit,Fee,Unit\n1,BTC,2,EUR\n").confirm().table
    draft_page = upload("Bought,Unit,Sold,Unit,Fee,Unit\n1,ETH,5,USD,4,CHF\n", table=table)
    assert "Into Unit_2" in draft_page.look()
    draft_page.edit("Unit (3)", name="Unit_2")
    assert draft_page.confirm().table.stored.rows().collect().row(1) == (1, "ETH", 4, "CHF", 5, "USD")


def test_rows_that_a_replace_would_leave_beside_the_files_can_be_accepted(upload):
    table = upload("day,n\n2024-03-01,5\n").confirm().table
    upload("day,n\n2024-04-01,6\n", table=table).confirm()
    draft_page = upload("day,n\n2024-04-01,6\n2024-04-02,7\n", table=table)
    draft_page.post("choices", mode="replace", replaces=1)
    assert (
        "They are not among the rows being replaced, so the table would have them twice. It is right as it is"
        in draft_page.look()
    )
    draft_page.post("choices", accept="rows-remain")
    assert draft_page.confirm().table.rows == 3


def test_one_click_swaps_the_day_and_the_month(upload):
    table = upload("day,n\n" + "".join(f"{n}/03/2024,{n}\n" for n in range(13, 30))).confirm().table
    page = upload("day,n\n04/01/2024,1\n04/02/2024,2\n04/03/2024,3\n", table=table)
    assert "Day and month may be swapped" in page.look()
    edit = re.search(r'value="([^"]*)">The month comes first<', page.html)[1]
    page.post("columns", keys=token_of("day"), edit=html.unescape(edit))
    assert str(page.confirm().table.stored.rows().collect()["day"][-1]) == "2024-04-03"


def test_leaving_rows_out_is_offered_only_to_someone_who_can(upload, analyst):
    def rows(*numbers):
        return "id,email\n" + "".join(f"{n},buyer{n}@example.com\n" for n in numbers)

    table = upload(rows(1, 2, 3)).confirm().table
    assert "Leave those rows out" in upload(rows(2, 3, 4), table=table).look()
    shown = upload(rows(2, 3, 4), table=table, actor=analyst).look()
    assert "Take them out of the file, or ask an owner." in shown
    assert "Leave those rows out" not in shown
