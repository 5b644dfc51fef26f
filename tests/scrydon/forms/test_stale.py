"""What an `EditForm` makes of a page that was left open."""

import pytest
from django import forms
from django.http import QueryDict

from ingest.problems import Refusal
from scrydon.forms.stale import EditForm, fingerprint, require_as_shown

STORED = {"name": "Sales", "notes": "one\ntwo", "checked": False, "kind": "a", "size": 5}
AS_SENT = {"name": "Sales", "notes": "one\r\ntwo", "kind": "a", "size": "5"}


class Example(EditForm):
    name = forms.CharField()
    notes = forms.CharField(widget=forms.Textarea)
    checked = forms.BooleanField(required=False)
    kind = forms.ChoiceField(choices={"a": "First", "b": "Second"})
    size = forms.IntegerField()

    read_together = [("kind", "size")]


def send(entries, meanwhile, page=None):
    data = QueryDict(mutable=True)
    data.update(AS_SENT | entries | {"shown": (page or Example(initial=STORED)).fingerprints})
    return Example(data, initial=STORED | meanwhile)


def test_only_what_the_person_changed_is_saved():
    form = send({"name": "Orders"}, {"checked": True, "notes": "new", "size": 7})
    assert form.is_valid()
    assert form.changes == {"name": "Orders"}


def test_a_field_that_both_changed_is_refused_and_can_be_sent_again():
    form = send({"name": "Orders"}, {"name": "Invoices"})
    assert "“Name” was changed to “Invoices”" in form.non_field_errors()[0]
    assert form["name"].value() == "Orders"
    again = send({"name": "Orders"}, {"name": "Invoices"}, page=form)
    assert again.is_valid()
    assert again.changes == {"name": "Orders"}


def test_the_same_change_by_both_is_no_conflict():
    form = send({"name": "Orders"}, {"name": "Orders"})
    assert form.is_valid()
    assert form.changes == {}


def test_fields_that_are_read_together_conflict_together():
    form = send({"size": "9"}, {"kind": "b"})
    assert "“Second”" in form.non_field_errors()[0]
    assert (form["kind"].value(), form["size"].value()) == ("b", "9")


def test_a_button_is_refused_once_its_subject_has_changed():
    posted = QueryDict(f"shown={fingerprint(3)}")
    require_as_shown(posted, 3, "It has changed.")
    with pytest.raises(Refusal, match="It has changed"):
        require_as_shown(posted, 4, "It has changed.")
