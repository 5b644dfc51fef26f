"""Finding and erasing a person, from a script or a notebook."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ingest import FilePath
from ingest.problems import Problem, Refusal
from scrydon.python.session import in_catalog

if TYPE_CHECKING:
    from scrydon.erasure.finding import Found
    from scrydon.erasure.search import Search


@in_catalog
def find_person(
    *values: str | int,
    columns: str | Sequence[str] = (),
    keep_mentions: bool = False,
    export_to: FilePath | None = None,
    team: str | None = None,
) -> "Found":
    """Return the `places` that hold a person, with their `rows`. `export_to` is a .xlsx or .json file to write."""
    from scrydon.accounts.teams import operator_team
    from scrydon.erasure import exporting, finding

    opened, search = operator_team(team), _search(values, columns, keep_mentions)
    if export_to:
        format = Path(export_to).suffix.lower().lstrip(".")
        Path(export_to).write_bytes(exporting.export(actor=None, team=opened, search=search, format=format))
    return finding.find(actor=None, team=opened, search=search)


@in_catalog
def erase_person(found: "Found", *, many: bool = False, reference: str = "", team: str | None = None) -> dict[str, Any]:
    """Erase for good what `find_person` found, and return the certificate. `many` overrules its `doubts`."""
    from scrydon.accounts.teams import operator_team
    from scrydon.erasure import erasing, job

    erasure = erasing.erase(
        actor=None,
        team=operator_team(team),
        search=found.search,
        shown=found.fingerprint,
        many=many,
        reference=reference,
    )
    job.run(erasure_id=str(erasure.pk))
    erasure.refresh_from_db()
    return erasure.document()


@in_catalog
def list_erasures(*, team: str | None = None) -> list[dict[str, Any]]:
    """Return the certificates of the team's erasures, newest first."""
    from scrydon.accounts.teams import operator_team

    return [each.document() for each in operator_team(team).erasures.all()]


@in_catalog
def unblock_person(erasure_id: object, *, team: str | None = None) -> None:
    """Lift the block of the erasure whose certificate has this `id`, so that files can bring the person in again."""
    from scrydon.accounts.teams import operator_team
    from scrydon.erasure import erasing

    erasure = next((each for each in operator_team(team).erasures.all() if str(each.pk) == str(erasure_id)), None)
    if erasure is None:
        raise Refusal(Problem("no-such-erasure", "The team has no erasure with this id.", "See list_erasures."))
    erasing.lift_block(actor=None, erasure=erasure)


def _search(values: Sequence[str | int], columns: str | Sequence[str], keep_mentions: bool) -> "Search":
    from scrydon.erasure.search import Search

    return Search.of(map(str, values), [columns] if isinstance(columns, str) else columns, keeps_mentions=keep_mentions)
