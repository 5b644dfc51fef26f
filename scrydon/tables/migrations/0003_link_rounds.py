"""Links the rounds of the changes that are already stored, which were known only by their table's name."""

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

NEW_TABLE = ("create", "declare")
TRIED_AGAIN = ("returned", "withdrawn", "void")


def link(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    changes = apps.get_model("tables", "Change").objects
    fields = ("team", "author", "kind", "table", "table_name", "status", "created_at")
    open_rounds: dict[tuple[object, ...], object] = {}
    for change in changes.only(*fields).order_by("created_at"):
        is_new = change.kind in NEW_TABLE
        series = (change.team_id, change.author_id, change.kind, change.table_name if is_new else change.table_id)
        if previous := open_rounds.pop(series, None):
            changes.filter(pk=change.pk).update(previous=previous)
        if change.status in TRIED_AGAIN:
            open_rounds[series] = change.pk
        if is_new and change.table:
            tries = changes.filter(team=change.team_id, table=None, led_to=None, table_name=change.table_name)
            tries.filter(created_at__lte=change.table.created_at).update(led_to=change.table_id)


class Migration(migrations.Migration):
    dependencies = [("tables", "0002_rounds")]
    operations = [migrations.RunPython(link)]
