from django.apps import AppConfig


class FormsConfig(AppConfig):
    name = "scrydon.forms"
    label = "scrydon_forms"  # Django's own `django.forms` has the plain label.
