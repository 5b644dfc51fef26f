"""Reading, previewing and setting how long a table keeps its rows and earlier versions."""

from ninja import Query, Router
from pydantic import Field

from scrydon.api.access import TokenRequest, known_table
from scrydon.api.parameters import StrictModel, Text
from scrydon.api.tables import TABLE
from scrydon.retention import setting
from scrydon.retention.policy import Policy
from scrydon.retention.state import RetentionState

router = Router(tags=["Retention"])


class RetentionSettings(StrictModel):
    """How long a table keeps things. What is left out has no limit."""

    rows_for: Text | None = Field(None, description="Such as 7 years, 6 months or 90 days.")
    date_column: Text | None = Field(None, description="The date column from which that time is counted.")
    version_days: int | None = Field(None, description="The days for which an earlier version can be restored.")

    def policy(self) -> Policy:
        """Return the policy that the request describes, or raise a Refusal."""
        return Policy.parse(self.rows_for, self.date_column, self.version_days)


class RetentionBody(RetentionSettings):
    """The settings that take the place of a table's, with the preview that the caller agrees to."""

    fingerprint: str = Field("", description="Take it from the preview. It is needed if anything would go at once.")


@router.get(f"{TABLE}/retention", response=RetentionState)
def get_retention(request: TokenRequest, team: str, table: str) -> RetentionState:
    """Get how long the table keeps things. Owners also get what goes next."""
    return RetentionState.of(request.auth, known_table(request, team, table))


@router.get(f"{TABLE}/retention/preview", response=RetentionState)
def preview_retention(request: TokenRequest, team: str, table: str, given: Query[RetentionSettings]) -> RetentionState:
    """Get what other settings would erase today. Nothing is changed."""
    return RetentionState.of(request.auth, known_table(request, team, table), given.policy())


@router.put(f"{TABLE}/retention", response=RetentionState)
def set_retention(request: TokenRequest, team: str, table: str, body: RetentionBody) -> RetentionState:
    """Set how long the table keeps things. A worker then erases what has expired, for good."""
    found = known_table(request, team, table)
    setting.set_retention(actor=request.auth, table=found, policy=body.policy(), fingerprint=body.fingerprint)
    return RetentionState.of(request.auth, found)
