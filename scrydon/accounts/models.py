"""People, teams, memberships, invitations and API tokens."""

from typing import ClassVar
from uuid import UUID

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.db import models
from django.utils import timezone
from django.utils.crypto import salted_hmac


class UserManager(BaseUserManager["User"]):
    """Lookups of people by username, in which letter case does not matter."""

    def get_by_natural_key(self, username: str | None) -> "User":
        """Return the person with this username, for Django's sign-in."""
        return self.get(username=User.normalize_username(username or ""))

    def named(self, username: str) -> "User | None":
        """Return the person with this username, or None."""
        return self.filter(username=User.normalize_username(username)).first()


class User(AbstractBaseUser):
    """A person. All rights come from memberships: there is no superuser."""

    username = models.CharField(max_length=150, unique=True, validators=[UnicodeUsernameValidator()])
    email = models.EmailField(blank=True)
    signed_out_at = models.DateTimeField(null=True, blank=True)  # Sessions and reset links from before then are void.
    # An account with these two is no person's. It stands for whoever sends files to the team through one upload link.
    sends_to = models.ForeignKey("Team", models.CASCADE, null=True, blank=True, related_name="+")
    sender_role = models.PositiveSmallIntegerField(null=True, blank=True)  # That of the link's maker.

    table_scope: frozenset[UUID] | None = None
    """The only tables in reach, while the person acts through a token that is limited to them. It is not stored."""

    objects: ClassVar[UserManager] = UserManager()

    USERNAME_FIELD = "username"
    EMAIL_FIELD = "email"

    @classmethod
    def normalize_username(cls, username: str) -> str:
        """Return a username as it is stored: in lower case, without spaces around it."""
        return super().normalize_username(username).strip().lower()

    @property
    def is_sender(self) -> bool:
        """Whether the account stands for people outside the team, who send it files through a link."""
        return self.sends_to_id is not None

    @property
    def is_active(self) -> bool:  # type: ignore[override]
        """Whether Django lets the account sign in."""
        return not self.is_sender

    def in_scope(self, table_field: str) -> models.Q:
        """Return the condition that this field names a table within `table_scope`. With no scope, all rows pass."""
        return models.Q() if self.table_scope is None else models.Q(**{f"{table_field}__in": self.table_scope})

    def get_session_auth_hash(self) -> str:
        """Return a hash of the password and of `signed_out_at`.

        Django ends every session that was begun under another hash.
        """
        of_password = super().get_session_auth_hash()
        if self.signed_out_at is None:
            return of_password
        return salted_hmac(__name__, f"{of_password}{self.signed_out_at.timestamp()}", algorithm="sha256").hexdigest()


class Role(models.IntegerChoices):
    """A person's role in a team. Each role may do all that the ones below it may."""

    VIEWER = 1
    ANALYST = 2
    ADMIN = 3
    OWNER = 4

    @property
    def slug(self) -> str:
        """The role's name in lower case, as masks and messages have it."""
        return self.name.lower()

    @property
    def can_upload(self) -> bool:
        """Whether the role may upload files."""
        return self >= Role.ANALYST

    @property
    def can_administer(self) -> bool:
        """Whether the role may review changes and manage members."""
        return self >= Role.ADMIN

    @property
    def is_owner(self) -> bool:
        """Whether this is the owner's role."""
        return self == Role.OWNER


class ReviewPolicy(models.TextChoices):
    """Which of a team's changes need a review."""

    NEVER = "never", "Never"
    RISKY = "risky", "Risky changes only"
    ALWAYS = "always", "Always"


class NewColumns(models.TextChoices):
    """What happens when a later file has columns that its table lacks."""

    ADD = "add", "Add them to the table"
    DROP = "drop", "Leave them out"
    REJECT = "reject", "Refuse the file"


class TypeDrift(models.TextChoices):
    """What happens when a later file's values no longer fit a column's type."""

    WIDEN = "widen", "Widen the type without loss"
    REJECT = "reject", "Keep the type"


