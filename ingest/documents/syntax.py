"""Reading JSON or YAML text as plain data."""

import json
from collections import Counter
from collections.abc import Iterable
from typing import Any

from ingest.problems import Problem, Refusal

_MOST_GROWTH = 20
"""How many times its own length a YAML document may grow when its aliases are spelled out."""


def wrong_document(message: str, fix: str = "", column: str | None = None) -> Refusal:
    """Return a Refusal for a fault in a schema document."""
    return Refusal(Problem("wrong-schema-document", message, fix, column=column))


def load(text: str | bytes) -> Any:
    """Return the data in JSON or YAML text, or raise a Refusal if it is neither."""
    try:
        try:
            return json.loads(text, object_pairs_hook=_mapping)
        except ValueError:
            return _load_yaml(text)
    except RecursionError:
        raise wrong_document("This file is nested too deeply to be a schema.") from None


def _load_yaml(text: str | bytes) -> Any:
    import yaml

    class Loader(yaml.BaseLoader):
        """Leaves every scalar as text, so that columns named `no`, `on` or `010` keep their names."""

        room = _MOST_GROWTH * len(text)

        def construct_object(self, node: Any, deep: bool = False) -> Any:
            """Spells out each alias, so that a few lines cannot stand for gigabytes."""
            self.constructed_objects.pop(node, None)
            self.room -= len(node.value)
            if self.room < 0:
                raise wrong_document("The schema's YAML aliases expand to too much text.", "Write it without them.")
            return super().construct_object(node, deep)

        def construct_mapping(self, node: Any, deep: bool = False) -> dict[Any, Any]:
            return _mapping((self.construct_scalar(key), self.construct_object(value)) for key, value in node.value)

    try:
        return Loader(text).get_single_data()
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        cause = f"{getattr(error, 'problem', '')} on line {mark.line + 1}" if mark else "it is not UTF-8 text"
        raise wrong_document(f"The schema is neither JSON nor YAML: {cause}.") from None
    except (ValueError, OverflowError):
        raise wrong_document("The schema has a backslash escape that is not a valid character.") from None


def _mapping(pairs: Iterable[tuple[Any, Any]]) -> dict[Any, Any]:
    listed = list(pairs)
    for key, count in Counter(key for key, _ in listed).items():
        if count > 1:
            raise wrong_document(f"The schema gives {key!r} twice in one place.", "Keep one of them.")
    return dict(listed)
