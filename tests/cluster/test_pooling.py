"""A server's connections to a real PostgreSQL."""

from concurrent.futures import ThreadPoolExecutor

import psycopg
import requests

from tests.servers import Server, wait_for


def test_a_burst_waits_its_turn_within_the_limit_and_a_restart_fails_no_request(postgres_url, tmp_path):
    variables = {"DATABASE_URL": postgres_url, "SCRYDON_CATALOG_CONNECTIONS": "8"}
    count = (
        "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND backend_type = 'client backend'"
    )
    with (
        Server(tmp_path, "--no-worker", **variables) as server,
        psycopg.connect(postgres_url, autocommit=True) as watcher,
        ThreadPoolExecutor(40) as visitors,
    ):
        with watcher.transaction():
            watcher.execute("LOCK TABLE django_tasks_database_dbtaskresult")  # Which holds up every health check.
            burst = [visitors.submit(requests.get, f"{server.url}/health/") for _ in range(40)]
            wait_for(lambda: watcher.execute("SELECT count(*) FROM pg_locks WHERE NOT granted").fetchone()[0])
        assert {each.result().status_code for each in burst} == {200}
        assert watcher.execute(count).fetchone()[0] - 1 <= 8

        # As after a restart of PostgreSQL, every connection in the pool is dead.
        others = "datname = current_database() AND pid <> pg_backend_pid()"
        watcher.execute(f"SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE {others}")
        assert {requests.get(f"{server.url}/health/").status_code for _ in range(4)} == {200}
