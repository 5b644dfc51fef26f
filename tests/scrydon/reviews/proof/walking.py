"""Making every visit as one person, and unpacking what comes back."""

import copy
import io
import itertools
import os
import shutil
import zipfile
from contextlib import contextmanager

import polars as pl
from django.conf import settings
from django.db import transaction
from django.urls import URLResolver, get_resolver, reverse

from scrydon.tables.models import Change, Table
from tests.scrydon.reviews.proof.visits import CURRENT, FIXED, KEYED, VISITS
from tests.scrydon.reviews.proof.world import OWN_LINK


def routes(resolver=None, prefix="", inherited=()):
    """Each URL's name, with those of its parameters."""
    for each in (resolver or get_resolver()).url_patterns:
        parameters = (*inherited, *each.pattern.regex.groupindex)
        if isinstance(each, URLResolver):
            yield from routes(each, f"{prefix}{each.namespace}:" if each.namespace else prefix, parameters)
        else:
            yield f"{prefix}{each.name or each.pattern}", parameters


def requests(world):
    fingerprints = dict(Change.objects.values_list("pk", "fingerprint"))
    named = {KEYED: [world.keyed.pk], FIXED: world.fixed_versions}
    for name, parameters in routes():
        for visit in VISITS.get(name, ()):
            given = {key: named[value] if isinstance(value, str) else value for key, value in visit.arguments.items()}
            for values in itertools.product(*((world.arguments | given)[each] for each in parameters)):
                arguments, body = dict(zip(parameters, values, strict=True)), visit.body
                if name.startswith(("reviews:", "api:amend")) and "change_id" in arguments:
                    body = body | {"fingerprint": fingerprints[arguments["change_id"]]}
                if isinstance(body, dict) and body.get("version") == CURRENT:
                    body = body | {"version": Table.objects.get(name=arguments["table"]).current.number}
                yield name, visit.method, f"{reverse(name, kwargs=arguments)}?{visit.query}", body


def answer(client, method, url, body):
    """All that the person receives, with redirects followed, as text to search."""
    if OWN_LINK in url:
        url = url.replace(OWN_LINK, client.link_secret)
    if method == "GET":
        response = client.get(url, follow=True)
    elif isinstance(body, bytes) or url.startswith("/api/"):
        kind = "application/octet-stream" if isinstance(body, bytes) else "application/json"
        response = getattr(client, method.lower())(url, body, content_type=kind)
    else:
        response = client.post(url, body, follow=True)
    return (
        response.status_code,
        f"{response.headers}{getattr(response, 'redirect_chain', '')}{unpacked(response.getvalue())}",
    )


def unpacked(content):
    if content.startswith(b"PAR1"):
        return f"{content}{pl.read_parquet(io.BytesIO(content)).rows(named=True)}"
    if content.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            return "".join(archive.read(name).decode() for name in archive.namelist())
    return content.decode()


@contextmanager
def undone(client, pristine):
    """Each write meets the same world. `pristine` is a copy of its storage."""
    cookies = copy.deepcopy(client.cookies)
    with transaction.atomic():
        yield
        transaction.set_rollback(True)
    client.cookies = cookies
    if _files(pristine) != _files(settings.STORAGE_ROOT):
        shutil.rmtree(settings.STORAGE_ROOT)
        shutil.copytree(pristine, settings.STORAGE_ROOT)


def _files(root):
    return {(folder.removeprefix(str(root)), name) for folder, _, names in os.walk(root) for name in names}
