"""The Django app of the rule for forms."""

from django.apps import AppConfig


class FormsConfig(AppConfig):
    """The app's configuration, which gives it a label of its own."""

    name = "scrydon.forms"
    label = "scrydon_forms"  # Django's own `django.forms` has the plain label.
