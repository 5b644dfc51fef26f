"""The forms for signing in, and for accounts, invitations and teams."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from django import forms
from django.contrib.auth.forms import AuthenticationForm
from django.contrib.auth.password_validation import validate_password

from ingest.problems import Refusal
from scrydon.accounts.models import Role, Team, User
from scrydon.forms.stale import EditForm

LIFETIMES = {"7": "In a week", "30": "In 30 days", "90": "In 90 days", "365": "In a year"}
"""How long a token or a spreadsheet link can last, in days."""
_ACCESS = [("false", "Read and write"), ("true", "Only read")]


@contextmanager
def showing_refusal(form: forms.BaseForm, field: str | None = None) -> Iterator[None]:
    """Show a Refusal that the block raises as an error of the form, or of one of its fields."""
    try:
        yield
    except Refusal as refusal:
        form.add_error(field, str(refusal))


def _password(label: str, autocomplete: str, **options: Any) -> forms.CharField:
    widget = forms.PasswordInput({"autocomplete": autocomplete})
    return forms.CharField(label=label, strip=False, widget=widget, **options)


def _new_password(label: str) -> forms.CharField:
    return _password(label, "new-password", validators=[validate_password], help_text="At least 8 characters.")


class SignInForm(AuthenticationForm):
    """The form for signing in with a username and a password."""

    error_messages = AuthenticationForm.error_messages | {"invalid_login": "That username and password do not match."}


class NewUserForm(forms.Form):
    """The form for making an account."""

    username = forms.CharField(
        max_length=150,
        validators=User._meta.get_field("username").validators,
        widget=forms.TextInput({"autocomplete": "username", "autocapitalize": "none", "autofocus": True}),
    )
    email = forms.EmailField(required=False, max_length=254, help_text="Optional. For reviews and password resets.")
    password = _new_password("Password")

    def clean_username(self) -> str:
        """Return the username in its normal form, unless it is taken."""
        username = User.normalize_username(self.cleaned_data["username"])
        if User.objects.filter(username=username).exists():
            raise forms.ValidationError("That username is taken.")
        return username

    def user(self) -> User:
        """Return the new account, which is not yet saved."""
        user = User(username=self.cleaned_data["username"], email=self.cleaned_data["email"])
        user.set_password(self.cleaned_data["password"])
        return user


class NewTeamForm(forms.Form):
    """The form that names a new team."""

    team_name = forms.CharField(max_length=80)


class SetUpForm(NewTeamForm, NewUserForm):
    """The form that makes the first owner and names their team."""


class ForgottenPasswordForm(forms.Form):
    """The form that asks for a reset link by email."""

    email = forms.EmailField(max_length=254)


class ResetPasswordForm(forms.Form):
    """The form for choosing a new password after following a reset link."""

    new_password = _new_password("New password")


class ConfirmedForm(forms.Form):
    """A form that asks for the password, so that an unattended browser is not enough to take the account."""

    current_password = _password("Current password", "current-password")

    def __init__(self, user: User, data: Any, **options: Any) -> None:
        super().__init__(data, **options)
        self.user = user

    def clean_current_password(self) -> None:
        """Refuse any password but the person's own."""
        if not self.user.check_password(self.cleaned_data["current_password"]):
            raise forms.ValidationError("That is not your password.")


class PasswordForm(ResetPasswordForm, ConfirmedForm):
    """The form for changing one's password."""


class EmailForm(EditForm, ConfirmedForm):
    """The form for changing one's email address."""

    email = forms.EmailField(required=False, max_length=254)
    field_order = ["email"]


def _days(text: str) -> timedelta:
    return timedelta(days=int(text))


class LinkForm(forms.Form):
    """The form for a new spreadsheet link. Its secret travels in workbooks, so it always expires."""

    name = forms.CharField(max_length=80, label="What is it for?")
    lifetime = forms.TypedChoiceField(label="Expires", choices=LIFETIMES, coerce=_days, initial="90")


class TokenForm(forms.Form):
    """The form for a new API token. Its cleaned data are arguments of `tokens.create`."""

    name = forms.CharField(max_length=80, label="What is it for?")
    read_only = forms.BooleanField(label="It may", required=False, widget=forms.Select(choices=_ACCESS))
    lifetime = forms.TypedChoiceField(
        label="Expires",
        choices=LIFETIMES | {"": "Never"},
        coerce=_days,
        empty_value=None,
        required=False,
        initial="365",
    )
    table_ids = forms.MultipleChoiceField(
        label="If you tick none, the token works for all your tables, including future ones.",
        required=False,
        widget=forms.CheckboxSelectMultiple,
        error_messages={"invalid_choice": "One of the tables that you ticked is no longer there. Choose again."},
    )

    def __init__(self, table_names: dict[str, str], data: Any = None) -> None:
        super().__init__(data)
        self.fields["table_ids"].choices = table_names  # type: ignore[attr-defined]

    def clean_table_ids(self) -> list[str] | None:
        """Return the ids of the ticked tables, or None for no limit."""
        return self.cleaned_data["table_ids"] or None


class RoleForm(forms.Form):
    """The form for choosing a member's role."""

    role = forms.TypedChoiceField(choices=Role.choices, coerce=lambda value: Role(int(value)), initial=Role.ANALYST)


class InvitationForm(RoleForm):
    """The form for inviting someone, in one of the roles that the inviter may give."""

    email = forms.EmailField(required=False, max_length=254, label="Email (optional)")
    field_order = ["email"]

    def __init__(self, roles: list[Role], data: Any) -> None:
        super().__init__(data)
        self.fields["role"].widget.choices = [(role.value, role.label) for role in roles]


class TeamForm(EditForm, forms.ModelForm):  # type: ignore[type-arg]
    """The form for a team's name and policies."""

    class Meta:
        model = Team
        fields = ["name", "review_policy", "four_eyes", "new_columns", "type_drift"]
        labels = {
            "name": "Team name",
            "review_policy": "Changes that need an admin’s review",
            "four_eyes": "Four eyes: admins and owners need a review too",
            "new_columns": "If a later file has new columns",
            "type_drift": "If a later file does not fit a type",
        }
        help_texts = {
            "review_policy": (
                "A change is risky if it adds sensitive data, lowers a level, changes a type or key, or "
                "replaces, deletes or restores rows."
            ),
            "four_eyes": "The team then needs two admins or owners, and only owners can make analysts.",
            "type_drift": "A table can override these two settings, and a column can override the one about types.",
        }
