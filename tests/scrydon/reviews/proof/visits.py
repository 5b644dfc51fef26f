"""How each URL is visited. A new one needs a line here, even if that is only `get()` or `post()`."""

from dataclasses import dataclass, field

from ingest.contracts import TARGETS
from ingest.exports import FORMATS
from scrydon.uploads.page.tokens import token_of
from tests.scrydon.reviews.proof.world import WITHHELD

FIXED = "the versions that were made by mending and correcting"
CURRENT = "the current version of the table"
KEYED = "the table whose key is partly confidential"


@dataclass(frozen=True)
class Visit:
    method: str
    query: str = ""
    body: dict | bytes = field(default_factory=dict)
    arguments: dict = field(default_factory=dict)
    """Values for the URL's parameters, in place of the world's."""


def get(*queries, **arguments):
    return [Visit("GET", query, arguments=arguments) for query in ("", *queries)]


def send(method, *bodies, query="", **arguments):
    return [Visit(method, query, body, arguments) for body in bodies or [{}]]


def post(*bodies, **more):
    return send("POST", *bodies, **more)


def form(*bodies, **more):
    return get() + post(*bodies, **more)


GRID = (
    "version=1",
    "role=owner",
    "version=1&role=admin&sort=raised",
    "sort=-code&column=code&test=contains&value=zq",
    "column=pay&test=eq&value=x",
    "find=zq",
)
SUMMARIES = (
    "by=code&by=city",
    f"by={WITHHELD}&measure=sum:pay",
    "by=team&by=raised&version=1&role=owner&chart=line",
    "by=gone&by=code&version=1",
)
API_SUMMARIES = ("by=code&by=city", f"by={WITHHELD}&measure=mean:pay", "by=raised&by=code&version=1&view_as=owner")
ROWS = ("version=1", "view_as=owner", "sort=code&where=code~zq", "where=pay=x")
TABS = ("tab=file", "tab=file&lines=true", "tab=file&sheet=zq", "tab=problems", "q=zq")
OPEN_RULES = f"open={token_of('code')}&rules={token_of('code')}"
RETYPED = {"display_name": "code", "type": "BIGINT", "classification": "confidential"}
A_CELL = '{"at": {"row": 4}, "key": "pay", "old": "a guess"}'
A_FIX = {"row": 4, "column": "pay", "old": "a guess", "new": "1"}
GUESS = b"id,code,pay\n1,x,x\n"
EVERY_COLUMN = {"sql": "SELECT *, count(*) OVER () FROM finance.people a JOIN finance.people b USING (id)"}
# The message quotes every cell that the query can get at.
EVERY_CELL_IN_AN_ERROR = {"sql": "SELECT string_agg(concat(*COLUMNS(*)), '')::INT FROM finance.people"}
QUERY_ID = "0b0e5d0c-6f0e-4a53-9d0b-3a6f1f6d7c11"
A_PERSON = {"values": ["ZQ_STORED_CONFIDENTIAL"]}  # In capitals, so that its echo is no marker.
NO_ERASURE = {"erasure_id": [QUERY_ID]}

