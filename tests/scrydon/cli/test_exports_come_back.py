"""An unchanged export, loaded into its own table, gives the same values and raises no question."""

import io
import json
from datetime import UTC, date, datetime, time
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from click.testing import CliRunner

from ingest.blocks import BLOCK_BYTES
from scrydon.cli import main
from scrydon.tables.models import Table

EXPORTS = ["--format csv", "--format csv --raw", "--format jsonl", "--format xlsx", "--format parquet"]
SPELLED = (
    "Weight;Count;Price;Share;Day;Named;Short;Note\n"
    "1,234;1.234;1.200,50 €;12,5%;03/04/2024;3 Apr 2024;03.04.24;'=kept\n"
    "2,5;1.234.567;3,00 €;7%;25/04/2024;5 May 2024;25.04.24;-\n"
)
TEXTS = ["=SUM(A1)", "'=1", '="007"', "NA", "\ufeffa", 'é "a",\r\n\0b ', "null", "Total"]
EDGES = {
    "flag": [True, False],
    "count": [-(2**63), 7],
    "small": pa.array([0.1, float("inf")], pa.float32()),
    "ratio": [float("nan"), -1e-300],
    "amount": [Decimal("1.10"), Decimal("-123456789012345678901234567890.12")],
    "day": [date(2024, 4, 3), date(1, 1, 1)],
    "clock": [time(9, 30), time(23, 59, 59, 1)],
    "local": [datetime(2024, 4, 3), datetime(2024, 4, 3, 9, 30, 0, 1)],
    "instant": [datetime(2024, 4, 3, tzinfo=UTC), datetime(1800, 1, 1, tzinfo=UTC)],
    "nested": pa.array(['{"a":1.10,"b":12345678901234567890123}', '"text"'], pa.json_()),
    "bytes": [b"\xfb\xff", b"\0"],
}


@pytest.fixture
def scrydon(db, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(line, content=None):
        if content is not None:
            (tmp_path / "file").write_bytes(content.encode() if isinstance(content, str) else parquet(content))
        result = CliRunner().invoke(main, line.split(), catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    return run


def parquet(table):
    pq.write_table(table, out := io.BytesIO())
    return out.getvalue()


def comes_back(scrydon, export, where=""):
    before, schema = scrydon(f"export t {where}"), Table.objects.get().schema
    scrydon(f"export t {export} {where} --output exported")
    scrydon("load exported --table t --mode replace")
    assert (scrydon("export t"), Table.objects.get().schema) == (before, schema)


@pytest.mark.parametrize("export", EXPORTS)
def test_a_table_with_a_spelling_of_its_own(scrydon, tmp_path, export):
    (tmp_path / "schema").write_text("columns: [{name: Share, type: DOUBLE, percent: true}]")
    scrydon("load file --table t --schema schema --delimiter ; --file-name-column From --null-word -", SPELLED)
    comes_back(scrydon, export, "--where Count=1234")  # Nothing in this row tells what its point means.
    scrydon("load file --table t --again", SPELLED.replace("2,5;", "2,500;"))
    first, again, _ = map(json.loads, scrydon("export t").splitlines())
    assert first == again
    assert list(first.values())[:8] == [1.234, 1234, "1200.50", 0.125, *["2024-04-03"] * 3, "'=kept"]


@pytest.mark.parametrize("export", EXPORTS)
def test_every_type(scrydon, export):
    edges = pa.table(EDGES).take([0, 1, *[None] * (len(TEXTS) - 2)])
    scrydon("load file --table t", edges.append_column("=text", pa.array(TEXTS)))
    comes_back(scrydon, export)


@pytest.mark.parametrize("export", [each for each in EXPORTS if "xlsx" not in each])
@pytest.mark.parametrize("values", [[None, "", "a", "a", None], [None, b"", b"a"]])
def test_empty_values_and_empty_rows(scrydon, export, values):
    scrydon("load file --table t", pa.table({"a": values}))
    comes_back(scrydon, export)


def test_cells_of_many_lines_across_blocks(scrydon):
    scrydon("load file --table t", pa.table({"a": [f'{n}"\n' * 2000 for n in range(BLOCK_BYTES // 10_000)]}))
    comes_back(scrydon, "--format csv")


def test_only_an_export_loses_its_apostrophes(scrydon, tmp_path):
    scrydon("load file --table t", "n,phone\n1,+44 20\n")
    scrydon("export t --output exported.csv")
    scrydon("load file --table t", (tmp_path / "exported.csv").read_text().replace("20", "30"))
    scrydon("load file --table t", "n,phone\n1,'+44 40\n")
    assert [json.loads(row)["phone"] for row in scrydon("export t").splitlines()] == ["+44 20", "+44 30", "'+44 40"]
