"""Why a checked file cannot be loaded yet."""

from collections.abc import Iterator
from dataclasses import replace

from ingest.findings import Findings
from ingest.options import SELECTIONS, Options
from ingest.problems import Problem
from ingest.recipe.ranges import ranges_share_cells
from ingest.schema import LEVELS
from scrydon.accounts.models import User
from scrydon.governance import ColumnVisibility
from scrydon.governance.levels import has_uneven_masks, protection_problems
from scrydon.tables.blocking import TYPED_BACK, Blocklist, erased_rows_problem
from scrydon.tables.effects import ChangeContext
from scrydon.tables.loading.checking import FileCheck, Load, MendedRows, masked_for
from scrydon.tables.loading.masked_values import erasures
from scrydon.tables.loading.own_rows import masked_filter_problems
from scrydon.tables.loading.proposed_schema import ProposedSchema
from scrydon.tables.loading.replacing import replacement_problems
from scrydon.tables.models import Receipt, Table
from scrydon.tables.names import name_problems
from scrydon.tables.row_filters import RowVisibility, open_changes
from scrydon.tables.rules.declaring import rule_problems

NOT_SET_ASIDE = Problem(
    "not-set-aside",
    "Some of these cells are not among the rows that are still set aside, so nothing was loaded.",
    "They may have been mended and loaded already. Look at the rows that are left.",
)


def objections(context: ChangeContext, load: Load, checked: FileCheck, proposed: ProposedSchema) -> Iterator[Problem]:
    """Yield every reason why the checked file cannot be loaded as it is proposed."""
    table, findings = context.table, checked.findings
    if findings.complete and not checked.still_holds(table, load):
        message = "The table or the settings have changed since the file was checked, so nothing was written."
        yield Problem("stale-check", message, "Check the file again for a new plan.")
        return
    if table is None:
        yield from name_problems(context.team, load.name)
    yield from _about_the_table(context, load, checked)
    yield from (faults := list(proposed.schema.problems()))
    if not faults:
        yield from _about_rules(context, checked, proposed)
    yield from proposed.problems
    for column in proposed.file.columns:
        if column.primary_key and not column.include:
            message = "This column is in the primary key, so it cannot be left out."
            fix = "Include it, or take it out of the key first."
            yield Problem("wrong-field", message, fix, column=column.key, setting="include")
    yield from (wrong := list(protection_problems(proposed.schema, proposed.level)))
    if not wrong:
        yield from _about_short_rows(findings, proposed)
    if load.mode == "upsert" and not proposed.schema.primary_key:
        fix = "Choose the column or columns that identify a row."
        yield Problem(
            "upsert-without-key",
            "An upsert needs a primary key, to find the rows to update.",
            fix,
            setting="primary_key",
        )
    if table:
        yield from erasures(
            table, findings, checked.masked, load.mode, ColumnVisibility.of(context.author, context.team)
        )
    yield from (question.problem for question in findings.questions)
    yield from _about_fixes(table, load, checked, proposed)
    yield from _about_erased_people(context, load, checked)
    yield from _about_rows(load, findings)


def _about_erased_people(context: ChangeContext, load: Load, checked: FileCheck) -> Iterator[Problem]:
    """Stop a file that would bring an erased person back, even one who was erased after it was checked."""
    findings = checked.findings
    if not (checked.team_id and findings.complete):
        return
    if findings.erased and not load.skip_erased:
        yield erased_rows_problem(findings.erased)
    if findings.erased and (fixes := (*load.fixes, *(load.mends.fixes if load.mends else ()))):
        names = {column.key: column.name for column in findings.schema.columns}
        if Blocklist.of(checked.team_id).has_any({(names.get(fix.key, ""), fix.new) for fix in fixes}):
            yield TYPED_BACK
    since = context.folder and Blocklist.of(checked.team_id, after=checked.latest_block)
    if context.folder and since and not any(findings.schema.problems()) and since.is_in(context.folder, findings):
        message = "A person in this file has been erased since it was checked, so nothing was written."
        yield Problem("stale-check", message, "Check the file again.")


def _about_rules(context: ChangeContext, checked: FileCheck, proposed: ProposedSchema) -> Iterator[Problem]:
    """Yield the problems of the next schema's rules, each under the key that its column has in the file."""
    if problems := rule_problems(context, proposed.schema, loads_rows=True):
        in_file = {column.name: column.key for column in checked.findings.schema.included}
        keys = {column.key: in_file.get(column.name, column.key) for column in proposed.schema.included}
        yield from (replace(each, column=keys.get(each.column or "")) for each in problems)


def _about_the_table(context: ChangeContext, load: Load, checked: FileCheck) -> Iterator[Problem]:
    """Yield the reasons that come of comparing the file with what the table holds."""
    if (table := context.table) is None:
        if load.replaces is not None:
            yield Problem("not-replaceable", "There is no such table, so it has no load to replace.", setting="table")
        return
    if _doubles_rows(load) and (receipt := loaded_before(table, checked.sha256, checked.findings, context.author)):
        message = f"The table already holds this file: it was loaded on {receipt.version.created_at:%Y-%m-%d}."
        yield Problem("already-loaded", message, "If you do want its rows twice, load it again.", setting="again")
    elif checked.findings.complete:
        yield from _open_doubts(load, checked)
    if load.is_partial or load.skip_existing:
        yield from _about_stored_rows(table, load, checked, context.author)
    if (own := RowVisibility.of(context.author, table)).is_filtered:
        yield from masked_filter_problems(own, masked_for(context.author, table))


def _doubles_rows(load: Load) -> bool:
    """Tell whether rows that the table has would be added again, though nobody has asked for that."""
    return load.mode == "append" and not (load.again or load.skip_existing)


