"""The background work on drafts."""

from datetime import timedelta

from scrydon.jobs.schedule import every, going_on_after_failure
from scrydon.tables.models import Status
from scrydon.uploads import checks, cleaning, confirming
from scrydon.uploads.models import Draft

every(timedelta(hours=1))(cleaning.sweep)


@every(timedelta(minutes=1))
def check_outdated_drafts() -> None:
    """Check again each draft whose table, team or uploader has changed. Looking at a draft never does."""
    for draft in Draft.objects.unfinished().exclude(change__status=Status.WAITING).light():
        with going_on_after_failure("draft", draft.pk):
            if not confirming.recover(draft).landed:
                checks.ensure_check(draft)
