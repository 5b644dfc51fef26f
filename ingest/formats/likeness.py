"""Tells whether files, or sheets, are alike enough to be read as one."""

from collections.abc import Sequence
from itertools import product

import polars as pl

from ingest.blocks import Cells, Reader
from ingest.options import JSON, RECORD_SETTINGS, WHOLE_DOCUMENT, XML
from ingest.problems import Problem, Refusal

ONE_AT_A_TIME = "Load them one at a time."
_NAMES_SHOWN = 8
_FRACTION_OR_THOUSANDS = r"^\W*(?:[A-Z]{3} )?[1-9][0-9]{0,2}[.,][0-9]{3}(?: \pL{2,3})?\W*$"


def compare(files: Sequence[tuple[str, Reader]]) -> None:
    """Each is given with its name."""
    _same_records(files)
    for other in files[1:]:
        _same_columns(*files[0], *other)
    # One file stands for all those with its delimiter.
    kinds = {reader.options.delimiter: (name, reader) for name, reader in reversed(files)}
    for one, other in product(reversed(kinds.values()), files):
        _same_numbers(*one, *other)


def _same_columns(first_name: str, first: Reader, name: str, other: Reader) -> None:
    ours, theirs = ({field.key.casefold(): field for field in each.sample.columns} for each in (first, other))
    lacking = [field.key for key, field in ours.items() if key not in theirs]
    added = [field.key for key, field in theirs.items() if key not in ours]
    shared = [(field, theirs[key]) for key, field in ours.items() if key in theirs]
    # Records leave out the keys that they have no value for, so they need only have some in common.
    same_records = len({first.options.records_path, other.options.records_path} - {None}) < 2
    if shared and {first.options.format, other.options.format} <= {*JSON, *XML} and same_records:
        lacking, added = [], []
    differences = [f"it lacks {listed(lacking)}"] if lacking else []
    differences += [f"it adds {listed(added)}"] if added else []
    differences += [
        f"{our.key!r} is {their.type or 'untyped'} instead of {our.type or 'untyped'}"
        for our, their in shared
        if our.type != their.type
    ][:_NAMES_SHOWN]
    if differences:
        message = f"{name} does not have the columns of {first_name}: {'; '.join(differences)}."
        raise Refusal(Problem("different-structures", message, ONE_AT_A_TIME))


def _same_records(files: Sequence[tuple[str, Reader]]) -> None:
    for setting in RECORD_SETTINGS:
        found = {getattr(reader.options, setting): name for name, reader in files}
        if len(named := [f"{at!r} in {name}" for at, name in found.items() if at not in (None, WHOLE_DOCUMENT)]) > 1:
            message = f"The rows seem to be {named[0]}, but {named[1]}."
            raise Refusal(Problem("different-structures", message, "Choose one for all.", setting=setting))


def _same_numbers(first_name: str, first: Reader, name: str, other: Reader) -> None:
    """A column is read by one convention, which files with different delimiters need not share."""
    options, delimiters = first.options, {first.options.delimiter, other.options.delimiter}
    if len(delimiters) == 1 or options.decimal_mark or options.all_strings:
        return
    ours, theirs = _marked(first.sample), _marked(other.sample)
    for key in sorted(ours.keys() & theirs.keys()):
        both = ours[key], theirs[key]
        doubtful = [each for each in both if len(each) and each.str.contains(_FRACTION_OR_THOUSANDS).all()]
        if doubtful and (";" in delimiters or any(each.str.contains(",").any() for each in both)):
            message = (
                f"{name} is not delimited like {first_name}, so a comma or point in a number may mean something "
                "different in each."
            )
            fix = "Upload them one at a time, or give the decimal mark of both."
            raise Refusal(Problem("different-structures", message, fix, None, key, doubtful[0][0], "decimal_mark"))


def _marked(cells: Cells) -> dict[str, pl.Series]:
    """By folded key, the texts with a point or a comma between digits. True numbers leave no doubt."""
    return {
        field.key.casefold(): text.clear()
        if field.key in cells.numbers
        else text.filter(text.str.contains(r"\d[.,]\d"))
        for field, text in cells.columns.items()
        if not field.type
    }


def listed(keys: list[str]) -> str:
    """Return the first names in quotes, for a message."""
    more = f" and {len(keys) - _NAMES_SHOWN:,} more" if len(keys) > _NAMES_SHOWN else ""
    return ", ".join(map(repr, keys[:_NAMES_SHOWN])) + more
