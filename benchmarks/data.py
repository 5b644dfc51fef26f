"""Generated orders and shipments: columns of mixed types, the same for every run, in each format and dialect."""

from collections.abc import Callable, Iterator
from datetime import date, datetime
from functools import partial
from io import BytesIO
from itertools import count
from pathlib import Path
from typing import Any, BinaryIO

import polars as pl
from polars.io.plugins import register_io_source

BATCH_ROWS = 100_000
_TRIAL_SCALE = 0.002
_AVRO_ROWS = 2_000_000
_WORDS = "order parcel late early damaged gift urgent door call return refund paid second floor Müller café".split()  # noqa: SIM905
TOWNS = ["Northgate", "Harbour", "Old Mill", "Riverside", "Hilltop", "Zürich", "São Paulo", "Weir, Upper"]


def _draws(seed: int) -> tuple[Callable[[int], pl.Expr], Callable[[list[str]], pl.Expr]]:
    """Return two functions that draw from each row's id: a whole number below a limit, and one of some values."""
    seeds = count(seed * 100)

    def below(limit: int) -> pl.Expr:
        return (pl.col("id").hash(next(seeds)) % limit).cast(pl.Int64)

    def one_of(values: list[str]) -> pl.Expr:
        return pl.lit(pl.Series(values)).gather(below(len(values)))

    return below, one_of


def orders(start: int, rows: int, seed: int = 0) -> pl.DataFrame:
    """Return `rows` generated orders whose ids follow `start`. The same arguments always give the same rows."""
    below, one_of = _draws(seed)
    return pl.select(id=pl.int_range(start + 1, start + rows + 1)).with_columns(
        customer=below(2_000_000) + 1,
        quantity=pl.when(below(50) > 0).then(below(400)),
        price=(below(100_000) / 100).round(2),
        weight=(below(10_000_000) / 10_000).round(4),
        paid=below(3) > 0,
        ordered=pl.lit(date(2020, 1, 1)) + pl.duration(days=below(2000)),
        packed=pl.lit(datetime(2020, 1, 1)) + pl.duration(seconds=below(170_000_000)),
        status=one_of(["new", "packed", "sent", "delivered", "returned"]),
        town=one_of(TOWNS),
        reference="SKU-" + below(10**8).cast(pl.String).str.zfill(8),
        note=pl.when(below(10) > 0).then(pl.concat_str([one_of(_WORDS) for _ in range(5)], separator=" ")),
    )


def shipments(start: int, rows: int) -> pl.DataFrame:
    """Return shipments, as `orders` does. They have zero-padded codes, text with commas and accents, and times."""
    below, one_of = _draws(7)
    surnames = ["Núñez", "Smith", "Østergaard", "Dubois", "Kowalski", "O'Neill", "Schäfer", "Rossi", "Tanaka"]
    return pl.select(id=pl.int_range(start + 1, start + rows + 1)).with_columns(
        depot=below(100_000).cast(pl.String).str.zfill(6),
        recipient=one_of(surnames) + ", " + one_of(["Zoë", "José", "Anna", "François", "Li", "Björn", "Mary"]),
        town=one_of(TOWNS),
        parcels=below(60) + 1,
        charge=(below(5_000_000) / 100).round(2),
        insured=below(4) == 0,
        sent=pl.lit(date(2021, 1, 1)) + pl.duration(days=below(1800)),
        scanned=pl.lit(datetime(2021, 1, 1)) + pl.duration(seconds=below(150_000_000)),
        remark=pl.when(below(5) > 0).then(pl.concat_str(one_of(_WORDS), pl.lit(", "), one_of(_WORDS))),
    )


Rows = Callable[[int, int], pl.DataFrame]


def _batches(rows: int, of: Rows = orders) -> Iterator[pl.DataFrame]:
    return (of(start, min(BATCH_ROWS, rows - start)) for start in range(0, rows, BATCH_ROWS))


Change = Callable[[pl.DataFrame], pl.DataFrame]


def delimited(
    change: Change = lambda frame: frame, after: Callable[[str], bytes] = str.encode, of: Rows = orders, **dialect: Any
) -> "Writer":
    """Return a writer of CSV in a dialect. `change` alters each batch of rows, and `after` encodes its text."""

    def write(file: BinaryIO, rows: int) -> None:
        style = {"datetime_format": "%Y-%m-%d %H:%M:%S"} | dialect
        for number, batch in enumerate(_batches(rows, of)):
            file.write(after(change(batch).write_csv(include_header=number == 0, **style)))

    return write


def _every(nth: int, ending: str) -> Change:
    marked = pl.when(pl.col("id") % nth == 0).then(pl.col("note").fill_null("") + ending).otherwise("note")
    return lambda frame: frame.with_columns(note=marked)


