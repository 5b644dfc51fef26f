"""Gives each version a patch in the place of its whole snapshot, which only the current version keeps.

It is one transaction, and touches no file: a whole snapshot in the log is a patch that keeps nothing. It works on the
stored JSON alone, so that it does the same in every later release.
"""

from typing import Any

from django.db import migrations


def fill_patches(apps: Any, _: Any) -> None:
    versions = apps.get_model("tables", "Version").objects
    for table_id, current in apps.get_model("tables", "Table").objects.values_list("id", "published"):
        before = None
        for pk in versions.filter(table=table_id, purged=False).order_by("number").values_list("pk", flat=True):
            version = versions.filter(pk=pk)
            snapshot = version.values_list("stored_snapshot", flat=True).get()
            emptied: dict[str, Any] = {} if pk == current else {"stored_snapshot": {}, "profiles": {}}
            version.update(stored_patch={} if snapshot == before else _patch(before, snapshot), **emptied)
            before = snapshot


def _patch(old: Any, new: Any) -> Any:
    if old is None:
        return new
    starts, start = {}, 0
    for part in old["parts"]:
        starts[part["file"]], start = start, start + part["rows"]
    pieces: list[Any] = []
    for part in new["parts"]:
        if part["file"] not in starts:
            pieces.append(part)
        elif pieces and isinstance(pieces[-1], list) and sum(pieces[-1]) == starts[part["file"]]:
            pieces[-1][1] += part["rows"]
        else:
            pieces.append([starts[part["file"]], part["rows"]])
    return new | {"parts": pieces} | {name: None for name in ("columns", "never_filled") if old[name] == new[name]}


class Migration(migrations.Migration):
    dependencies = [("tables", "0017_patches")]

    operations = [migrations.RunPython(fill_patches)]
