"""A table's schema, turned into the edits under which a file is read."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ingest.blocks import Field, Reader
from ingest.drift import differences, headers
from ingest.drift.policy import INHERIT, Policy
from ingest.findings import Findings
from ingest.names import physical_names
from ingest.problems import Problem, Refusal
from ingest.scan import scan
from ingest.schema import Column, Edit, Edits, Saved, Schema
from ingest.storage import StoragePath
from ingest.store.checks import missing_column


@dataclass(frozen=True)
class Target:
    schema: Schema
    team: Policy = INHERIT
    table: Policy = INHERIT
    never_filled: Collection[str] = ()
    """As the table's snapshot has it."""
    marks: Mapping[str, str] | None = None
    """As in `Saved`."""
    mapping: Mapping[str, str] = field(default_factory=dict)
    """The person's renames: the key of a file's column to a physical name."""
    choices: Edits = field(default_factory=dict)
    """The person's own edits and answers for this file. Only these are recorded as declared."""

    @property
    def policy(self) -> Policy:
        return self.team | self.table

    def edits(self, fields: Sequence[Field]) -> dict[str, Edit]:
        matched = headers.match(self.schema, fields, self.mapping)
        if problems := [*headers.doubts(self.schema, fields, self.mapping)] or [*self._objections(fields, matched)]:
            raise Refusal(*problems)
        return self._edits(fields, matched)

    def scan(self, reader: Reader, folder: StoragePath | None = None, **settings: Any) -> Findings:
        """Scan a file for this table. A column that first appears after the sample may take a second pass."""
        sampled = list(reader.sample.columns)
        matched = headers.match(self.schema, sampled, self.mapping)
        edits = self.edits(sampled)
        taken = {column.key for column in matched.values()}
        expected = {each.key: self._saved(each, each.key) for each in self.schema.columns if each.key not in taken}
        findings = scan(reader, expected | edits, folder, **settings)
        informed = self.edits(differences.fields_of(findings))
        if informed.items() <= (expected | edits).items():
            return findings
        return scan(reader, informed, folder, **settings)

    def compare(self, findings: Findings) -> differences.Drift:
        matched = headers.match(self.schema, differences.fields_of(findings), self.mapping)
        return differences.compare(self.schema, findings, matched, self.policy, self.choices, self.mapping)

    def _edits(self, fields: Sequence[Field], matched: Mapping[str, Column]) -> dict[str, Edit]:
        edits = {key: self._saved(column, key) for key, column in matched.items() if not self._is_new(key, matched)}
        new = [each for each in fields if each.key not in edits]
        names = physical_names((each.header for each in new), taken=(column.name for column in self.schema.included))
        for each, name in zip(new, names, strict=True):
            chosen = self._chosen(each.key)
            default = Edit(name=name, include=self.policy.new_columns != "drop", nullable=not chosen.primary_key)
            edits[each.key] = default | chosen
        return edits

    def _is_new(self, key: str, matched: Mapping[str, Column]) -> bool:
        """A left-out column that the person takes in is new to the table."""
        return key not in matched or bool(self._chosen(key).include and not matched[key].include)

    def _chosen(self, key: str) -> Edit:
        return self.choices.get(key) or Edit()

    def _saved(self, column: Column, key: str) -> Edit:
        if not column.include:
            return Edit(include=False)
        chosen, may_widen = self._chosen(key), self.policy.may_widen(column, "type")
        enforced = column.primary_key or not (column.nullable or self.policy.may_widen(column, "nullable"))
        saved = Edit(
            display_name=column.display_name,
            nullable=False if enforced or chosen.primary_key else None,
            primary_key=column.primary_key,
            classification=column.classification,
            masks=column.masks,
            drift=column.drift,
            description=column.description,
            saved=Saved(column.reading, may_widen, column.name in self.never_filled, self.marks),
        )
        return replace(saved | chosen, name=column.name)

    def _objections(self, fields: Sequence[Field], matched: Mapping[str, Column]) -> Iterator[Problem]:
        used = {
            column.name for key, column in matched.items() if column.include and self._chosen(key).include is not False
        }
        if not used:
            fix = "Check that it is the right file and that its header was found, or map its columns to the table's."
            yield Problem("no-matching-column", "None of the file's columns is a column of this table.", fix)
            return
        yield from (missing_column(each) for each in self.schema.included if each.primary_key and each.name not in used)
        if self.policy.new_columns == "reject":
            for each in fields:
                if self._is_new(each.key, matched) and self._chosen(each.key).include is not False:
                    fix = "Leave it out, map it to one of the table's columns, or change the table's policy."
                    yield Problem("new-column-rejected", "This table takes no new columns.", fix, column=each.key)
