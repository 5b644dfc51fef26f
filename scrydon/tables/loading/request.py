"""A load as a change: what it would do to the table, and why that may be risky."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

from ingest import plan as plans
from ingest import store
from ingest.plan import Plan
from ingest.problems import Problem, Refusal, counted, refuse
from ingest.schema import Edits
from ingest.storage import StoragePath
from scrydon.accounts.models import User
from scrydon.governance import Sight
from scrydon.governance.risks import Classified, Risk, schema_risks
from scrydon.tables.effects import Effect, Scene
from scrydon.tables.loading.checking import Checked
from scrydon.tables.loading.earlier import for_receipt
from scrydon.tables.loading.load import Load, labels_of
from scrydon.tables.loading.objections import objections
from scrydon.tables.loading.shaping import Shape, shape_of
from scrydon.tables.loading.target import options_to_save
from scrydon.tables.records import Delivery, Dismissal, Outcome

_VERBS = {"append": "Append", "replace": "Replace all rows with", "upsert": "Upsert"}
_TELLING = {"append": "key-taken", "upsert": "missing-column"}
"""The refusals that depend on whether the table holds the file's keys."""


@dataclass(frozen=True)
class LoadRequest:
    load: Load
    checked: Checked

    def effect(self, scene: Scene) -> Effect:
        shape = shape_of(scene.table, self.load, self.checked)
        refuse(objections(scene, self.load, self.checked, shape))
        return Effect(
            outcome=self._outcome(scene, shape),
            risks=tuple(self.risks(scene, shape)),
            commit=partial(self._commit, scene, shape),
            plan=partial(self._bound_plan, scene, shape),
        )

    def amended(self, edits: Edits, level: str | None) -> "LoadRequest":
        """By physical name. The rows are not checked again, so only what has no bearing on them can change."""
        keys = {column.name: column.key for column in self.checked.findings.schema.included}
        for name, edit in edits.items():
            if name not in keys or edit != labels_of(edit):
                message = "A reviewer can amend the display name, level, masks and description of the file's columns."
                raise Refusal(Problem("cannot-amend", message, "Request changes for anything else.", column=name))
        load = self.load.edited({keys[name]: edit for name, edit in edits.items()})
        return replace(self, load=replace(load, level=level or load.level))

    def risks(self, scene: Scene, shape: Shape) -> Iterator[Risk]:
        table, load = scene.table, self.load
        retyped = {key for key, edit in load.edits.items() if edit.type}
        widened = frozenset(column.name for column in shape.file.included if column.key not in retyped)
        yield from schema_risks(table.classified if table else None, Classified(shape.schema, shape.level), widened)
        for name, suggestion in shape.dismissed.items():
            yield Risk(f"The suggestion to make {name} {suggestion.level} is dismissed ({suggestion.reason}).", name)
        for name, suggestion in shape.raised.items():
            yield Risk(f"The column {name} becomes {suggestion.level} ({suggestion.reason}).", name)
        if table is None:
            return
        yield from (
            Risk(f"The file's column {key!r} is mapped to {name}.", name) for key, name in shape.mapping.items()
        )
        if load.mode == "replace":
            yield Risk("All of the table's rows are replaced.")
        elif table.rows and self.key_is_masked(scene, shape, scene.author):
            yield Risk("Rows are matched on a key that is masked for the uploader.")

    def hidden(self, scene: Scene, shape: Shape, sight: Sight) -> set[str]:
        """The columns that are masked for a reader, or are about to be."""
        columns = [*scene.existing.schema.included, *shape.schema.included]
        return {column.name for column in columns if not sight.in_clear(column, shape.level)}

    def key_is_masked(self, scene: Scene, shape: Shape, reader: User | None) -> bool:
        return not self.hidden(scene, shape, Sight.of(reader, scene.team)).isdisjoint(shape.schema.primary_key)

    def plan(self, scene: Scene, shape: Shape, hidden: set[str]) -> Plan:
        return plans.make(scene.existing.stored, shape.schema, self._rows(scene), self.load.mode, hidden)

    def _bound_plan(self, scene: Scene, shape: Shape) -> Plan | None:
        """Rows that another load has added, and this one would leave alone, are no change of plan."""
        if scene.table is None:
            return None
        try:
            return replace(self.plan(scene, shape, set()), version=0, unchanged=0)
        except Refusal as refusal:
            telling = refusal.problems[0].code == _TELLING.get(self.load.mode)
            if telling and self.key_is_masked(scene, shape, scene.author):
                return None  # The reviewer meets it instead.
            raise

    def _commit(self, scene: Scene, shape: Shape, location: StoragePath, stamp: store.Stamp) -> store.Snapshot:
        table, rows = scene.table, self._rows(scene)
        if table is None:
            return store.create(location, shape.schema, rows, stamp)
        same_keys = self.checked.keys_version == table.current.number
        if self.load.mode == "append" and not (same_keys and shape.schema.primary_key == table.schema.primary_key):
            store.check_new_keys(table.stored, shape.schema, rows)
        write = {"append": store.append, "replace": store.replace, "upsert": store.upsert}[self.load.mode]
        return write(table.stored, shape.schema, rows, stamp)

    def _rows(self, scene: Scene) -> store.Scanned:
        assert scene.folder is not None
        return store.Scanned(scene.folder, self.checked.findings)

    def _outcome(self, scene: Scene, shape: Shape) -> Outcome:
        load, findings = self.load, self.checked.findings
        verb = _VERBS[load.mode] if scene.table else "Create the table with"
        author = scene.author.username if scene.author else ""
        return Outcome(
            summary=f"{verb} {counted(findings.rows, 'row')} from {load.file_name or 'a file'}",
            schema=shape.schema,
            level=shape.level,
            name=load.name,
            description=load.description,
            options=options_to_save(scene.table, load),
            dismissed={name: Dismissal(it.kind, it.level, it.reason, author) for name, it in shape.dismissed.items()},
            parts=tuple(part.file for part in findings.parts if part.file),
            bad_files=tuple(name for part in findings.parts for name in (part.bad_file, part.problems_file) if name),
            delivery=Delivery(
                file_name=load.file_name,
                sha256=self.checked.sha256,
                mode=load.mode,
                options=for_receipt(findings),
                rows_loaded=findings.rows,
                bad_rows=findings.bad_rows,
                skipped=findings.skipped,
            ),
        )
