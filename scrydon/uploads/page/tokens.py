"""How the page names a column, and how a button carries an edit."""

from dataclasses import dataclass
from hashlib import blake2b

from ingest.schema import Edit
from scrydon.uploads.stored import encode


def token_of(key: str) -> str:
    """Return a short name for a column. A header can hold line breaks and more that an id or attribute cannot."""
    return blake2b(key.encode(), digest_size=6).hexdigest()


@dataclass(frozen=True)
class EditButton:
    """A button that makes one edit of a column, and perhaps also sets the bad rows aside."""

    label: str
    edit: Edit
    sets_aside: bool = False

    @property
    def value(self) -> str:
        return encode(self.edit.given())
