"""Gives each stored risk its code and facts, and each role's mask a difference of its own.

Both were stored as text, which this reads for the last time. A waiting change keeps its fingerprint. It works on the
stored JSON alone, so that it does the same in every later release.
"""

import re
from collections.abc import Iterator
from typing import Any

from django.conf import settings
from django.db import migrations

ROLES = ("viewer", "analyst", "admin")
SENTENCES = (
    ("unchecked-rule", r"A rule has to be checked "),
    ("new-table", r"The new table is (\w+)"),
    ("table-level-lowered", r"The table's level is lowered from (\w+) to (\w+)"),
    ("level-lowered", r"The level of \S+ is lowered from (\w+) to (\w+)"),
    ("new-column", r"The new column \S+ is (\w+)"),
    ("new-columns-as-table", r"There are new columns, which are (\w+)"),
    ("column-dropped", r"The column \S+ is dropped"),
    ("kind-removed", r"The column \S+ is no longer recorded "),
    ("level-raised", r"The column \S+ becomes (\w+)"),
    ("type-changed", r"The type of \S+ changes from (.+) to (.+)\."),
    ("rule-loosened", r"The rule “(.+)” of \S+ is loosened"),
    ("rule-removed", r"The rule “(.+)” of \S+ is removed"),
    ("key-changed", r"The primary key changes"),
    ("mask-loosened", r"The mask of \S+ for (\w+)s is loosened from (\w+) to (\w+)"),
    ("mask-loosened", r"In the column \S+, (\w+)s will see (?P<last>.+)\. Until now they saw (.+)\."),
    ("mask-looser-than-usual", r"The mask of \S+ for (\w+)s is (?P<last>\w+) instead of (\w+)"),
    ("mask-looser-than-usual", r"In the column \S+, (\w+)s will see (?P<last>.+)\. They would usually see (.+)\."),
    ("suggestion-dismissed", r"The suggestion to make \S+ (\w+) is dismissed"),
    ("from-outside", r"The file came from outside "),
    ("short-rows-filled", r"Short rows are filled "),
    ("steps-changed", r"The steps that the file goes through "),
    ("column-mapped", r"The file's column "),
    ("some-rows-replaced", r"Some of the table's rows "),
    ("all-rows-replaced", r"All of the table's rows "),
    ("masked-key", r"Rows are matched on a key "),
    ("masks-undone", r"A reviewer's amendment to the masks "),
    ("level-undone", r"A reviewer's amendment to the "),
    ("filter-broken", r"The row filter for (.+) loses a column "),
    ("filter-loosened", r"The row filter for "),
    ("cell-corrected", r"A stored value of "),
    ("steps-forgotten", r"The source's next file "),
    ("left-out-forgotten", r"Columns that the source leaves out "),
    ("restored", r"The table goes back to version "),
    ("rows-deleted", r"The change deletes ([\d,]+) row"),
)
"""Each code with the start of its sentence. The groups are its facts, in their order except for one named `last`."""
FACTS = {
    "allowed values": "allowed",
    "minimum": "min",
    "maximum": "max",
    "must exist in": "references",
    "the real values": "clear",
    "the last four characters of each value": "partial",
    "a code in place of each value": "hash",
    "only [REDACTED]": "redact",
    "only empty cells": "null",
    "nothing, not even the column's name": "deny",
}
"""The facts that a sentence had in other words."""


def convert(apps: Any, _: Any) -> None:
    users = apps.get_model(settings.AUTH_USER_MODEL).objects.values_list("username", "pk")
    audiences = {name: str(pk) for name, pk in users} | {f"{role}s": role for role in ROLES}
    _rewrite(apps.get_model("tables", "SchemaVersion"), diff=_by_role)
    _rewrite(
        apps.get_model("tables", "Change"),
        diff=_by_role,
        stored_risks=lambda risks: [risk | _identity(risk["reason"], audiences) for risk in risks],
        stored_amendments=lambda found: [each | {"differences": _by_role(each["differences"])} for each in found],
    )


def _rewrite(model: Any, **conversions: Any) -> None:
    for pk in list(model.objects.values_list("pk", flat=True)):
        row = model.objects.filter(pk=pk)
        old = row.values(*conversions).get()
        if (new := {name: conversions[name](value) for name, value in old.items()}) != old:
            row.update(**new)


def _identity(reason: str, audiences: dict[str, str]) -> dict[str, Any]:
    """Return a risk's code and facts. An erasure may have blanked some of its words, unless its change waits."""
    for code, sentence in SENTENCES:
        if found := re.match(sentence, reason):
            facts = list(found.groups())
            if place := found.re.groupindex.get("last"):
                facts.append(facts.pop(place - 1))
            if code == "rows-deleted":
                return {"code": code, "facts": [facts[0].replace(",", "")]}
            words = audiences if code == "filter-broken" else FACTS
            return {"code": code, "facts": [words.get(fact, fact) for fact in facts]}
    return {"code": "unreadable", "facts": []}


def _by_role(differences: list[Any]) -> list[Any]:
    return [new for each in differences for new in (_masks(each) if each["field"] == "masks" else [each])]


def _masks(difference: dict[str, str]) -> Iterator[dict[str, str]]:
    old, new = (dict(re.findall(r"(\w+): (\w+)", difference[at])) for at in ("old", "new"))
    for role in ROLES:
        if old.get(role) != new.get(role):
            yield difference | {"field": f"mask for {role}s", "old": old.get(role, ""), "new": new.get(role, "")}


class Migration(migrations.Migration):
    dependencies = [("tables", "0019_change_indexes")]

    operations = [migrations.RunPython(convert)]
