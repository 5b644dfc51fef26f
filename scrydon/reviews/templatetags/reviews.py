"""Template tags that show reviews on the pages of other apps, which may not import this one."""

from datetime import date

from django import template
from django.utils import timezone

from scrydon.accounts.models import Team, User
from scrydon.reviews import comments, inbox, periodic
from scrydon.reviews.forms import AmendForm, ItemForm
from scrydon.reviews.models import Comment, Item
from scrydon.tables.models import Change
from scrydon.tables.reading import ChangeView
from scrydon.tables.records import Amendment

register = template.Library()


@register.simple_tag
def waiting_count(user: User) -> int:
    """Return how many changes wait for the person."""
    return inbox.count_waiting_for(user)


@register.simple_tag
def comment_threads(user: User, change: Change) -> list[tuple[str, list[Comment]]]:
    """Return the change's comments that the person may see, as pairs of a column and its thread."""
    return list(comments.threads(reader=user, change=change).items())


@register.simple_tag
def amendments_to(user: User, change: Change) -> list[Amendment]:
    """Return the reviewers' amendments to a change, as the person may see them."""
    return ChangeView(reader=user, change=change).amendments if change.amendments else []


@register.simple_tag
def item_form(item: Item) -> ItemForm:
    """Return the form for deciding an item."""
    return ItemForm(item)


@register.filter
def of_column(forms: dict[str, AmendForm], name: str) -> AmendForm | None:
    """Return the form for amending the named column, if its controls were open."""
    return forms.get(name)


@register.simple_tag
def review_due(team: Team) -> date | None:
    """Return the day on which the team's next review fell due, or None if it is not due yet."""
    last = team.reviews.signed().only("next_due", "team").first()
    return last.next_due if last and last.next_due and last.next_due <= timezone.localdate() else None


@register.simple_tag
def items_for_owners(team: Team) -> list[Item]:
    """Return the items of the team's open review that wait for an owner."""
    return periodic.items_for_owners(team)
