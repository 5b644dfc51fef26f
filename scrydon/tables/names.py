"""Finding and naming tables. A name is one that every SQL engine accepts, and is unique in its team, ignoring case."""

from collections.abc import Iterator

from ingest.names import name_problem, physical_names
from ingest.problems import Problem, Refusal
from scrydon.accounts.models import Team
from scrydon.tables.models import Table


def find(team: Team, name: str) -> Table | None:
    """Return the team's table with this name, or None."""
    return None if name_problem(name) else Table.objects.filter(team=team).named(name).first()


def get(team: Team, name: str) -> Table:
    """Return the team's table with this name, or raise a Refusal."""
    if table := find(team, name):
        return table
    raise Refusal(Problem("no-such-table", f"The team {team} has no table named {name!r}.", "Check the name."))


def free_name(team: Team, file_name: str) -> str:
    """Return a table name that is made from a file's name and that the team does not use yet."""
    stem = file_name.removesuffix(".gz").rsplit(".", 1)[0].lower()
    taken = team.tables.values_list("name", flat=True)
    return physical_names([stem if any(map(str.isalnum, stem)) else "table"], taken)[0].lower()


def name_problems(team: Team, name: str, table: Table | None = None) -> Iterator[Problem]:
    """Yield the reason, if there is one, why a new table or the given `table` cannot have this name."""
    if fix := name_problem(name):
        yield Problem("wrong-table-name", f"{name!r} cannot be a table's name.", fix, setting="table")
    elif (other := find(team, name)) and other != table:
        message = f"There is already {'an archived' if other.archived else 'a'} table named {other}."
        yield Problem("table-name-taken", message, "Choose another name.", setting="table")
