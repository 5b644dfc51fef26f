"""How often a steady feed is called unusual, and how often a changed file is. Every feed is generated from a seed.

python -m benchmarks.unusual [--seeds 10] [--first-seed 1000]
"""

import argparse
import random
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

import polars as pl

from ingest.column_types import dtype
from ingest.store import Snapshot, StoredTable
from ingest.store.snapshot import StoredColumn, StoredPart
from ingest.types import BIGINT, DATE, DOUBLE, STRING
from ingest.unusual import UnusualFigure
from ingest.unusual.comparing import Baseline, compare
from ingest.unusual.figures import LoadedRows

COLUMNS = {
    "id": BIGINT,
    "day": DATE,
    "due": DATE,
    "born": DATE,
    "period": STRING,
    "region": STRING,
    "product": STRING,
    "note": STRING,
    "quantity": BIGINT,
    "amount": DOUBLE,
    "profit": DOUBLE,
}
LOADS = 10
_REGIONS = {"North": 40, "South": 30, "East": 20, "West": 10}
_PRODUCTS = {f"Product {rank}": 1 / rank**1.5 for rank in range(1, 41)}


@dataclass(frozen=True, kw_only=True)
class Feed:
    """Orders that arrive in one file for each period."""

    period: str = "month"
    rows_a_day: float = 15
    noise: float = 0.1
    """The standard deviation of the logarithm of a load's size, and twice that of its prices."""
    growth: float = 0
    weekend: float = 1
    """A weekend day's rows, as a share of a working day's."""
    skew: float = 1
    """The standard deviation of the logarithm of the amounts."""
    has_dates: bool = True


FEEDS = {
    "monthly, 450 rows": Feed(),
    "monthly, growing by 10%": Feed(growth=0.1),
    "monthly, sizes vary by 30%": Feed(noise=0.3),
    "monthly, very skewed amounts": Feed(skew=2),
    "monthly, 12 rows": Feed(rows_a_day=0.4),
    "weekly, working days only": Feed(period="week", rows_a_day=40, weekend=0),
    "daily, quiet weekends": Feed(period="day", rows_a_day=300, weekend=0.2),
    "daily, quiet weekends, no dates": Feed(period="day", rows_a_day=300, weekend=0.2, has_dates=False),
    "daily, working days only": Feed(period="day", rows_a_day=300, weekend=0),
    "daily, 8 rows": Feed(period="day", rows_a_day=8),
}


def files_of(feed: Feed, seed: int, count: int = LOADS) -> list[pl.DataFrame]:
    """Return the first files of a feed. A period without rows has none."""
    chance, files, next_id = random.Random(seed), list[pl.DataFrame](), 1
    periods = _periods(feed.period, date(2023, 1, 1) + timedelta(chance.randrange(365)))
    while len(files) < count:
        days, trend = next(periods), (1 + feed.growth) ** len(files)
        rate = feed.rows_a_day * trend * chance.lognormvariate(0, feed.noise)
        dated = [
            day for day in days for _ in range(_poisson(chance, rate * (feed.weekend if day.weekday() > 4 else 1)))
        ]
        if dated:
            price = 40 * trend * chance.lognormvariate(0, feed.noise / 2)
            files.append(_orders(chance, dated, next_id, price, feed.skew).with_columns(period=pl.lit(f"P{days[0]}")))
            next_id += len(dated)
    return files if feed.has_dates else [file.drop("day", "due", "born") for file in files]


def _periods(length: str, day: date) -> Iterator[list[date]]:
    day = day.replace(day=1) if length == "month" else day
    while True:
        following = (day + timedelta(31)).replace(day=1) if length == "month" else day + timedelta(length == "day" or 7)
        yield [day + timedelta(each) for each in range((following - day).days)]
        day = following


def _poisson(chance: random.Random, mean: float) -> int:
    count, waited = 0, chance.expovariate(1)
    while waited < mean:
        count, waited = count + 1, waited + chance.expovariate(1)
    return count


def _orders(chance: random.Random, days: list[date], first_id: int, price: float, skew: float) -> pl.DataFrame:
    with_note = chance.gauss(0.7, 0.03)
    columns = {
        "id": range(first_id, first_id + len(days)),
        "day": days,
        "due": [day + timedelta(chance.randrange(60)) for day in days],
        "born": [date(1950, 1, 1) + timedelta(chance.randrange(20_000)) for _ in days],
        "period": [None] * len(days),
        "region": chance.choices(list(_REGIONS), list(_REGIONS.values()), k=len(days)),
        "product": chance.choices(list(_PRODUCTS), list(_PRODUCTS.values()), k=len(days)),
        "note": [f"Note {chance.random()}" if chance.random() < with_note else None for _ in days],
        "quantity": chance.choices([1, 2, 10, 100], [45, 5, 45, 5], k=len(days)),
        "amount": [round(price * chance.lognormvariate(0, skew), 2) for _ in days],
        "profit": [round(chance.gauss(1, 20), 2) for _ in days],
    }
    return pl.DataFrame(columns, {name: dtype(kind) for name, kind in COLUMNS.items()})


