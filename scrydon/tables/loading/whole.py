"""A load from start to finish, for callers that have nobody to ask in between."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from ingest.findings import Findings
from ingest.hashing import sha256_of
from ingest.problems import refuse
from ingest.source import Source
from scrydon.accounts.models import Role, Team, User
from scrydon.accounts.teams import require
from scrydon.tables import changes, names
from scrydon.tables.access import require_open
from scrydon.tables.generations import retry_if_purged
from scrydon.tables.loading.checking import check
from scrydon.tables.loading.load import Load
from scrydon.tables.loading.named import Named
from scrydon.tables.loading.proposing import Proposal, propose, refuse_reused_key, submit_load
from scrydon.tables.loading.target import open_reader
from scrydon.tables.models import Change
from scrydon.tables.scratch import scratch_folder

if TYPE_CHECKING:
    from ingest.documents import Document


@dataclass(frozen=True, kw_only=True)
class Loaded:
    findings: Findings | None = None
    """None if the key had been used, so that the file was not checked again."""
    proposal: Proposal | None = None
    """For a dry run."""
    change: Change | None = None
    """For any other."""


def load_files(
    *,
    actor: User | None,
    team: Team,
    sources: Sequence[Source],
    load: Load,
    document: "Document | None" = None,
    named: Named | None = None,
    dry_run: bool = False,
    key: str = "",
    sha256: Future[str] | None = None,
    progress: Callable[[float], None] | None = None,
    on_checked: Callable[[Findings], None] | None = None,
) -> Loaded:
    """Into the team's table named `load.name`, which is made if there is none."""
    require(team, actor, Role.ANALYST)
    table = names.find(team, load.name)
    if key and not dry_run and (earlier := changes.submitted(actor=actor, team=team, key=key)):
        refuse_reused_key(earlier, table, load, load.sha256 or sha256_of(sources))
        return Loaded(change=earlier)
    if table:
        require_open(table)
    else:
        refuse(names.name_problems(team, load.name))

    options = load.options.with_defaults(**document.options.given()) if document else load.options
    load = replace(load, options=options, file_name=load.file_name or ", ".join(source.name for source in sources))
    reader = open_reader(sources, table, load)
    fields = list(reader.sample.columns)
    if document:
        load = replace(load, edits=dict(document.edits(fields))).edited(load.edits)
    if named:
        load = named.applied_to(load, table, fields)

    with scratch_folder() as folder:
        check_file = partial(
            check,
            actor=actor,
            sources=sources,
            table=table,
            load=load,
            folder=folder,
            progress=progress,
            reader=reader,
            sha256=sha256,
        )
        checked = retry_if_purged(table, check_file)
        for source in sources:
            source.refuse_if_changed()
        if on_checked:
            on_checked(checked.findings)
        refuse(document.missing(checked.findings.schema) if document else ())
        if dry_run:
            plan = partial(propose, actor=actor, team=team, table=table, load=load, checked=checked, folder=folder)
            return Loaded(findings=checked.findings, proposal=retry_if_purged(table, plan))
        change = submit_load(actor=actor, team=team, table=table, load=load, checked=checked, folder=folder, key=key)
    return Loaded(findings=checked.findings, change=change)
