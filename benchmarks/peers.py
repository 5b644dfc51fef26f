"""What people would otherwise run, each as a program of its own: `python -c PROGRAM INPUT OUTPUT`."""


def _duckdb(reader: str) -> str:
    return f"""import duckdb, sys; duckdb.execute(f"COPY (FROM {reader}) TO '{{sys.argv[2]}}' (FORMAT parquet)")"""


def _pandas(reader: str) -> str:
    return f"import pandas as pd, sys; pd.{reader}(sys.argv[1]).to_parquet(sys.argv[2])"


def _polars(reader: str) -> str:
    return f"import polars as pl, sys; pl.{reader}.sink_parquet(sys.argv[2], compression='snappy')"


PEERS = {
    "DuckDB, every row": _duckdb("read_csv('{sys.argv[1]}', sample_size=-1)"),
    "DuckDB, sampling": _duckdb("read_csv('{sys.argv[1]}')"),
    "DuckDB read_json, every row": _duckdb("read_json('{sys.argv[1]}', sample_size=-1)"),
    "DuckDB, read and rewrite": _duckdb("read_parquet('{sys.argv[1]}')"),
    "Polars read_excel, every row": _polars("read_excel(sys.argv[1], infer_schema_length=None).lazy()"),
    "Polars, sampling": _polars("scan_csv(sys.argv[1], try_parse_dates=True)"),
    "Polars, read and rewrite": _polars("scan_parquet(sys.argv[1])"),
    "pandas read_xml": _pandas("read_xml"),
    "pandas read_excel": _pandas("read_excel"),
    "pandas read_csv, to_sql": """
import pandas as pd, sqlite3, sys
pd.read_csv(sys.argv[1]).to_sql("orders", sqlite3.connect(sys.argv[2]), index=False, chunksize=100_000)
""",
    "fastavro into pandas": """
import fastavro, pandas as pd, sys
pd.DataFrame.from_records(fastavro.reader(open(sys.argv[1], "rb"))).to_parquet(sys.argv[2])
""",
}


def _floor(reader: str) -> str:
    return f"""
import hashlib, os, sys, threading
threading.Thread(target=hashlib.file_digest, args=(open(sys.argv[1], "rb"), "sha256")).start()
from scrydon import bootstrap, process
process.tune()
bootstrap.start()
import polars as pl
{reader}.sink_parquet(sys.argv[2], compression="snappy", statistics=False, sync_on_close="all")
"""


_CSV_FLOOR = _floor("pl.scan_csv(sys.argv[1], schema=pl.read_csv(sys.argv[1], n_rows=100).schema)")
FLOORS = {
    "shipments.csv": _CSV_FLOOR,
    "wide-shipments.csv": _CSV_FLOOR,
    "shipments.jsonl": _floor("pl.scan_ndjson(sys.argv[1])"),
    "shipments.parquet": _floor("pl.scan_parquet(sys.argv[1])"),
}
"""The least that a load has to do: open the catalog, hash the file, and have Polars copy it to Parquet unchecked.

Nested JSON has none, because Polars' own reader is slower there than Scrydon's.
"""

DELTA_MERGE = """
import deltalake, polars as pl, sys
rows = pl.read_parquet(sys.argv[1]).to_arrow()
merge = deltalake.DeltaTable(sys.argv[2]).merge(rows, "old.id = new.id", source_alias="new", target_alias="old")
merge.when_matched_update_all().when_not_matched_insert_all().execute()
"""
DELTA_CREATE = """
import deltalake, polars as pl, sys
deltalake.write_deltalake(sys.argv[2], pl.read_parquet(sys.argv[1]).to_arrow())
"""
