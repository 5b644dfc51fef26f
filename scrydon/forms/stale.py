"""A page that was left open never undoes, or acts on, what somebody changed in the meantime.

`{% shown … %}` puts fingerprints of what the page shows into its form. A form with fields to edit is an `EditForm`, and
has `{% shown form %}`. A button that acts on something has `{% shown value %}`, and its view calls `require_as_shown`.
A request without fingerprints did not come from a page, so there is nothing that its sender saw.
"""

import json
from collections.abc import Collection, Iterable
from hashlib import sha256
from typing import Any

from django import forms
from django.http import QueryDict

from ingest.problems import Problem, Refusal, shorten

SHOWN = "shown"


def fingerprint(value: object) -> str:
    """Return a short hash of anything that JSON can hold. Other objects count as their text."""
    return sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()[:16]


def require_as_shown(posted: QueryDict, current: object, message: str) -> None:
    """Raise a Refusal with this message unless `current` is the value that the page gave to `{% shown %}`."""
    require_all_as_shown(posted, [current], message)


def require_all_as_shown(posted: QueryDict, current: Iterable[object], message: str) -> None:
    """Raise a Refusal with this message unless every value that the page gave to `{% shown %}` is among `current`."""
    if not set(posted.getlist(SHOWN)) <= set(map(fingerprint, current)):
        raise Refusal(Problem("page-outdated", message, "Look at it again, and repeat this if you still want it."))


def shown_fingerprints(posted: QueryDict) -> dict[str, str]:
    """Return what `{% shown form %}` sent: the fingerprint of each field as the page showed it, by the field's name."""
    return dict(pair.rpartition(":")[::2] for pairs in posted.getlist(SHOWN) for pair in pairs.split())


class EditForm(forms.Form):
    """A form that edits something stored. Its `initial` must be what is stored now, also when it is bound.

    Each field is compared with what the page showed:

    | The person  | Somebody else         | Result                                                                  |
    | left it     | whatever they did     | It takes the stored value, and is not in `changes`.                     |
    | changed it  | left it               | It is in `changes`.                                                     |
    | changed it  | changed it otherwise  | An error names the stored value. The entry stays, and can be sent again.|
    """

    read_together: Collection[Collection[str]] = ()
    """Groups of fields that make sense only together, such as a type and its precision. If two people each change one
    field of a group, the second is refused."""

    @property
    def changes(self) -> dict[str, Any]:
        """The cleaned values of the fields that this person changed."""
        return {name: self.cleaned_data[name] for name in self.changed_data}

    @property
    def fingerprints(self) -> str:
        """The stored value of each field, as `{% shown form %}` sends it: `name:fingerprint`, with spaces between."""
        return " ".join(f"{field.html_name}:{_fingerprint_of(field, _stored(field))}" for field in self)

    def full_clean(self) -> None:
        """Validate the form, and add an error if somebody else has changed a field that this person changed."""
        conflicts = self._merge_with_stored() if self.is_bound else []
        super().full_clean()
        if conflicts:  # The error is the whole form's, because a field may be one that the page now hides.
            changed = " and ".join(f"“{field.label}” was changed to {_in_words(field)}" for field in conflicts)
            advice = "Your entries are kept. Save again if you still want them."
            self.add_error(None, f"Not saved: after you opened this page, {changed}. {advice}")

    def _merge_with_stored(self) -> list[forms.BoundField]:
        """Put the stored value into each field that the person left alone, and return the fields in conflict."""
        shown = shown_fingerprints(self.data) if isinstance(self.data, QueryDict) else {}
        fields = [field for field in self if field.html_name in shown and not field.field.disabled]
        entered = {field.name: _fingerprint_of(field, field.data) for field in fields}
        stored = {field.name: _fingerprint_of(field, _stored(field)) for field in fields}
        mine = {field.name for field in fields if entered[field.name] != shown[field.html_name]}
        theirs = {field.name for field in fields if stored[field.name] != shown[field.html_name]}
        for field in fields:
            if field.name not in mine:
                self._enter_stored(field)
        differing = {name for name in entered if entered[name] != stored[name]}
        touched = mine & differing
        touched = touched.union(*(group for group in self.read_together if not touched.isdisjoint(group)))
        return [field for field in fields if field.name in touched & theirs & differing]

    def _enter_stored(self, field: forms.BoundField) -> None:
        assert isinstance(self.data, QueryDict)
        self.data = data = self.data.copy()
        value = _stored(field)
        values = value if isinstance(value, list | tuple) else ["" if value is None else value]
        data.setlist(field.html_name, [str(each) for each in values])


def _stored(field: forms.BoundField) -> Any:
    return field.field.prepare_value(field.initial)


def _fingerprint_of(field: forms.BoundField, value: Any) -> str:
    """Return the same fingerprint for a stored value and for that value as a browser sends it back untouched."""
    if isinstance(field.field, forms.BooleanField):
        return fingerprint(bool(value))
    if isinstance(field.field, forms.MultipleChoiceField):
        return fingerprint(sorted(map(str, value or ())))
    lines = ("" if value is None else str(value)).replace("\r\n", "\n").replace("\r", "\n").strip()
    return fingerprint(lines if isinstance(field.field.widget, forms.Textarea) else lines.replace("\n", ""))


def _in_words(field: forms.BoundField) -> str:
    """Return the field's stored value as the page would show it."""
    value = _stored(field)
    if isinstance(field.field, forms.BooleanField):
        return "on" if value else "off"
    labels = {str(choice): str(label) for choice, label in getattr(field.field, "choices", ())}
    values = value if isinstance(value, list | tuple) else ["" if value is None else value]
    text = ", ".join(labels.get(str(each), str(each)) for each in values)
    return f"“{shorten(text)}”" if text else "nothing"
