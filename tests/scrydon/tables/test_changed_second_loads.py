"""A file is changed in the ways that people and spreadsheets do, and each second load is either right or stopped."""

import random
from datetime import date, timedelta

import pytest

from ingest.problems import Refusal

HEADER = ["Code", "Day", "Bought", "Unit", "Fee", "Unit"]


def records(rng, numbers):
    start, units = date(2024, 1, 13), ["EUR", "USD", "GBP"]
    return [
        (
            f"00{n + 100}",
            start + timedelta(n),
            rng.randrange(100, 90000) / 4,
            rng.choice(units),
            rng.randrange(1, 99),
            rng.choice(units).lower(),
        )
        for n in numbers
    ]


def written(rows):
    return [HEADER[:], *([code, f"{day:%d/%m/%Y}", f"{n:.2f}", a, str(fee), b] for code, day, n, a, fee, b in rows)]


def as_text(grid, delimiter=",", end="\n"):
    return "".join(delimiter.join(f'"{cell}"' if delimiter in cell else cell for cell in row) + end for row in grid)


def in_column(place, change):
    return lambda grid, rng: [grid[0], *([*r[:place], change(r[place]), *r[place + 1 :]] for r in grid[1:])]


def insert_pair(grid, rng):
    place = rng.choice([2, 4])
    return [[*row[:place], *(["7", "CHF"] if n else ["Sold", "Unit"]), *row[place:]] for n, row in enumerate(grid)]


CELL_CHANGES = {
    "month first": in_column(1, lambda day: f"{day[3:5]}/{day[:2]}/{day[6:]}"),
    "decimal comma": in_column(2, lambda amount: amount.replace(".", ",")),
    "zeros lost": in_column(0, lambda code: code.lstrip("0")),
}
KEY_CHANGES = {
    "padded": in_column(0, lambda code: f"{code}  "),
}
LAYOUT_CHANGES = {
    "shuffled": lambda grid, rng: [grid[0], *rng.sample(grid[1:], len(grid) - 1)],
    "pair inserted": insert_pair,
    "pairs swapped": lambda grid, rng: [[*row[:2], *row[4:], *row[2:4]] for row in grid],
    "title": lambda grid, rng: [["Report", "4400", "April", "", "", ""], *grid],
    "header in capitals": lambda grid, rng: [[header.upper() for header in grid[0]], *grid[1:]],
    "header lost": lambda grid, rng: grid[1:],
}
CHANGES = CELL_CHANGES | KEY_CHANGES | LAYOUT_CHANGES


@pytest.mark.parametrize("seed", range(40))
def test_a_second_load_is_right_or_stopped(load, rows, seed):
    rng, has_key = random.Random(seed), seed % 2
    first = records(rng, range(rng.randrange(3, 20)))
    new = records(rng, range(len(first), len(first) + rng.randrange(1, 12)))
    repeated = first[-rng.randrange(1, len(first)) :] if has_key or rng.random() < 0.4 else []
    kinds = (CELL_CHANGES | (KEY_CHANGES if has_key else {}), LAYOUT_CHANGES)
    chosen = [rng.choice(sorted(kind)) for kind in kinds if rng.random() < 0.6]
    grid = written(repeated + new)
    for name in chosen:
        grid = CHANGES[name](grid, rng)

    table = load(as_text(written(first)), by=["Code"] * has_key).table
    try:
        load(as_text(grid, rng.choice(",;\t"), rng.choice(["\n", "\r\n"])), mode="upsert" if has_key else "append")
    except Refusal:
        is_steady = set(chosen) <= {"shuffled", "title", "header in capitals"} and (has_key or not repeated)
        assert not is_steady, chosen
        assert rows(table) == first
    else:
        assert sorted((row[:6] for row in rows(table)), key=str) == first + new, chosen
