"""The signals about members."""

from django.dispatch import Signal

giving_role = Signal()
"""This is sent with `team`, `role`, `before` and `actor` before an admin invites someone or gives them a role.

`before` is the role that the person has until then, if any. A receiver may raise a Refusal.
"""
