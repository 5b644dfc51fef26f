"""The kinds of personal or secret data that a column can hold. `ingest.sensitivity` notices most of them."""

from typing import NamedTuple


class ColumnKind(NamedTuple):
    """What a kind is called on a page, and the level that is suggested for it."""

    label: str
    level: str
    is_special: bool = False
    """It is a special category, which the GDPR's article 9 protects more strictly."""


COLUMN_KINDS = {
    "secret": ColumnKind("Password or key", "restricted"),
    "card": ColumnKind("Payment card", "restricted"),
    "national-id": ColumnKind("National ID", "restricted"),
    "disability": ColumnKind("Disability", "restricted", is_special=True),
    "health": ColumnKind("Health", "restricted", is_special=True),
    "sexual-orientation": ColumnKind("Sexual orientation", "restricted", is_special=True),
    "religion": ColumnKind("Religion or belief", "restricted", is_special=True),
    "ethnicity": ColumnKind("Ethnicity", "restricted", is_special=True),
    "politics": ColumnKind("Political opinion", "restricted", is_special=True),
    "union-membership": ColumnKind("Union membership", "restricted", is_special=True),
    "biometric": ColumnKind("Genetic or biometric data", "restricted", is_special=True),
    "criminal-record": ColumnKind("Criminal record", "restricted"),
    "iban": ColumnKind("Bank account", "confidential"),
    "email": ColumnKind("Email address", "confidential"),
    "ip-address": ColumnKind("IP address", "confidential"),
    "phone": ColumnKind("Phone number", "confidential"),
    "birth-date": ColumnKind("Birth date", "confidential"),
    "salary": ColumnKind("Pay", "confidential"),
    "street-address": ColumnKind("Postal address", "confidential"),
    "personal-name": ColumnKind("Personal name", "confidential"),
    "other-personal": ColumnKind("Other personal data", "confidential"),
}
"""Each kind by the name that is stored, the more harmful first."""

NO_KIND = "none"
"""How a person says that a column holds none of these, where an empty entry would mean that it is to be detected."""

_RANKS = {name: rank for rank, name in enumerate(COLUMN_KINDS)}


def is_more_harmful(kind: str, than: str) -> bool:
    """Tell whether a leak of the first kind does more harm than one of the second. No kind at all does the least."""
    return _RANKS.get(kind, len(_RANKS)) < _RANKS.get(than, len(_RANKS))


def label_of(kind: str) -> str:
    """Return what a kind is called on a page, or empty text for a column that has none."""
    return COLUMN_KINDS[kind].label if kind in COLUMN_KINDS else kind
