"""Every page needs a signed-in person and is seen from one of their teams."""

from collections.abc import Callable
from typing import Any

from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.utils.cache import add_never_cache_headers
from django.utils.deprecation import MiddlewareMixin
from django_htmx.middleware import HtmxDetails

from scrydon.accounts.models import Role, Team, User

View = Callable[..., HttpResponseBase]
CURRENT_TEAM = "team"


class TeamRequest(HttpRequest):
    """What a view that needs a login receives."""

    user: User
    team: Team
    role: Role
    teams: list[Team]
    htmx: HtmxDetails


class SignInMiddleware(LoginRequiredMiddleware):
    """Middleware that requires a signed-in person for every view that does not say otherwise."""

    def handle_no_permission(self, request: HttpRequest, view_func: View) -> Any:
        """Send a browser to the sign-in page, and answer a script with status 401."""
        # A script would follow the redirect and take the sign-in page for its answer.
        if "HX-Request" in request.headers or request.headers.get("Sec-Fetch-Mode") in ("cors", "same-origin"):
            return HttpResponse("Sign in again.", status=401)
        return super().handle_no_permission(request, view_func)


class TeamMiddleware(MiddlewareMixin):
    """Sets `request.team` to the team that the address names with `?team=`, or else to the one last worked in.

    All of a browser's tabs share the session, so a link or form that means the team on its page must name it.
    """

    def process_view(self, request: TeamRequest, view: View, *arguments: object) -> HttpResponse | None:
        """Put the person's teams, the current team and their role in it on the request."""
        if not request.user.is_authenticated:
            return None
        memberships = list(request.user.memberships.select_related("team").order_by("pk"))
        if not memberships:
            return (
                render(request, "accounts/no_team.html", status=403) if getattr(view, "login_required", True) else None
            )
        if "team" in request.GET and not getattr(view, "csrf_exempt", False):  # The API does not use the session.
            named = next((each for each in memberships if each.team.slug == request.GET["team"]), None)
            if named is None:
                raise Http404
            if request.session.get(CURRENT_TEAM) != named.team_id:
                request.session[CURRENT_TEAM] = named.team_id
        chosen = request.session.get(CURRENT_TEAM)
        current = next((each for each in memberships if each.team_id == chosen), memberships[0])
        request.team, request.role = current.team, Role(current.role)
        request.teams = [each.team for each in memberships]
        return None

    def process_response(self, request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
        """Keep the response out of caches, unless the view has said how it may be cached."""
        if "Cache-Control" not in response:  # Or the Back button would show data after signing out.
            add_never_cache_headers(response)
        return response
