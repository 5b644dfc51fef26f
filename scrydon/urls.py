"""The site's addresses, gathered from its apps."""

from django.conf import settings
from django.urls import include, path

from scrydon import health

handler404 = "scrydon.api.errors.not_found"
urlpatterns = [
    path("health/", health.report, name="health"),
    path("", include("scrydon.accounts.urls")),
    path("", include("scrydon.uploads.urls")),
    path("", include("scrydon.reviews.urls")),
    path("", include("scrydon.collecting.urls")),
    path("", include("scrydon.retention.urls")),
    path("governance/person/", include("scrydon.erasure.urls")),
    path("tables/", include("scrydon.tables.urls")),
    path("sql/", include("scrydon.queries.urls")),
    path("publishing/", include("scrydon.publishing.urls")),
    path("help/", include("scrydon.help.urls")),
    path("api/", include("scrydon.api.urls")),
]
if settings.OIDC_ID:
    urlpatterns.append(path("oidc/", include("scrydon.accounts.oidc")))
