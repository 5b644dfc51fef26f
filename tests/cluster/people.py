"""A person who uses a real server over HTTP."""

import requests


class Person(requests.Session):
    """A browser's cookies. They are shared between the ports of a host, as between the servers behind a proxy."""

    def request(self, method, url, **options):
        headers = {"X-CSRFToken": self.cookies.get("scrydon_csrf", "")}
        return super().request(method, url, **options | {"headers": headers})

    def sign_in(self, server, name, password):
        self.get(f"{server.url}/sign-in/")
        assert self.post(f"{server.url}/sign-in/", {"username": name, "password": password}).url == f"{server.url}/"
        return self
