"""The models of a table's history: its versions, with their schemas, recipes and receipts."""

from dataclasses import asdict
from functools import cached_property
from typing import TYPE_CHECKING

import msgspec
from django.conf import settings
from django.db import models
from django.utils.text import get_text_list

from ingest.column_rules import RuleWarning
from ingest.fixes import RowId
from ingest.options import Options
from ingest.problems import Problem, Refusal, counted
from ingest.schema import Schema
from ingest.store import Snapshot, StoredTable, columns_of, patches
from scrydon.governance.risks import Classified
from scrydon.governance.visibility import ColumnVisibility, without_names
from scrydon.tables.differences import Difference
from scrydon.tables.models.fields import RecordField

if TYPE_CHECKING:
    from ingest.recipe import Recipe


class SchemaVersion(models.Model):
    """A table's schema and level. Its versions share one of these until the schema or the level changes."""

    table = models.ForeignKey("Table", models.CASCADE, related_name="schema_versions")
    number = models.PositiveIntegerField()
    level = models.CharField(max_length=16)
    definition = RecordField()
    diff = RecordField()
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-number"]
        constraints = [models.UniqueConstraint(fields=["table", "number"], name="one_schema_per_number")]

    def __str__(self) -> str:
        return f"Schema {self.number}"

    @cached_property
    def schema(self) -> Schema:
        """Return the stored schema."""
        return msgspec.convert(self.definition, Schema)

    @property
    def classified(self) -> Classified:
        """Return the schema together with the level that the table had then."""
        return Classified(self.schema, self.level)

    @property
    def differences(self) -> list[Difference]:
        """Return how this schema differs from the one before it."""
        return msgspec.convert(self.diff, list[Difference])


class RecipeVersion(models.Model):
    """A table's recipes, one for each source. Its versions share one of these for as long as the recipes stay."""

    table = models.ForeignKey("Table", models.CASCADE, related_name="recipe_versions")
    definition = RecordField()

    def __str__(self) -> str:
        return f"Recipes of {self.table}"

    @cached_property
    def recipes(self) -> "tuple[Recipe, ...]":
        """Return the stored recipes."""
        from ingest.recipe import Recipe  # It brings Polars, which loading the models must not.

        return msgspec.convert(self.definition, tuple[Recipe, ...])


class VersionQuerySet(models.QuerySet["Version"]):
    """The queries on versions."""

    def purge(self) -> None:
        """Mark the versions as purged, and erase all that tells of their rows. They stay as lines of the history."""
        self.update(purged=True, stored_snapshot={}, stored_patch={}, stored_compactions=[], profiles={})


