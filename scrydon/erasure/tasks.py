"""The housekeeping that sees every erasure through."""

from datetime import timedelta

from django_tasks_db.models import DBTaskResult

from scrydon.accounts.models import Team
from scrydon.erasure.models import Erasure
from scrydon.jobs.schedule import every, going_on_after_failure
from scrydon.locks import locked


@every(timedelta(minutes=1))
def resume_erasures() -> None:
    """Queue each unfinished erasure whose job has given up, and remove the pads that a crash has left."""
    from scrydon.erasure import job, sealing  # They bring all that can hold a person, which most runs do not need.

    for erasure in Erasure.objects.filter(finished_at=None):
        if not DBTaskResult.objects.filter(args_kwargs__kwargs__arguments__erasure_id=str(erasure.pk)).exists():
            with going_on_after_failure("erasure", erasure.pk):
                job.enqueue(erasure)
    pads = [path.name for path in sealing.folder().iterdir()] if sealing.folder().exists() else []
    for team_id in Team.objects.values_list("pk", flat=True) if pads else ():
        with locked(job.starting_lock(team_id)):
            pass  # Whoever wrote one of these pads has by now saved its erasure.
    for name in set(pads).difference(map(str, Erasure.objects.filter(finished_at=None).values_list("pk", flat=True))):
        sealing.destroy(name)
