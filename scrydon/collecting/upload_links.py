"""Making, finding and revoking the links through which people outside the team send files."""

import secrets
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from ingest.problems import Problem, Refusal
from scrydon import audit
from scrydon.accounts import links
from scrydon.accounts.models import Role, User
from scrydon.accounts.teams import require
from scrydon.accounts.tokens import digest
from scrydon.collecting import blank_table, following
from scrydon.collecting.models import LONGEST_NAME, Mode, UploadLink
from scrydon.jobs.schedule import going_on_after_failure
from scrydon.tables.lifecycle import require_not_archived
from scrydon.tables.models import Table
from scrydon.tables.row_filters import sees_some_rows_only

USUAL_DAYS = 30
MOST_DAYS = 366
LONGEST_MESSAGE = 2000


@transaction.atomic
def create(
    *,
    actor: User | None,
    table: Table,
    name: str,
    days: int = USUAL_DAYS,
    mode: str = Mode.APPEND,
    message: str = "",
    secret: str = "",
) -> tuple[UploadLink, str]:
    """Make a link, and return it with its address, which is not stored. A form passes `secret` from `secret_for`."""
    require(table.team, actor, Role.ADMIN)
    require_not_archived(table)
    role = (actor and table.team.role_of(actor)) or Role.OWNER
    name, message = " ".join(name.split()), message.replace("\0", "").strip()
    _require_valid(table, name, days, mode, message)
    if sees_some_rows_only(actor, table) or blank_table.lacks_required_column(table, role):
        refused = "A file for this table would need columns, or be compared with rows, that you do not see."
        raise Refusal(Problem("not-in-clear", refused, "Ask an owner to make the link."))
    secret = secret or secrets.token_urlsafe(32)
    link = table.upload_links.create(
        name=name,
        message=message,
        mode=mode,
        digest=digest(secret),
        made_by=actor,
        expires_at=timezone.now() + timedelta(days=days),
    )
    link.sender = User(username=str(link), sends_to=table.team, sender_role=role)
    link.sender.set_unusable_password()
    link.sender.save()
    link.save(update_fields=["sender"])
    _record("link.created", actor, link, mode=mode, expires=link.expires_at.date())
    return link, address_with(secret)


def _require_valid(table: Table, name: str, days: int, mode: str, message: str) -> None:
    faults = {
        "name": not (0 < len(name) <= LONGEST_NAME and name.isprintable())
        and f"Say whom the link is for, in at most {LONGEST_NAME} characters.",
        "days": not 1 <= days <= MOST_DAYS and f"A link lasts from 1 to {MOST_DAYS} days.",
        "mode": mode not in Mode.values and f"Choose one of {', '.join(Mode.values)}.",
        "message": len(message) > LONGEST_MESSAGE and f"The message has more than {LONGEST_MESSAGE:,} characters.",
    }
    for setting, fault in faults.items():
        if fault:
            raise Refusal(Problem("wrong-setting", fault, setting=setting))
    if mode == Mode.UPSERT and not table.schema.primary_key:
        fix = "Give the table one, or choose another way to load."
        raise Refusal(
            Problem(
                "upsert-without-key",
                "The table has no primary key by which to find the rows to update.",
                fix,
                setting="mode",
            )
        )


def address_with(secret: str) -> str:
    """Return the address of the link that has this secret."""
    return links.absolute("collecting:open", secret)


def of_table(*, actor: User | None, table: Table) -> list[UploadLink]:
    """Return the table's links, open or not, the newest first."""
    require(table.team, actor, Role.ADMIN)
    return list(table.upload_links.select_related("made_by"))


def find(secret: str) -> UploadLink | None:
    """Return the link that has this secret, or None if there is none or it no longer works."""
    return _working(digest=digest(secret))


def numbered(number: int) -> UploadLink | None:
    """Return the link with this number, or None if there is none or it no longer works."""
    return _working(pk=number)


def _working(**lookup: object) -> UploadLink | None:
    link = UploadLink.objects.select_related("table__team", "sender", "made_by").filter(**lookup).first()
    return link if link and link.state == "open" and not link.table.archived and not _has_lapsed(link) else None


def _has_lapsed(link: UploadLink) -> bool:
    """Tell whether the link's maker could no longer make it. Otherwise it would keep a way in for them."""
    keeps_role = link.table.team.grants(link.made_by, Role(link.actor.sender_role or Role.OWNER))
    return not keeps_role or sees_some_rows_only(link.made_by, link.table)


def revoke(*, actor: User | None, link: UploadLink) -> None:
    """End a link. The files that were not submitted are deleted, and those that were go on waiting for review."""
    require(link.table.team, actor, Role.ADMIN)
    _end("link.revoked", actor, link)


def end_lapsed() -> None:
    """Revoke the links of those who have lost their role, so that the links stay closed if they get it back."""
    for link in UploadLink.objects.filter(revoked_at=None, expires_at__gt=timezone.now()):
        with going_on_after_failure("upload link", link.pk):
            if _has_lapsed(link):
                _end("link.lapsed", None, link)


@transaction.atomic
def _end(action: str, actor: User | None, link: UploadLink) -> None:
    if UploadLink.objects.filter(pk=link.pk, revoked_at=None).update(revoked_at=timezone.now()):
        _record(action, actor, link)
        following.remove_drafts(link.files.unsent())
    link.refresh_from_db()


def _record(action: str, actor: User | None, link: UploadLink, **details: object) -> None:
    audit.record(action=action, actor=actor, team=link.table.team, subject=link.table, link=str(link), **details)
