"""The append-only record of who did what."""

from typing import TYPE_CHECKING

from django.db.models import Model

if TYPE_CHECKING:
    from scrydon.accounts.models import Team, User


def record(*, action: str, actor: "User | None", team: "Team | None", subject: Model | str, **details: object) -> None:
    """Record an action such as "table.exported". Details are names and counts, never cell values.

    With no actor it was the operator, unless the action is in `models.AUTOMATIC`. With no team it concerns an account.
    """
    from scrydon.audit.models import Entry  # Django imports this package before models can be defined.

    Entry.objects.create(
        action=action,
        actor=actor,
        team=team,
        subject=str(subject),
        subject_key=Entry.key_of(subject) if isinstance(subject, Model) else "",
        details=details,
    )