def _late_change(file: BinaryIO, rows: int) -> None:
    delimited()(file, rows - 1)
    delimited_row = orders(rows - 1, 1).with_columns(customer=pl.lit("guest"))
    file.write(delimited_row.write_csv(include_header=False, datetime_format="%Y-%m-%d %H:%M:%S").encode())


def _json_lines(file: BinaryIO, rows: int, of: Rows = orders) -> None:
    for batch in _batches(rows, of):
        batch.write_ndjson(file)


def _nested_json_lines(file: BinaryIO, rows: int) -> None:
    line = pl.struct("reference", "quantity", "price")
    lines = pl.concat_list(line, line.shift(1), line.shift(2)).list.head(pl.col("id") % 3 + 1)
    for batch in _batches(rows):
        delivery = pl.struct("town", "weight", "note")
        batch.select("id", "customer", "paid", "packed", "status", delivery=delivery, lines=lines).write_ndjson(file)


def _nested_shipments(start: int, rows: int) -> pl.DataFrame:
    scan = pl.struct("depot", "scanned")
    scans = pl.concat_list(scan, scan.reverse()).list.head(pl.col("id") % 2 + 1)
    to, cost = pl.struct("recipient", "town"), pl.struct("charge", "insured")
    return shipments(start, rows).select("id", "parcels", "sent", "remark", to=to, cost=cost, scans=scans)


def _json_array(file: BinaryIO, rows: int) -> None:
    for number, batch in enumerate(_batches(rows)):
        file.write(((",\n" if number else "[\n") + batch.write_ndjson().strip().replace("\n", ",\n")).encode())
    file.write(b"\n]\n")


def _xml(file: BinaryIO, rows: int, of: Rows = orders) -> None:
    file.write(b'<?xml version="1.0" encoding="UTF-8"?>\n<orders>\n')
    for batch in _batches(rows, of):
        children = [f"<{name}>" + pl.col(name).cast(pl.String) + f"</{name}>" for name in batch.columns[1:]]
        line = pl.format('<order id="{}">{}</order>\n', "id", pl.concat_str(children, ignore_nulls=True))
        file.write(batch.select(line.str.join("")).item().encode())
    file.write(b"</orders>\n")


def _workbook(file: BinaryIO, rows: int, of: Rows = orders) -> None:
    import openpyxl

    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("Orders")
    sheet.append(of(0, 1).columns)
    for batch in _batches(rows, of):
        for row in batch.iter_rows():
            sheet.append(row)
    book.save(file)


def _parquet(file: BinaryIO, rows: int, of: Rows = orders) -> None:
    register_io_source(lambda *_: _batches(rows, of), schema=of(0, 1).schema).sink_parquet(file)


