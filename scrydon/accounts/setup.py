"""The first owner, made through a link that the server prints."""

from django.db import transaction
from django.utils.crypto import constant_time_compare, salted_hmac

from ingest.problems import Problem, Refusal
from scrydon.accounts import links, members, teams
from scrydon.accounts.models import Membership, Role, Team, User


def is_done() -> bool:
    """Tell whether any team has an owner."""
    return Membership.objects.filter(role=Role.OWNER).exists()


def link() -> str | None:
    """Return the link that makes the first owner, or None if there is an owner already."""
    return None if is_done() else links.absolute("accounts:set_up", _secret())


def accepts(secret: str) -> bool:
    """Tell whether this is the secret of the set-up link, and the link is still unused."""
    return constant_time_compare(secret, _secret()) and not is_done()


def _secret() -> str:
    """Return the link's secret. It is derived from the secret key, so every process and every restart agrees on it."""
    return salted_hmac("scrydon.setup", "", algorithm="sha256").hexdigest()[:32]


@transaction.atomic
def complete(*, owner: User, team_name: str) -> None:
    """Save the new owner. A team that the command line has made already is adopted, with its tables."""
    team = Team.objects.select_for_update().order_by("pk").first() or teams.create(name=team_name, actor=None)
    if is_done():
        raise Refusal(Problem("link-used", "This link has just been used.", "Sign in instead."))
    owner.save()
    members.add(team=team, user=owner, role=Role.OWNER, actor=None)
    teams.update(team=team, actor=owner, name=team_name)
