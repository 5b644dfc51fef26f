"""Signing in through OpenID Connect. Only loaded when a provider is configured.

allauth speaks the protocol; none of its pages is served. A person is known by the provider's id for them alone, never
by a name or an email address, which anyone may be able to choose there.
"""

import re
from itertools import chain, count
from typing import Any

from allauth.account.utils import get_next_redirect_url
from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter, get_adapter
from allauth.socialaccount.models import SocialLogin
from allauth.socialaccount.providers.openid_connect.views import callback
from csp.decorators import csp_replace
from django.conf import settings
from django.contrib import auth, messages
from django.contrib.auth.decorators import login_not_required
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from requests import RequestException

from scrydon import audit
from scrydon.accounts.forms import ConfirmedForm
from scrydon.accounts.models import User


@login_not_required
def start(request: HttpRequest, process: str = "login") -> HttpResponse:
    """Send the browser to the provider, to sign in or to connect an identity."""
    provider = get_adapter().get_provider(request, settings.OIDC_ID)
    try:
        response: HttpResponse = provider.redirect(request, process, get_next_redirect_url(request))
    except RequestException:
        return _failed(request)
    return response


# Browsers hold the redirect to `form-action` too, and only the provider knows where it leads.
@csp_replace({"form-action": None})
def connect(request: HttpRequest) -> HttpResponse:
    """Ask for the person's password, and then connect an identity at the provider to their account."""
    assert isinstance(request.user, User)
    form = ConfirmedForm(request.user, request.POST or None)
    return start(request, "connect") if form.is_valid() else render(request, "accounts/connect.html", {"form": form})


class Adapter(DefaultSocialAccountAdapter):  # type: ignore[misc]
    """The hooks by which Scrydon takes over from allauth once the provider has answered."""

    def pre_social_login(self, request: HttpRequest, sociallogin: SocialLogin) -> None:
        """Sign the person in, or connect their identity, in place of allauth's own handling."""
        arrive = _connected if sociallogin.state["process"] == "connect" else _signed_in
        raise ImmediateHttpResponse(arrive(request, sociallogin))

    def on_authentication_error(self, request: HttpRequest, *details: Any, **more: Any) -> None:
        """Tell the person that single sign-on did not work."""
        raise ImmediateHttpResponse(_failed(request))


def _signed_in(request: HttpRequest, login: SocialLogin) -> HttpResponse:
    user = login.user if login.is_existing else _new_user(login)
    auth.login(request, user, backend="django.contrib.auth.backends.ModelBackend")
    return redirect(login.state.get("next") or "/")


def _connected(request: HttpRequest, login: SocialLogin) -> HttpResponse:
    """Connect an identity to the signed-in account.

    The state, and so the confirmed password, belongs to this session.
    """
    assert isinstance(request.user, User)
    if login.is_existing and login.user != request.user and login.user.memberships.exists():
        messages.error(request, "That identity already signs in to another account.")
    else:  # An account with no team is what trying single sign-on before connecting it leaves behind.
        _attach(login, request.user)
        messages.success(request, "Single sign-on now leads to this account.")
    return redirect("accounts:account")


@transaction.atomic
def _new_user(login: SocialLogin) -> User:
    """Make an account for an identity, in no team and with no password."""
    wanted = User.normalize_username(login.user.username or login.user.email.partition("@")[0])
    stem = re.sub(r"[^\w.@+-]+", "-", wanted)[:140] or "person"
    names = chain([stem], (f"{stem}-{number}" for number in count(2)))
    email = next((each.email for each in login.email_addresses if each.verified and each.email == login.user.email), "")
    user = User(username=next(name for name in names if not User.objects.named(name)), email=email)
    user.set_unusable_password()
    user.save()
    _attach(login, user)
    return user


@transaction.atomic
def _attach(login: SocialLogin, user: User) -> None:
    login.account.user = user
    login.account.save()
    audit.record(action="account.connected", actor=user, team=None, subject=user)


def _failed(request: HttpRequest) -> HttpResponse:
    messages.error(request, "Single sign-on was cancelled or did not work. Try again, or tell the operator.")
    return redirect("accounts:account" if request.user.is_authenticated else "accounts:sign_in")


urlpatterns = [
    path("", start, name="oidc_start"),
    path("connect/", connect, name="oidc_connect"),
    path("callback/", callback, {"provider_id": settings.OIDC_ID}, name="openid_connect_callback"),
]
