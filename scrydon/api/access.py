"""Whom a request acts as, and the checks that keep it to what that person and their token may reach."""

from uuid import UUID

from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404
from ninja.security import HttpBearer

from ingest.names import name_problem
from ingest.problems import Problem, Refusal
from scrydon.accounts import tokens
from scrydon.accounts.models import Role, Team, User
from scrydon.accounts.teams import require
from scrydon.tables.models import Change, Table
from scrydon.uploads.models import Draft

READING_METHODS = ("GET", "HEAD")
READ_ONLY = Problem("token-read-only", "This token may only read.", "Create one that may also write, under API tokens.")
OUT_OF_SCOPE = Problem(
    "token-limited",
    "This token is limited to chosen tables, and the request is not about one of them.",
    "Use a token for all your tables.",
)


class TokenRequest(HttpRequest):
    """A request whose token has been checked. `auth` is the token's owner."""

    auth: User


class PersonalToken(HttpBearer):
    """Authentication by a personal token, which also holds the request to the token's scope.

    Every operation passes through here before it runs. A read-only token gets only GET, and a token for chosen tables
    gets only the addresses that name one of them, or a change or a draft of one. An operation can open itself further:

    - `only_reads` says that it changes nothing, although it is no GET.
    - `finds_tables` says that it names no table in its path, and finds them all through `request.auth`, whose
      `table_scope` the queries on tables, changes and drafts obey.

    A browser's session is ignored, so no other site can make it act.
    """

    def __init__(self, *, only_reads: bool = False, finds_tables: bool = False) -> None:
        super().__init__()
        self.only_reads, self.finds_tables = only_reads, finds_tables

    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        """Return the token's owner, or None if it is wrong or revoked. Raise a Refusal outside its scope."""
        if (found := tokens.use(token.strip())) is None:
            return None
        if found.read_only and not (self.only_reads or request.method in READING_METHODS):
            raise Refusal(READ_ONLY)
        if found.table_scope is not None:
            assert request.resolver_match is not None  # It is how the request came here.
            if not _subjects_of(found.user, request.resolver_match.kwargs) and not self.finds_tables:
                raise Refusal(OUT_OF_SCOPE)
        return found.user


def _subjects_of(user: User, path: dict[str, str]) -> list[Table | Change | Draft]:
    """Return the table, change or draft that a path names. One that is out of scope is refused as if it were absent."""
    subjects: list[Table | Change | Draft] = []
    if "table" in path:
        subjects.append(_table_named(user, path["team"], path["table"]))
    if "change_id" in path:
        subjects.append(get_object_or_404(Change.objects.visible_to(user).light(), pk=_id(path["change_id"])))
    if "draft_id" in path:
        subjects.append(get_object_or_404(Draft.objects.of(user).light(), pk=_id(path["draft_id"])))
    return subjects


def _id(text: str) -> UUID:
    try:
        return UUID(text)
    except ValueError:
        raise Http404 from None


def team_to_load_in(request: TokenRequest, slug: str) -> Team:
    """Return the team with this slug, provided that the person may load files in it."""
    require(team := own_team(request, slug), request.auth, Role.ANALYST)
    return team


def own_team(request: TokenRequest, slug: str) -> Team:
    """Return the team with this slug, provided that the person is in it."""
    if team := Team.objects.with_role(request.auth).filter(slug=slug).first():
        return team
    raise Refusal(Problem("no-such-team", f"You are in no team called {slug!r}.", "See /api/teams.", setting="team"))


def known_table(request: TokenRequest, team: str, name: str) -> Table:
    """Return a table that the person may see. A hidden one is refused in the same words as one that is absent."""
    return _table_named(request.auth, team, name)


def _table_named(user: User, team: str, name: str) -> Table:
    visible = Table.objects.visible_to(user).filter(team__slug=team)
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
