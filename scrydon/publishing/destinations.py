"""The databases that the operator has named. Only their names are ever shown, since an address holds a password."""

import os
import re

from ingest.problems import Problem, Refusal
from scrydon.environment import misconfigured, require_extra


def configured() -> dict[str, str]:
    """Return the address of each destination, by name. Raise a Refusal if SCRYDON_DESTINATIONS cannot be read."""
    entries = os.environ.get("SCRYDON_DESTINATIONS", "").split()
    pairs = (re.fullmatch(r"([\w-]{1,64})=(postgres(?:ql)?://.+)", entry) for entry in entries)
    found = {pair[1]: pair[2] for pair in pairs if pair}
    if len(found) < len(entries):
        fix = "Write each like warehouse=postgresql://user:password@host/database, under a name of its own."
        raise misconfigured("SCRYDON_DESTINATIONS cannot be read.", f"{fix} Put spaces between them.")
    if found:
        require_extra("SCRYDON_DESTINATIONS", "psycopg", "postgres")
    return found


def url_of(destination: str) -> str:
    """Return a destination's address, or raise a Refusal if none has that name."""
    if url := configured().get(destination):
        return url
    message = f"No destination named {destination!r} is configured."
    raise Refusal(Problem("no-such-destination", message, "Ask Scrydon's operator to add it.", setting="destination"))
