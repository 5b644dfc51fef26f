"""Following every link of the site, as one person."""

from urllib.parse import parse_qsl, urljoin, urlsplit

import lxml.html


def crawl(client, *starts):
    """Yield the address, response and body of each page that links lead to.

    An address is visited once with a query, once without, and once for each tab or format.
    """
    waiting, seen = list(starts), set()
    while waiting:
        url = urlsplit(waiting.pop())
        shape = url.path, *sorted({pair for pair in parse_qsl(url.query) if pair[0] in ("tab", "format")})
        shape += (bool(url.query),)
        if url.netloc or url.scheme or shape in seen:
            continue
        seen.add(shape)
        response = client.get(url.geturl())
        body = b"".join(response) if response.streaming else response.content
        assert response.status_code < 500, url
        yield url.geturl(), response, body
        if body.strip() and response["Content-Type"].startswith("text/html"):
            links = lxml.html.fromstring(body).xpath("//a/@href | //@hx-get")
            waiting += [urljoin(url.geturl(), link) for link in links]
