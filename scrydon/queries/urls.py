"""The addresses of the SQL page. A query is always sent in a request's body, since addresses are logged."""

from django.urls import path

from scrydon.queries import views

app_name = "queries"
urlpatterns = [
    path("", views.editor, name="editor"),
    path("run/", views.run, name="run"),
    path("cancel/", views.cancel, name="cancel"),
    path("tables/<uuid:table_id>/", views.columns, name="columns"),
]