def _open_doubts(load: Load, checked: FileCheck) -> Iterator[Problem]:
    """Yield the doubts about the file that the load's choices do not settle."""
    for doubt in checked.doubts:
        if _doubles_rows(load) if doubt.code == "rows-exist" else doubt.code not in load.accept:
            yield doubt


def _about_stored_rows(table: Table, load: Load, checked: FileCheck, actor: User | None) -> Iterator[Problem]:
    """Yield the reasons why the uploader may not have stored rows picked out, to replace them or to compare them."""
    hidden = masked_for(actor, table)
    yield from replacement_problems(table, load, actor, hidden)
    in_file = {column.name for column in checked.findings.schema.included}
    if load.skip_existing and in_file & hidden.union(checked.hidden):
        message = "Rows can be left out only if you see all of the file's columns unmasked."
        fix = "Take those rows out of the file, or ask an owner to load it."
        yield Problem("masked-comparison", message, fix, setting="skip_existing")


def _share_rows(one: Options, other: Options) -> bool:
    """Tell whether two readings of one file give some of the same rows, as they do if they have a sheet in common."""
    shares_a_sheet = one.sheet == other.sheet or not set(one.sheet_names).isdisjoint(other.sheet_names)
    return shares_a_sheet and all(getattr(one, name) == getattr(other, name) for name in SELECTIONS if name != "sheet")


def loaded_before(table: Table, sha256: str, findings: Findings, actor: User | None) -> Receipt | None:
    """Return the load of this very file, unless a replace, a restore or a deletion of all rows has undone it."""
    same = {
        receipt.version.number: receipt
        for receipt in Receipt.objects.filter(sha256=sha256, change__in=open_changes(actor, table), rows_loaded__gt=0)
        if _share_rows(receipt.options, findings.options)
        and ranges_share_cells(receipt.options, findings.options, findings.outline)
    }
    if not same:
        return None
    # A filter may have taken the file's rows away since. Comparing the rows themselves then tells.
    filtered = set(
        table.versions.filter(receipt__is_partial=True, receipt__replaces=None).values_list("number", flat=True)
    )
    latest = next((number for number in table.versions_in_effect() if number in same or number in filtered), 0)
    return same.get(latest)


def _about_fixes(table: Table | None, load: Load, checked: FileCheck, proposed: ProposedSchema) -> Iterator[Problem]:
    if checked.findings.complete and checked.findings.unapplied_fixes:
        message = "Some fixes do not apply to the file as it is now read."
        yield Problem("fixes-not-applied", message, "Remove them under Problems, or go back to the earlier settings.")
    if table and load.mends:
        yield from _about_mended_rows(table, load.mends, proposed)
    elif table and load.mode == "append" and not load.again and may_repeat_mended_rows(table, checked):
        message = "Some of the table's bad rows have been mended in History, and this file may hold them too."
        fix = "If you downloaded it after that, or have taken them out, load it all the same."
        yield Problem("may-be-loaded", message, fix, setting="again")


def may_repeat_mended_rows(table: Table, checked: FileCheck) -> bool:
    """Tell whether the file is a download of bad rows, and the table holds some that were mended in History."""
    mended = Receipt.objects.filter(version__table=table, mends__isnull=False).values_list("version__number", flat=True)
    return checked.recipe.own_file == "bad rows" and not set(mended).isdisjoint(table.versions_in_effect())


def against_mending(table: Table, version: int) -> Iterator[Problem]:
    """Yield the reasons why none of the rows that this version's load set aside can be mended any more."""
    in_effect = set(table.versions_in_effect(version))
    downloads = table.versions.filter(number__gt=version, receipt__is_download_of_bad_rows=True)
    if version not in in_effect:
        yield Problem("load-undone", "That load has since been replaced or undone, so its bad rows cannot be mended.")
    elif later := set(downloads.values_list("number", flat=True)).intersection(in_effect):
        message = f"Version {min(later)} loaded a download of bad rows, which may have held these."
        yield Problem("may-be-loaded", message, "Download them, and upload those that the table still lacks.")


def _about_mended_rows(table: Table, mended: MendedRows, proposed: ProposedSchema) -> Iterator[Problem]:
    """Refuse set-aside rows that the table already holds, or that would change its columns with no plan shown."""
    yield from against_mending(table, mended.version)
    if not table.version(mended.version).receipt.rows_mended_since.isdisjoint(fix.at for fix in mended.fixes):
        yield NOT_SET_ASIDE
    types = {column.name: column.type for column in table.schema.included}
    for column in proposed.file.included:
        if types.get(column.name) != column.type:
            message, fix = "These values do not fit the table's column as it is.", "Change them, or upload the rows."
            yield Problem("would-change-schema", message, fix, column=column.key)


def _about_short_rows(findings: Findings, proposed: ProposedSchema) -> Iterator[Problem]:
    """Ask about rows that were filled up with NULL before a column was known to be masked."""
    filled = next((each.problem for each in findings.notices if each.problem.code == "short-rows"), None)
    columns = (column for column in proposed.schema.included if column.classification in LEVELS)
    if filled and not findings.options.short_rows and has_uneven_masks(columns, proposed.level):
        message = "Some rows have too few cells, so a masked column's value may stand in a column that is not masked."
        fix = "Under “Short rows”, count them as bad rows, or fill them up if only their last cells are missing."
        yield Problem("short-rows-beside-masks", message, fix, row=filled.row, setting="short_rows")


def _about_rows(load: Load, findings: Findings) -> Iterator[Problem]:
    if not findings.complete:
        yield Problem("not-checked-yet", "Not every row has been checked yet.", "Wait for the check to end.")
    elif findings.bad_rows and load.bad_rows == "fail":
        yield findings.bad_rows_problem