def _in_every(nth: int, name: str, value: pl.Expr) -> pl.Expr:
    return pl.when(pl.int_range(pl.len()) % nth == 0).then(value).otherwise(name).alias(name)


Change = Callable[[Sequence[pl.DataFrame]], pl.DataFrame]
"""Given the last file that was loaded, the next one and the one after it, this returns what is sent instead."""
CHANGES: dict[str, tuple[str, Change]] = {
    "a tenth of the rows": ("rows", lambda files: files[1].gather_every(10)),
    "cut off halfway": ("rows", lambda files: files[1].head(files[1].height // 2 + 1)),
    "a third of a column empty": ("empty", lambda files: files[1].with_columns(_in_every(3, "amount", pl.lit(None)))),
    "cents for euros": ("median", lambda files: files[1].with_columns(pl.col("amount") * 100)),
    "signs reversed": ("median", lambda files: files[1].with_columns(-pl.col("amount"))),
    "one amount of a million": ("sum", lambda files: files[1].with_columns(_in_every(10**6, "amount", pl.lit(1e6)))),
    "a new region in 2% of rows": ("new-values", lambda f: f[1].with_columns(_in_every(50, "region", pl.lit("Nord")))),
    "a period left out": ("gap", lambda files: files[2]),
    "half of the last period again": ("overlap", lambda f: pl.concat([f[0].tail(f[0].height // 2 + 1), f[1]])),
}


def stored(folder: Path, rows: pl.DataFrame) -> StoredTable:
    """Write rows as the one part of a table."""
    path = folder / f"{uuid4().hex}.parquet"
    rows.write_parquet(path)
    columns = tuple(StoredColumn(name, COLUMNS[name], True, False) for name in rows.columns)
    return StoredTable(folder, Snapshot(table_id="", columns=columns, parts=(StoredPart(path.name, rows.height, 0),)))


def judge(file: StoredTable, earlier: Sequence[StoredTable], feed: Feed) -> list[UnusualFigure]:
    """Return what is unusual about a file that is appended after the earlier ones."""
    parts = tuple(part for each in earlier for part in each.snapshot.parts)
    baseline = Baseline(
        stored=replace(earlier[0], snapshot=replace(earlier[0].snapshot, parts=parts)),
        loads=[LoadedRows(f"load {number}", each) for number, each in enumerate(earlier, 1)],
        is_same_size=True,
        is_next_period=True,
        is_first_week=feed.period == "day" and len(earlier) < 7,
    )
    return compare(file, baseline, list(file.snapshot.types))


def false_alarms(feed: Feed, seed: int, folder: Path) -> list[list[UnusualFigure]]:
    """Return what is called unusual in each file of a steady feed, from the second on."""
    files = [stored(folder, each) for each in files_of(feed, seed)]
    return [judge(file, files[:place], feed) for place, file in enumerate(files) if place]


def caught(feed: Feed, seed: int, earlier: int, folder: Path) -> set[str]:
    """Return the changes that are noticed, as what they are, when they follow so many files of a feed."""
    files = files_of(feed, seed, earlier + 2)
    before = [stored(folder, each) for each in files[:earlier]]
    found = {name: judge(stored(folder, change(files[-3:])), before, feed) for name, (_, change) in CHANGES.items()}
    return {name for name, (kind, _) in CHANGES.items() if any(each.kind == kind for each in found[name])}


def main() -> None:
    """Print the false alarms and the catches as Markdown tables."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seeds", type=int, default=10, help="how many feeds of each kind")
    parser.add_argument("--first-seed", type=int, default=1000)
    given = parser.parse_args()
    seeds = range(given.first_seed, given.first_seed + given.seeds)
    with TemporaryDirectory() as scratch:
        print("| Steady feed | After 1 or 2 loads | After 3 to 9 | About |\n| --- | --- | --- | --- |")
        for name, feed in FEEDS.items():
            runs = [false_alarms(feed, seed, Path(scratch)) for seed in seeds]
            early, late = ([each for run in runs for each in run[part]] for part in (slice(2), slice(2, None)))
            kinds = Counter(f"{each.kind} {each.column}".strip() for found in early + late for each in found)
            counts = " | ".join(f"{sum(map(bool, files))} of {len(files)}" for files in (early, late))
            print(f"| {name} | {counts} | {', '.join(f'{kind}: {n}' for kind, n in kinds.items())} |", flush=True)
        cases = [("monthly, 450 rows", 1), ("monthly, 450 rows", 6), ("daily, working days only", 6)]
        cases.append(("monthly, 12 rows", 6))
        catches = [Counter(n for seed in seeds for n in caught(FEEDS[f], seed, k, Path(scratch))) for f, k in cases]
    print(f"\n| Caught, of {len(seeds)} |", *(f"{feed}, after {count} |" for feed, count in cases))
    print("| --- " * (len(cases) + 1) + "|")
    for name in CHANGES:
        print(f"| {name} |", *(f"{each[name]} |" for each in catches))


if __name__ == "__main__":
    main()
