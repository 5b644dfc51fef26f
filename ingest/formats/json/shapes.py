"""Recognises tables that JSON writes as something other than an array of objects."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import msgspec

COLUMN_LIST = re.compile(r"(?i)(?:col(?:umn)?|field|header|heading)s?(?:[_ ]?(?:name|header)s)?|names|meta(?:data)?")
"""The keys under which APIs list the columns."""
_NAME_KEYS = ("name", "Name", "columnName", "ColumnName", "column_name", "field", "label", "title", "text", "id", "key")
_FEWEST_KEYED_RECORDS = 3
_COMPARED_RECORDS = 50
_SHARED_KEYS = 0.5
_MEMBERS = msgspec.json.Decoder(dict[str, msgspec.Raw])


@dataclass
class ObjectShape:
    """The members of one object, as far as they show whether it holds records keyed by their ids."""

    count: int = 0
    objects: int = 0
    """How many of the members are objects."""
    is_keyed: bool = True
    """Whether every member so far is an object with much the same keys as the others."""
    has_numbered_keys: bool = True
    keys: list[str] = field(default_factory=list)
    """The object's first keys."""
    record_keys: set[str] = field(default_factory=set)

    def add(self, key: str, member: "ObjectShape | None") -> None:
        """Note a member, which is None unless it is an object."""
        self.count += 1
        if member is None:
            self.is_keyed = False
        else:
            self.objects += 1
        if self.count > _COMPARED_RECORDS:
            return
        self.keys.append(key)
        self.has_numbered_keys = self.has_numbered_keys and any(map(str.isdecimal, key))
        if member and member.keys and self.is_keyed:
            shared = len(self.record_keys.intersection(member.keys))
            self.is_keyed = shared >= _SHARED_KEYS * min(len(member.keys), len(self.record_keys))
            self.record_keys.update(member.keys)

    @property
    def is_settled(self) -> bool:
        """Tell whether the object is known to hold no records, and all the keys that are compared have been noted."""
        return not self.is_keyed and self.count >= _COMPARED_RECORDS

    @property
    def holds_records(self) -> bool:
        """Tell whether the members are records. Two with words for keys, such as `billing` and `shipping`, are not."""
        fewest = _FEWEST_KEYED_RECORDS - self.has_numbered_keys
        # pandas writes a member for each column, whose keys are the numbers of the rows.
        return self.is_keyed and self.count >= fewest and not all(map(str.isdecimal, self.record_keys))

    @property
    def key_header(self) -> str:
        """Return a header for the records' ids that none of their own keys has."""
        header = "key"
        while header in self.record_keys:
            header = f"record_{header}"
        return header


def with_key(header: bytes, key: bytes, record: bytes) -> bytes:
    """Return a record with its id as its first member. The header and the key are given as JSON strings.

    Anything but an object stays as it is, and is a bad row.
    """
    if not record.startswith(b"{"):
        return record
    members = record[1:].lstrip()
    return b"{%s:%s%s%s" % (header, key, b"" if members.startswith(b"}") else b",", members)


def column_name(element: bytes) -> str | None:
    """Return the name in an element of a list of columns, which is `"city"` or `{"name": "city", …}`."""
    try:
        members = _MEMBERS.decode(element) if element.startswith(b"{") else {"name": msgspec.Raw(element)}
        return next((msgspec.json.decode(members[key], type=str) for key in _NAME_KEYS if key in members), None)
    except (msgspec.DecodeError, RecursionError):
        return None


def describes(names: Sequence[str | None], record: bytes) -> bool:
    """Tell whether these are the columns of a record: one for each element of an array, or the keys of an object."""
    if not names or None in names:
        return False
    try:
        if record.startswith(b"["):
            return len(msgspec.json.decode(record, type=list[msgspec.Raw])) == len(names)
        return bool(keys := _MEMBERS.decode(record).keys()) and keys <= set(names)
    except (msgspec.DecodeError, RecursionError):
        return False
