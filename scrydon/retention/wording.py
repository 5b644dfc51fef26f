"""A table's retention in words."""

from ingest.problems import counted
from scrydon.governance import ColumnVisibility
from scrydon.retention.policy import PAUSED, Policy
from scrydon.tables.models import Table


def describe_retention(table: Table, visibility: ColumnVisibility, policy: Policy | None = None) -> str:
    """Say how long the table keeps its rows and versions, or how long it would under another policy.

    A column that is withheld from the reader is not named.
    """
    policy = policy or Policy.of(table)
    if policy.keeps_everything:
        return "Everything is kept, with no time limit."
    said = ["Rows are kept with no time limit."]
    if policy.is_paused(table):
        said = [f"Rows are meant to be kept for {policy.period}.", PAUSED.message]
    elif policy.period:
        shown = {c.name: c.display_name for c in visibility.columns(table.schema.included, table.level)}
        since = f"the date in {shown[policy.date_column]}" if policy.date_column in shown else "their date"
        said = [f"Rows are kept for {policy.period} after {since}."]
    if policy.version_days is not None:
        said.append(f"Earlier versions are kept for {counted(policy.version_days, 'day')}.")
    return " ".join(said)


def limits_in_words(rows_for: str, version_days: int | None) -> str:
    """Return the limits that an audit entry records as a phrase, such as `rows kept for 7 years, …`."""
    rows = f"for {rows_for}" if rows_for else "with no limit"
    versions = "with no limit" if version_days is None else f"for {counted(version_days, 'day')}"
    return f"rows kept {rows}, earlier versions {versions}"
