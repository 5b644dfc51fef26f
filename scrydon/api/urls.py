"""The addresses of the API's operations, and of the pages about it."""

from django.contrib.auth.decorators import login_not_required
from django.urls import URLPattern, path

from scrydon.api import spreadsheets, views
from scrydon.api.site import api

operations = [each for each in api.urls[0] if isinstance(each, URLPattern) and each.name != "api-root"]
for operation in operations:
    login_not_required(operation.callback)  # Each asks for a token instead.

app_name = "api"
urlpatterns = [
    path("", views.docs, name="docs"),
    path("openapi.json", views.openapi, name="openapi"),
    path("usage/<uuid:table_id>/", views.usage, name="usage"),
    path("usage/<uuid:table_id>/links/", spreadsheets.link_list, name="links"),
    path("usage/links/<int:token_id>/revoke/", spreadsheets.revoke_link, name="revoke_link"),
    path("spreadsheet/<slug:link_secret>", spreadsheets.link_rows, name="link_rows"),
    *operations,
]
