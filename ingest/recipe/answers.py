"""An answer about how values are written follows those values through the steps.

If a person has said that `1.234` under Jan has a decimal comma, and a step then moves Jan's cells into Amount, Amount
has a decimal comma too. The answer stays with Jan, so it holds whatever is done to the steps.
"""

from collections.abc import Iterator, Mapping
from typing import Any

from ingest.column_types.date_patterns import order_in
from ingest.problems import Problem
from ingest.schema import NO_EDIT, Edit, Edits
from ingest.steps.step import listed

CARRIED = {
    "decimal_mark": "decimal marks",
    "date_order": "date orders",
    "century": "centuries",
    "negative_mark": "signs for DR and CR",
    "month_language": "languages for their months",
    "currency": "currencies",
    "unit": "units",
    "zone": "time zones",
    "percent": "readings of per cent",
    "leading_zeros": "rules for leading zeros",
    "null_words": "words for an empty cell",
}
"""The fields of `Edit` that say what a cell's text means, each with what a message calls several of its values."""

Parents = Mapping[str, tuple[str, ...] | None]
"""The `made_from` of each column, by key."""


def answers_in(edit: Edit) -> Edit:
    """Return only what the edit says about the meaning of a cell's text. A date format gives its order."""
    order = Edit(date_order=order_in(edit.date_format or "") or None)
    return order | Edit(**{name: value for name, value in edit.given().items() if name in CARRIED})


def with_inherited(edits: Edits, parents: Parents) -> dict[str, Edit]:
    """Return the edits, with the answers on which a column's parents agree wherever it has none of its own."""
    found = dict(edits)
    for key, name, given in _passed_on(edits, parents):
        value, *others = set(given.values())
        if not others:
            found[key] = found.get(key, NO_EDIT) | Edit(**{name: value})
    return found


def disagreements(edits: Edits, parents: Parents) -> Iterator[Problem]:
    """Yield a problem for each column whose parents have different answers, and which has none of its own."""
    for key, name, given in _passed_on(edits, parents):
        if len(set(given.values())) > 1 and edits.get(key, NO_EDIT).include is not False:
            message = f"You chose different {CARRIED[name]} for {listed(list(given))}, and a step puts them together."
            fix = "Choose one for this column, or change the step."
            yield Problem("answers-differ", message, fix, column=key)


def _passed_on(edits: Edits, parents: Parents) -> Iterator[tuple[str, str, dict[str, Any]]]:
    """Yield a column's key, a field that it has no answer for, and its parents' answers by their keys."""
    answers = {key: given for key, edit in edits.items() if (given := answers_in(edit).given())}
    for key, made_from in parents.items() if answers else ():
        answered = [parent for parent in made_from or () if parent in answers and parent != key]
        for name in CARRIED if answered else ():
            given = {parent: answers[parent][name] for parent in answered if name in answers[parent]}
            if given and name not in answers.get(key, ()):
                yield key, name, given
