"""A new, empty table: from columns typed in, or from a schema document."""

from functools import cached_property
from typing import Any

from django import forms

from ingest import documents
from ingest.documents.document import DeclaredColumn, with_names
from ingest.limits import MB
from ingest.names import name_problem
from ingest.options import Options
from ingest.schema import Edit, Schema
from scrydon.governance.levels import INTERNAL
from scrydon.tables.forms.base import LONGEST_TEXT, TableForm, description_field
from scrydon.tables.forms.choices import LEVEL_CHOICES
from scrydon.tables.forms.columns import TypedForm

MOST_COLUMNS = 100  # Django refuses a form of over 1,000 fields.
LARGEST_DOCUMENT = 10 * MB
EXAMPLE = """columns:
  - {name: id, type: BIGINT, primary_key: true}
  - {name: total, type: "DECIMAL(12,2)"}
  - {name: email, type: STRING, classification: confidential}"""


class NewTableForm(TableForm):
    """The name, level and description of a new, empty table. Each subclass has its own way to give the columns."""

    name = forms.CharField(label="Table name", widget=forms.TextInput({"autofocus": True, "autocomplete": "off"}))
    level = forms.ChoiceField(choices=LEVEL_CHOICES, initial=INTERNAL)
    description = description_field()

    settled_by = {"table": "name", "name": ""}  # `name` is a column's.

    def schema(self) -> Schema:
        """Return the schema that the person declared."""
        raise NotImplementedError

    def declaration(self) -> dict[str, Any]:
        """Return the form's entries as arguments for `schemas.declare_table`."""
        return {name: self.cleaned_data[name] for name in ("name", "level", "description")} | {"schema": self.schema()}


class DocumentForm(NewTableForm):
    """The form that makes a table from a schema document, typed in or uploaded."""

    text = forms.CharField(
        label="Schema, as YAML or JSON",
        required=False,
        strip=False,
        widget=forms.Textarea({"class": "mono", "rows": 12, "placeholder": EXAMPLE, "spellcheck": "false"}),
    )
    file = forms.FileField(
        label="Or a file", required=False, help_text="A schema document, a Table Schema or an ODCS contract."
    )

    def clean(self) -> dict[str, Any]:
        """Require either the text or a file of a sensible size, but not both."""
        text, file = self.cleaned_data.get("text", "").strip(), self.cleaned_data.get("file")
        if bool(text) == bool(file) and not self.errors.keys() & {"text", "file"}:
            self.add_error("text", "Either write the schema here or choose its file.")
        elif file and file.size > LARGEST_DOCUMENT:
            self.add_error("file", f"A schema is at most {LARGEST_DOCUMENT // MB} MB. To load rows, drop them on Home.")
        return self.cleaned_data

    def schema(self) -> Schema:
        """Return the schema that the document declares."""
        return self._document.schema()

    def declaration(self) -> dict[str, Any]:
        """Return the form's entries with the document's steps."""
        return super().declaration() | {"steps": self._document.steps or ()}

    @cached_property
    def _document(self) -> documents.Document:
        file = self.cleaned_data["file"]
        return documents.parse(file.read() if file else self.cleaned_data["text"])


class NewColumnForm(TypedForm):
    """One line of the form in which a new table's columns are typed."""

    header = forms.CharField(label="Name", max_length=LONGEST_TEXT, error_messages={"required": "Give it a name."})
    not_null = forms.BooleanField(required=False)
    primary_key = forms.BooleanField(required=False)
    classification = forms.ChoiceField(choices=LEVEL_CHOICES, initial=INTERNAL)

    def declared(self) -> DeclaredColumn:
        """Return the column as a schema document would declare it."""
        header = self.cleaned_data["header"]
        chosen = {
            name: self.cleaned_data[name] for name in ("primary_key", "classification") if name in self.changed_data
        }
        edit = Edit(type=self.cleaned_data["type"], nullable=False if self.cleaned_data["not_null"] else None, **chosen)
        return DeclaredColumn("" if name_problem(header) else header, header, header, edit)


NewColumnFormSet = forms.formset_factory(
    NewColumnForm, extra=4, max_num=MOST_COLUMNS, absolute_max=MOST_COLUMNS, validate_max=True
)


class ColumnsForm(NewTableForm):
    """The form that makes a table from columns that are typed in."""

    @cached_property
    def columns(self) -> "forms.BaseFormSet[NewColumnForm]":
        """Return the form set that has a line for each column."""
        return NewColumnFormSet(self.data if self.is_bound else None, prefix="columns")

    def clean(self) -> dict[str, Any]:
        """Require at least one column, and no error in any."""
        if not self.columns.is_valid():
            raise forms.ValidationError(
                [*self.columns.non_form_errors()] or "Correct the columns that are marked below."
            )
        if not self.columns.has_changed():
            raise forms.ValidationError("Name at least one column.")
        return self.cleaned_data

    def schema(self) -> Schema:
        """Return the schema of the lines that were filled in."""
        columns = with_names([form.declared() for form in self.columns if form.has_changed()])
        return documents.Document(Options(), tuple(columns)).schema()
