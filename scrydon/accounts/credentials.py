"""Passwords and email addresses. Only a person and the operator can change them: no role in a team can, because the
account may hold rights in other teams."""

from datetime import datetime, timedelta

from axes.utils import reset as lift_lockout
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.db import transaction
from django.utils import timezone

from scrydon import audit
from scrydon.accounts import links, mail, tokens
from scrydon.accounts.models import User
from scrydon.audit.models import Entry

RESET_EMAIL_EVERY = timedelta(minutes=5)


class _ResetSecrets(PasswordResetTokenGenerator):
    """The secrets of reset links, which also stop working when the person is signed out everywhere."""

    def _make_hash_value(self, user: User, timestamp: int) -> str:
        signed_out = user.signed_out_at.timestamp() if user.signed_out_at else ""
        return f"{super()._make_hash_value(user, timestamp)}{signed_out}"


reset_secrets = _ResetSecrets()


@transaction.atomic
def set_password(*, password: str, actor: User, forgotten: bool = False) -> None:
    """Set a person's password, which ends their other sessions.

    If it was `forgotten`, their tokens are revoked too, since the account may have been stolen.
    """
    actor.set_password(password)
    actor.save(update_fields=["password"])
    audit.record(action="password.reset" if forgotten else "password.changed", actor=actor, team=None, subject=actor)
    if forgotten:
        lift_lockout(username=actor.username)
        for token in actor.tokens.all():
            tokens.revoke(token=token, actor=actor)


@transaction.atomic
def set_email(*, email: str, actor: User) -> None:
    """Set a person's own email address."""
    actor.email = email
    actor.save(update_fields=["email"])
    audit.record(action="email.changed", actor=actor, team=None, subject=actor)


@transaction.atomic
def end_old_access(*, user: User, left_at: datetime) -> None:
    """End the tokens that someone had when they left a team, and with them their sessions and reset links."""
    user.signed_out_at = timezone.now()
    user.save(update_fields=["signed_out_at"])
    lapsed = list(user.tokens.filter(created_at__lte=left_at))
    for token in lapsed:
        audit.record(action="token.lapsed", actor=None, team=None, subject=user)
        token.delete()
    if lapsed:
        body = f"{user} has joined a team again, so the API tokens from before leaving no longer work. Make new ones:"
        link = links.absolute("accounts:tokens")
        mail.send(to=[user.email], subject="Your old Scrydon API tokens are revoked", body=f"{body}\n\n{link}\n")


def issue_reset_link(*, user: User) -> str:
    """Return a link that resets a person's password, for the operator to hand over."""
    audit.record(action="password.link_issued", actor=None, team=None, subject=user)
    return _reset_link(user)


def _reset_link(user: User) -> str:
    return links.absolute("accounts:reset_password", user.pk, reset_secrets.make_token(user))


@transaction.atomic
def email_reset_links(*, email: str) -> None:
    """Email a reset link for each account that has this address and a password, unless one was sent just now."""
    recent = Entry.objects.filter(action="password.link_emailed", at__gt=timezone.now() - RESET_EMAIL_EVERY)
    for user in User.objects.filter(email__iexact=email):
        if not user.has_usable_password():
            continue  # A password would let them in after single sign-on has stopped doing so.
        if not recent.about(user).exists():  # Anyone can ask, so the form must not be a way to flood an inbox.
            audit.record(action="password.link_emailed", actor=None, team=None, subject=user)
            link = _reset_link(user)
            body = f"Choose a new password for {user} within a day:\n\n{link}\n\nIf you did not ask, do nothing.\n"
            mail.send(to=[user.email], subject="Reset your Scrydon password", body=body)
