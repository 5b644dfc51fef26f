"""Seeded requests, made from the OpenAPI document, in which any entry may hold any awkward value."""

import json
import random
from urllib.parse import urlencode

import pytest

from scrydon.api.site import document

ORDERS = "id,total,day,note\n1,2.5,03/04/2024,a\n2,3.5,25/04/2024,b\n"
AWKWARD = {
    "string": [
        "",
        " ",
        "\0",
        "\n",
        '"',
        "\\",
        ",",
        "(",
        "%",
        "%Q",
        "*",
        "é😀",
        "x" * 300,
        "id",
        "total>x",
        "DATE",
        "json",
    ],
    "integer": [-1, 0, 1, 2, 10**8, 2**63, 10**30],
    "boolean": [True, False],
}
ROUNDS = 10


def value_for(shape, chance):
    if "$ref" in shape:
        return value_for(document()["components"]["schemas"][shape["$ref"].rpartition("/")[2]], chance)
    if "anyOf" in shape:
        return value_for(shape["anyOf"][0], chance)
    if "items" in shape:
        return [value_for(shape["items"], chance)]
    if "properties" in shape:
        return some_of(shape["properties"], chance)
    if "additionalProperties" in shape:
        return {chance.choice(["id", "total", "day", "note"]): value_for(shape["additionalProperties"], chance)}
    return chance.choice(shape.get("enum") or AWKWARD[shape["type"]])


def some_of(shapes, chance):
    names = chance.sample(sorted(shapes), min(len(shapes), chance.choice([1, 1, 2])))
    return {name: value_for(shapes[name], chance) for name in names}


@pytest.mark.parametrize(
    "operation", ["load_file", "get_rows", "export_table", "list_tables", "choose", "change_settings", "edit_columns"]
)
def test_no_entry_makes_a_server_error(api, run_jobs, operation):
    api("PUT /teams/finance/tables/orders/files/orders.csv?create=true", ORDERS, status=201)
    ((path, method, described),) = [
        (path, method, each)
        for path, methods in document()["paths"].items()
        for method, each in methods.items()
        if each["operationId"].endswith(f"_{operation}")
    ]
    queried = {each["name"]: each["schema"] for each in described["parameters"] if each["in"] == "query"}
    shape = described.get("requestBody", {}).get("content", {}).get("application/json", {}).get("schema")
    chance = random.Random(operation)
    for number in range(ROUNDS):
        draft = api("POST /teams/finance/drafts", ORDERS, status=201)["id"] if "draft_id" in path else None
        address = path.format(team="finance", table="orders", file_name="orders.csv", draft_id=draft)
        address += "?" + urlencode(some_of(queried, chance), doseq=True)
        body = json.dumps(value_for(shape, chance)) if shape else f"{ORDERS}{number + 3},1,26/04/2024,c\n"
        response = api.client.generic(method.upper(), address, body)
        assert response.status_code < 400 or response.json()["problems"], (address, body)
        run_jobs()
        assert not draft or "job-failed" not in str(api(f"GET /drafts/{draft}")["obstacles"]), body


def test_a_mistyped_address_is_answered_with_a_problem(api):
    assert api("GET /teams/finance/tables/people/total", status=404) == ["not-found"]
    assert api("POST /teams/finance/query/", {"sql": "SELECT 1"}, status=404) == ["not-found"]
    assert api("DELETE /queries/1", status=422) == ["wrong-entry"]
