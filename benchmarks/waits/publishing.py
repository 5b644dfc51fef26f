"""A table's copy in PostgreSQL, beside the time that PostgreSQL itself needs for those rows."""

from collections.abc import Iterator

from benchmarks import data
from benchmarks.waits import Timing, seconds_for
from tests.servers import Server

PUBLISHING = """
import time
from scrydon.accounts.models import Role, User
from scrydon.publishing import publications
from scrydon.tables.models import Table

owner, table, began = User.objects.get(), Table.objects.get(name="published"), time.perf_counter()
copy = publications.start(actor=owner, table=table, destination="measured", name={name!r}, role=Role.OWNER)
while (copy := table.publications.get(pk=copy.pk)).working:
    time.sleep(0.02)
assert not copy.problems, copy.problems
print(time.perf_counter() - began)
"""


def copies(server: Server, destination: str, rows: int, runs: int) -> Iterator[Timing]:
    """Time publishing a table, beside PostgreSQL's own time for the same rows."""
    import psycopg

    path = server.folder / "published.csv"
    data.orders(0, rows).write_csv(path, datetime_format="%Y-%m-%d %H:%M:%S")
    server.scrydon("load", path, "--table", "published", check=True)
    with psycopg.connect(destination, autocommit=True) as connection:

        def copy_the_file() -> None:
            with connection.transaction():
                connection.execute("TRUNCATE scrydon_measured_0")
                with connection.cursor().copy("COPY scrydon_measured_0 FROM STDIN (FORMAT csv, HEADER)") as copy:
                    copy.write(path.read_bytes())

        names = [f"scrydon_measured_{run}" for run in range(runs)]
        for name in names:
            yield f"Publishing {rows:,} rows to PostgreSQL", float(server.python(PUBLISHING.format(name=name)))
            yield "PostgreSQL's own `COPY` of those rows from CSV", seconds_for(copy_the_file)
        connection.execute(f"DROP TABLE {', '.join(names)}".encode())
