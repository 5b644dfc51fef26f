"""The addresses of the tables' pages."""

from django.urls import include, path

from scrydon.tables.views import (
    access,
    catalog,
    data,
    downloads,
    fixes,
    history,
    jobs,
    row_filters,
    rules,
    schema,
    settings,
    sources,
    summary,
    totals,
)

_of_a_table = [
    path("", data.data, name="data"),
    path("rows/<int:number>/", data.row, name="row"),
    path("totals/", totals.totals, name="totals"),
    path("summary/", summary.summary, name="summary"),
    path("summary/export/<slug:format>/", summary.export, name="export_summary"),
    path("delete-rows/", data.delete_rows, name="delete_rows"),
    path("export/<slug:format>/", downloads.export, name="export"),
    path("template/", downloads.template, name="template"),
    path("schema/", schema.columns, name="schema"),
    path("schema/profiles/", schema.profiles, name="profiles"),
    path("schema/key/", schema.key, name="key"),
    path("schema/rules/", rules.rules, name="rules"),
    path("schema/rules/proposals/", rules.proposals, name="rule_proposals"),
    path("schema/rules/add/", rules.add_rule, name="add_rule"),
    path("schema/versions/", history.schema_versions, name="schema_versions"),
    path("schema/as/<slug:target>/", schema.contract, name="contract"),
    path("schema/as/<slug:target>/download/", downloads.contract, name="download_contract"),
    path("columns/<slug:name>/", schema.column, name="column"),
    path("columns/<slug:name>/profile/", schema.profile, name="profile"),
    path("columns/<slug:name>/drop/", schema.drop_column, name="drop_column"),
    path("history/", history.history, name="history"),
    path("history/<int:version>/bad-rows/", downloads.bad_rows, name="bad_rows"),
    path("history/<int:version>/fixes/", fixes.fixes, name="fixes"),
    path("history/<int:version>/mend/", fixes.mend, name="mend"),
    path("history/<int:version>/rows/<int:number>/correct/<slug:name>/", fixes.correct, name="correct"),
    path("history/<int:version>/restore/", history.restore, name="restore"),
    path("sources/", sources.sources, name="sources"),
    path("sources/<slug:source_id>/forget/", sources.forget, name="forget_source"),
    path("access/", access.access, name="access"),
    path("access/rows/", row_filters.row_filter, name="row_filter"),
    path("settings/", settings.settings, name="settings"),
    path("settings/forget/", settings.forget_options, name="forget_options"),
    path("archive/", settings.archive, name="archive"),
    path("unarchive/", settings.archive, {"undo": True}, name="unarchive"),
    path("purge-history/", settings.purge, name="purge_history"),
    path("purge/", settings.purge, {"whole": True}, name="purge"),
]

app_name = "tables"
urlpatterns = [
    path("", catalog.table_list, name="list"),
    path("new/<slug:team>/", catalog.new_table, name="new"),
    path("new/<slug:team>/from-schema/", catalog.new_table, {"from_document": True}, name="new_from_document"),
    path("jobs/<uuid:job_id>/", jobs.job_page, name="job"),
    path("jobs/<uuid:job_id>/banner/", jobs.job_banner, name="job_banner"),
    path("<uuid:table_id>/", include(_of_a_table)),
]
