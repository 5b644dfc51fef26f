"""Whom a request acts as, and the lookups that keep it to what that person may reach."""

from uuid import UUID

from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja.security import HttpBearer

from ingest.names import name_problem
from ingest.problems import Problem, Refusal
from scrydon.accounts import tokens
from scrydon.accounts.models import Role, Team, User
from scrydon.accounts.teams import require
from scrydon.tables.models import Change, Table
from scrydon.uploads.models import Draft


class TokenRequest(HttpRequest):
    """A request whose token has been checked. `auth` is the token's owner."""

    auth: User


class PersonalToken(HttpBearer):
    """Authentication by a personal token. A browser's session is ignored, so no other site can make it act."""

    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        """Return the token's owner, or None if the token is wrong or revoked."""
        return tokens.owner_of(token.strip())


def team_to_load_in(request: TokenRequest, slug: str) -> Team:
    """Return the team with this slug, provided that the person may load files in it."""
    if team := Team.objects.with_role(request.auth).filter(slug=slug).first():
        require(team, request.auth, Role.ANALYST)
        return team
    raise Refusal(Problem("no-such-team", f"You are in no team called {slug!r}.", "See /api/teams.", setting="team"))


def known_table(request: TokenRequest, team: str, name: str) -> Table:
    """Return a table that the person may see. A hidden one is refused in the same words as one that is absent."""
    visible = Table.objects.visible_to(request.auth).filter(team__slug=team)
    if not name_problem(name) and (table := visible.named(name).first()):
        return table
    fix = "See /api/tables. A load makes a new table only with create=true."
    raise Refusal(Problem("no-such-table", f"There is no table named {name!r} in {team!r}.", fix))


def own_draft(request: TokenRequest, draft_id: UUID) -> Draft:
    """Return one of the person's own drafts. Any other is a 404."""
    return get_object_or_404(Draft.objects.of(request.auth), pk=draft_id)


def known_change(request: TokenRequest, change_id: UUID) -> Change:
    """Return a change that the person made or may review. Any other is a 404."""
    return get_object_or_404(Change.objects.visible_to(request.auth), pk=change_id)
