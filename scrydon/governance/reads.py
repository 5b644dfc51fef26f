"""Recording in the audit log that someone has read sensitive values."""

from collections.abc import Sequence

from django.db.models import Model

from ingest.schema import Column
from scrydon import audit
from scrydon.accounts.models import Team, User
from scrydon.governance.levels import CONFIDENTIAL, RESTRICTED


def note_read(
    action: str,
    reader: User | None,
    team: Team,
    subject: Model,
    in_clear: Sequence[Column],
    *,
    always: bool = False,
    **details: object,
) -> None:
    """Audit a read if it shows sensitive values. Admins read the log, so restricted columns are only counted."""
    confidential = [column.name for column in in_clear if column.classification == CONFIDENTIAL]
    restricted = sum(column.classification == RESTRICTED for column in in_clear)
    if confidential or restricted:
        details |= {"confidential_columns": confidential, "restricted_columns": restricted}
    if confidential or restricted or always:
        audit.record(action=action, actor=reader, team=team, subject=subject, **details)
