"""The model of a table, and the index by which its columns are searched."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Self
from uuid import uuid4

import msgspec
from django.conf import settings
from django.db import models
from django.db.models import Exists, OuterRef, Q, Subquery
from django.db.models.functions import Coalesce, Lower
from django.urls import reverse

from ingest import store
from ingest.problems import Problem, Refusal
from ingest.schema import LEVELS, Column, DriftPolicy, Schema
from ingest.storage import StoragePath
from scrydon.accounts.models import Membership, NewColumns, Role, Team, TypeDrift, User
from scrydon.governance.levels import INTERNAL, PUBLIC, as_strict_as, under
from scrydon.governance.risks import Classified
from scrydon.tables import folders
from scrydon.tables.models.fields import RecordField
from scrydon.tables.records import Dismissal, Dropped

if TYPE_CHECKING:
    from ingest.recipe import Recipe
    from scrydon.tables.models.version import Version

NO_ROLE = 0
"""This is the `role` of the listing for people outside the team."""
MOST_SEARCH_WORDS = 20
_FEWEST_FETCHED = 50


class LegalBasis(models.TextChoices):
    """The grounds on which personal data may be processed, as the GDPR's article 6 lists them."""

    CONSENT = "consent", "Consent"
    CONTRACT = "contract", "Contract"
    LEGAL_OBLIGATION = "legal-obligation", "Legal obligation"
    VITAL_INTERESTS = "vital-interests", "Vital interests"
    PUBLIC_TASK = "public-task", "Public task"
    LEGITIMATE_INTERESTS = "legitimate-interests", "Legitimate interests"


class TableQuerySet(models.QuerySet["Table"]):
    """The queries on tables. A user of None is the operator, who may reach them all."""

    def visible_to(self, user: User | None) -> Self:
        """Keep the tables of the user's teams, archived or not, and other teams' public tables."""
        if user is None:
            return self
        open_to_user = Q(team__in=Team.objects.with_role(user)) | Q(level=PUBLIC, archived=False)
        return self.filter(open_to_user, user.in_scope("id"))

    def with_role(self, user: User | None, at_least: Role = Role.VIEWER) -> Self:
        """Keep the tables of the teams in which the user has at least this role."""
        if user is None:
            return self
        return self.filter(user.in_scope("id"), team__in=Team.objects.with_role(user, at_least))

    def writable_by(self, user: User | None) -> Self:
        """Keep the tables that the user may load rows into."""
        return self.with_role(user, Role.ANALYST).listed()

    def filtered_for(self, user: User) -> Self:
        """Keep the tables of the user's teams in which a row filter applies to them, as `RowVisibility` has it."""
        applies = Q(row_filters__contains=f'"person":{user.pk},')  # Within a value, JSON escapes these quotes.
        for role in (Role.VIEWER, Role.ANALYST, Role.ADMIN):
            teams = Membership.objects.filter(user=user, role=role).values("team")
            applies |= Q(row_filters__contains=f'"role":"{role.slug}"', team__in=teams)
        return self.filter(applies, team__in=Membership.objects.filter(user=user, role__lt=Role.OWNER).values("team"))

    def listed(self) -> Self:
        """Keep the tables that are not archived."""
        return self.filter(archived=False)

    def named(self, name: str) -> Self:
        """Keep the tables with this name, ignoring case."""
        return self.alias(lowered=Lower("name")).filter(lowered=name.lower())

    def search(self, user: User | None, text: str) -> Self:
        """Keep the tables in which each word is part of the name, or of a column that the user may know of."""
        role = Membership.objects.filter(user=user, team=OuterRef(OuterRef("team"))).values("role")
        listings = Listing.objects.filter(
            table=OuterRef("pk"), role=Coalesce(Subquery(role), NO_ROLE) if user else Role.OWNER
        )
        found = self.visible_to(user)
        for word in text.replace("\0", " ").casefold().split()[:MOST_SEARCH_WORDS]:
            found = found.filter(Q(name__icontains=word) | Exists(listings.filter(names__contains=word)))
        return found


