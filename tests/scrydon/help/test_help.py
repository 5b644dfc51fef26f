"""The manual inside the app."""

import re
from urllib.parse import urljoin

import pytest
from django.conf import settings
from lxml import html

from scrydon.help import manual

LEARN_MORE = re.compile(r'"help/link.html" with page="([^"]+)"(?: section="([^"]+)")?')


def test_every_link_and_picture_in_the_manual_leads_somewhere(client_of, viewer):
    client = client_of(viewer)
    for name in manual.pages():
        url = f"/help/{name}.md"
        for link in html.fromstring(client.get(url).text).xpath("//article//@href | //article//@src"):
            path, _, anchor = urljoin(url, link).partition("#")
            if path.startswith("/"):
                response = client.get(path)
                assert response.status_code == 200, f"{name}: {link}"
                assert f'id="{anchor}"'.encode() in response.getvalue() or not anchor, f"{name}: {link}"


def test_every_learn_more_link_leads_to_its_section():
    templates = settings.TEMPLATES[0]["DIRS"][0].rglob("*.html")
    links = {link for path in templates for link in LEARN_MORE.findall(path.read_text("utf-8"))}
    assert links
    for name, section in links:
        assert section in ("", *manual.pages()[name].sections), name


def test_html_in_a_page_stays_text_and_no_style_is_inline():
    page = manual.render("# Title\n\n<script>x</script>\n\n## Excel's `limits`\n\n| Rows |\n| ---: |\n| 1 |\n")
    assert (page.title, page.sections) == ("Title", {"excels-limits": "Excel's limits"})
    assert "&lt;script&gt;" in page.html
    assert '<td class="number">1</td>' in page.html


@pytest.mark.parametrize("url", ["/help/", "/help/types.md", "/help/report-file.png"])
def test_help_needs_a_sign_in(client, db, url):
    assert client.get(url).url.startswith("/sign-in/")


@pytest.mark.parametrize("url", ["/help/absent.md", "/help/absent.png"])
def test_an_unknown_page_is_not_found(client_of, viewer, url):
    assert client_of(viewer).get(url).status_code == 404
