"""Parquet files that are made from the columns of others."""

from io import BytesIO

import duckdb
import polars as pl
import pyarrow.parquet
import pytest

from ingest import thrift
from ingest.splicing import ParquetFile, StoredColumn, splice


def file_of(rows, **how):
    rows.write_parquet(buffer := BytesIO(), **how)
    return ParquetFile(buffer.getvalue())


@pytest.mark.parametrize(("copies", "group_rows"), [(0, 10), (1, 10), (40, 7)])
def test_every_engine_reads_the_columns_under_their_new_names(tmp_path, every_type, copies, group_rows):
    rows = pl.concat([every_type[0].clear(), *[every_type[0]] * copies], rechunk=True)
    rows = rows.with_columns(nested=pl.struct("int", "string"))
    files = [file_of(each, row_group_size=group_rows) for each in (rows, rows.reverse())]
    columns = {f"é {name}": StoredColumn(files[n % 2], name) for n, name in enumerate(reversed(rows.columns))}
    expected = pl.DataFrame({new: pl.read_parquet(bytes(file.data))[name] for new, (file, name) in columns.items()})
    spliced, plain = tmp_path / "spliced.parquet", tmp_path / "plain.parquet"
    spliced.write_bytes(b"".join(splice(ParquetFile.without_rows(expected.schema), columns)))
    expected.write_parquet(plain)

    assert pl.read_parquet(spliced).schema == expected.schema
    assert pl.read_parquet(spliced).equals(expected)
    assert pyarrow.parquet.read_table(spliced).equals(pyarrow.parquet.read_table(plain))
    assert duckdb.read_parquet(str(spliced)).pl().equals(duckdb.read_parquet(str(plain)).pl())
    regrouped = ParquetFile(spliced.read_bytes()).in_one_group()
    assert regrouped.group_rows == [rows.height][:copies]
    assert pl.read_parquet(bytes(regrouped.data)).equals(expected)


def test_a_footer_is_written_as_it_was_read(every_type):
    pyarrow.parquet.write_table(every_type[0].to_arrow(), buffer := BytesIO())
    data = buffer.getvalue()
    assert data[:-8].endswith(thrift.encode(ParquetFile(data).footer))
