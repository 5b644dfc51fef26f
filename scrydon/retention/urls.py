"""The address of a table's retention."""

from django.urls import path

from scrydon.retention import views

app_name = "retention"
urlpatterns = [path("tables/<uuid:table_id>/retention/", views.retention, name="table")]
