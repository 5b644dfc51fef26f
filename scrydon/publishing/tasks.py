"""Housekeeping for publications."""

from datetime import timedelta

from django.db import transaction

from scrydon.jobs.schedule import every, going_on_after_failure
from scrydon.publishing import publications
from scrydon.publishing.models import Publication


@every(timedelta(minutes=5))
def retry_failed() -> None:
    """Run the publications that failed, and those whose copy was written before its identity was kept."""
    for publication in Publication.objects.all():
        if (publication.problems or not publication.identity) and not publication.working:
            with going_on_after_failure("publication", publication.pk), transaction.atomic():
                publications.ask(publication)
