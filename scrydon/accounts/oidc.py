"""Signing in through OpenID Connect. Only loaded when a provider is configured.

allauth speaks the protocol; none of its pages is served. A person is known by the provider's id for them alone, never
by a name or an email address, which anyone may be able to choose there.
"""

import logging
import re
from itertools import chain, count
from typing import Any

from allauth.account.utils import get_next_redirect_url
from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter, get_adapter
from allauth.socialaccount.models import SocialLogin
from allauth.socialaccount.providers.openid_connect import views
from csp.decorators import csp_replace
from django.conf import settings
from django.contrib import auth, messages
from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from jwt import InvalidIssuerError
from requests import RequestException

from scrydon import audit
from scrydon.accounts import credentials
from scrydon.accounts.forms import ConfirmedForm
from scrydon.accounts.models import User

VERIFIED_CLAIMS = ("email_verified", "xms_edov")
"""The claims that say whether an email address is verified. The second is Entra ID's, and is sent only on request."""

logger = logging.getLogger(__name__)


@login_not_required
def start(request: HttpRequest, process: str = "login") -> HttpResponse:
    """Send the browser to the provider, to sign in or to connect an identity."""
    provider = get_adapter().get_provider(request, settings.OIDC_ID)
    try:
        response: HttpResponse = provider.redirect(request, process, get_next_redirect_url(request))
    except RequestException as error:
        return _failed(request, _cause_of(error))
    return response


@login_not_required
def callback(request: HttpRequest, provider_id: str) -> HttpResponse:
    """Take the provider's answer. allauth fetches the provider's configuration before it begins to handle errors."""
    try:
        response: HttpResponse = views.callback(request, provider_id)
    except RequestException as error:
        return _failed(request, _cause_of(error))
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
        answers = sociallogin.account.extra_data
        if answers.get("id_token", {}).get("sub") != answers["userinfo"].get("sub"):  # OpenID Connect Core, 5.3.2.
            cause = "The ID token is missing, or is about another person than the provider's UserInfo."
            raise ImmediateHttpResponse(_failed(request, cause))
        arrive = _connected if sociallogin.state["process"] == "connect" else _signed_in
        raise ImmediateHttpResponse(arrive(request, sociallogin))

    def on_authentication_error(
        self, request: HttpRequest, *details: Any, exception: Exception | None = None, **more: Any
    ) -> None:
        """Tell the person that single sign-on did not work, and the log why."""
        if exception:
            cause = _cause_of(exception)
        elif "error" in request.GET:
            cause = _refusal(request.GET["error"], request.GET.get("error_description", ""))
        else:
            cause = "The answer belongs to no sign-in that this browser began in the last ten minutes."
        raise ImmediateHttpResponse(_failed(request, cause))


def _signed_in(request: HttpRequest, login: SocialLogin) -> HttpResponse:
    user = login.user if login.is_existing else _new_user(login)
    if not (user.email or user.has_usable_password()) and (email := _email_of(login)):
        credentials.set_email(email=email, actor=user)  # Without a password, they could not enter it themselves.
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
        messages.success(request, "You can now sign in to this account with single sign-on.")
    return redirect("accounts:account")


@transaction.atomic
def _new_user(login: SocialLogin) -> User:
    """Make an account for an identity, in no team and with no password."""
    claims = _claims_of(login)
    called = (
        claims.get("preferred_username") or str(claims.get("email", "")).partition("@")[0] or claims.get("name", "")
    )
    wanted = User.normalize_username(str(called))
    stem = re.sub(r"[^\w.@+-]+", "-", wanted)[:140] or "person"
    names = chain([stem], (f"{stem}-{number}" for number in count(2)))
    user = User(username=next(name for name in names if not User.objects.named(name)), email=_email_of(login))
    user.set_unusable_password()
    user.save()
    _attach(login, user)
    return user


def _claims_of(login: SocialLogin) -> dict[str, Any]:
    """Return what the provider says about the person. Entra ID has their username in the ID token alone."""
    answers = login.account.extra_data
    return {
        name: value for part in ("id_token", "userinfo") for name, value in answers[part].items() if value is not None
    }


def _email_of(login: SocialLogin) -> str:
    """Return the person's address, unless the provider says that it is not verified.

    Entra ID says nothing either way. The address only gets notices: it opens no account, and resets no password here.
    """
    claims = _claims_of(login)
    email = str(claims.get("email", ""))
    try:
        validate_email(email)
    except ValidationError:
        return ""
    is_doubted = any(str(claims.get(name)).lower() in ("false", "0") for name in VERIFIED_CLAIMS)
    return "" if is_doubted or len(email) > 254 else email


@transaction.atomic
def _attach(login: SocialLogin, user: User) -> None:
    login.account.user = user
    login.account.save()
    audit.record(action="account.connected", actor=user, team=None, subject=user)


def _cause_of(error: Exception) -> str:
    """Say what went wrong, without the error's own text, which can quote a token or a person's name."""
    if isinstance(error, RequestException):
        outcome = type(error).__name__ if error.response is None else f"status {error.response.status_code}"
        return f"The provider could not be reached, or did not answer as one ({outcome}). Check SCRYDON_OIDC_ISSUER."
    if isinstance(error.__cause__, InvalidIssuerError):
        return "The ID token is from another issuer than the provider names. SCRYDON_OIDC_ISSUER must name one tenant."
    if error.__cause__:
        return f"The ID token was refused ({type(error.__cause__).__name__}). Check the client's id and the clock."
    code = re.search(r'"error":\s*"(\w+)"', str(error))  # allauth passes the provider's answer on only as text.
    return _refusal(code[1] if code else "", str(error))


def _refusal(code: str, description: str) -> str:
    """Word the provider's refusal by its OAuth code, and by Entra ID's own number if it has one."""
    codes = [*re.findall(r"\A[a-z_]{1,40}\Z", code), *re.findall(r"AADSTS\d{1,10}", description)[:1]]
    fix = " SCRYDON_OIDC_CLIENT_SECRET may be wrong or expired." if code.endswith("_client") else ""
    return f"The provider refused ({', '.join(codes) or 'no reason given'}).{fix}"


def _failed(request: HttpRequest, cause: str) -> HttpResponse:
    logger.warning("Single sign-on failed. %s", cause)
    messages.error(request, "Single sign-on was cancelled or did not work. Try again, or tell Scrydon's operator.")
    return redirect("accounts:account" if request.user.is_authenticated else "accounts:sign_in")


urlpatterns = [
    path("", start, name="oidc_start"),
    path("connect/", connect, name="oidc_connect"),
    path("callback/", callback, {"provider_id": settings.OIDC_ID}, name="openid_connect_callback"),
]
