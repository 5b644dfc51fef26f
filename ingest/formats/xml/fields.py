"""Turns a row element into fields. What they are called, and which of them are arrays, depends on all the rows."""

from collections import Counter
from collections.abc import Collection, Iterable
from typing import Any, cast

from ingest import limits
from ingest.formats.xml.parsing import Element, local_name

_XSI = "{http://www.w3.org/2001/XMLSchema-instance}"
NIL = _XSI + "nil"
_NOT_DATA = frozenset({NIL, _XSI + "schemaLocation", _XSI + "noNamespaceSchemaLocation"})

Member = str | tuple[str, str]
"""A child's tag; or a plain child's tag and one of its attributes, where no tag stands for the element itself."""

_OWN_TEXT = ("", "")


class ElementFields:
    """What is known of the children and attributes of the elements at one place in a row."""

    def __init__(self, prefix: str, attributes: bool, row: "ElementFields | None" = None, depth: int = 0) -> None:
        self.prefix, self.attributes, self.depth = prefix, attributes, depth
        self.row = row or self
        self.names: dict[Member, str] = {}
        self.repeating: set[str] = set()
        self.revisions = 0
        """On the row's own fields, this counts how often a row has changed the way that earlier ones are to be read."""
        self._taken: set[str] = set()
        self._children: dict[str, ElementFields] = {}

    @property
    def nested_tags(self) -> frozenset[str]:
        """Return the tags of the children that are read as JSON, because they repeat or have children of their own."""
        return frozenset(self.repeating | self._children.keys())

    @property
    def lists(self) -> tuple[str, ...]:
        """Return the paths of the children that are read as arrays, such as `tag` and `lines/line`."""
        own = (name for member, name in self.names.items() if member in self.repeating)
        return (*own, *(f"{name}/{path}" for name, fields in self._named_children() for path in fields.lists))

    def _named_children(self) -> list[tuple[str, "ElementFields"]]:
        return [(self.names[tag], fields) for tag, fields in self._children.items() if tag in self.names]

    def nested(self, children: list[Element]) -> Any:
        """Return the array or object that the children of one tag make: empty text for nothing, and None for plain
        text.
        """
        child = children[0]
        if child.tag in self.repeating:
            return list(map(self._value, children))
        if len(children) > 1 or (not len(child) and (self._attributes(child) or _own_text(child))):
            return None
        return self._value(child) or ""

    def members(self, element: Element) -> dict[Member, Any]:
        """Return an element's children and attributes, each as text, None, or the lists and dictionaries of a JSON
        value.
        """
        children = list(element)  # Held, so that going through them twice makes one Python object for each.
        found: dict[Member, Any] = {}
        for name, value in self._attributes(element):
            found["", name] = value
        if text := _own_text(element, whole=self.depth > 0):
            found[_OWN_TEXT] = text
        repeating = self.repeating
        for child in children:
            tag = child.tag
            if tag in repeating:
                found.setdefault(tag, []).append(self._value(child))
            elif tag in found:
                self._note_repeats(tag for tag, count in Counter(each.tag for each in children).items() if count > 1)
                return self.members(element)
            elif len(child) or child.keys():
                found.update(self._child_members(child))
            else:
                text = child.text
                found[tag] = None if not text or text.isspace() else text
        if not self.names.keys() >= found.keys():
            self._name(found)
        return found

    def read_as_lists(self, paths: Collection[str]) -> None:
        """Read the children at these paths as arrays, though none has been seen to repeat."""
        named = {member for member, name in self.names.items() if isinstance(member, str) and name in paths}
        if tags := named - self.repeating:
            self._note_repeats(tags)
        for name, fields in self._named_children():
            fields.read_as_lists([path.removeprefix(f"{name}/") for path in paths if path.startswith(f"{name}/")])

    def _note_repeats(self, tags: Iterable[str]) -> None:
        """Note which children repeat, so that they are read as arrays in every row."""
        self.repeating.update(tags)
        self.row.revisions += 1
        # Their attributes move into the arrays, and are columns no longer.
        for member in [member for member in self.names if isinstance(member, tuple) and member[0] in self.repeating]:
            self._taken.remove(self.names.pop(member))

    def _child_members(self, child: Element) -> dict[Member, Any]:
        """Return the members of a child that has attributes or children: `<price unit="kg">` gives two columns."""
        if self.depth or len(child):
            return {child.tag: self._value(child)}
        attributes: dict[Member, Any] = {(child.tag, name): value for name, value in self._attributes(child)}
        return {child.tag: _own_text(child), **attributes}

    def _value(self, element: Element) -> Any:
        """Return an element as a JSON value: its text, or an object of its members."""
        if not len(element) and not self._attributes(element):
            return _own_text(element)
        if (fields := self._children.get(element.tag)) is None:
            limits.NESTING.enforce(self.depth + 1)
            fields = self._children[element.tag] = ElementFields(self.prefix, self.attributes, self.row, self.depth + 1)
        return {fields.names[member]: value for member, value in fields.members(element).items()}

    def _attributes(self, element: Element) -> list[tuple[str, str | None]]:
        """Return an element's attributes, or none if the person has turned them off."""
        return data_attributes(element) if self.attributes and element.keys() else []

    def _name(self, members: Iterable[Member]) -> None:
        """Give a name to each member that has none yet."""
        for member in members:
            if member not in self.names:
                self._add(member)

    def _add(self, member: Member) -> None:
        """Name a new member. A child has the first claim to a name, even if an attribute was seen earlier."""
        name = self._plain_name(member)
        holder = next((m for m, held in self.names.items() if held == name), None) if name in self._taken else None
        if isinstance(member, str) and isinstance(holder, tuple):
            self.names[holder] = self._unused_name(self._plain_name(holder))
            self.names[member] = name
            self.row.revisions += 1
        else:
            self.names[member] = self._unused_name(name)
        if not self.depth:
            limits.COLUMNS.enforce(len(self.names))

    def _plain_name(self, member: Member) -> str:
        """Return the name that a member gets unless it is taken, such as `price_unit`."""
        if isinstance(member, str):
            return local_name(member)
        child, attribute = member
        return local_name(child) + self.prefix + local_name(attribute) if attribute else "value"

    def _unused_name(self, stem: str) -> str:
        """Take and return this name, with a number after it if it is taken already."""
        name, suffix = stem, 0
        while name in self._taken:
            suffix += 1
            name = f"{stem}_{suffix}"
        self._taken.add(name)
        return name


def data_attributes(element: Element) -> list[tuple[str, str | None]]:
    """Return an element's attributes, without those that only describe the document, such as `xsi:nil`."""
    attributes = cast(list[tuple[str, str]], element.items())
    return [(name, value or None) for name, value in attributes if name not in _NOT_DATA]


def _own_text(element: Element, *, whole: bool = False) -> str | None:
    """Return an element's own text.

    With `whole`, text that runs around children, as in `a <b>big</b> one`, includes theirs.
    """
    if not len(element):
        text = element.text
        return None if not text or text.isspace() or element.get(NIL) in ("true", "1") else text
    tails = [tail.strip() for child in element if (tail := child.tail) and not tail.isspace()]
    if tails and whole:
        return "".join(map(str, element.itertext())).strip()
    return " ".join([(element.text or "").strip(), *tails]).strip() or None
