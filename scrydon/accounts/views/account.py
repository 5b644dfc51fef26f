"""A person's own email address, password and API tokens."""

from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.db.models.functions import Lower
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from scrydon.accounts import credentials, forms, tokens
from scrydon.accounts.middleware import TeamRequest
from scrydon.accounts.models import Team
from scrydon.forms.repeats import secret_for, status_of, when_repeated


def account(request: TeamRequest) -> HttpResponse:
    """Show and save the forms for the person's email address and password."""
    user, sent = request.user, {request.POST.get("form"): request.POST}
    email = forms.EmailForm(user, sent.get("email"), prefix="email", initial={"email": user.email})
    password = forms.PasswordForm(user, sent.get("password"))
    if email.is_valid():
        if "email" in email.changes:
            credentials.set_email(email=email.cleaned_data["email"], actor=user)
        messages.success(request, "Your email address is saved.")
    elif password.is_valid():
        credentials.set_password(password=password.cleaned_data["new_password"], actor=user)
        update_session_auth_hash(request, user)
        messages.success(request, "Your password is changed, and you are signed out everywhere else.")
    else:
        return render(request, "accounts/account.html", {"email_form": email, "password_form": password})
    return redirect("accounts:account")


def _show_token_again(request: TeamRequest) -> HttpResponse:
    secret = tokens.made_with(secret_for(request), request.user)
    if secret is None:
        messages.warning(request, "You already made a token with this form, and it has since been revoked.")
    return _token_page(request, secret=secret)


@when_repeated(_show_token_again)
def token_list(request: TeamRequest) -> HttpResponse:
    """List the person's API tokens, and make a new one when the form is sent."""
    form = forms.TokenForm(_table_names(request), request.POST or None)
    if form.is_valid():  # Shown without a redirect, which would mean keeping the secret somewhere.
        secret = tokens.create(actor=request.user, random_part=secret_for(request), **form.cleaned_data)
        return _token_page(request, secret=secret)
    return _token_page(request, form)


def _table_names(request: TeamRequest) -> dict[str, str]:
    """Return the names of the tables of the person's teams, by id. With several teams, each names its team too."""
    tables = Team.objects.with_role(request.user).filter(tables__isnull=False).order_by("name", Lower("tables__name"))
    return {
        str(pk): name if len(request.teams) == 1 else f"{team} / {name}"
        for pk, team, name in tables.values_list("tables__id", "name", "tables__name")
    }


def _token_page(request: TeamRequest, form: forms.TokenForm | None = None, secret: str | None = None) -> HttpResponse:
    names = _table_names(request)
    form = form or forms.TokenForm(names)
    listed = [
        (token, [names.get(pk, "a table outside your teams, or purged") for pk in token.table_ids or ()])
        for token in request.user.tokens.order_by("-pk")
    ]
    context = {"form": form, "secret": secret, "tokens": listed}
    return render(request, "accounts/tokens.html", context, status=status_of(form))


@require_POST
def revoke_token(request: TeamRequest, token_id: int) -> HttpResponse:
    """Revoke one of the person's own tokens."""
    tokens.revoke(token=get_object_or_404(request.user.tokens, pk=token_id, is_link=False), actor=request.user)
    messages.success(request, "The token is revoked.")
    return redirect("accounts:tokens")
