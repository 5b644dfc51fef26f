"""A table's sources: which there are, what their last files were, and forgetting one."""

from dataclasses import dataclass

from django.db.models import Q, QuerySet

from ingest.names import physical_name
from ingest.options import Options
from ingest.problems import Problem, Refusal
from ingest.recipe import Recipe
from ingest.recipe.memory import is_same_source, kind_of
from scrydon.accounts.models import Role, User
from scrydon.accounts.teams import require
from scrydon.governance.levels import under
from scrydon.governance.risks import Risk
from scrydon.governance.visibility import without_names
from scrydon.tables import changes
from scrydon.tables.effects import ChangeContext, Effect
from scrydon.tables.models import Change, ChangeKind, Receipt, Table
from scrydon.tables.records import Outcome, digest, plain
from scrydon.tables.row_filters import open_changes, visibility_in

FROM_A_SOURCE = Q(mends=None, is_download_of_bad_rows=False, is_export=False, change__author__sends_to=None)
"""The receipts of a source's files. A table's own files, and those sent through a link, say nothing of the next."""
ID_LENGTH = 8
LOADS_SEARCHED = 500
"""A source's last file is looked for among so many of the latest loads."""


@dataclass(frozen=True, kw_only=True)
class Source:
    """One kind of file that feeds a table, as one reader may see it."""

    id: str
    last_file: str | None
    """The name of its last file. None if that was long ago or purged, or is not the reader's to know."""
    last_version: int | None
    format: str | None
    settings: Options
    """The reading settings that a person set."""
    columns: dict[str, str]
    """The header that its files have for each of the table's columns, by physical name."""
    steps: tuple[str, ...]
    left_out: int
    """How many of its columns a person has kept out of the table."""
    declined: int
    """How many suggested mappings a person has said no to."""

    @property
    def renamed(self) -> list[tuple[str, str]]:
        """Return each header that is not simply its column's name, with that name."""
        return [(it, name) for name, it in self.columns.items() if physical_name(it).lower() != name.lower()]

    @property
    def unrenamed(self) -> int:
        """Return how many other columns there are."""
        return len(self.columns) - len(self.renamed)

    def document(self) -> dict[str, object]:
        """Return the source as the API and the command line print it."""
        return vars(self) | {"settings": self.settings.given()}


def receipts_of_sources(table: Table) -> QuerySet[Receipt]:
    """Return the receipts of the files of a table's sources, the latest first."""
    return Receipt.objects.filter(FROM_A_SOURCE, version__table=table).order_by("-version__number")


def list_sources(*, reader: User | None, table: Table) -> list[Source]:
    """Return the table's sources, the most recently used first, without the columns that are withheld."""
    from scrydon.tables.reading.steps import shown_steps  # That package imports this module.

    require(table.team, reader, Role.VIEWER)
    visibility = visibility_in(table, reader)
    protected = [under(column, table.level) for column in table.schema.included]
    names = {column.key: column.name for column in visibility.columns(protected)}
    receipts = receipts_of_sources(table).filter(change__in=open_changes(reader, table))
    last_files = _last_files(table, receipts)
    return [
        Source(
            id=_id_of(recipe),
            last_file=last_files[place][0] if place in last_files else None,
            last_version=last_files[place][1] if place in last_files else None,
            format=recipe.detected.format,
            settings=without_names(recipe.read),
            columns={names[spec.table_key]: spec.header for spec in recipe.columns if spec.table_key in names},
            steps=tuple(map(str, shown_steps(recipe, protected, visibility))),
            left_out=len(recipe.left_out),
            declined=len(recipe.declined),
        )
        for place, recipe in enumerate(table.recipes)
    ]


def forget_source(*, actor: User | None, table: Table, source_id: str, key: str = "") -> Change:
    """Submit a change that forgets a source's mapping, settings and steps, so that its next file is a new sender's."""
    request = SourceRemoval(source_id)
    return changes.submit(actor=actor, team=table.team, table=table, kind=ChangeKind.FORGET, request=request, key=key)


@dataclass(frozen=True)
class SourceRemoval:
    """A request to forget one source. The rows that it brought stay."""

    source_id: str

    def effect(self, context: ChangeContext) -> Effect:
        """Return the effect of forgetting the source, or raise a Refusal if the table has none with this id."""
        table = context.existing
        if not (found := [each for each in table.recipes if _id_of(each) == self.source_id]):
            message = "The table has no such source. It may have been forgotten, or changed by a later load."
            raise Refusal(Problem("no-such-source", message, "Look at the table's sources again."))
        risks = []
        if any(each.steps for each in found):
            risks.append(Risk("steps-forgotten", "The source's next file no longer goes through its steps."))
        if any(each.left_out for each in found):
            risks.append(Risk("left-out-forgotten", "Columns that the source leaves out would be loaded."))
        kept = [each for each in table.recipes if each not in found]
        return Effect(
            outcome=Outcome(
                summary=f"Forget the source {self.source_id}",
                schema=table.schema,
                level=table.level,
                recipes=plain(kept),
            ),
            risks=tuple(risks),
            commit=lambda _, __: table.current.snapshot,
            writes_to_delta=False,
        )


def _id_of(recipe: Recipe) -> str:
    """Return a short name that lasts while the source's headers, settings and steps do."""
    headers = sorted((spec.table_key, spec.header) for spec in recipe.columns)
    return digest("source", headers, recipe.read, kind_of(recipe.detected), recipe.steps)[:ID_LENGTH]


def _last_files(table: Table, receipts: QuerySet[Receipt]) -> dict[int, tuple[str, int]]:
    """Return the name and the version of each source's last file, by the source's place among the table's recipes.

    A load puts its own source first among the recipes of its version.
    """
    found: dict[int, tuple[str, int]] = {}
    seen: set[int | None] = {None}
    for name, number, recipes_id in receipts.values_list("file_name", "version__number", "version__recipes")[
        :LOADS_SEARCHED
    ]:
        if len(found) == len(table.recipes):
            break
        if recipes_id not in seen:
            seen.add(recipes_id)
            for used in table.recipe_versions.get(pk=recipes_id).recipes[:1]:
                places = (place for place, each in enumerate(table.recipes) if is_same_source(each, used))
                if (place := next(places, None)) is not None:
                    found.setdefault(place, (name, number))
    return found
