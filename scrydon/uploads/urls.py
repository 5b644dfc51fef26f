"""The addresses of Home, of sending files, and of a draft's page."""

from django.urls import path

from scrydon.uploads.views import controls, downloads, draft, file_tab, fixes, home, levels, mapping, steps, transfer

app_name = "uploads"
urlpatterns = [
    path("", home.home, name="home"),
    path("uploads/", transfer.start, name="start"),
    path("uploads/interrupted/", transfer.interrupted, name="interrupted"),
    path("uploads/sample/", home.sample, name="sample"),
    path("uploads/into/<uuid:table_id>/", home.more, name="more"),
    path("uploads/files/<uuid:file_id>/", transfer.chunk, name="chunk"),
    path("uploads/<uuid:draft_id>/", draft.confirmation, name="draft"),
    path("uploads/<uuid:draft_id>/first-rows/", draft.first_rows, name="first_rows"),
    path("uploads/<uuid:draft_id>/place/", file_tab.place, name="place"),
    path("uploads/<uuid:draft_id>/another-table/", file_tab.another, name="another"),
    path("uploads/<uuid:draft_id>/bad-rows/", downloads.bad_rows, name="bad_rows"),
    path("uploads/<uuid:draft_id>/schema/", downloads.schema, name="schema"),
    path("uploads/<uuid:draft_id>/discard/", draft.discard, name="discard"),
    path("uploads/<uuid:draft_id>/settings/", controls.settings, name="settings"),
    path("uploads/<uuid:draft_id>/columns/", controls.columns, name="columns"),
    path("uploads/<uuid:draft_id>/levels/", levels.apply_to_all, name="apply_to_all"),
    path("uploads/<uuid:draft_id>/mapping/", mapping.mapping, name="mapping"),
    path("uploads/<uuid:draft_id>/steps/", steps.steps, name="steps"),
    path("uploads/<uuid:draft_id>/choices/", controls.choices, name="choices"),
    path("uploads/<uuid:draft_id>/fixes/", fixes.fixes, name="fixes"),
    path("uploads/<uuid:draft_id>/confirm/", controls.confirm, name="confirm"),
]
