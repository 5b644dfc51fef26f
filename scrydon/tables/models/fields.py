"""The model field in which the catalog keeps JSON."""

from typing import Any

import msgspec
from django.db import models


class RecordField(models.Field[Any, Any]):
    """JSON kept as text, because PostgreSQL's own JSON cannot hold a NUL, which a header or a cell can."""

    def get_internal_type(self) -> str:
        """Have the database store the value as text."""
        return "TextField"

    def from_db_value(self, value: str | None, *_: object) -> Any:
        """Decode the stored JSON."""
        return None if value is None else msgspec.json.decode(value)  # None comes from an outer join.

    def get_prep_value(self, value: object) -> str:
        """Encode the value as JSON."""
        return msgspec.json.encode(value).decode()
