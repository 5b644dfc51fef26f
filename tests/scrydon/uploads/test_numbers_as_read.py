"""Profiles and plans show numbers as the grid does, and a code gets no thousands marks."""

from django.urls import reverse

from scrydon.tables.models import Table

HEADER = "id,Account,Accounts,Amount\n"


def test_profiles_and_changed_cells_show_numbers_as_people_read_them(upload):
    page = upload(HEADER + "1001,4010,1200,4255.5\n1002,51000,35000,1268425\n")
    ranges = ("4010 … 51000", "1,200 … 35,000", "4,255.50 … 1,268,425.00")
    assert all(each in page.look() for each in ranges)
    assert "51000" in page.first_rows()
    page.edit("id", primary_key="true")
    page.confirm()
    table = Table.objects.get()
    stored = page._read(page.client.get(reverse("tables:profiles", args=[table.pk])))
    assert all(each in stored for each in ranges)

    again = upload(HEADER + "1001,4020,1200,204552.71000000002\n", table=table)
    again.post("choices", mode="upsert")
    shown = again.look()
    assert "4010 → 4020" in shown
    assert "4,255.50 → 204,552.71" in shown
