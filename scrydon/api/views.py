"""The pages about the API: its reference, and the lines that use one table."""

import re
import shlex
from collections.abc import Iterator
from typing import Any
from uuid import UUID

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_GET

from scrydon.accounts.forms import LinkForm
from scrydon.accounts.middleware import TeamRequest
from scrydon.api.responses import as_json
from scrydon.api.site import SCHEMAS, document
from scrydon.tables import spreadsheet_links
from scrydon.tables.views import frame

CURL_OPTIONS = '--retry 3 --header "Authorization: Bearer $SCRYDON_TOKEN"'


@login_not_required
@require_GET
def openapi(request: HttpRequest) -> HttpResponse:
    """Give the OpenAPI document, which needs no sign-in."""
    return as_json(document())


@require_GET
def docs(request: HttpRequest) -> HttpResponse:
    """Show the API's reference. It is drawn here, since the usual viewers need inline styles, which the CSP forbids."""
    operations = [
        _operation(method, path, operation)
        for path, methods in document()["paths"].items()
        for method, operation in methods.items()
    ]
    used = set(re.findall(rf"{SCHEMAS}(\w+)", str(document())))  # The others only group a query's parameters.
    shapes = {name: list(_entries(document()["components"]["schemas"][name])) for name in sorted(used)}
    return render(request, "api/docs.html", {"operations": operations, "shapes": shapes})


@require_GET
def usage(request: TeamRequest, table_id: UUID) -> HttpResponse:
    """Show the commands and the code that load and read one table, and its spreadsheet links."""
    table = frame.known_table(request, table_id)
    url = settings.PUBLIC_URL + reverse("api:get_table", args=[table.team.slug, table.name])
    export = f"{url}/export?format=parquet"
    upload = shlex.join(["--upload-file", f"{table.name}.csv", f"{url}/files/"])  # After the slash, curl adds the name.
    download = shlex.join(["--output", f"{table.name}.parquet", export])
    return frame.show(
        request,
        table,
        "api/usage.html",
        tab="code",
        form=LinkForm(),
        links=spreadsheet_links.listed(reader=request.user, table=table),
        append=f"curl --fail-with-body {CURL_OPTIONS} \\\n  {upload}",
        download=f"curl --fail {CURL_OPTIONS} \\\n  {download}",
        export_url=repr(export),
        named=f"{table.name!r}, team={table.team.slug!r}",
    )


def _operation(method: str, path: str, operation: dict[str, Any]) -> dict[str, Any]:
    parameters = [_entry(each["name"], each["schema"]) for each in operation["parameters"] if each["in"] != "path"]
    body = operation.get("requestBody")
    return operation | {
        "method": method.upper(),
        "path": path,
        "group": operation["tags"][0],
        "parameters": parameters,
        "body": body and _content(body),
        "answers": {status: _content(answer) for status, answer in operation["responses"].items()},
    }


def _content(message: dict[str, Any]) -> str:
    return ", ".join(
        _kind(each["schema"]) if media_type == "application/json" else media_type.partition(";")[0]
        for media_type, each in message.get("content", {}).items()
    )


def _entries(shape: dict[str, Any]) -> Iterator[dict[str, Any]]:
    yield from (_entry(name, each) for name, each in shape.get("properties", {}).items())
    yield from (_entry(value, {"type": "value"}) for value in shape.get("enum", ()))


def _entry(name: str, shape: dict[str, Any]) -> dict[str, Any]:
    return {"name": name, "kind": _kind(shape), "default": shape.get("default"), "help": shape.get("description", "")}


def _kind(shape: dict[str, Any]) -> str:
    if "$ref" in shape:
        return str(shape["$ref"].removeprefix(SCHEMAS))
    if "anyOf" in shape:
        return " or ".join(_kind(each) for each in shape["anyOf"] if each.get("type") != "null")
    if "items" in shape:
        return f"list of {_kind(shape['items'])}"
    if isinstance(values := shape.get("additionalProperties"), dict):
        return f"object of {_kind(values)}"
    return " | ".join(shape.get("enum", ())) or str(shape.get("format") or shape.get("type", "any"))
