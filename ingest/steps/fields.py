"""What the fields of a step mean to a person. Forms, masks and the check for missing columns all follow from it."""

from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any, Literal, get_args, get_origin

import msgspec

Holds = Literal["columns", "headers", "values", "setting"]
"""A field names columns that must exist, gives the headers of new ones, holds the values of cells, or is a setting."""


def about(label: str, help: str, holds: Holds = "setting", **constraints: Any) -> msgspec.Meta:
    """Return the annotation of a step's field. The constraints are those of `msgspec.Meta`, such as `min_length`."""
    return msgspec.Meta(title=label, description=help, extra={"holds": holds}, **constraints)


Header = Annotated[str, msgspec.Meta(min_length=1, max_length=1000)]
NewHeader = Annotated[Header, about("New column", "The header of the new column.", "headers")]


@dataclass(frozen=True)
class StepField:
    """One field of a step, as a form needs it."""

    name: str
    label: str
    help: str
    holds: Holds
    type: Any
    """`str`, `bool`, a `Literal`, `tuple[str, ...]`, or a tuple of structs that have such fields themselves."""
    choices: tuple[str, ...]
    """The values of a `Literal`."""
    is_required: bool
    default: Any


@cache
def fields_of(kind: type[msgspec.Struct]) -> tuple[StepField, ...]:
    """Return the fields of a kind of step, or of a struct within one, in their order."""
    return tuple(map(_step_field, msgspec.structs.fields(kind)))


def _step_field(declared: msgspec.structs.FieldInfo) -> StepField:
    kind, *_, meta = get_args(declared.type)
    if get_origin(kind) is tuple and get_args(kind)[0] == Header:
        kind = tuple[str, ...]
    return StepField(
        name=declared.name,
        label=meta.title,
        help=meta.description,
        holds=meta.extra["holds"],
        type=kind,
        choices=get_args(kind) if get_origin(kind) is Literal else (),
        is_required=declared.required,
        default=None if declared.required else declared.default,
    )
