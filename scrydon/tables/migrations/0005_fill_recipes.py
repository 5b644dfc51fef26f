"""Makes recipes from what tables remembered in their saved settings and receipts, and gives one to each stored load.

It works on the stored JSON alone, so that it does the same in every later release.
"""

from typing import Any

from django.db import migrations

ANSWERS = ("date_order", "century", "decimal_mark")
KIND = ("format", "delimiter", "row_tag", "records_path")
LABELS = ("display_name", "classification", "masks", "description", "drift", "saved")
REASON = "Why it was set aside"
MOST_SOURCES = 20


def fill_recipes(apps: Any, _: Any) -> None:
    receipts = apps.get_model("tables", "Receipt").objects
    for table in apps.get_model("tables", "Table").objects.iterator():
        sources: list[Any] = []
        settings: dict[str, Any] = {}
        stored = None
        for version in table.versions.order_by("number").defer("stored_snapshot", "profiles").iterator():
            outcome = version.change.stored_outcome
            if outcome.get("options") is not None:
                settings = outcome["options"]
            if receipt := receipts.filter(version=version).first():
                sources = _with_source(sources, receipt.settings, version)
            # What was forgotten, or left behind by a restore, shows only in the table's own settings.
            read = table.saved_options if version.pk == table.published_id else settings
            recipes = [
                source | {"read": read, "made": list(filter(None, [read.get("file_name_column")]))}
                for source in sources
            ]
            if sources and not version.purged:
                if stored is None or stored.definition != recipes:
                    stored = table.recipe_versions.create(definition=recipes)
                table.versions.filter(pk=version.pk).update(recipes=stored)


def _with_source(sources: list[Any], detected: dict[str, Any], version: Any) -> list[Any]:
    """Return the sources with that of one load in front. There is one for each format, delimiter and level of rows."""
    findings = version.change.request.get("checked", {}).get("findings", {})
    if _own_file(findings):
        return sources
    former = [each for each in sources if all(each["detected"].get(name) == detected.get(name) for name in KIND)]
    learned = {spec["table_key"]: spec["learned"] for each in former for spec in each["columns"]}
    columns = []
    for column in (column for column in version.schema_version.definition["columns"] if column["include"]):
        spelling = column["spelling"]
        mark = spelling["decimal_mark"] or {".": ",", ",": "."}.get(spelling["thousands_mark"], "")
        is_number = column["type"]["name"] in ("SMALLINT", "INT", "BIGINT", "FLOAT", "DOUBLE", "DECIMAL")
        if is_number and mark and mark == detected.get("decimal_mark"):
            learned[column["key"]] = {"reading": {"type": column["type"], "spelling": spelling}}
        key = column["key"]
        columns.append({"key": key, "header": column["header"], "table_key": key, "learned": learned.get(key)})
    sheets = [each["value"] for each in findings.get("choices", {}).get("sheet", ()) if each["note"] != "empty"]
    source = {"detected": {k: v for k, v in detected.items() if k not in ANSWERS}, "sheets": sheets, "columns": columns}
    return [source, *(each for each in sources if each not in former)][:MOST_SOURCES]


def _own_file(findings: dict[str, Any]) -> str:
    if any(notice["problem"]["code"] == "own-export" for notice in findings.get("notices", ())):
        return "export"
    return "bad rows" if REASON in findings.get("columns", {}) else ""


def fill_changes(apps: Any, _: Any) -> None:
    """A waiting change keeps its fingerprint. It is bound to the version that its table had when it was submitted."""
    for change in apps.get_model("tables", "Change").objects.exclude(request={}).iterator():
        is_open = change.table is not None and change.status != "applied"
        versions = change.table.versions.filter(created_at__lte=change.created_at) if change.table else None
        version = versions.order_by("number").last() if versions is not None else None
        if "checked" in change.request:
            _give_recipe(change, version if is_open else None)
        elif change.kind == "delete":
            change.request.setdefault("version", version.number if version else 1)
        change.planned_for = version.number if version and is_open else None
        change.save(update_fields=["request", "planned_for"])


def _give_recipe(change: Any, version: Any) -> None:
    load, checked = change.request["load"], change.request["checked"]
    findings, stored = checked["findings"], version.schema_version.definition["columns"] if version else []
    by_name = {column["name"]: column["key"] for column in stored if column["include"]}
    left_out = {column["header"]: column["key"] for column in stored if not column["include"]}
    reasons = {risk["reason"] for risk in change.stored_risks}
    columns = [
        {
            **{name: column[name] for name in ("key", "header", "name", "include", "primary_key")},
            "table_key": (column["include"] and by_name.get(column["name"])) or left_out.get(column["header"], ""),
            "is_mapped": f"The file's column {column['key']!r} is mapped to {column['name']}." in reasons,
        }
        for column in findings["schema"]["columns"]
    ]
    read = change.stored_outcome.get("options") or {}
    del checked["basis"]
    checked |= {
        "choices": {"options": load["options"], "edits": _edits_of_rows(load)},
        "recipe": {"read": read, "columns": columns, "own_file": _own_file(findings)},
        "version_id": version and version.pk,
        "policy": version and _policy(change),
        "has_compared_keys": version is not None and checked.pop("keys_version") == version.number,
    }


def _edits_of_rows(load: dict[str, Any]) -> dict[str, Any]:
    """Return those of a stored load's edits that bear on how its rows are read."""
    edits = {
        key: {name: value for name, value in edit.items() if value is not None and name not in LABELS}
        for key, edit in load["edits"].items()
    }
    return {key: edit for key, edit in edits.items() if edit}


def _policy(change: Any) -> dict[str, str]:
    """Return today's drift policy, unless it forbids what the change does. Then it was changed after the check."""
    table, fields = change.table, {difference["field"] for difference in change.diff}
    new_columns, types = table.new_columns or table.team.new_columns, table.type_drift or table.team.type_drift
    edits = change.request["load"]["edits"].values()
    adds = "added" in fields and not any(edit["include"] for edit in edits)
    widens = "type" in fields and not any(edit["type"] for edit in edits)
    return {"new_columns": "add" if adds else new_columns, "types": "widen" if widens else types}


class Migration(migrations.Migration):
    dependencies = [("tables", "0004_recipes")]

    operations = [migrations.RunPython(fill_recipes), migrations.RunPython(fill_changes)]
