import os
import random
import secrets
import shutil
import tempfile
from collections import Counter
from contextlib import closing
from pathlib import Path

import click

from scrydon import bootstrap

# "supervisor" is `scrydon worker` with its workers. Their job is taken back only after 20 silent seconds.
VICTIMS = {"command": 48, "server": 34, "worker": 15, "supervisor": 3, "compaction": 15, "migration": 10}
VICTIMS |= {"erasure": 20, "retention": 12, "job": 30}
MOMENTS = {
    "command": ["check", "commit", "commit", "publish"],
    "server": ["upload", "upload", "check", "commit", "commit", "publish", "publish"],
    "worker": ["check"],
    "supervisor": ["check"],
}


def draw(chance, victim, writes):
    write = chance.choice([each for each in writes if each != "restore" or victim in ("command", "server")])
    return write, chance.choice(["commit", "publish"] if write == "restore" else MOMENTS[victim])


@click.command()
@click.argument("count", default=200)
@click.option("--seed", default=0, help="Of the first round. Each later one takes the next.")
@click.option("--victim", "victims", multiple=True, type=click.Choice(list(VICTIMS)), help="Only these, in turn.")
@click.option("--database", envvar="KILL_DATABASE_URL", default="", help="An empty PostgreSQL database.")
@click.option("--storage", envvar="KILL_STORAGE_URL", default="", help="An empty folder in a bucket.")
def main(count, seed, victims, database, storage):
    folder = Path(tempfile.mkdtemp(prefix="scrydon-killing-"))
    for name in [name for name in os.environ if name.startswith("SCRYDON_") or name == "DATABASE_URL"]:
        del os.environ[name]  # It purges what it makes, so it must never meet real data.
    os.environ.update(SCRYDON_HOME=str(folder / "home"), SCRYDON_LOG_ERROR_TEXT="1")
    os.environ.update(DATABASE_URL=database, SCRYDON_STORAGE_URL=storage, SCRYDON_SECRET_KEY=secrets.token_hex(32))
    print(f"The data folder and the logs stay in {folder} if a round fails.")
    bootstrap.start()
    from tests.faults.killing import jobs, upkeep
    from tests.faults.killing.rounds import Rounds
    from tests.faults.killing.trials import WRITES, is_unused

    if not is_unused():
        raise click.UsageError("The database and the storage must be empty.")
    chance, tally = random.Random(), Counter()
    with closing(Rounds(folder, chance)) as rounds:
        for number in range(seed, seed + count):
            chance.seed(number)
            (victim,) = chance.choices(list(VICTIMS), VICTIMS.values())
            victim = victims[number % len(victims)] if victims else victim
            if victim in MOMENTS:
                write, moment = draw(chance, victim, WRITES)
                print(f"Seed {number}: the {victim}, at the {moment} of {write}", end=": ", flush=True)
                how_far = rounds.play(victim, write, moment)
            elif victim in ("erasure", "retention", "job"):
                work = chance.choice(jobs.LONG_CHANGES) if victim == "job" else victim
                print(f"Seed {number}: the {work}", end=": ", flush=True)
                how_far = jobs.JobTrial(rounds, work).play()
            else:
                print(f"Seed {number}: the {victim}", end=": ", flush=True)
                rounds.stop_worker()  # It would compact the table itself.
                how_far = {"compaction": upkeep.kill_compaction, "migration": upkeep.kill_migration}[victim](
                    folder, chance
                )
            print(how_far)
            tally[victim, how_far] += 1
    for (victim, how_far), times in sorted(tally.items()):
        print(f"{times:>4} × {victim}, {how_far}")
    print(f"All {count} rounds held.")
    shutil.rmtree(folder)


main()
