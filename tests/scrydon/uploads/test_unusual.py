"""What is unusual about a later file: on its page, in its review and in an unattended load, and for whom."""

import pytest

from ingest.input_file import InputFile
from ingest.schema import Edit
from scrydon.audit.models import Entry
from scrydon.collecting import upload_links
from scrydon.tables import filtering, lifecycle, purging, schemas, undoing
from scrydon.tables.filters import Filter
from scrydon.tables.loading import Load, load_files
from scrydon.tables.models import Table
from scrydon.uploads.models import Check
from tests.scrydon.api.conftest import ApiClient
from tests.scrydon.collecting.conftest import Sender


def month(number, *, rows=84, times=1, region="South"):
    lines = (
        f"{number * 1000 + row},2024-{number:02}-{row % 28 + 1:02},{region if row % 2 else 'North'},"
        f"{(40.5 + row % 7) * times}\n"
        for row in range(rows)
    )
    return "id,day,region,amount\n" + "".join(lines)


@pytest.fixture
def load(team, tmp_path):
    def run(text, actor=None, **choices):
        (path := tmp_path / "orders.csv").write_text(text)
        return load_files(actor=actor, team=team, files=[InputFile.at(path)], load=Load(name="orders", **choices))

    return run


@pytest.fixture
def orders(load):
    assert [load(month(number)).unusual for number in (1, 2)] == [(), ()]
    return Table.objects.get()


def kinds(result):
    return [(figure.kind, figure.column) for figure in result.unusual]


def test_the_plan_shows_what_is_unusual_and_stops_the_load_only_if_the_table_is_set_to(
    upload, orders, client_of, owner
):
    assert "Unlike the earlier loads" not in upload(month(3), table=orders).look()
    page = upload(month(4, times=100, region="<b>Süd</b>"), table=orders)
    text = page.look()
    assert "day: No row is dated 2024-02-29 to 2024-03-31, which leaves a gap of 32 days." in text
    assert "region: 42 rows have a value that the table does not have. New: <b>Süd</b>" in text
    assert "amount: The median is 4,350, where the 2 earlier loads had 43.50. That is about 100 times more" in text
    assert page.html.count('<path class="new"') == 3
    assert page.state.obstacles == ()

    settings = {"name": "orders", "responsible": "", "stops_unusual": "on"}
    assert client_of(owner).post(f"/tables/{orders.pk}/settings/", settings).status_code == 302
    assert "This table is set to stop a file" in page.look()
    assert [problem.code for problem in page.state.obstacles] == ["unusual"]
    assert "You have accepted the unusual figures." in page.post("choices", accept="unusual")
    assert page.confirm().version.number == 3


def test_an_unattended_load_is_told_and_is_stopped_only_if_the_table_is_set_to(load, orders):
    assert kinds(load(month(3, times=-1))) == [("median", "amount")]
    lifecycle.set_stops_unusual(actor=None, table=orders, stops=True)
    assert [problem.code for problem in load(month(5)).problems] == ["unusual", "unusual-figure"]
    assert load(month(4)).change
    assert load(month(6), accept=("unusual",)).change


def test_the_api_gives_the_figures_and_takes_the_way_on(orders, owner):
    api, url = ApiClient(owner), "PUT /teams/finance/tables/orders/files/orders.csv"
    lifecycle.set_stops_unusual(actor=None, table=orders, stops=True)
    assert api(url, month(3, times=100), status=422) == ["unusual", "unusual-figure"]
    (figure,) = api(f"{url}?accept=unusual", month(3, times=100), status=201)["unusual"]
    assert (figure["kind"], [bar["end"] for bar in figure["bars"]]) == ("median", [43.5, 43.5, 4350])


def test_a_links_file_is_compared_for_its_reviewer_and_not_for_its_sender(orders, admin, run_jobs, client_of):
    lifecycle.set_stops_unusual(actor=None, table=orders, stops=True)
    sender = Sender(upload_links.create(actor=admin, table=orders, name="North")[1], run_jobs)
    assert "43.50" not in sender.upload(month(3, times=100)) + sender.send()
    assert "where the table had 43.50" in client_of(admin).get(sender.sent.change.get_absolute_url()).text


def test_a_load_that_is_undone_deleted_or_being_replaced_does_not_count(load, orders):
    cents = [("median", "amount")]
    assert kinds(load(month(3, times=100))) == cents
    assert kinds(load(month(3, times=100.5), mode="replace", replaces=3)) == cents
    undoing.restore(actor=None, table=Table.objects.get(), version=2)
    assert kinds(load(month(3, times=100))) == cents
    undoing.delete_rows(actor=None, table=Table.objects.get(), filters=[Filter.parse("amount>1000")], count=84)
    assert kinds(load(month(3, times=101))) == cents
    assert kinds(load(month(4, times=100))) == []  # The last load stands, so such amounts are known.


def test_an_upsert_and_a_replace_are_compared_with_the_table(load, orders):
    schemas.edit_schema(actor=None, table=orders, edits={"id": Edit(primary_key=True)})
    assert kinds(load(month(1, rows=6, times=1.1), mode="upsert")) == []
    assert kinds(load(month(1, rows=6, times=100), mode="upsert")) == [("median", "amount")]
    assert str(load(month(1, rows=20), mode="replace").unusual[0]) == "The file has 20 rows, where the table had 168."


def test_a_masked_column_is_compared_only_for_the_reviewer_who_sees_it(upload, orders, analyst, admin, client_of):
    masked = dict.fromkeys(["amount", "day", "region"], Edit(classification="confidential"))
    schemas.edit_schema(actor=None, table=orders, edits=masked)
    lifecycle.set_stops_unusual(actor=None, table=orders, stops=True)
    orders.team.review_policy = "always"
    orders.team.save()
    page = upload(month(4, times=100, region="Süd"), actor=analyst, table=orders)
    assert "Unlike" not in page.look()
    url = page.confirm().get_absolute_url()
    assert "Unlike" not in client_of(analyst).get(url).text
    assert "the 2 earlier loads had 43.50" in client_of(admin).get(url).text
    read = Entry.objects.get(action="table.read_in_clear", actor=admin)
    assert read.details["confidential_columns"] == ["day", "region", "amount"]


def test_a_filtered_person_learns_nothing_of_other_rows(load, orders, analyst):
    load(month(3, times=100, region="West").replace("North", "West"))
    filtering.set_row_filter(actor=None, table=orders, audience="analyst", tests=[Filter.parse("region=North")])
    result = load(month(6, rows=10, times=100, region="North"), analyst)
    assert [figure.message.split(". ")[0] for figure in result.unusual] == [
        "The median is 4,250, where the table had 43.50"
    ]


def test_a_purge_leaves_no_figure_of_a_purged_load(upload, orders, committing):
    page = upload(month(3, times=100), table=orders)
    assert "the 2 earlier loads" in page.look()
    with committing():
        purging.purge_history(actor=None, table=orders)
    assert not Check.objects.filter(plan_json__contains="version 1").exists()
    assert "where the load of version 2 had 43.50" in page.look()
