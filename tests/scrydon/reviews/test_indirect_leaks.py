"""Ways to learn of masked values that would show no marker."""

from ingest.schema import Edit
from scrydon.accounts.models import Team
from scrydon.tables import schemas


def test_a_new_key_cannot_be_used_to_find_rows_with_equal_masked_values(load, analyst, refused):
    text, edits = "id,city,code\n1,Oslo,same\n2,Oslo,same\n", {"code": Edit(classification="confidential")}
    table = load(text, by=["id", "code"], edits=edits).table
    assert refused(schemas.edit_schema, actor=analyst, table=table, edits={"id": Edit(primary_key=False)}) == [
        "not-in-clear"
    ]


def test_dropping_a_column_and_adding_it_again_does_not_uncover_it(people, load, team, analyst, rows):
    Team.objects.update(review_policy="never")
    team.refresh_from_db()
    people.refresh_from_db()
    schemas.edit_schema(actor=analyst, table=people, edits={"code": Edit(include=False)})
    load("id,city,code\n4,Oslo,mine\n", analyst, edits={"code": Edit(include=True, classification="internal")})
    assert "mine" in str(rows(people, analyst))
    assert "first-code" not in str([rows(people, analyst, version=version) for version in (1, 2, 3)])
