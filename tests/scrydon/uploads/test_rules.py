"""Rules in the field form, and in the table's own pages afterwards."""

import re

from click.testing import CliRunner
from django.urls import reverse
from django.utils.html import strip_tags

from ingest.column_rules import Rules
from ingest.schema import Edit
from scrydon.cli import main
from scrydon.tables.schemas import edit_schema
from scrydon.uploads.page.tokens import token_of

CUSTOMERS = "plan,credit\n" + "".join(f"{'pro' if n % 2 else 'basic'},{n}\n" for n in range(10)) + "gold,-500\n"


def rules_of(table):
    table.refresh_from_db()
    return {column.name: column.rules for column in table.schema.included}


def test_a_proposed_or_typed_rule_shows_its_rows_and_goes_into_the_table(upload):
    plans = upload("code\nbasic\npro\n", "plans.csv")
    plans.edit("code", primary_key="true")
    plans = plans.confirm().table
    page = upload(CUSTOMERS)
    assert "rule" not in page.look().lower()
    assert "Rules None Add a rule" in page.look(open=token_of("plan"))

    shown = page.look(open=token_of("plan"), rules=token_of("plan"))
    assert (
        "exists in plans.code Its values are found in the key of the table plans. 1 of 11 rows would break it: gold"
        in shown
    )
    page.press("Add", "plan")
    page.edit("credit", references="plans")
    shown = page.look()
    assert ("as in plans.code" in shown, "no longer exists" in shown) == (True, False)
    page.edit("credit", references="")
    page.edit("credit", min="zero")
    assert "The rule needs a number here" in page.look()
    page.edit("credit", min="0")
    page.edit("credit", warn_min="true")
    assert "The rule: exists in plans.code." in page.look(tab="problems")

    upload("code\ngold\n", "more.csv", table=plans).confirm()
    assert page.state.is_outdated
    page.post("choices", check_again="yes")
    assert "Warning: below the column's minimum. -500" in page.look()
    table = page.confirm().table
    assert rules_of(table)["credit"] == Rules(min="0", warn=("min",))

    page = upload("plan,credit\npro,-1\npro,1\ntin,1\n", table=table)
    assert "1 row breaks the rule “minimum” of credit." in page.look(tab="problems")
    page.edit("credit", min="")
    page.look(tab="problems")
    page.press("Let the rule only warn", "plan")
    change = page.confirm()
    assert change.reasons == [
        "The rule “must exist in” of plan is loosened.",
        "The rule “minimum” of credit is removed.",
    ]


def test_a_tables_pages_list_propose_and_edit_its_rules(upload, client_of, analyst, viewer):
    table, client = upload(CUSTOMERS).confirm().table, client_of(analyst)

    def read(name, *arguments, reader=client):
        html = reader.get(reverse(f"tables:{name}", args=[table.pk, *arguments])).content.decode()
        return " ".join(strip_tags(re.sub(r"<(td|th)", r" <\1", html)).split())

    assert "credit: at least 0 Its values are seldom or never negative. 1 of 11 rows would break it: -500" in read(
        "rule_proposals"
    )
    added = {"column": "credit", "rule": "min", "value": '"0"', "warn": "true"}
    client.post(reverse("tables:add_rule", args=[table.pk]), added)
    assert "credit at least 0 Is loaded with a warning 1 stored row" in read("rules", reader=client_of(viewer))

    url = reverse("tables:column", args=[table.pk, "plan"])
    entries = {"display_name": "plan", "type": "STRING", "classification": "internal"}
    refused = client.post(url, entries | {"allowed": "basic\r\npro \r\n"})
    assert "1 stored row would break the rule “allowed values”. See row 11 (“gold”)." in refused.content.decode()
    client.post(url, entries | {"allowed": "basic\r\npro \r\n", "warn_allowed": "on", "pattern": "[a-z]+"})
    assert rules_of(table)["plan"] == Rules(allowed=("basic", "pro"), pattern="[a-z]+", warn=("allowed",))

    edit_schema(actor=None, table=table, edits={"plan": Edit(classification="confidential")})
    assert "plan allowed values (hidden) Is loaded with a warning Edit" in read("rules")
    assert not any("basic" in text for text in (read("column", "plan"), read("rule_proposals")))
    page = upload("plan,credit\nPRO,1\npro,2\n", actor=analyst, table=table)
    assert "basic" not in page.look(open=token_of("plan"), rules=token_of("plan"))
    assert "[a-z]" not in page.look(tab="problems")


def test_allowed_values_can_be_typed_on_one_line(upload):
    page = upload("size\nS\nM\n")
    page.edit("size", allowed="S, M, L")
    table = page.confirm().table
    assert rules_of(table)["size"].allowed == ("S", "M", "L")
    assert CliRunner().invoke(main, ["table", "rules", table.name, "size", "--allowed", "S,M,XL"]).exit_code == 0
    assert rules_of(table)["size"].allowed == ("S", "M", "XL")
