"""The pages that someone sees before they are signed in."""

from typing import cast

from django.conf import settings
from django.contrib import auth, messages
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import LoginView
from django.forms import Form
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from scrydon.accounts import credentials, forms, invitations, members, setup
from scrydon.accounts.middleware import CURRENT_TEAM
from scrydon.accounts.models import Team, User
from scrydon.forms.repeats import status_of, when_repeated

sign_in = LoginView.as_view(
    template_name="accounts/sign_in.html",
    authentication_form=forms.SignInForm,
    extra_context={"is_set_up": setup.is_done},
)


@login_not_required
@require_POST
def sign_out(request: HttpRequest) -> HttpResponse:
    """End the session."""
    auth.logout(request)
    return redirect("accounts:sign_in")


def _enter_again(request: HttpRequest, secret: str, user_id: int | None = None) -> HttpResponse:
    """Answer a repeat of a form that signed somebody in. Their browser may never have received the first answer."""
    username = User.objects.get(pk=user_id).username if user_id else request.POST.get("username", "").strip()
    password = request.POST.get("new_password" if user_id else "password")
    if password and (user := auth.authenticate(request, username=username, password=password)):
        return _enter(request, user)
    return redirect("/")


@login_not_required
@when_repeated(_enter_again)
def set_up(request: HttpRequest, secret: str) -> HttpResponse:
    """Make the first owner, for someone who has the set-up link."""
    if not setup.accepts(secret):
        return _expired(request)
    form = forms.SetUpForm(request.POST or None, initial={"team_name": Team.objects.order_by("pk").first()})
    if form.is_valid():
        with forms.showing_refusal(form, "team_name"):
            owner = form.user()
            setup.complete(owner=owner, team_name=form.cleaned_data["team_name"])
            return _enter(request, owner)
    return render(request, "accounts/set_up.html", {"form": form}, status=status_of(form))


@login_not_required
@when_repeated(_enter_again)
def join(request: HttpRequest, secret: str) -> HttpResponse:
    """Accept an invitation, making an account first if the person is not signed in."""
    if not (invitation := invitations.find(secret)):
        return _expired(request)
    known = request.user if isinstance(request.user, User) else None
    returning = known is not None and members.left_at(known, invitation.team) is not None
    data = request.POST if request.method == "POST" else None
    form = Form(data) if known else forms.NewUserForm(data, initial={"email": invitation.email})
    if form.is_valid():
        with forms.showing_refusal(form):
            user = known or cast(forms.NewUserForm, form).user()
            invitations.accept(invitation=invitation, actor=user)
            if returning:  # Their other sessions have just ended.
                auth.update_session_auth_hash(request, user)
            response = redirect("/") if known else _enter(request, user)
            request.session[CURRENT_TEAM] = invitation.team_id
            return response
    context = {"form": form, "invitation": invitation, "returning": returning}
    return render(request, "accounts/join.html", context, status=status_of(form))


@login_not_required
def forgotten_password(request: HttpRequest) -> HttpResponse:
    """Offer to email a reset link, if the site sends email."""
    form = forms.ForgottenPasswordForm(request.POST or None) if settings.SENDS_EMAIL else None
    if form and form.is_valid():
        credentials.email_reset_links(email=form.cleaned_data["email"])
        messages.success(request, "If an account has that address, a link is on its way.")
        return redirect("accounts:sign_in")
    return render(request, "accounts/forgotten_password.html", {"form": form})


@login_not_required
@when_repeated(_enter_again)
def reset_password(request: HttpRequest, user_id: int, secret: str) -> HttpResponse:
    """Let someone who has a reset link choose a new password, and sign them in."""
    user = User.objects.filter(pk=user_id).first()
    if user is None or not credentials.reset_secrets.check_token(user, secret):
        return _expired(request)
    form = forms.ResetPasswordForm(request.POST or None)
    if form.is_valid():
        credentials.set_password(password=form.cleaned_data["new_password"], actor=user, forgotten=True)
        return _enter(request, user)
    return render(request, "accounts/reset_password.html", {"form": form, "account": user}, status=status_of(form))


def _enter(request: HttpRequest, user: User) -> HttpResponse:
    auth.login(request, user, backend="django.contrib.auth.backends.ModelBackend")
    return redirect("/")


def _expired(request: HttpRequest) -> HttpResponse:
    return render(request, "accounts/link_expired.html", status=404)
