"""The addresses of the manual."""

from django.urls import path

from scrydon.help import views

app_name = "help"
urlpatterns = [
    path("", views.page, {"name": "getting-started"}, name="start"),
    path("<slug:name>.md", views.page, name="page"),
    path("<slug:name>.png", views.picture, name="picture"),
]
