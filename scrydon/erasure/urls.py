"""The addresses of finding and erasing a person. None of them ever holds a value."""

from django.urls import path

from scrydon.erasure import views

app_name = "erasure"
urlpatterns = [
    path("", views.page, name="page"),
    path("export/", views.export, name="export"),
    path("erase/", views.erase, name="erase"),
    path("<uuid:erasure_id>/", views.certificate, name="certificate"),
    path("<uuid:erasure_id>/lift/", views.lift_block, name="lift_block"),
]