class TeamQuerySet(models.QuerySet["Team"]):
    """Queries on teams."""

    def with_role(self, user: User, at_least: Role = Role.VIEWER) -> "TeamQuerySet":
        """Return the teams in which the person has this role or a higher one."""
        return self.filter(memberships__user=user, memberships__role__gte=at_least)


class Team(models.Model):
    """A group of people who share tables, with the policies that those tables follow."""

    name = models.CharField(max_length=80)
    slug = models.SlugField(max_length=80, unique=True)
    review_policy = models.CharField(max_length=8, choices=ReviewPolicy, default=ReviewPolicy.RISKY)
    four_eyes = models.BooleanField(default=False)
    new_columns = models.CharField(max_length=8, choices=NewColumns, default=NewColumns.ADD)
    type_drift = models.CharField(max_length=8, choices=TypeDrift, default=TypeDrift.WIDEN)

    objects = TeamQuerySet.as_manager()

    class Meta:
        ordering = ["slug"]

    def __str__(self) -> str:
        return self.name

    def role_of(self, user: User) -> Role | None:
        """Return the person's role in the team, or None if they are not in it.

        A sender's is the role under whose masks their file is compared with its table, which is done for the reviewers.
        """
        if user.sends_to_id == self.pk and user.sender_role:
            return Role(user.sender_role)
        role = self.memberships.filter(user=user).values_list("role", flat=True).first()
        return None if role is None else Role(role)

    def grants(self, actor: User | None, at_least: Role) -> bool:
        """Tell whether the actor has that role or a higher one. The operator, who is `None`, has every role.

        A sender may submit a file as an analyst does, and no more.
        """
        if actor and actor.is_sender:
            return actor.sends_to_id == self.pk and at_least <= Role.ANALYST
        return actor is None or self.memberships.filter(user=actor, role__gte=at_least).exists()

    def members(self, at_least: Role = Role.VIEWER) -> models.QuerySet[User]:
        """Return the people who have this role or a higher one, by username."""
        return User.objects.filter(memberships__team=self, memberships__role__gte=at_least).order_by("username")


class Membership(models.Model):
    """One person's role in one team."""

    team = models.ForeignKey(Team, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    role = models.PositiveSmallIntegerField(choices=Role)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["team", "user"], name="one_role_per_team")]

    def __str__(self) -> str:
        return f"{self.user} in {self.team}"


class InvitationQuerySet(models.QuerySet["Invitation"]):
    """Queries on invitations."""

    def open(self) -> "InvitationQuerySet":
        """Return the invitations that have not expired."""
        return self.filter(expires_at__gt=timezone.now())


class Invitation(models.Model):
    """A link that lets one person join. It is deleted when used or withdrawn."""

    team = models.ForeignKey(Team, models.CASCADE, related_name="invitations")
    role = models.PositiveSmallIntegerField(choices=Role)
    email = models.EmailField(blank=True)
    digest = models.CharField(max_length=64, unique=True)
    invited_by = models.ForeignKey(User, models.CASCADE, related_name="+")
    expires_at = models.DateTimeField()

    objects = InvitationQuerySet.as_manager()

    def __str__(self) -> str:
        return self.email or "Anyone with the link"


class Token(models.Model):
    """A personal key to the HTTP API, or the secret of a spreadsheet link. It is deleted when revoked.

    It carries its owner's roles as they are at each use. Its scope can only take away from them.
    """

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=80)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)
    last_used_at = models.DateTimeField(null=True)
    expires_at = models.DateTimeField(null=True)
    read_only = models.BooleanField(default=False)
    # None for all tables. As a relation, a list whose tables had all been purged would look like no limit.
    table_ids = models.JSONField(null=True)
    is_link = models.BooleanField(default=False)  # It opens its one table's link, and no part of the API.

    def __str__(self) -> str:
        return self.name

    @property
    def is_expired(self) -> bool:
        """Whether the token's time has run out."""
        return self.expires_at is not None and self.expires_at <= timezone.now()

    @property
    def table_scope(self) -> frozenset[UUID] | None:
        """The ids of the tables that the token is limited to, or None if it reaches all of its owner's."""
        return None if self.table_ids is None else frozenset(map(UUID, self.table_ids))
