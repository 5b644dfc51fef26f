"""Template tags that show sent and late files on the pages of other apps, which may not import this one."""

from django import template
from django.db.models import Q

from scrydon.accounts.models import Team, User
from scrydon.collecting import expectations, wording
from scrydon.collecting.models import SentFile
from scrydon.tables.models import Change, Table

register = template.Library()
register.filter("in_words", wording.describe)


@register.simple_tag
def late_files(user: User, team: Team) -> list[expectations.ExpectedFile]:
    """Return the files that are late for the team's tables."""
    return expectations.late_files(Table.objects.with_role(user).filter(team=team))


@register.simple_tag
def held_files(user: User, team: Team | None = None) -> list[SentFile]:
    """Return the sent files that wait for the person's choice, in one team or in all of theirs, the oldest first."""
    held = SentFile.objects.reviewable_by(user).held().select_related("link__table").order_by("sent_at")
    return list(held.filter(link__table__team=team) if team else held)


@register.simple_tag
def held_count(user: User) -> int:
    """Return how many sent files wait for the person's choice. Every page asks, and mostly nobody has any."""
    held = SentFile.objects.held()
    return held.reviewable_by(user).count() if held.exists() else 0


@register.simple_tag
def sent_as(user: User, change: Change) -> SentFile | None:
    """Return the sent file that a change was made from, if there is one and the person reviews it."""
    if not (change.author and change.author.is_sender):
        return None
    return SentFile.objects.reviewable_by(user).filter(Q(change=change) | Q(draft__change=change)).first()
