"""The lines that a table's page shows are run as they are, against the real server."""

import json
import socket
import subprocess
import sys
from urllib.parse import urlsplit

from playwright.sync_api import expect

TOKEN = """
from scrydon.accounts import models, tokens
print(tokens.create(name="job", actor=models.User.objects.get(username={name!r})))
"""


def test_the_lines_on_a_tables_page_work(server, team, page_of, check_page, screenshot, tmp_path):
    file = tmp_path / "orders.csv"
    file.write_text("id,total\n1,10\n")
    server.scrydon("load", file, "--table", "orders", "--team", team.slug, check=True)
    token = server.python(TOKEN.format(name=f"analyst{team.number}")).strip()
    page = page_of("analyst")
    page.goto("/tables/")
    page.get_by_role("link", name="orders").click()
    page.get_by_role("link", name="Use from code").click()
    check_page(page)
    screenshot(page, "usage")

    def run(*command):
        variables = server.environment | {"SCRYDON_TOKEN": token, "no_proxy": "127.0.0.1"}
        return subprocess.run(command, env=variables, cwd=tmp_path, capture_output=True, text=True, check=True).stdout

    file.write_text("id,total\n2,20\n")
    append = page.locator("#append").inner_text()
    assert [json.loads(run("sh", "-c", append))["repeated"] for _ in range(2)] == [False, True]
    run("sh", "-c", page.locator("#download").inner_text())
    assert (tmp_path / "orders.parquet").read_bytes().startswith(b"PAR1")
    # pyarrow's threads now and then abort a Python that shuts down just after a read (apache/arrow#34314).
    for lines, ending in {"#pandas": "os._exit(0)", "#python": ""}.items():
        program = f"{page.locator(lines).inner_text()}\nprint(df.total.sum(), flush=True)\n{ending}"
        assert run(sys.executable, "-c", program) == "30\n"

    page.get_by_label("What is it for?").fill("Budget workbook")
    page.get_by_role("button", name="Create link").click()
    link = page.get_by_label("Your new link").input_value()
    check_page(page)
    screenshot(page, "spreadsheet-link")
    assert json.loads(run("curl", "--fail", link))["rows"] == [["1", "10"], ["2", "20"]]
    assert all(f'"{link}"' in page.locator(code).text_content() for code in ("#power-query", "#apps-script"))

    path = urlsplit(append.split()[-1]).path
    head = f"PUT {path}more.csv HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer {token}\r\n"
    assert b" 411 " in answer(server, f"{head}Transfer-Encoding: chunked\r\n\r\n5\r\nid\n3\n\r\n0\r\n\r\n")
    answer(server, f"{head}Content-Length: 100\r\n\r\nid,total\n3,3", then_hang_up=True)
    assert json.loads(run("sh", "-c", append))["version"] == 2
    assert json.loads(server.scrydon("tables", "--json", "--team", team.slug).stdout)[0]["rows"] == 2


def answer(server, request, then_hang_up=False):
    with socket.create_connection(("127.0.0.1", urlsplit(server.url).port)) as connection:
        connection.sendall(request.encode())
        if then_hang_up:
            connection.shutdown(socket.SHUT_WR)
        return connection.recv(100)


def test_the_reference_needs_nothing_from_another_host(server, page_of, check_page, screenshot):
    page, asked = page_of("viewer"), []
    page.on("request", lambda request: asked.append(request.url))
    page.goto("/api/")
    page.get_by_text("/files/{file_name}").click()
    expect(page.get_by_role("rowheader", name="Idempotency-Key")).to_be_visible()
    check_page(page)
    screenshot(page, "api")
    assert all(url.startswith((server.url, "data:")) for url in asked)
    assert page.request.get("/api/openapi.json").json()["openapi"].startswith("3.1")
