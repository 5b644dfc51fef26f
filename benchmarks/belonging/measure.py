"""False claims and misses in finding a dropped file's table: python -m benchmarks.belonging.measure"""

import os
import random
import string
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.belonging.files import LOADS, TUNING, UNSEEN, WORDS

ROWS = 60
ALPHABETS = {"#": string.digits, "^": string.ascii_uppercase}


def made_up(name: str, columns: str) -> bytes:
    """Return a CSV file with these columns. Its name seeds the values."""
    chance = random.Random(name)
    headers, kinds = zip(*(column.split(":") for column in columns.split(",")), strict=True)

    def value(kind: str) -> str:
        pattern = chance.choice(WORDS.get(kind, kind).split("|"))
        return "".join(chance.choice(ALPHABETS.get(character, character)) for character in pattern)

    return "".join(",".join(row) + "\n" for row in [headers, *(map(value, kinds) for _ in range(ROWS))]).encode()


def measure(folder: Path) -> None:
    """Load the tables, drop each file as on Home, and print what was claimed wrongly or not at all."""
    os.environ["SCRYDON_HOME"] = str(folder / "home")
    import scrydon

    for table, name, columns, mapping in LOADS:
        (folder / name).write_bytes(made_up(name, columns))
        scrydon.load(folder / name, table, mapping=mapping)
    from scrydon.accounts.models import Role, Team, User
    from scrydon.uploads import staging

    team, person = Team.objects.get(), User.objects.create(username="owner")
    team.memberships.create(user=person, role=Role.OWNER)
    for title, cases in {"Tuning": TUNING, "Unseen": UNSEEN}.items():
        false, missed = [], []
        for table, name, columns in cases:
            draft = staging.start_with(actor=person, team=team, name=name, content=made_up(name, columns))
            draft.refresh_from_db()
            claimed = {
                str(each)
                for each in team.tables.filter(pk__in=[draft.table_id] if draft.table else draft.similar_tables)
            }
            false += [name] * bool(claimed - {table})
            missed += [name] * bool(table and table not in claimed)
        belonging = sum(table is not None for table, *_ in cases)
        print(f"{title}: {len(false)} false claims in {len(cases)} files {false}")
        print(f"{title}: {len(missed)} misses in the {belonging} that belong {missed}")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        measure(Path(scratch))
