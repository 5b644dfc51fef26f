"""The addresses of a table's publications."""

from django.urls import path

from scrydon.publishing import views

app_name = "publishing"
urlpatterns = [
    path("<uuid:table_id>/", views.publications_of, name="table"),
    path("<uuid:table_id>/<uuid:publication_id>/retry/", views.act, {"action": "retry"}, name="retry"),
    path("<uuid:table_id>/<uuid:publication_id>/stop/", views.act, {"action": "stop"}, name="stop"),
]
