"""The Django app of accounts."""

from django.apps import AppConfig
from django.contrib.auth.signals import user_logged_in, user_login_failed


class AccountsConfig(AppConfig):
    """The app's configuration."""

    name = "scrydon.accounts"

    def ready(self) -> None:
        """Have every sign-in recorded, whether it succeeds or fails."""
        from scrydon.accounts import sign_ins

        user_logged_in.connect(sign_ins.record_success)
        user_login_failed.connect(sign_ins.record_failure)
