"""Housekeeping for forms."""

from datetime import timedelta

from django.utils import timezone

from scrydon.forms.models import Submission
from scrydon.jobs.schedule import every

REMEMBERED_FOR = timedelta(days=1)


@every(timedelta(days=1))
def forget_old_submissions() -> None:
    """Delete the records of forms that were sent too long ago to be repeated."""
    Submission.objects.filter(created_at__lte=timezone.now() - REMEMBERED_FOR).delete()