class Table(models.Model):
    """A team's table in the catalog. Its rows are in Delta, and `published` is the version that readers get."""

    id = models.UUIDField(primary_key=True, default=uuid4)
    team = models.ForeignKey(Team, models.PROTECT, related_name="tables")
    name = models.CharField(max_length=128)
    description = models.TextField(blank=True)
    purpose = models.TextField(blank=True)
    legal_basis = models.CharField(max_length=32, choices=LegalBasis, blank=True)
    level = models.CharField(max_length=16, choices=[(level, level) for level in LEVELS], default=INTERNAL)
    responsible = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    new_columns = models.CharField(max_length=8, choices=NewColumns, blank=True)  # Empty: the team's.
    type_drift = models.CharField(max_length=8, choices=TypeDrift, blank=True)
    stops_unusual = models.BooleanField(default=False)  # A file that is unlike the earlier loads must be accepted.
    pending = models.BooleanField(default=True)  # Until its first load.
    archived = models.BooleanField(default=False)
    rows = models.BigIntegerField(default=0)
    created_at = models.DateTimeField(auto_now_add=True)
    loaded_at = models.DateTimeField(null=True)

    published = models.OneToOneField("Version", models.SET_NULL, null=True, related_name="+")
    generation = models.PositiveIntegerField(default=1)
    compaction = models.UUIDField(null=True)  # The id of one that is under way, or that a crash cut short.
    dismissals = RecordField(default=dict)
    dropped_columns = RecordField(default=dict)
    masks_used = RecordField(default=dict)  # By column. An export may be older than today's masks.
    row_filters = RecordField(default=list)  # They hold for every version. See `scrydon.tables.row_filters`.

    objects = TableQuerySet.as_manager()

    class Meta:
        ordering = [Lower("name"), "team_id"]
        constraints = [models.UniqueConstraint("team", Lower("name"), name="one_table_per_name")]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        """Return the address of the table's Data tab."""
        return reverse("tables:data", args=[self.pk])

    @property
    def current(self) -> "Version":
        """Return the version that readers get."""
        assert self.published is not None  # It is set in the transaction that makes the table.
        return self.published

    @property
    def schema(self) -> Schema:
        """Return the schema of the current version."""
        return self.current.schema_version.schema

    @property
    def classified(self) -> Classified:
        """Return the current schema together with the table's level."""
        return Classified(self.schema, self.level)

    @property
    def recipes(self) -> "tuple[Recipe, ...]":
        """Return the recipe of each source, the most recently used first."""
        return self.current.recipes.recipes if self.current.recipes else ()

    @property
    def remembered_settings(self) -> list[str]:
        """Return the names of the reading settings that a person has set for any source."""
        return list(dict.fromkeys(name for recipe in self.recipes for name in recipe.read.given()))

    @property
    def drift_policy(self) -> DriftPolicy:
        """Return the table's own drift policy, with its team's wherever it has none."""
        return DriftPolicy(self.team.new_columns, self.team.type_drift) | DriftPolicy(self.new_columns, self.type_drift)

    @property
    def dismissed(self) -> dict[str, Dismissal]:
        """Return the suggested levels that people have turned down, by physical name."""
        return msgspec.convert(self.dismissals, dict[str, Dismissal])

    @property
    def dropped(self) -> dict[str, Dropped]:
        """Return the last protection of each dropped column, by physical name."""
        return msgspec.convert(self.dropped_columns, dict[str, Dropped])

    @property
    def location(self) -> StoragePath:
        """Return the folder of the Delta table."""
        return folders.of_rows(self.id, self.generation)

    @property
    def stored(self) -> store.StoredTable:
        """Return the rows with no mask. What is shown to anyone comes from `scrydon.tables.reading` instead."""
        return store.StoredTable(self.location, self.current.snapshot)

    def versions_in_effect(self, first: int = 1) -> Iterator[int]:
        """Yield the numbers of the versions from `first` on whose rows the table carries on, newest first.

        A replace of all rows or of its own, a restore to before it, or a deletion of all rows ends a version's effect.
        Versions are fetched as they are needed, so the latest few cost little however many there are.
        """
        number: int | None = self.current.number
        replaced: set[int | None] = set()
        fetched: dict[int, tuple[int | None, int | None]] = {}
        while number and number >= first:
            if number not in fetched:
                batch = self.versions.filter(number__range=(first, number))[: _FEWEST_FETCHED + 4 * len(fetched)]
                found = batch.values_list("number", "rows", "follows", "receipt__replaces")
                fetched = {each: (follows if rows else None, replaces) for each, rows, follows, replaces in found}
            if number not in replaced:
                yield number
            number, replaces = fetched[number]
            replaced.add(replaces)

    def version(self, number: int) -> "Version":
        """Return the version with this number, or raise a Refusal."""
        if 1 <= number <= self.current.number:
            return self.versions.get(number=number)
        fix = f"Choose one from 1 to {self.current.number}."
        raise Refusal(Problem("no-such-version", f"The table has no version {number}.", fix, setting="version"))

    def protected(self, then: Classified, version: int) -> tuple[Column, ...]:
        """Return a version's columns under the stricter of their protection then and now.

        The table's level is folded into each.
        """
        now = {column.name: under(column, self.level) for column in self.schema.included}
        dropped = {name: each.column for name, each in self.dropped.items() if version <= each.last_version}
        return tuple(
            as_strict_as(under(under(column, then.level), self.level), now.get(column.name), dropped.get(column.name))
            for column in then.schema.included
        )


class Listing(models.Model):
    """The headers and names of the columns that one role can see, a line each, for search."""

    table = models.ForeignKey(Table, models.CASCADE, related_name="listings")
    role = models.PositiveSmallIntegerField()
    names = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["table", "role"], name="one_listing_per_role")]

    def __str__(self) -> str:
        return f"Columns of {self.table}"
