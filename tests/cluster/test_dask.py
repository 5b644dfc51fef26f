"""Checking blocks on a real Dask cluster."""

import socket
import sys
from contextlib import ExitStack

import polars as pl
import pytest

from ingest import blocks, parts
from ingest.input_file import InputFile
from ingest.options import Options
from ingest.pipeline import cluster
from ingest.schema import Edit
from scrydon.tables.loading import Load, load_files
from tests.cluster.programs import free_port, running
from tests.ingest.checking import GivenFiles, check_files
from tests.servers import wait_for

ROWS = 3000
KEY = {"id": Edit(primary_key=True)}


@pytest.fixture(scope="module")
def dask(s3_server, tmp_path_factory):
    """The scheduler's address, and the workers by name."""
    folder, port = tmp_path_factory.mktemp("dask"), free_port()
    address = f"tcp://127.0.0.1:{port}"
    private = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    with ExitStack() as stack:

        def start(name, *arguments, port=None):
            command = [sys.executable, "-m", "dask", *arguments, *private]
            return stack.enter_context(running(command, folder / f"{name}.log", port, env=s3_server))

        start("scheduler", "scheduler", "--port", port, port=port)
        workers = {name: start(name, "worker", address, "--name", name, "--no-nanny", "--nthreads", 1) for name in "ab"}
        with cluster.Client(address, set_as_default=False) as client:
            wait_for(lambda: len(client.nthreads()) == 2)
            client.run(exec, "import ingest.pipeline.cluster, ingest.formats.parquet", {})
            yield address, client, workers


@pytest.fixture
def long_file(tmp_path, monkeypatch):
    """`long_file("csv")` has many blocks, a repeated key, and a last row that changes a column's type."""
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 4096)
    monkeypatch.setattr("ingest.formats.arrow.reader.BLOCK_BYTES", 4096)
    amounts = [*map(str, range(ROWS - 1)), "0.5"]
    rows = pl.DataFrame({"id": [*range(ROWS - 2), 5, -1], "amount": amounts, "day": ["2024-01-31"] * ROWS})

    def write(format):
        getattr(rows, f"write_{format}")(path := tmp_path / f"rows.{format}")
        return [InputFile.at(path)]

    return write


def outcome(files, folder, **settings):
    findings = check_files(GivenFiles(files, Options(sample_rows=50)), KEY, folder, explain=True, **settings)
    assert len(findings.parts) > 8
    rows, problems = parts.read_rows(folder, findings).collect(), parts.read_problems(folder, findings).collect()
    assert (rows.height, problems["code"].to_list()) == (ROWS - 1, ["repeated-key"])
    return findings.schema, findings.columns, rows.rows(), problems.rows()


def done_by(client):
    return client.run(lambda dask_worker: dask_worker.state.executed_count)


@pytest.mark.parametrize("format", ["csv", "parquet"])
def test_both_workers_help_and_the_result_is_the_local_one(dask, long_file, tmp_path, caplog, format):
    address, client, _ = dask
    before = done_by(client)
    with cluster.connected(address) as executor:
        spread = outcome(long_file(format), tmp_path / "spread", executor=executor)
    assert spread == outcome(long_file(format), tmp_path / "local")
    assert [count > before[worker] for worker, count in done_by(client).items()] == [True, True]
    assert "checked here" not in caplog.text


def test_a_load_finds_the_cluster_by_its_setting_and_the_workers_write_to_the_bucket(
    dask, long_file, team, bucket, settings, caplog
):
    settings.DASK_SCHEDULER, client, _ = dask
    settings.STORAGE_ROOT, before = bucket, done_by(client)
    loaded = load_files(actor=None, team=team, files=long_file("csv"), load=Load(name="t"))
    assert loaded.change.table.stored.rows().collect()["amount"].to_list() == [*range(ROWS - 1), 0.5]
    assert sum(done_by(client).values()) - sum(before.values()) >= len(loaded.findings.parts)
    assert "checked here" not in caplog.text


def test_an_error_is_raised_here_and_its_text_is_not_logged(dask, caplog):
    with cluster.connected(dask[0]) as executor, pytest.raises(ValueError, match="a cell"):
        executor.submit(int, "a cell").result()
    assert "(ValueError)" in caplog.text
    assert "a cell" not in caplog.text + str(dask[1].get_worker_logs())


@pytest.mark.parametrize(("victim", "format"), [("a", "csv"), ("b", "parquet")])
def test_a_worker_is_killed_midway_and_then_the_last_one(
    dask, long_file, tmp_path, caplog, monkeypatch, victim, format
):
    address, _, workers = dask
    monkeypatch.setattr(cluster, "_PATIENCE_SECONDS", 1)

    def kill(share):
        if share > 0.3:
            workers[victim].kill()

    with cluster.connected(address) as executor:
        spread = outcome(long_file(format), tmp_path / "spread", executor=executor, progress=kill)
    assert workers[victim].wait() == -9
    assert spread == outcome(long_file(format), tmp_path / "local")
    assert ("checked here" in caplog.text) == all(worker.poll() for worker in workers.values())


def test_a_scheduler_that_does_not_answer_leaves_the_file_to_this_machine(caplog, monkeypatch):
    monkeypatch.setattr(cluster, "_PATIENCE_SECONDS", 1)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with cluster.connected(f"tcp://127.0.0.1:{closed.getsockname()[1]}") as executor:
            assert executor is None
    assert "cannot be reached" in caplog.text
