"""Making and finding teams, and setting their policies."""

from anyascii import anyascii
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.utils.text import slugify

from ingest.problems import Problem, Refusal
from scrydon import audit
from scrydon.accounts.models import Role, Team, User

FIRST_TEAM = "My team"


def require(team: Team, actor: User | None, at_least: Role) -> None:
    """Raise PermissionDenied unless the actor has this role in the team, or a higher one."""
    if not team.grants(actor, at_least):
        raise PermissionDenied(f"This needs the {at_least.slug} role in the team.")


def operator_team(name: str | None) -> Team:
    """Return the team that `--team` means: the one named, or else the only one, made if need be."""
    if not Team.objects.exists():
        with transaction.atomic():
            if not Team.objects.exists():
                return create(name=name or FIRST_TEAM, actor=None)
    teams = list(Team.objects.all())
    meant = teams if name is None else [team for team in teams if _slug(name) in (team.slug, _slug(team.name))]
    if len(meant) == 1:
        return meant[0]
    fix = f"Name one of these: {', '.join(team.slug for team in teams)}."
    if name is None:
        raise Refusal(Problem("which-team", "There are several teams.", fix, setting="team"))
    raise Refusal(Problem("no-such-team", f"There is no team called {name!r}.", fix, setting="team"))


def may_create(actor: User | None) -> bool:
    """Tell whether the actor may create a team.

    Only owners may, since a team's owner can invite strangers, who then see every public table.
    """
    return actor is None or Team.objects.with_role(actor, Role.OWNER).exists()


@transaction.atomic
def create(*, name: str, actor: User | None) -> Team:
    """Create a team, with the actor as its owner."""
    if not may_create(actor):
        raise PermissionDenied("Only an owner can create another team.")
    team = Team.objects.create(name=name.strip(), slug=_free_slug(name))
    if actor:
        team.memberships.create(user=actor, role=Role.OWNER)
    audit.record(action="team.created", actor=actor, team=team, subject=team)
    return team


@transaction.atomic
def update(*, team: Team, actor: User | None, **settings: str | bool) -> None:
    """Set a team's name and policies. Only owners may, so that an admin cannot lift the review that binds them."""
    require(team, actor, Role.OWNER)
    saved = Team.objects.select_for_update().get(pk=team.pk)
    changes = {key: (getattr(saved, key), value) for key, value in settings.items() if getattr(saved, key) != value}
    if "name" in changes:
        _free_slug(str(settings["name"]), but_for=team)  # The slug itself stays, since scripts name the team by it.
    Team.objects.filter(pk=team.pk).update(**settings)
    team.refresh_from_db()
    for key, (before, after) in changes.items():
        audit.record(
            action="team.changed", actor=actor, team=team, subject=team, setting=key, before=before, after=after
        )


def _slug(name: str) -> str:
    return slugify(anyascii(name))[:80]


def _free_slug(name: str, but_for: Team | None = None) -> str:
    slug = _slug(name)
    if not slug or len(name) > 80:
        raise Refusal(Problem("bad-team-name", "A team's name needs a letter or digit, and at most 80 characters."))
    if any(slug in (team.slug, _slug(team.name)) for team in Team.objects.all() if team != but_for):
        raise Refusal(Problem("team-name-taken", "Another team has that name.", "Choose a different one."))
    return slug
