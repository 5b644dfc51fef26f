"""The form of a step. Its controls follow from the step's fields, so no kind of step has a form of its own."""

import re
from collections.abc import Mapping
from typing import Any, Literal

import msgspec

from ingest.problems import Problem, Refusal
from ingest.steps import STEPS, SpellingGroup, Step
from ingest.steps.fields import StepField, fields_of

ControlType = Literal["column", "columns", "groups", "switch", "choice", "lines", "text"]

KINDS: dict[str, type[Step]] = {str(kind.__struct_config__.tag): kind for kind in STEPS}
"""Every kind of step, by its tag."""

_PLACE = re.compile(r" - at `\$\.?(\w*).*`$")
"""How msgspec ends a complaint about one field, as in: Expected `array` of length >= 2 - at `$.into`."""
_TOO_FEW = re.compile(r"Expected `array` of length >= (\d+)")


def control_type(field: StepField) -> ControlType:
    """Return the type of control in which a field is entered."""
    if field.holds == "columns":
        return "column" if field.type is str else "columns"
    if field.type == tuple[SpellingGroup, ...]:
        return "groups"
    if field.type is bool:
        return "switch"
    if field.choices:
        return "choice"
    return "text" if field.type is str else "lines"


def read_step(posted: Mapping[str, str]) -> Step:
    """Return the step that a posted form describes, or raise a Refusal that names the control at fault."""
    if (kind := KINDS.get(posted.get("kind", ""))) is None:
        raise _wrong("There is no such kind of step.")
    fields = {field.name: field for field in fields_of(kind)}
    values = {name: _value(field, posted.get(f"step-{name}", "")) for name, field in fields.items()}
    for name, field in fields.items():
        if field.is_required and values[name] in ("", []):
            raise _wrong(f"“{field.label}” is empty.", field.help)
    try:
        return msgspec.convert(values, kind)
    except msgspec.ValidationError as error:
        place, complaint = _PLACE.search(str(error)), _PLACE.sub("", str(error)).rstrip(".")
        if not place or (at_fault := fields.get(place[1])) is None:
            raise _wrong(f"{complaint}.") from None
        if too_few := _TOO_FEW.match(complaint):
            raise _wrong(f"“{at_fault.label}” needs at least {too_few[1]}.", at_fault.help) from None
        fault = "is empty" if values[at_fault.name] == "" else "has an entry that is missing, too long or not valid"
        raise _wrong(f"“{at_fault.label}” {fault}.", at_fault.help) from None


def _value(field: StepField, entry: str) -> Any:
    """Return what an entry stands for. Only new headers are trimmed, since elsewhere a space can be what is meant."""
    entry = entry.replace("\r\n", "\n")
    match control_type(field):
        case "column" | "columns" | "groups":  # These are posted as JSON, which keeps line ends and their order.
            try:
                return msgspec.json.decode(entry) if entry else ""
            except msgspec.DecodeError:
                raise _wrong(f"“{field.label}” could not be read.", "Choose again.") from None
        case "switch":
            return bool(entry)
        case "lines":
            return [line for each in entry.split("\n") if (line := each.strip() if field.holds == "headers" else each)]
    return entry.strip() if field.holds == "headers" else entry


def _wrong(message: str, fix: str = "") -> Refusal:
    return Refusal(Problem("wrong-entry", f"The step was not saved. {message}", fix))
