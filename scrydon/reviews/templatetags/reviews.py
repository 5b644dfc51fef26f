"""For pages of the apps below this one, which cannot import it."""

from datetime import date

from django import template
from django.utils import timezone

from scrydon.accounts.models import Team, User
from scrydon.reviews import comments, inbox
from scrydon.reviews.forms import AmendForm, ItemForm
from scrydon.reviews.models import Comment, Item
from scrydon.tables.models import Change
from scrydon.tables.reading import ChangeView
from scrydon.tables.records import Amendment

register = template.Library()


@register.simple_tag
def waiting_count(user: User) -> int:
    return inbox.waiting_for(user).count()


@register.simple_tag
def comment_threads(user: User, change: Change) -> list[tuple[str, list[Comment]]]:
    return list(comments.threads(reader=user, change=change).items())


@register.simple_tag
def amendments_to(user: User, change: Change) -> list[Amendment]:
    return ChangeView(reader=user, change=change).amendments if change.amendments else []


@register.simple_tag
def item_form(item: Item) -> ItemForm:
    return ItemForm(item)


@register.filter
def of_column(forms: dict[str, AmendForm], name: str) -> AmendForm | None:
    return forms.get(name)


@register.simple_tag
def review_due(team: Team) -> date | None:
    """The day on which the team's next review fell due, once it has."""
    last = team.reviews.signed().only("next_due", "team").first()
    return last.next_due if last and last.next_due and last.next_due <= timezone.localdate() else None
