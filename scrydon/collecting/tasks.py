"""The background work on upload links, sent files and expected files."""

from datetime import timedelta

from scrydon.collecting import expectations, following, reviewing, upload_links
from scrydon.collecting.models import SentFile
from scrydon.jobs.schedule import every, going_on_after_failure
from scrydon.tables.models import Status

every(timedelta(minutes=10))(expectations.remind)
every(timedelta(minutes=10))(following.sweep)
every(timedelta(minutes=1))(upload_links.end_lapsed)


@every(timedelta(minutes=1))
def bring_files_to_review() -> None:
    """Look again at each sent file that has no change waiting. What was in its way may have gone from the table."""
    for sent in SentFile.objects.undecided().exclude(draft__change__status=Status.WAITING):
        with going_on_after_failure("sent file", sent.pk):
            reviewing.bring_to_review(sent_id=str(sent.pk))
