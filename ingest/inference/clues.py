"""What a column's header says, and questions about all its values that its few examples can answer."""

import re

from ingest.column_types.languages import fold
from ingest.inference.evidence import Evidence
from ingest.types import STRING, Reading


class Clues:
    """Answers questions about every value of a column, so that a late row counts as much as an early one.

    An answer is taken from the examples. If a later value could overturn it, a probe that such a value fails is added
    to `probes`. The check then makes that value an example, and the question is asked again. Each pattern must match
    a whole value, and mean the same to Python and to Polars.
    """

    def __init__(self, evidence: Evidence) -> None:
        self.values = evidence.plain_examples
        self.probes: dict[Reading, None] = {}
        self._header = evidence.source.header

    def all_so_far(self, pattern: str) -> bool:
        """Tell whether every example matches. This costs no probe, so only a no is final."""
        return all(map(re.compile(pattern).fullmatch, self.values))

    def all_match(self, pattern: str) -> bool:
        """Tell whether every value of the column matches."""
        if answer := self.all_so_far(pattern):
            self.probes[Reading(STRING, pattern=f"^(?:{pattern})$")] = None
        return answer

    def any_matches(self, pattern: str) -> bool:
        """Tell whether some value of the column matches."""
        if not (answer := any(map(re.compile(pattern).fullmatch, self.values))):
            self.watch_for(pattern)
        return answer

    def watch_for(self, pattern: str) -> None:
        """Have the check bring the values that match, so that they may become examples."""
        self.probes[Reading(STRING, unless=rf"^\s*(?:{pattern})\s*$")] = None

    def count_distinct(self, start: int, end: int, most: int) -> int:
        """Count the different texts that the values have between two positions, but no further than `most`."""
        seen = sorted({value[start:end] for value in self.values})
        if len(seen) < most:
            self.all_match(f".{{{start}}}(?:{'|'.join(map(re.escape, seen))}).*")
        return min(len(seen), most)

    def header_says(self, pattern: str) -> bool:
        """Tell whether whole words of the header match. `DateOfBirth` and `DATE_OF_BIRTH` read `date of birth`."""
        spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-z]|ID)", " ", self._header)
        words = " ".join(re.findall(r"(?:[^\W_]|:)+", fold(spaced)))
        return bool(re.search(rf"(?<![\w:])(?:{pattern})(?![^\W\d])", words))