VISITS = {
    "health": get(),
    "accounts:sign_in": form(),
    "accounts:sign_out": post(),
    "accounts:set_up": get(),
    "accounts:join": get(),
    "accounts:forgotten_password": form({"email": "owner@example.com"}),
    "accounts:reset_password": get(),
    "accounts:account": get(),
    "accounts:tokens": get(),
    "accounts:revoke_token": post(),
    "accounts:team": get(),
    "accounts:policies": get(),
    "accounts:set_role": post({"role": 4}),
    "accounts:remove_member": post(),
    "accounts:withdraw_invitation": post(),
    "accounts:switch_team": post({"team": "finance"}),
    "accounts:new_team": get(),
    "uploads:home": get(),
    "uploads:start": post(),
    "uploads:interrupted": post(),
    "uploads:sample": post(),
    "uploads:more": get(),
    "uploads:chunk": send("PUT", b"x", query="offset=0"),
    "uploads:draft": get("add=merge_spellings", OPEN_RULES, *TABS),
    "uploads:first_rows": get("role=owner", "q=zq"),
    "uploads:place": post({"header_row": 2}, {"range": "A1:B"}, query="tab=file"),
    "uploads:another": post(),
    "uploads:bad_rows": get(),
    "uploads:schema": get(),
    "uploads:discard": post(),
    "uploads:settings": post({"delimiter": ";"}),
    "uploads:columns": post({"keys": "all", "classification": "public"}),
    "uploads:apply_to_all": post({"keys": token_of("code")}),
    "uploads:mapping": post({"map": "code="}, {"decline": "code=gone"}),
    "uploads:steps": post({"save": "true", "kind": "drop_duplicates"}, {"restore": "true"}, query="add=fill_down"),
    "uploads:choices": post({"mode": "replace"}),
    "uploads:fixes": post({"remove_unapplied": "yes"}),
    "uploads:confirm": post(),
    "reviews:inbox": get("tab=mine", "tab=decided"),
    "reviews:together": form(),
    "reviews:change": get("all=1&view_as=admin"),
    "reviews:thread": get(f"column={WITHHELD}"),
    "reviews:decide": post({"decision": "approve", "level": "public"}),
    "reviews:governance": get("q=zq"),
    "reviews:audit": get("kind=reads", "subject=zq", "format=csv", "format=xlsx"),
    "reviews:data": get("kind=unstated"),
    "reviews:processing_record": get(),
    "reviews:suggested_kinds": form({"accept": "gone"}),
    "reviews:levels": form({"name": "c*", "level": "confidential"}),
    "reviews:apply_to_all": post({"conflict": "gone"}),
    "reviews:remove_level_rule": post({"rule": "1"}),
    "reviews:start_review": post({"team": "finance"}),
    "reviews:review": get(),
    "reviews:decide_item": post({"decision": "accepted"}, {"note": "mine", "shown": "decision:old note:old"}),
    "reviews:accept_rest": post(),
    "reviews:sign_off": post(),
    "reviews:discard_review": post(),
    "reviews:workbook": get(),
    "tables:list": get("q=zq", "archived=1"),
    "tables:new": get(),
    "tables:new_from_document": get(),
    "tables:data": get(*GRID) + get(table_id=KEYED),
    "tables:row": get("version=1", "sort=-code"),
    "tables:totals": get(*GRID) + get(table_id=KEYED),
    "tables:summary": get(*SUMMARIES) + get("by=code", table_id=KEYED),
    "tables:export_summary": get(*SUMMARIES),
    "tables:delete_rows": get(GRID[3]) + post({"count": 1, "shown_version": 1}, query=GRID[3]),
    "tables:export": get("version=1", format=list(FORMATS)) + get(*GRID),
    "tables:template": get(),
    "tables:schema": get("find=zq"),
    "tables:profiles": get(),
    "tables:key": form({"primary_key": "code"}, {"primary_key": ["code", "city"]}, table_id=KEYED),
    "tables:rules": get() + get(table_id=KEYED),
    "tables:rule_proposals": get("column=code", f"column={WITHHELD}") + get(table_id=KEYED),
    "tables:add_rule": post({"column": "code", "rule": "pattern", "value": '"x"'}),
    "tables:schema_versions": get(),
    "tables:contract": get(target=list(TARGETS)),
    "tables:download_contract": get(),
    "tables:column": form(RETYPED),
    "tables:profile": get(),
    "tables:drop_column": post(),
    "tables:history": get(),
    "tables:sources": get(),
    "tables:forget_source": post(source_id=["absent"]),
    "tables:bad_rows": get(),
    "tables:fixes": get(version=FIXED),
    "tables:mend": form({"cell": A_CELL, "value": "1"}),
    "tables:correct": form({"value": "x"}, name=["code", WITHHELD]),
    "tables:restore": post(version=[1]),
    "tables:access": form({"level": "internal"}),
    "tables:row_filter": form({"audience": "viewer", "column": "code", "test": "eq", "value": "x"}),
    "tables:settings": get(),
    "tables:forget_options": post(),
    "tables:archive": post(),
    "tables:unarchive": post(),
    "tables:purge_history": form(),
    "tables:purge": form(),
    "tables:history_cost": get(),
    "tables:job": get(),
    "tables:job_banner": get(),
    "erasure:page": form(A_PERSON),
    "erasure:export": post(A_PERSON),
    "erasure:erase": post(A_PERSON | {"confirmed": "on", "fingerprint": "of another search"}),
    "erasure:certificate": get(**NO_ERASURE),
    "erasure:lift_block": post(**NO_ERASURE),
    "queries:editor": get(),
    "queries:columns": get(),
    "queries:run": post(EVERY_COLUMN, EVERY_CELL_IN_AN_ERROR, EVERY_COLUMN | {"view_as": "owner", "format": "xlsx"}),
    "queries:cancel": post({"id": QUERY_ID}),
    "collecting:open": get(),
    "collecting:start": get(),
    "collecting:workbook": get(),
    "collecting:announce": post(b'{"name": "file.csv", "size": 5}'),
    "collecting:file": form({"send": "", "name": "A sender", "revision": 0}, {"match": "", "column-pay": "a guess"}),
    "collecting:chunk": send("PUT", b"x", query="offset=0"),
    "collecting:bad_rows": get(),
    "collecting:table": form({"name": "Partner", "mode": "append", "days": 1}),
    "collecting:expect": post({"due": "week 1", "zone": "UTC"}),
    "collecting:revoke": post(),
    "collecting:review": form({"decision": "send_back"}),
    "retention:table": get("count=1&unit=days&date_column=pay&version_days=", "version_days=9")
    + post({"version_days": 9}),
    "publishing:table": get(),
    "publishing:retry": post(),
    "publishing:stop": post(),
    "help:start": get(),
    "help:page": get(name=["governance"]),
    "help:picture": get(name=["absent"]),
    "api:docs": get(),
    "api:openapi": get(),
    "api:usage": get(),
    "api:links": form({"name": "proof", "lifetime": "7"}),
    "api:revoke_link": post(),
    "api:link_rows": get(),
    "api:load_file": send("PUT", GUESS, query="mode=upsert") + send("PUT", GUESS),
    "api:list_teams": get(),
    "api:list_tables": get("search=zq"),
    "api:get_table": get(),
    "api:get_rows": get(*ROWS),
    "api:export_table": get(*ROWS, "format=parquet&version=1"),
    "api:get_totals": get("version=1", "view_as=owner", f"column={WITHHELD}", "column=code&where=code~zq"),
    "api:get_summary": get(*API_SUMMARIES),
    "api:export_summary": get(*API_SUMMARIES),
    "api:get_table_schema": get(),
    "api:set_purpose": send("PUT", {"purpose": "Payroll"}),
    "api:suggest_kinds": get(),
    "api:get_processing_record": get(),
    "api:list_level_conflicts": get(),
    "api:apply_level_to_all": post({"id": "gone"}),
    "api:list_level_rules": get(),
    "api:add_level_rule": post({"name": "c*", "level": "confidential"}),
    "api:remove_level_rule": post({"id": 1}),
    "api:list_sources": get(),
    "api:forget_source": send("DELETE", source_id=["absent"]),
    "api:get_history": get(),
    "api:list_rules": get(),
    "api:propose_rules": get("column=code"),
    "api:propose_draft_rules": get(),
    "api:find_person": post(A_PERSON),
    "api:export_person": post(A_PERSON),
    "api:erase_person": post(A_PERSON | {"fingerprint": "of another search"}),
    "api:list_erasures": get(),
    "api:get_erasure": get(**NO_ERASURE),
    "api:lift_block": send("DELETE", **NO_ERASURE),
    "api:get_retention": get(),
    "api:preview_retention": get(f"rows_for=1+day&date_column={WITHHELD}", "version_days=1"),
    "api:set_retention": send("PUT", {"rows_for": "1 day", "date_column": "pay"}, {"version_days": 9}),
    "api:list_row_filters": get(),
    "api:set_row_filter": send("PUT", {"where": ["code=x"]}, audience=["viewer"]),
    "api:remove_row_filter": send("DELETE", audience=["viewer"]),
    "api:edit_schema": post(
        {"version": CURRENT, "columns": {"code": {"type": "BIGINT"}}},
        {"version": CURRENT, "columns": {"pay": {"primary_key": True}}},
    ),
    "api:restore_version": post({"version": CURRENT, "to": 1}),
    "api:delete_rows": post({"version": CURRENT, "where": ["code~zq"], "count": 1}),
    "api:query": post(EVERY_COLUMN | {"format": "parquet"}),
    "api:cancel_query": send("DELETE", query_id=[QUERY_ID]),
    "api:upload_file": post(GUESS, query="table=people"),
    "api:list_drafts": get(),
    "api:get_draft": get(),
    "api:choose": send("PATCH", {"mode": "replace"}),
    "api:discard": send("DELETE"),
    "api:change_settings": send("PATCH", {"delimiter": ";"}),
    "api:edit_columns": send("PATCH", {"columns": {"code": {"primary_key": True}}}),
    "api:get_mapping": get(),
    "api:answer_mapping": send("PATCH", {"accept_all": True}),
    "api:set_steps": send("PUT", {"steps": None}, {"steps": [{"step": "drop_duplicates"}]}),
    "api:declare_schema": send("PUT", b"columns: []"),
    "api:get_draft_schema": get(),
    "api:get_draft_bad_rows": get(),
    "api:get_draft_bad_cells": get(),
    "api:get_draft_fixes": get(),
    "api:fix_cells": send("PATCH", {"basis": "another", "fixes": [A_FIX]}),
    "api:remove_fixes": send("DELETE"),
    "api:get_change_fixes": get(),
    "api:get_set_aside": get(),
    "api:mend_set_aside": post({"fixes": [A_FIX]}),
    "api:correct_cell": post({"column": "code", "old": "a guess", "new": "x"}, query="version=1"),
    "api:check_again": post(),
    "api:confirm": post(),
    "api:list_upload_links": get(),
    "api:create_upload_link": post({"name": "Partner"}),
    "api:revoke_upload_link": send("DELETE"),
    "api:list_sent_files": get(),
    "api:get_expectation": get(),
    "api:set_expectation": send("PUT", {"every": "week", "day": 1}),
    "api:remove_expectation": send("DELETE"),
    "api:list_changes": get(),
    "api:get_change": get(),
    "api:get_review": get(),
    "api:get_change_rows": get(),
    "api:get_change_bad_rows": get(),
    "api:approve": post({"fingerprint": "another"}),
    "api:request_changes": post(),
    "api:amend": post({"level": "restricted"}),
    "api:preview_amendment": post({"fingerprint": "another", "columns": {"code": {"type": "BIGINT"}}}),
    "api:list_approvable_together": get(),
    "api:approve_together": post({"fingerprints": {}}),
    "api:list_comments": get(),
    "api:add_comment": post({"text": "proof"}),
    "api:reject": post(),
    "api:withdraw": post(),
}