class Version(models.Model):
    """The table as one change left it: a line of its history."""

    table = models.ForeignKey("Table", models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    change = models.OneToOneField("Change", models.CASCADE, related_name="version")
    schema_version = models.ForeignKey(SchemaVersion, models.CASCADE, related_name="versions")
    recipes = models.ForeignKey(RecipeVersion, models.SET_NULL, null=True, related_name="versions")
    rows = models.BigIntegerField()
    follows = models.PositiveIntegerField(null=True)  # The version whose rows it carries on; none after a replace.
    created_at = models.DateTimeField(auto_now_add=True)
    purged = models.BooleanField(default=False)
    stored_snapshot = RecordField(default=dict)  # Only while it is the current version.
    profiles = RecordField(default=dict)  # In clear, by column; filled when asked for, emptied by the next version.
    stored_patch = RecordField(default=dict)  # That of the first version which is not purged holds everything.
    stored_compactions = RecordField(default=list)

    objects = VersionQuerySet.as_manager()

    class Meta:
        ordering = ["-number"]
        constraints = [models.UniqueConstraint(fields=["table", "number"], name="one_version_per_number")]

    def __str__(self) -> str:
        return f"Version {self.number}"

    @property
    def snapshot(self) -> Snapshot:
        """Return a snapshot for reading this version's rows, or raise a Refusal if it was purged.

        That of the current version is the one that Delta's log ends with, so its parts may be compacted.
        """
        return msgspec.convert(self.stored_snapshot, Snapshot) if self.stored_snapshot else self.uncompacted

    @property
    def uncompacted(self) -> Snapshot:
        """Return the snapshot in the parts that changes wrote, or raise a Refusal if it was purged.

        Versions are compared by these. It replays the earlier versions, so see `snapshots` for going through many.
        """
        so_far = Version.objects.filter(table=self.table_id, number__lte=self.number, purged=False).order_by("number")
        if not (stored := list(so_far.values_list("stored_patch", flat=True))):
            raise Refusal(Problem("version-purged", f"Version {self.number} was purged.", "Choose a later one."))
        return patches.applied(None, msgspec.convert(list(filter(None, stored)), list[patches.Patch]))

    @property
    def patch(self) -> patches.Patch | None:
        """Return what this version changed in Delta, or None if it needed no commit there."""
        return msgspec.convert(self.stored_patch, patches.Patch) if self.stored_patch else None

    @property
    def compactions(self) -> list[patches.Patch]:
        """Return what each compaction changed while this version was the current one."""
        return msgspec.convert(self.stored_compactions, list[patches.Patch])


def _were(count: int) -> str:
    return f"{count:,} {'was' if count == 1 else 'were'}"


class Receipt(models.Model):
    """The record of a load: which file it was, how it was read, and what became of its rows."""

    change = models.OneToOneField("Change", models.CASCADE, related_name="receipt")
    version = models.OneToOneField(Version, models.CASCADE, related_name="receipt")
    file_name = models.TextField()
    sha256 = models.CharField(max_length=64, db_index=True)
    settings = RecordField()
    mode = models.CharField(max_length=8)
    rows_loaded = models.BigIntegerField()
    bad_rows = models.BigIntegerField()
    skipped = models.BigIntegerField()
    filtered = models.BigIntegerField(default=0)  # The rows of the file that steps dropped.
    added = models.BigIntegerField(default=0)  # The further rows that steps made by turning one into several.
    fixed = models.BigIntegerField(default=0)  # The cells that a person typed over.
    left_out = models.BigIntegerField(default=0)  # The bad rows that a person left out.
    existing = models.BigIntegerField(default=0)  # The rows that were left out because the table had them.
    erased = models.BigIntegerField(default=0)  # The rows that were left out because they held an erased person.
    rows_gone = models.BigIntegerField(default=0)  # The loaded rows that have since been taken out of every version.
    is_partial = models.BooleanField(default=False)  # Only some of the stored rows were replaced.
    replaces = models.PositiveIntegerField(null=True)  # The version whose load these rows replace.
    inserted = models.BigIntegerField(null=True)  # Of an upsert, the rows whose key was new.
    changed = models.BigIntegerField(null=True)  # Of an upsert. It depends on masked values, so see `changed_for`.
    removed = models.BigIntegerField(null=True)  # Of a replace.
    warnings = RecordField(default=list)  # They name columns, so see `warnings_for`.
    mends = models.PositiveIntegerField(null=True)  # The version whose load had set these rows aside.
    mended_rows = RecordField(default=list)  # Which of that load's rows they are.
    is_download_of_bad_rows = models.BooleanField(default=False)  # Which load's rows those were is not known.
    is_export = models.BooleanField(default=False)  # The file was the table's own export, edited or not.

    def __str__(self) -> str:
        return self.file_name

    @property
    def rows_in_file(self) -> int:
        """Return the number of rows that the file had, before any step dropped or added some."""
        not_loaded = self.existing + self.erased + self.bad_rows + self.left_out + self.skipped + self.filtered
        return self.rows_loaded + not_loaded - self.added

    @property
    def in_words(self) -> str:
        """Say what became of every row of the file, in the order in which it happened."""
        sentences = [f"The file had {counted(self.rows_in_file, 'row')}."]
        if self.skipped:
            sentences.append(f"{_were(self.skipped)} left out (titles, totals and the like).")
        if self.added or self.filtered:
            before = self.rows_in_file - self.skipped
            which = f"the other {before:,}" if self.skipped else "it" if before == 1 else "them"
            sentences.append(f"The steps turned {which} into {counted(before + self.added - self.filtered, 'row')}.")
        fates = {
            "already in the table": self.existing,
            "left out for holding an erased person": self.erased,
            "set aside as bad": self.bad_rows,
            "left out by hand": self.left_out,
        }
        others = [f"{_were(count)} {fate}" for fate, count in fates.items() if count]
        which = "The other" if self.skipped and not (self.added or self.filtered) else "All"
        loaded = f"{_were(self.rows_loaded)} loaded"
        loaded = loaded if others or self.rows_loaded < 2 else f"{which} {loaded}"
        return " ".join([*sentences, f"{get_text_list([loaded, *others], 'and')}."])

    @property
    def rows_stored(self) -> int:
        """Return how many of the loaded rows its version still has."""
        return self.rows_loaded - self.rows_gone

    @property
    def added_rows(self) -> StoredTable:
        """Return those of an append's or a replace's rows that its version still has, with no mask."""
        version = self.version
        parts = patch.new_parts if (patch := version.patch) else ()
        written = Snapshot(table_id="", columns=columns_of(version.schema_version.schema), parts=parts)
        return StoredTable(version.table.location, written).last_added(self.rows_stored)

    def changed_for(self, visibility: ColumnVisibility) -> int | None:
        """Return how many rows an upsert changed, or None for a reader who does not see every column in clear.

        Otherwise they could upsert a guess at a masked value, and read here whether it was right.
        """
        if self.changed is None:
            return None
        version = self.version
        columns = version.table.protected(version.schema_version.classified, version.number)
        return self.changed if all(map(visibility.in_clear, columns)) else None

    def warnings_for(self, visibility: ColumnVisibility) -> list[RuleWarning]:
        """Return how many loaded rows broke each rule that only warns, for the columns that a reader sees in clear."""
        if not self.warnings:
            return []
        version = self.version
        columns = version.table.protected(version.schema_version.classified, version.number)
        return visibility.warnings(msgspec.convert(self.warnings, list[RuleWarning]), columns)

    @property
    def has_bad_rows_to_download(self) -> bool:
        """Tell whether the load set rows aside that have been neither mended nor purged since."""
        unpurged = Receipt.objects.filter(id=self.id).exclude(change__request={})  # A purge empties the request.
        return self.bad_rows > len(self.rows_mended_since) and unpurged.exists()

    @cached_property
    def mendings(self) -> list["Receipt"]:
        """Return the later loads that brought in some of this one's bad rows, and that have not been undone."""
        later = Receipt.objects.filter(version__table=self.version.table_id, mends=self.version.number)
        found = list(later.select_related("version").order_by("version__number")) if self.bad_rows else []
        in_effect = list(self.version.table.versions_in_effect(self.version.number)) if found else []
        return [receipt for receipt in found if receipt.version.number in in_effect]

    @property
    def rows_mended_since(self) -> set[RowId]:
        """Return those of the bad rows that have been mended and loaded."""
        return {at for receipt in self.mendings for at in msgspec.convert(receipt.mended_rows, list[RowId])}

    @property
    def options(self) -> Options:
        """Return the settings with which the file was read."""
        return msgspec.convert(self.settings, Options)

    @property
    def shown_options(self) -> Options:
        """Return the settings that any reader may see, which leaves out those that name columns."""
        return without_names(self.options)

    def document(self, visibility: ColumnVisibility) -> dict[str, object]:
        """Return the receipt as the API and the command line print it for one reader."""
        own = ("file_name", "sha256", "mode", "rows_in_file", "rows_loaded", "bad_rows", "skipped", "filtered", "added")
        by_hand = ("fixed", "left_out", "mends")
        figures = {name: getattr(self, name) for name in (*own, *by_hand)} | {"mended": len(self.rows_mended_since)}
        figures |= {name: getattr(self, name) for name in ("existing", "erased", "inserted", "removed", "replaces")}
        figures["changed"] = self.changed_for(visibility)
        figures["warnings"] = [asdict(each) for each in self.warnings_for(visibility)]
        return figures | {"settings": self.shown_options.given()}