def _avro(file: BinaryIO, rows: int) -> None:
    """Write the orders as Avro. Writing is slow, so a longer file repeats its blocks."""
    import fastavro

    kinds: dict[Any, Any] = {pl.Int64: "long", pl.Float64: "double", pl.Boolean: "boolean", pl.String: "string"}
    kinds[pl.Date] = {"type": "int", "logicalType": "date"}
    kinds[pl.Datetime] = {"type": "long", "logicalType": "local-timestamp-micros"}
    fields = [{"name": name, "type": ["null", kinds[kind.base_type()]]} for name, kind in orders(0, 1).schema.items()]
    copies, once, mark = -(-rows // _AVRO_ROWS), BytesIO(), bytes(range(16))
    batches = (batch.select(pl.all().to_physical()) for batch in _batches(rows // copies))
    records = (row for batch in batches for row in batch.iter_rows(named=True))
    fastavro.writer(once, {"type": "record", "name": "order", "fields": fields}, records, "snappy", sync_marker=mark)
    header, _, blocks = once.getvalue().partition(mark)
    file.writelines([header, mark, *[blocks] * copies])


def _wide(frame: pl.DataFrame, width: int = 2000) -> pl.DataFrame:
    return frame.select(pl.nth(n % frame.width).shift(n // frame.width).alias(f"c{n}") for n in range(width))


def _mostly_empty(frame: pl.DataFrame) -> pl.DataFrame:
    return frame.with_columns(pl.when(pl.col("id") % 13 == n).then(pl.nth(n)) for n in range(1, frame.width))


def _dates(frame: pl.DataFrame) -> pl.DataFrame:
    layouts = ["%d/%m/%Y", "%-d %b %Y", "%Y-%m-%dT%H:%M:%S%.3fZ", "%-m/%-d/%Y %-I:%M %p", "%Y-%m-%d", "%H:%M:%S"]
    return frame.select(
        "id", *(pl.col("packed").shift(n).dt.strftime(layouts[n % 6]).alias(f"d{n}") for n in range(12))
    )


def _months(frame: pl.DataFrame) -> pl.DataFrame:
    amounts = {f"{date(2026, n + 1, 1):%b %Y}": pl.col("price").shift(n) for n in range(12)}
    return frame.select("id", "town", "reference", **amounts)


def _budget(frame: pl.DataFrame) -> pl.DataFrame:
    """Return a budget as people lay one out: a column for each month, and each department named only once."""
    number = pl.col("id") - 1
    department = pl.when(number % 20 == 0).then(pl.format("Department {}", number // 20))
    amounts = {f"{date(2026, n + 1, 1):%b %Y}": pl.col("price").shift(n, fill_value=1) for n in range(6)}
    return frame.select(department=department, account=pl.format("{} / {}", "reference", "status"), **amounts)


def _report(file: BinaryIO, rows: int) -> None:
    """Write a report with a title, a subtotal after every 50 rows, a grand total and a note."""
    branch = pl.format("Branch {}", (pl.col("id") - 1) // 50)
    lines = orders(0, rows).select("reference", "ordered", "quantity", "price", branch=branch)
    sums = pl.col("quantity").sum(), pl.col("price").sum().round(2)
    subtotals = lines.group_by("branch", maintain_order=True).agg(*sums).with_columns(reference=pl.lit("Subtotal"))
    body = pl.concat([lines, subtotals], how="diagonal").sort("branch", maintain_order=True)
    total = lines.select(*sums, branch=pl.lit("Grand total"))
    file.write(b"Sales by branch\nPrinted on 3 March 2026\n\n")
    pl.concat([body, total], how="diagonal").select("branch", pl.exclude("branch")).write_csv(file)
    file.write(b"\nPrices include tax.\n")


Writer = Callable[[BinaryIO, int], None]
_EUROPEAN = {"separator": ";", "decimal_comma": True, "date_format": "%d.%m.%Y", "datetime_format": "%d.%m.%Y %H:%M:%S"}

FILES: dict[str, tuple[Writer, int]] = {
    "clean.csv": (delimited(), 8_000_000),
    "european.csv": (delimited(after=lambda text: text.encode("cp1252"), **_EUROPEAN), 8_000_000),
    "escapes.csv": (delimited(_every(10, ' "a" b'), lambda text: text.replace('""', '\\"').encode()), 8_000_000),
    "line-breaks.csv": (delimited(_every(10, "\nsecond line")), 8_000_000),
    "bad-rows.csv": (delimited(_every(1000, "@"), lambda text: text.replace("@", ",surplus").encode()), 8_000_000),
    "late-change.csv": (_late_change, 8_000_000),
    "small.csv": (delimited(), 80),
    "wide.csv": (delimited(_wide), 10_000),
    "long-text.csv": (
        delimited(lambda frame: frame.with_columns(pl.col("note").repeat_by(60).list.join(". "))),
        200_000,
    ),
    "quoted.csv": (delimited(quote_style="always"), 2_000_000),
    "mostly-empty.csv": (delimited(_mostly_empty), 8_000_000),
    "dates.csv": (delimited(_dates), 1_000_000),
    "months.csv": (delimited(_months), 8_000_000),
    "budget.csv": (delimited(_budget), 8_000_000),
    "report.csv": (_report, 8_000_000),
    "orders.jsonl": (_json_lines, 2_000_000),
    "nested.jsonl": (_nested_json_lines, 1_000_000),
    "orders.json": (_json_array, 2_000_000),
    "orders.xml": (_xml, 600_000),
    "orders.xlsx": (_workbook, 300_000),
    "orders.parquet": (_parquet, 10_000_000),
    "orders.avro": (_avro, 2_000_000),
    "shipments.csv": (delimited(of=shipments), 8_000_000),
    "wide-shipments.csv": (delimited(partial(_wide, width=1500), of=shipments), 10_000),
    "shipments.jsonl": (partial(_json_lines, of=shipments), 2_000_000),
    "nested-shipments.jsonl": (partial(_json_lines, of=_nested_shipments), 1_000_000),
    "shipments.parquet": (partial(_parquet, of=shipments), 8_000_000),
    "shipments.xlsx": (partial(_workbook, of=shipments), 300_000),
    "shipments.xml": (partial(_xml, of=shipments), 400_000),
}
"""The writer of each file, and its number of rows at full size."""


def of_size(folder: Path, name: str, megabytes: float) -> Path:
    """Return the path of a generated file of about this size."""
    trial_size = made(folder, name, _TRIAL_SCALE).stat().st_size
    return made(folder, name, _TRIAL_SCALE * megabytes * 1e6 / trial_size)


def made(folder: Path, name: str, scale: float) -> Path:
    """Return the path of a generated file, writing it unless an earlier run has left it."""
    write, full_rows = FILES[name]
    rows = max(round(full_rows * scale), min(full_rows, 100))
    path = folder / f"{rows}-{name}"
    if not path.exists():
        with (unfinished := folder / "unfinished").open("wb") as file:
            write(file, rows)
        unfinished.rename(path)
    return path
