"""The operations, put together, and their OpenAPI document."""

import json
from functools import cache
from importlib.metadata import version
from typing import Any

from django.urls import reverse
from ninja import NinjaAPI

from scrydon.api import (
    changes,
    classifying,
    collecting,
    comments,
    drafts,
    edits,
    errors,
    fixes,
    loads,
    person,
    queries,
    retention,
    row_filters,
    rules,
    sources,
    summaries,
    tables,
)
from scrydon.api.access import PersonalToken
from scrydon.api.bodies import StrictJson
from scrydon.api.responses import Problems

SCHEMAS = "#/components/schemas/"

api = NinjaAPI(
    title="Scrydon",
    version=version("scrydon"),
    urls_namespace="api",
    auth=PersonalToken(),
    parser=StrictJson(),
    openapi_url=None,
)
for module in (
    loads,
    tables,
    rules,
    sources,
    queries,
    summaries,
    edits,
    drafts,
    changes,
    comments,
    fixes,
    row_filters,
    retention,
    classifying,
    collecting,
    person,
):
    api.add_router("", module.router)
for kind in errors.HANDLED:
    api.add_exception_handler(kind, errors.refused)
api.add_exception_handler(Exception, errors.failed)


@cache
def document() -> dict[str, Any]:
    """Return the OpenAPI document, with the response that every operation gives when it refuses."""
    described: dict[str, Any] = json.loads(json.dumps(api.get_openapi_schema(path_prefix=reverse("api:docs"))))
    problems = Problems.model_json_schema(ref_template=SCHEMAS + "{model}")
    described["components"]["schemas"] |= problems.pop("$defs") | {"Problems": problems}
    refusal = {"description": "Refused", "content": {"application/json": {"schema": {"$ref": f"{SCHEMAS}Problems"}}}}
    for operations in described["paths"].values():
        for operation in operations.values():
            operation["responses"]["4XX"] = refusal
    return described
