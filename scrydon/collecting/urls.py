"""The addresses of a sender's pages, of a table's links, and of the review of a sent file."""

from django.urls import path

from scrydon.collecting.views import asking, review, sender

app_name = "collecting"
urlpatterns = [
    path("send/<str:upload_secret>/", sender.open_link, name="open"),
    path("send/to/<int:link_id>/", sender.start, name="start"),
    path("send/to/<int:link_id>/workbook/", sender.workbook, name="workbook"),
    path("send/to/<int:link_id>/files/", sender.announce, name="announce"),
    path("send/to/<int:link_id>/files/<uuid:sent_id>/", sender.own_file, name="file"),
    path("send/to/<int:link_id>/files/<uuid:sent_id>/bytes/", sender.chunk, name="chunk"),
    path("send/to/<int:link_id>/files/<uuid:sent_id>/bad-rows/", sender.bad_rows, name="bad_rows"),
    path("collecting/<uuid:table_id>/", asking.of_table, name="table"),
    path("collecting/<uuid:table_id>/expectation/", asking.expect, name="expect"),
    path("collecting/<uuid:table_id>/links/<int:link_id>/revoke/", asking.revoke, name="revoke"),
    path("reviews/sent/<uuid:sent_id>/", review.sent_file, name="review"),
]
